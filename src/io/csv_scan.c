/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "io/csv_scan.h"

#include "base/array.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))

#define STEP_BYTES 64
#define INDEX_LINES 8192
#define INDEX_CELLS 65536

/* What an instruction set supplies. Its members are constants wherever the scan is inlined. */
struct instructions {
	/* Bit i is set if byte i of the step is c; or, for `rare`, if it is CR, LF, '"' or '['. */
	uint64_t (*equal)(const char *step, char c);
	uint64_t (*rare)(const char *step);
	uint64_t (*running_parity)(uint64_t bits);
	/* Writes first + i for each bit i, and may write more. */
	void (*list)(uint32_t *out, uint64_t bits, uint32_t first);
};

/* What one step hands to the next. */
struct progress {
	uint64_t inside;      /* all ones while a quote is open */
	uint64_t after_end;   /* the step starts a cell */
	uint64_t after_close; /* the step starts right after a closing quote */
	uint64_t irregular;
	uint32_t *out;
};

INLINE void end_cells(struct progress *p, uint64_t ends, size_t at, struct instructions use)
{
	use.list(p->out, ends, (uint32_t)at + 1);
	p->out += __builtin_popcountll(ends);
	p->after_end = ends >> 63;
}

/* Returns the bit of the line's end, which ends a cell too; or 0 if the line goes on. */
INLINE uint64_t take_step(struct progress *p, const char *step, size_t at, char delimiter,
			  uint64_t line_ends, uint64_t stop, struct instructions use)
{
	uint64_t quotes = use.equal(step, '"');
	uint64_t brackets = use.equal(step, '[');

	stop |= line_ends & ~(quotes | brackets);

	uint64_t last = stop & -stop;
	uint64_t mine = stop ^ (stop - 1);
	uint64_t quoted = use.running_parity(quotes) ^ p->inside;
	uint64_t ends = (use.equal(step, delimiter) | last) & ~quoted & mine;
	uint64_t closes = quotes & ~quoted;

	p->irregular |= mine & ((quotes & quoted & ~(ends << 1 | p->after_end)) |
				((closes << 1 | p->after_close) & ~ends) | (brackets & ~quoted) |
				(last & quoted));
	end_cells(p, ends, at, use);
	p->inside = 0 - (quoted >> 63);
	p->after_close = closes >> 63;
	return last;
}

/* Sets *length, unless the line has over `most` cells. With at_line_end it stops at the first CR or
 * LF. */
INLINE size_t scan(struct gpw_span text, char delimiter, uint32_t *starts, size_t most,
		   bool at_line_end, size_t *length, struct instructions use)
{
	struct progress p = { .after_end = 1, .out = starts + 1 };
	const uint32_t *full = p.out + most;
	char tail[STEP_BYTES];

	starts[0] = 0;
	for (size_t at = 0; p.out <= full; at += STEP_BYTES) {
		const char *step = text.p + at;
		size_t left = text.n - at;
		uint64_t stop = 0;

		if (__builtin_expect(left < STEP_BYTES, 0)) {
			memset(tail, 0, sizeof tail);
			gpw_copy_bytes(tail, step, left);
			step = tail;
			stop = (uint64_t)1 << left;
		}

		uint64_t rare = use.rare(step);

		/* Most steps lie wholly inside quotes, or wholly outside. */
		if (!(rare | stop | p.after_close)) {
			if (!p.inside)
				end_cells(&p, use.equal(step, delimiter), at, use);
			continue;
		}
		stop = take_step(&p, step, at, delimiter, at_line_end ? rare : 0, stop, use);
		if (stop && p.out <= full) {
			*length = at + (size_t)__builtin_ctzll(stop);
			return p.irregular ? 0 : (size_t)(p.out - starts) - 1;
		}
	}
	return 0;
}

INLINE size_t scan_line(struct gpw_span text, char delimiter, uint32_t *starts, size_t most,
			struct instructions use)
{
	size_t length;

	text.p = text.n ? text.p : "";
	return scan(text, delimiter, starts, most, false, &length, use);
}

INLINE void scan_lines(struct gpw_line_index *index, struct gpw_span rest, char delimiter,
		       struct instructions use)
{
	struct gpw_scanned_line *line = index->lines;

	for (size_t used = 0; line < index->lines + INDEX_LINES && used < INDEX_CELLS; line++) {
		uint32_t *starts = index->starts + used;
		size_t length = rest.n;
		size_t width =
			scan(rest, delimiter, starts, INDEX_CELLS - used, true, &length, use);
		size_t size = length + 1 + (length < rest.n && rest.p[length] == '\r');

		if (size > rest.n || rest.p[size - 1] != '\n')
			break;
		*line = (struct gpw_scanned_line){
			rest.p,		starts,		 (uint32_t)length,
			(uint32_t)size, (uint32_t)width, delimiter,
		};
		used += width + 1;
		rest = (struct gpw_span){ rest.p + size, rest.n - size };
	}
	index->count = (size_t)(line - index->lines);
}

/* The top bit of each of the word's eight bytes that equals c. */
INLINE uint64_t equal_bytes(uint64_t word, char c)
{
	const uint64_t low = 0x7f7f7f7f7f7f7f7fU;
	uint64_t x = word ^ (0x0101010101010101U * (unsigned char)c);

	return ~(((x & low) + low) | x | low);
}

INLINE uint64_t gather_top_bits(uint64_t bytes)
{
	return (bytes >> 7) * 0x0102040810204080U >> 56;
}

INLINE uint64_t equal_portable(const char *step, char c)
{
	uint64_t bits = 0;

#pragma GCC unroll 8
	for (unsigned i = 0; i < STEP_BYTES; i += 8)
		bits |= gather_top_bits(equal_bytes(gpw_load_word(step + i), c)) << i;
	return bits;
}

INLINE uint64_t rare_portable(const char *step)
{
	uint64_t bits = 0;

#pragma GCC unroll 8
	for (unsigned i = 0; i < STEP_BYTES; i += 8) {
		uint64_t word = gpw_load_word(step + i);

		bits |= gather_top_bits(equal_bytes(word, '\n') | equal_bytes(word, '\r') |
					equal_bytes(word, '"') | equal_bytes(word, '['))
			<< i;
	}
	return bits;
}

INLINE uint64_t parity_portable(uint64_t bits)
{
#pragma GCC unroll 6
	for (unsigned shift = 1; shift < 64; shift *= 2)
		bits ^= bits << shift;
	return bits;
}

INLINE void list_portable(uint32_t *out, uint64_t bits, uint32_t first)
{
	for (; bits; bits &= bits - 1)
		*out++ = first + (uint32_t)__builtin_ctzll(bits);
}

static bool has_portable(void)
{
	return true;
}

/* The two functions of a scanner, compiled for one instruction set. */
/* NOLINTBEGIN(bugprone-macro-parentheses): target is an attribute. */
#define DEFINE_SCANNER(name, target, parity)                                                     \
	static const struct instructions name = { equal_##name, rare_##name, parity,             \
						  list_##name };                                 \
	target static size_t line_##name(struct gpw_span text, char delimiter, uint32_t *starts, \
					 size_t most)                                            \
	{                                                                                        \
		return scan_line(text, delimiter, starts, most, name);                           \
	}                                                                                        \
	target static void lines_##name(struct gpw_line_index *index, struct gpw_span block,     \
					char delimiter)                                          \
	{                                                                                        \
		scan_lines(index, block, delimiter, name);                                       \
	}
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_SCANNER(portable, , parity_portable)

#if defined(__x86_64__)
#define AVX2 __attribute__((target("avx2,pclmul,popcnt,bmi")))
#define AVX512 __attribute__((target("avx512f,avx512bw,avx512vbmi2,pclmul,popcnt,bmi")))

/* A carry-less product with all ones. */
AVX2 INLINE uint64_t parity_by_product(uint64_t bits)
{
	return (uint64_t)_mm_cvtsi128_si64(
		_mm_clmulepi64_si128(_mm_cvtsi64_si128((long long)bits), _mm_set1_epi8(-1), 0));
}

/* The rare bytes differ in their low halves, so each is what this table gives for itself. */
#define RARE_BY_LOW_HALF _mm_setr_epi8(-1, 0, '"', 0, 0, 0, 0, 0, 0, 0, '\n', '[', 0, '\r', 0, 0)

AVX2 INLINE __m256i load_256(const char *p)
{
	return _mm256_loadu_si256((const void *)p);
}

AVX2 INLINE uint64_t equal_256(const char *p, __m256i wanted)
{
	return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(load_256(p), wanted));
}

AVX2 INLINE uint64_t equal_avx2(const char *step, char c)
{
	return equal_256(step, _mm256_set1_epi8(c)) | equal_256(step + 32, _mm256_set1_epi8(c))
							      << 32;
}

AVX2 INLINE uint64_t rare_avx2(const char *step)
{
	__m256i table = _mm256_broadcastsi128_si256(RARE_BY_LOW_HALF);

	return equal_256(step, _mm256_shuffle_epi8(table, load_256(step))) |
	       equal_256(step + 32, _mm256_shuffle_epi8(table, load_256(step + 32))) << 32;
}

/* Without volatile, the compiler gathers four of these in a vector, which is slower. */
AVX2 INLINE uint64_t list_one(volatile uint32_t *out, uint64_t bits, uint32_t first)
{
	*out = first + (uint32_t)_tzcnt_u64(bits);
	return bits & (bits - 1);
}

/* Four at a time, since a few entries too many cost less than a branch for each. */
AVX2 INLINE void list_avx2(uint32_t *out, uint64_t bits, uint32_t first)
{
	for (; bits; out += 4) {
		bits = list_one(out, bits, first);
		bits = list_one(out + 1, bits, first);
		bits = list_one(out + 2, bits, first);
		bits = list_one(out + 3, bits, first);
	}
}

static bool has_avx2(void)
{
	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("pclmul") &&
	       __builtin_cpu_supports("bmi");
}

DEFINE_SCANNER(avx2, AVX2, parity_by_product)

AVX512 INLINE uint64_t equal_avx512(const char *step, char c)
{
	return _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(step), _mm512_set1_epi8(c));
}

AVX512 INLINE uint64_t rare_avx512(const char *step)
{
	__m512i bytes = _mm512_loadu_si512(step);

	return _mm512_cmpeq_epi8_mask(
		bytes, _mm512_shuffle_epi8(_mm512_broadcast_i32x4(RARE_BY_LOW_HALF), bytes));
}

AVX512 INLINE void list_avx512(uint32_t *out, uint64_t bits, uint32_t first)
{
	const __m512i counting = _mm512_set_epi64(
		0x3f3e3d3c3b3a3938, 0x3736353433323130, 0x2f2e2d2c2b2a2928, 0x2726252423222120,
		0x1f1e1d1c1b1a1918, 0x1716151413121110, 0x0f0e0d0c0b0a0908, 0x0706050403020100);
	__m512i places = _mm512_mask_compress_epi8(counting, bits, counting);
	int left = __builtin_popcountll(bits);

	do {
		__m512i sixteen = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(places));

		_mm512_storeu_si512(out, _mm512_add_epi32(sixteen, _mm512_set1_epi32((int)first)));
		places = _mm512_alignr_epi32(places, places, 4);
		out += 16;
		left -= 16;
	} while (left > 0);
}

static bool has_avx512(void)
{
	return has_avx2() && __builtin_cpu_supports("avx512bw") &&
	       __builtin_cpu_supports("avx512vbmi2");
}

DEFINE_SCANNER(avx512, AVX512, parity_by_product)
#endif

const struct gpw_csv_scanner gpw_csv_scanners[] = {
#if defined(__x86_64__)
	{ "avx512", has_avx512, line_avx512, lines_avx512 },
	{ "avx2", has_avx2, line_avx2, lines_avx2 },
#endif
	{ "portable", has_portable, line_portable, lines_portable },
};
const size_t gpw_csv_scanner_count = GPW_COUNT(gpw_csv_scanners);

const struct gpw_csv_scanner *gpw_csv_scanner(void)
{
	const struct gpw_csv_scanner *scanner = gpw_csv_scanners;

	while (!scanner->is_usable())
		scanner++;
	return scanner;
}

void gpw_line_index_build(struct gpw_line_index *index, const struct gpw_csv_scanner *scanner,
			  struct gpw_span block, char delimiter)
{
	if (!index->lines)
		index->lines = malloc(INDEX_LINES * sizeof *index->lines);
	if (!index->starts)
		index->starts = malloc((INDEX_CELLS + GPW_CSV_SLACK) * sizeof *index->starts);
	index->count = 0;
	if (index->lines && index->starts)
		scanner->lines(index, block, delimiter);
}

void gpw_line_index_free(struct gpw_line_index *index)
{
	free(index->lines);
	free(index->starts);
	*index = (struct gpw_line_index){ 0 };
}

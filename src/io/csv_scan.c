/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "io/csv_scan.h"

#include "base/array.h"
#include "base/error.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))

#define STEP_BYTES 64
#define INDEX_LINES 16384
#define INDEX_CELLS 65536
#define COPY_BYTES 16
#define VECTOR_BYTES 32
#define PREFETCH_BYTES 512

_Static_assert(GPW_UNINDEXED_BYTES >= STEP_BYTES + COPY_BYTES, "a copy may overrun the last step");

/* What an instruction set supplies. Its members are constants wherever the scan is inlined. */
struct instructions {
	/* Bit i is set if byte i of the step is c; or, for `rare`, one of CR, LF, NUL, '"', '['. */
	uint64_t (*equal)(const char *step, char c);
	uint64_t (*rare)(const char *step);
	bool (*has_rare)(const char *step);
	uint64_t (*running_parity)(uint64_t bits);
	/* Clears the lowest `count` of the bits that are set, or all but the next one. */
	uint64_t (*skip_bits)(uint64_t bits, size_t count);
};

/* The scan of one line. A cell's edge is the place after the delimiter that ends it. */
struct scan {
	struct gpw_span text;
	size_t steps_end; /* a step that starts before this lies within the text */
	char delimiter;
	bool in_bulk; /* it ends at the first CR, LF or NUL, and finds only the wanted edges */
	const size_t *wanted; /* the cells whose edges are, in order, and then SIZE_MAX */
	size_t most_cells;    /* for a scan that finds them all */
	uint32_t *edge;	      /* where the next one goes */

	size_t start, at, cells; /* the line's first byte, the step's, and the cells before that */
	uint64_t inside;	 /* all ones while a quote is open */
	uint64_t after_close;	 /* the step starts right after a closing quote */
	uint64_t irregular;
};

INLINE bool is_too_wide(const struct scan *s)
{
	return !s->in_bulk && s->cells > s->most_cells;
}

INLINE void end_cells(struct scan *s, uint64_t ends, struct instructions use)
{
	size_t cell = s->cells;

	s->cells += (size_t)__builtin_popcountll(ends);
	if (!s->in_bulk) {
		for (; ends && !is_too_wide(s); ends &= ends - 1)
			*s->edge++ = (uint32_t)s->at + 1 + (uint32_t)__builtin_ctzll(ends);
		return;
	}
	for (; *s->wanted < s->cells; s->wanted++)
		*s->edge++ = (uint32_t)s->at + 1 +
			     (uint32_t)__builtin_ctzll(use.skip_bits(ends, *s->wanted - cell));
}

/* Most steps lie wholly inside quotes, or wholly outside. False if no other step follows. */
INLINE bool pass_plain_steps(struct scan *s, struct instructions use)
{
	const char *p = s->text.p;

	if (s->inside) {
		for (; s->at < s->steps_end; s->at += STEP_BYTES)
			if (use.has_rare(p + s->at))
				return true;
	} else if (!s->after_close) {
		for (; s->at < s->steps_end; s->at += STEP_BYTES) {
			if (use.has_rare(p + s->at))
				return true;
			end_cells(s, use.equal(p + s->at, s->delimiter), use);
		}
	}
	return s->at < s->steps_end;
}

/* Returns the bit of the line's end, which ends a cell too; or 0 if the line goes on. */
INLINE uint64_t take_step(struct scan *s, const char *step, uint64_t stop, struct instructions use)
{
	uint64_t quotes = use.equal(step, '"');
	uint64_t brackets = use.equal(step, '[');

	if (s->in_bulk)
		stop = use.rare(step) & ~(quotes | brackets);
	/* The end of a line, with nothing odd near it. */
	if (!(quotes | brackets | s->inside | s->after_close)) {
		end_cells(s, (use.equal(step, s->delimiter) | stop) & (stop ^ (stop - 1)), use);
		return stop;
	}

	uint64_t last = stop & -stop;
	uint64_t mine = stop ^ (stop - 1);
	uint64_t quoted = use.running_parity(quotes) ^ s->inside;
	uint64_t ends = (use.equal(step, s->delimiter) | last) & ~quoted & mine;
	uint64_t closes = quotes & ~quoted;
	uint64_t starts = ends << 1 | (s->at == s->start || s->text.p[s->at - 1] == s->delimiter);

	s->irregular |=
		mine & ((quotes & quoted & ~starts) | ((closes << 1 | s->after_close) & ~ends) |
			(brackets & ~quoted) | (last & quoted));
	end_cells(s, ends, use);
	s->inside = 0 - (quoted >> 63);
	s->after_close = closes >> 63;
	return last;
}

INLINE size_t scan_line(struct gpw_span text, char delimiter, uint32_t *starts, size_t most,
			struct instructions use)
{
	struct scan s = {
		.text = text,
		.steps_end = text.n - text.n % STEP_BYTES,
		.delimiter = delimiter,
		.most_cells = most,
		.edge = starts + 1,
	};
	char tail[STEP_BYTES] = { 0 };

	starts[0] = 0;
	for (; pass_plain_steps(&s, use); s.at += STEP_BYTES)
		take_step(&s, text.p + s.at, 0, use);
	gpw_copy_bytes(tail, gpw_span_from(text, s.at).p, text.n - s.at);
	take_step(&s, tail, (uint64_t)1 << (text.n - s.at), use);
	return s.irregular || is_too_wide(&s) ? 0 : s.cells;
}

/* The picks as the scan needs them, and where the next ones go. */
struct plan {
	size_t wanted[2 * GPW_MOST_PICKS + 1];
	uint32_t edges[2 * GPW_MOST_PICKS + 1]; /* the line's start, and then those wanted */
	const uint32_t *first_edge[GPW_MOST_PICKS];
	size_t count;
	size_t recurring_pick; /* SIZE_MAX for none */
	size_t recurring_column;
	struct gpw_recurring *recurring;
	uint64_t clue;			 /* to the present line's recurring cell */
	const struct gpw_guess *guessed; /* that cell, if the clue was right; or NULL */
	struct gpw_span *cells;
	char *copies;
};

static void make_plan(struct plan *plan, const struct gpw_picks *picks,
		      const struct gpw_line_index *index)
{
	size_t edges = 0;

	plan->count = 0;
	plan->recurring = index->recurring;
	plan->recurring_column = picks->recurring - 1;
	plan->recurring_pick =
		index->recurring && picks->recurring && picks->recurring <= picks->width
			? (size_t)picks->place[picks->recurring - 1] - 1
			: SIZE_MAX;
	plan->cells = index->cells;
	plan->copies = index->copies;
	for (size_t column = 0; column < picks->width; column++) {
		if (!picks->place[column])
			continue;
		if (column && !picks->place[column - 1])
			plan->wanted[edges++] = column - 1;
		plan->first_edge[plan->count++] = &plan->edges[edges];
		plan->wanted[edges++] = column;
	}
	plan->wanted[edges] = SIZE_MAX;
}

/* The top bit of each of the word's eight bytes that equals c. */
INLINE uint64_t equal_bytes(uint64_t word, char c)
{
	const uint64_t low = 0x7f7f7f7f7f7f7f7fU;
	uint64_t x = word ^ (0x0101010101010101U * (unsigned char)c);

	return ~(((x & low) + low) | x | low);
}

/* Gives the line the set's copy of its recurring cell, and the tag. False if there is no room. */
INLINE bool recognise(const struct plan *plan, struct gpw_span cell, const char **copy,
		      uint32_t *tag)
{
	const struct gpw_guess *known =
		plan->guessed ? plan->guessed
			      : gpw_recurring_add(plan->recurring, cell, plan->clue);

	if (!known)
		return false;
	*copy = known->text;
	*tag = known->tag;
	return true;
}

/* A short cell is copied with what follows it, which is quicker. */
INLINE void copy_picks(struct plan *plan, const char *block, struct gpw_scanned_line *line)
{
	struct gpw_span *cells = plan->cells;
	char *to = plan->copies;
	size_t count = plan->count;

	for (size_t i = 0; i < count; i++) {
		const uint32_t *edge = plan->first_edge[i];
		struct gpw_span cell = gpw_scanned_cell(block, edge[0], edge[1]);

		cells[i] = (struct gpw_span){ to, cell.n };
		memcpy(to, cell.p, COPY_BYTES);
		if (__builtin_expect(cell.n > COPY_BYTES, 0)) {
			if (i == plan->recurring_pick &&
			    recognise(plan, cell, &cells[i].p, &line->tag))
				continue;
			memcpy(to, cell.p, cell.n);
		}
		to += cell.n;
	}
	line->cells = cells;
	plan->cells += count;
	plan->copies = to;
}

/* Returns the place after the first CR, LF or NUL, or 0 if that is too near the end of the text. */
INLINE size_t find_line_end(struct scan *s, struct instructions use)
{
	for (; pass_plain_steps(s, use); s->at += STEP_BYTES) {
		uint64_t stop = take_step(s, s->text.p + s->at, 0, use);

		if (stop)
			return s->at + (size_t)__builtin_ctzll(stop) + 1;
	}
	return 0;
}

/* The last bytes of the cell before the one at `start`. rocprofv3 has a kernel's number there. */
INLINE uint64_t clue_before(const struct scan *s, size_t start)
{
	uint64_t word = start > 8 ? gpw_load_word(s->text.p + start - 9) : 0;

	return word >> (63 - __builtin_clzll(equal_bytes(word, s->delimiter) | 1));
}

/* The compiler makes this of whatever registers the instruction set has. */
struct vector {
	uint64_t words __attribute__((vector_size(VECTOR_BYTES)));
};

INLINE void add_difference(struct vector *sum, const char *a, const char *b, size_t at)
{
	struct vector left;
	struct vector right;

	memcpy(&left.words, a + at, VECTOR_BYTES);
	memcpy(&right.words, b + at, VECTOR_BYTES);
	sum->words |= left.words ^ right.words;
}

/* memcmp() branches several times on the length, and those branches cannot be predicted. */
INLINE bool same_bytes(const char *a, const char *b, size_t n)
{
	struct vector sum = { { 0 } };

	if (n < VECTOR_BYTES)
		return memcmp(a, b, n) == 0;
	for (size_t at = 0; at + STEP_BYTES <= n; at += STEP_BYTES) {
		/* The scan jumps over these bytes, which hides its stride from the processor. */
		__builtin_prefetch(a + at + PREFETCH_BYTES);
		add_difference(&sum, a, b, at);
		add_difference(&sum, a, b, at + VECTOR_BYTES);
	}
	add_difference(&sum, a, b, n - GPW_MIN(n, STEP_BYTES));
	add_difference(&sum, a, b, n - VECTOR_BYTES);
	return !(sum.words[0] | sum.words[1] | sum.words[2] | sum.words[3]);
}

/*
 * If the recurring cell is the one that its clue suggests, in quotes, the scan goes on after it.
 * One comparison then does the work of a scan, a hash and a comparison. That is safe, since a cell
 * of the set holds no quote and no line's end.
 */
INLINE void skip_guessed_cell(struct scan *s, struct plan *plan)
{
	size_t start = s->edge[-1];

	plan->clue = clue_before(s, start);

	const struct gpw_guess *known = gpw_recurring_guess(plan->recurring, plan->clue);

	if (!known)
		return;

	size_t next = start + known->length + strlen("\"\",");
	const char *p = s->text.p;

	if (next > s->steps_end || p[start] != '"' || p[next - 2] != '"' ||
	    p[next - 1] != s->delimiter || !same_bytes(p + start + 1, known->text, known->length))
		return;
	plan->guessed = known;
	*s->edge++ = (uint32_t)next;
	s->wanted++;
	s->cells++;
	s->at = next;
	s->inside = s->after_close = 0;
}

/* find_line_end(), with a stop once the scan is inside the recurring cell. */
INLINE size_t find_line_end_by_guess(struct scan *s, struct plan *plan, struct instructions use)
{
	plan->guessed = NULL;
	plan->clue = 0;
	for (; s->cells < plan->recurring_column && s->at < s->steps_end; s->at += STEP_BYTES) {
		uint64_t stop = take_step(s, s->text.p + s->at, 0, use);

		if (stop)
			return s->at + (size_t)__builtin_ctzll(stop) + 1;
	}
	if (s->cells == plan->recurring_column)
		skip_guessed_cell(s, plan);
	return find_line_end(s, use);
}

/* `guesses` is a constant, so that a table without a recurring cell pays nothing for it. */
INLINE void scan_planned(struct gpw_line_index *index, struct gpw_span block,
			 const struct gpw_picks *picks, struct plan *plan, bool guesses,
			 struct instructions use)
{
	const size_t most = GPW_MIN(INDEX_LINES, INDEX_CELLS / (picks->count + 1));
	const char delimiter = picks->delimiter;
	size_t start = 0;

	for (index->count = 0; index->count < most; index->count++) {
		struct scan s = {
			.text = block,
			.steps_end = block.n - GPW_UNINDEXED_BYTES,
			.delimiter = delimiter,
			.in_bulk = true,
			.wanted = plan->wanted,
			.edge = plan->edges + 1,
			.start = start,
			.at = start,
		};

		plan->edges[0] = (uint32_t)start;

		size_t end =
			guesses ? find_line_end_by_guess(&s, plan, use) : find_line_end(&s, use);
		size_t next = end + (end && block.p[end - 1] == '\r');

		if (!end || block.p[next - 1] != '\n')
			break;
		index->lines[index->count] = (struct gpw_scanned_line){
			.text = block.p + start,
			.length = (uint32_t)(end - 1 - start),
			.size = (uint32_t)(next - start),
		};
		if (!s.irregular && s.cells == picks->width && plan->count)
			copy_picks(plan, block.p, &index->lines[index->count]);
		start = next;
	}
}

INLINE void scan_lines(struct gpw_line_index *index, struct gpw_span block,
		       const struct gpw_picks *picks, struct instructions use)
{
	struct plan plan;

	make_plan(&plan, picks, index);
	if (plan.recurring_pick == SIZE_MAX)
		scan_planned(index, block, picks, &plan, false, use);
	else
		scan_planned(index, block, picks, &plan, true, use);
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
					equal_bytes(word, '\0') | equal_bytes(word, '"') |
					equal_bytes(word, '['))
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

INLINE bool has_rare_portable(const char *step)
{
	return rare_portable(step) != 0;
}

INLINE uint64_t skip_one_by_one(uint64_t bits, size_t count)
{
	for (; count; count--)
		bits &= bits - 1;
	return bits;
}

static bool has_portable(void)
{
	return true;
}

/* The two functions of a scanner, compiled for one instruction set. */
/* NOLINTBEGIN(bugprone-macro-parentheses): target is an attribute. */
#define DEFINE_SCANNER(name, target, vectors, parity, skip)                                      \
	static const struct instructions name = { equal_##vectors, rare_##vectors,               \
						  has_rare_##vectors, parity, skip };            \
	target static size_t line_##name(struct gpw_span text, char delimiter, uint32_t *starts, \
					 size_t most)                                            \
	{                                                                                        \
		return scan_line(text, delimiter, starts, most, name);                           \
	}                                                                                        \
	target static void lines_##name(struct gpw_line_index *index, struct gpw_span block,     \
					const struct gpw_picks *picks)                           \
	{                                                                                        \
		scan_lines(index, block, picks, name);                                           \
	}
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_SCANNER(portable, , portable, parity_portable, skip_one_by_one)

#if defined(__x86_64__)
#define AVX2 __attribute__((target("avx2,pclmul,popcnt,bmi")))
#define BMI2 __attribute__((target("avx2,pclmul,popcnt,bmi,bmi2")))

/* A carry-less product with all ones. */
AVX2 INLINE uint64_t parity_by_product(uint64_t bits)
{
	return (uint64_t)_mm_cvtsi128_si64(
		_mm_clmulepi64_si128(_mm_cvtsi64_si128((long long)bits), _mm_set1_epi8(-1), 0));
}

AVX2 INLINE __m256i load_256(const char *p)
{
	return _mm256_loadu_si256((const void *)p);
}

AVX2 INLINE uint64_t bits_of(__m256i low, __m256i high)
{
	return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(high)
							     << 32;
}

AVX2 INLINE uint64_t equal_avx2(const char *step, char c)
{
	return bits_of(_mm256_cmpeq_epi8(load_256(step), _mm256_set1_epi8(c)),
		       _mm256_cmpeq_epi8(load_256(step + 32), _mm256_set1_epi8(c)));
}

/* The rare bytes differ in their low halves, so each is what this table gives for itself. */
AVX2 INLINE __m256i rare_256(const char *p)
{
	__m256i table = _mm256_broadcastsi128_si256(
		_mm_setr_epi8(0, 0, '"', 0, 0, 0, 0, 0, 0, 0, '\n', '[', 0, '\r', 0, 0));

	return _mm256_cmpeq_epi8(load_256(p), _mm256_shuffle_epi8(table, load_256(p)));
}

AVX2 INLINE uint64_t rare_avx2(const char *step)
{
	return bits_of(rare_256(step), rare_256(step + 32));
}

AVX2 INLINE bool has_rare_avx2(const char *step)
{
	return _mm256_movemask_epi8(_mm256_or_si256(rare_256(step), rare_256(step + 32))) != 0;
}

static bool has_avx2(void)
{
	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("pclmul") &&
	       __builtin_cpu_supports("bmi");
}

DEFINE_SCANNER(avx2, AVX2, avx2, parity_by_product, skip_one_by_one)

BMI2 INLINE uint64_t skip_by_deposit(uint64_t bits, size_t count)
{
	return _pdep_u64((uint64_t)1 << count, bits);
}

/* Before Zen 3, a deposit takes AMD's processors hundreds of cycles. */
static bool has_bmi2(void)
{
	return has_avx2() && __builtin_cpu_supports("bmi2") && !__builtin_cpu_is("amdfam15h") &&
	       !__builtin_cpu_is("amdfam17h");
}

DEFINE_SCANNER(bmi2, BMI2, avx2, parity_by_product, skip_by_deposit)
#endif

const struct gpw_csv_scanner gpw_csv_scanners[] = {
#if defined(__x86_64__)
	{ "bmi2", has_bmi2, line_bmi2, lines_bmi2 },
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

void gpw_picks_add(struct gpw_picks *picks, size_t column)
{
	if (column < GPW_MIN(picks->width, GPW_WIDEST_PICKED_ROW))
		picks->place[column] = 1;
}

void gpw_picks_finish(struct gpw_picks *picks)
{
	picks->count = 0;
	for (size_t column = 0; column < GPW_WIDEST_PICKED_ROW; column++)
		if (picks->place[column])
			picks->place[column] = (uint8_t)++picks->count;
	if (picks->width > GPW_WIDEST_PICKED_ROW || picks->count > GPW_MOST_PICKS)
		*picks = (struct gpw_picks){ .delimiter = picks->delimiter };
}

void gpw_line_index_build(struct gpw_line_index *index, const struct gpw_csv_scanner *scanner,
			  struct gpw_span block, const struct gpw_picks *picks)
{
	if (!index->lines)
		index->lines = malloc(INDEX_LINES * sizeof *index->lines);
	if (!index->cells)
		index->cells = malloc(INDEX_CELLS * sizeof *index->cells);
	if (!index->copies)
		index->copies = malloc(GPW_BLOCK_BYTES);
	index->count = 0;
	index->serial = picks->serial;
	block.n = GPW_MIN(block.n, GPW_BLOCK_BYTES);
	if (index->lines && index->cells && index->copies && block.n > GPW_UNINDEXED_BYTES)
		scanner->lines(index, block, picks);
}

void gpw_line_index_free(struct gpw_line_index *index)
{
	free(index->lines);
	free(index->cells);
	free(index->copies);
	*index = (struct gpw_line_index){ 0 };
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "io/csv_scan.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))

/* Bit i stands for byte i of a block. */
struct masks {
	uint64_t delimiters, quotes, brackets;
	uint64_t quoted; /* the running parity of the quotes, within this block */
};

/* One body for every instruction set: `classify` is a constant wherever this is inlined. */
INLINE size_t scan(struct gpw_span line, char delimiter, struct gpw_csv_block *blocks,
		   struct masks (*classify)(const char *, char))
{
	uint64_t inside = 0;	  /* all ones while a quote is open */
	uint64_t after_end = 1;	  /* the block starts a cell */
	uint64_t after_close = 0; /* the block starts right after a closing quote */
	uint64_t irregular = 0;
	size_t cells = 0;

	for (size_t at = 0; at <= line.n; at += GPW_CSV_BLOCK_BYTES) {
		size_t left = line.n - at;
		struct masks m;

		if (left >= GPW_CSV_BLOCK_BYTES) {
			m = classify(line.p + at, delimiter);
		} else {
			char tail[GPW_CSV_BLOCK_BYTES] = { 0 };

			if (left)
				memcpy(tail, line.p + at, left);
			m = classify(tail, delimiter);
			m.delimiters |= (uint64_t)1 << left;
		}

		uint64_t quoted = m.quoted ^ inside;
		uint64_t ends = m.delimiters & ~quoted;
		uint64_t closes = m.quotes & ~quoted;

		irregular |= m.quotes & quoted & ~(ends << 1 | after_end);
		irregular |= (closes << 1 | after_close) & ~ends;
		irregular |= m.brackets & ~quoted;
		*blocks++ = (struct gpw_csv_block){ ends, cells };
		cells += (size_t)__builtin_popcountll(ends);
		inside = 0 - (quoted >> 63);
		after_end = ends >> 63;
		after_close = closes >> 63;
	}
	return irregular || inside ? 0 : cells;
}

/* One bit for each of the word's eight bytes that equals c. */
INLINE uint64_t equal_bytes(uint64_t word, char c)
{
	const uint64_t low = 0x7f7f7f7f7f7f7f7fU;
	uint64_t x = word ^ (0x0101010101010101U * (unsigned char)c);
	uint64_t zero = ~(((x & low) + low) | x | low);

	return (zero >> 7) * 0x0102040810204080U >> 56;
}

INLINE struct masks classify_words(const char *p, char delimiter)
{
	struct masks m = { 0 };

	for (unsigned i = 0; i < GPW_CSV_BLOCK_BYTES; i += 8) {
		uint64_t word;

		memcpy(&word, p + i, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
		word = __builtin_bswap64(word);
#endif
		m.delimiters |= equal_bytes(word, delimiter) << i;
		m.quotes |= equal_bytes(word, '"') << i;
		m.brackets |= equal_bytes(word, '[') << i;
	}
	m.quoted = m.quotes;
	for (unsigned shift = 1; shift < 64; shift *= 2)
		m.quoted ^= m.quoted << shift;
	return m;
}

size_t gpw_csv_scan_portably(struct gpw_span line, char delimiter, struct gpw_csv_block *blocks)
{
	return scan(line, delimiter, blocks, classify_words);
}

#if defined(__x86_64__)
#define AVX2 __attribute__((target("avx2,pclmul,popcnt")))

AVX2 INLINE uint64_t equal_lanes(__m256i low, __m256i high, char c)
{
	__m256i wanted = _mm256_set1_epi8(c);

	return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(low, wanted)) |
	       (uint64_t)(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(high, wanted)) << 32;
}

AVX2 INLINE struct masks classify_avx2(const char *p, char delimiter)
{
	__m256i low = _mm256_loadu_si256((const void *)p);
	__m256i high = _mm256_loadu_si256((const void *)(p + 32));
	struct masks m = {
		.delimiters = equal_lanes(low, high, delimiter),
		.quotes = equal_lanes(low, high, '"'),
		.brackets = equal_lanes(low, high, '['),
	};

	/* A carry-less product with all ones is the running parity. */
	m.quoted = (uint64_t)_mm_cvtsi128_si64(
		_mm_clmulepi64_si128(_mm_cvtsi64_si128((long long)m.quotes), _mm_set1_epi8(-1), 0));
	return m;
}

AVX2 static size_t scan_avx2(struct gpw_span line, char delimiter, struct gpw_csv_block *blocks)
{
	return scan(line, delimiter, blocks, classify_avx2);
}
#endif

size_t gpw_csv_scan(struct gpw_span line, char delimiter, struct gpw_csv_block *blocks)
{
#if defined(__x86_64__)
	if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("pclmul"))
		return scan_avx2(line, delimiter, blocks);
#endif
	return gpw_csv_scan_portably(line, delimiter, blocks);
}

struct gpw_span gpw_csv_scanned_cell(struct gpw_span line, const struct gpw_csv_block *blocks,
				     size_t block_count, size_t column)
{
	size_t b = 0;

	/* The last block that starts at or before the column holds the cell's end. */
	for (size_t n = block_count; n > 1; n -= n / 2)
		b += blocks[b + n / 2].cells_before <= column ? n / 2 : 0;

	uint64_t later = blocks[b].cell_ends;

	for (size_t i = blocks[b].cells_before; i < column; i++)
		later &= later - 1;

	size_t end = b * GPW_CSV_BLOCK_BYTES + (size_t)__builtin_ctzll(later);
	uint64_t earlier = blocks[b].cell_ends ^ later;

	while (!earlier && b)
		earlier = blocks[--b].cell_ends;

	size_t start =
		earlier ? (b + 1) * GPW_CSV_BLOCK_BYTES - (size_t)__builtin_clzll(earlier) : 0;

	return (struct gpw_span){ line.p + start, end - start };
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The offsets are those of the structures in Linux's kgd_pp_interface.h and in amdsmi's source. */
#include "sensor/gpu_metrics.h"

#include <math.h>

#define HEADER_BYTES 4
#define FIRST_REVISION 3
#define DESCRIBED_REVISION 9
#define ENERGY_UNIT_J 0x1p-16

#define CUT "is shorter than its revision needs"

/* For each revision from the first, in the order of enum gpw_metric. */
static const size_t offsets[DESCRIBED_REVISION - FIRST_REVISION][GPW_METRIC_COUNT] = {
	{ 22, 24, 16, 18, 54, 6 },  /* 1.3 */
	{ 10, 24, 12, 14, 240, 4 }, /* 1.4 */
	{ 10, 88, 12, 14, 312, 4 }, /* 1.5 */
	{ 10, 16, 12, 14, 264, 4 }, /* 1.6 */
	{ 10, 24, 12, 14, 296, 4 }, /* 1.7 */
	{ 10, 24, 12, 14, 296, 4 }, /* 1.8 */
};

/* From 1.9 on, a descriptor names each field by these. */
static const uint64_t ids[GPW_METRIC_COUNT] = { 3, 7, 4, 5, 33, 0 };

/* In the host's byte order, and not aligned. */
static uint64_t load(const char *at, size_t bytes)
{
	uint64_t value = 0;

	memcpy((char *)&value + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof value - bytes : 0),
	       at, bytes);
	return value;
}

/* A field that was never filled is all ones at its own width, so 255 in a wider one is a reading.
 */
static double load_field(const char *at, size_t bytes, bool is_signed)
{
	uint64_t ones = UINT64_MAX >> (64 - 8 * bytes);
	uint64_t value = load(at, bytes);

	return value == ones || (is_signed && value > ones / 2) ? NAN : (double)value;
}

static const char *read_fixed(struct gpw_span table, struct gpw_gpu_metrics *out)
{
	for (size_t m = 0; m < GPW_METRIC_COUNT; m++) {
		size_t offset = offsets[out->revision - FIRST_REVISION][m];
		size_t bytes = m == GPW_METRIC_ENERGY_J ? 8 : 2;

		if (offset + bytes > table.n)
			return CUT;
		out->values[m] = load_field(table.p + offset, bytes, false);
	}
	return NULL;
}

/* A count, and then for each field a descriptor and its values, packed. */
static const char *read_described(struct gpw_span table, struct gpw_gpu_metrics *out)
{
	size_t at = HEADER_BYTES + 4;

	if (table.n < at)
		return CUT;
	for (uint64_t left = load(table.p + HEADER_BYTES, 4); left; left--) {
		if (table.n - at < 8)
			return CUT;

		uint64_t descriptor = load(table.p + at, 8);
		size_t count = descriptor & 0x3ff;
		uint64_t type = descriptor >> 20 & 0xf;
		size_t bytes = (size_t)1 << type / 2;

		at += 8;
		if (!count || type > 7)
			return "has a field that makes no sense";
		if (table.n - at < count * bytes)
			return CUT;
		for (size_t m = 0; m < GPW_METRIC_COUNT; m++)
			if (ids[m] == (descriptor >> 10 & 0x3ff) &&
			    (m != GPW_METRIC_ENERGY_J || bytes == 8))
				out->values[m] = load_field(table.p + at, bytes, type % 2);
		at += count * bytes;
	}
	return NULL;
}

const char *gpw_gpu_metrics_parse(struct gpw_span table, struct gpw_gpu_metrics *out)
{
	*out = (struct gpw_gpu_metrics){ 0 };
	for (size_t m = 0; m < GPW_METRIC_COUNT; m++)
		out->values[m] = NAN;
	if (table.n < HEADER_BYTES)
		return CUT;
	out->format = (unsigned char)table.p[2];
	out->revision = (unsigned char)table.p[3];
	out->is_average = out->revision == FIRST_REVISION;
	if (out->format != 1 || out->revision < FIRST_REVISION ||
	    out->revision > DESCRIBED_REVISION)
		return "is of an unknown revision";

	/* A dump may be padded, and only its stated size is the table. */
	size_t stated_bytes = load(table.p, 2);

	if (stated_bytes > table.n)
		return "is shorter than it says";
	table.n = stated_bytes;

	const char *fault =
		(out->revision == DESCRIBED_REVISION ? read_described : read_fixed)(table, out);
	double ticks = out->values[GPW_METRIC_ENERGY_J];

	/* Radeons leave the counter at 0, or let it wrap at 32 bits. An MI200 passes that in
	 * minutes. */
	out->values[GPW_METRIC_ENERGY_J] =
		ticks > (out->revision == FIRST_REVISION ? UINT32_MAX : 0) ? ticks * ENERGY_UNIT_J
									   : NAN;
	return fault ? fault : isnan(out->values[GPW_METRIC_POWER_W]) ? "has no power" : NULL;
}

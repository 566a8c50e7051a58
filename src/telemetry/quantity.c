/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "telemetry/quantity.h"

#include <math.h>

#include "base/limits.h"
#include "base/number.h"

/* What a GPU's reading can be, for telling 1,234 from 1.234 and nothing else. */
#define LEAST_LIKELY_W 1.0
#define LEAST_CAP_UW 1e7

static bool is_sentinel(double raw, enum gpw_field field, int exp10)
{
	/* DCGM's four blank values follow these. */
	const double dcgm_int32 = 0x7ffffff0;
	const double dcgm_fp64 = 0x1p47;

	if (raw < UINT16_MAX)
		return false;
	if (raw >= 0x1p63 - 16)
		return raw <= 0x1p64;
	if (field == GPW_FIELD_ENERGY || field == GPW_FIELD_VRAM || field == GPW_FIELD_VRAM_TOTAL)
		return raw == dcgm_fp64;
	/* 65535 mW is an ordinary reading. */
	return (raw == UINT16_MAX && exp10 >= 0) || raw == UINT32_MAX ||
	       (raw >= dcgm_int32 && raw <= dcgm_int32 + 3) ||
	       (raw >= dcgm_fp64 && raw <= dcgm_fp64 + 3);
}

static struct gpw_span unit_text(struct gpw_span rest)
{
	if (gpw_span_starts_nocase(rest, "\u00a0"))
		return gpw_span_from(rest, 2);
	return gpw_span_starts_nocase(rest, "\u202f") ? gpw_span_from(rest, 3)
						      : gpw_span_trim(rest);
}

bool gpw_reading_is_whole(struct gpw_span text)
{
	struct gpw_decimal d;
	size_t n = gpw_decimal_scan(text, '.', &d);

	return n && gpw_unit_find(unit_text(gpw_span_from(text, n)), GPW_FIELD_POWER);
}

/* The two readings of 1,234 are a thousand times apart, and seldom both possible. */
static enum gpw_quantity settle_by_size(double *watts)
{
	if (*watts < LEAST_LIKELY_W)
		*watts = round(*watts * 1e9) / 1e6;
	else if (*watts * 1000 <= GPW_MAX_GPU_POWER_W)
		return GPW_QUANTITY_AMBIGUOUS;
	return GPW_QUANTITY_NUMBER;
}

static enum gpw_quantity read_number(struct gpw_log *log, struct gpw_span text,
				     enum gpw_field field, const struct gpw_unit *unit,
				     double *value)
{
	char mark = (char)(log->decimal_mark ? log->decimal_mark : log->usual_mark);
	struct gpw_decimal d;
	size_t n = gpw_decimal_scan(text, mark, &d);

	if (!n)
		return GPW_QUANTITY_MISSING;
	if (n < text.n) {
		unit = gpw_unit_find(unit_text(gpw_span_from(text, n)), field);
		if (!unit)
			return GPW_QUANTITY_MISSING;
	}
	if (!log->decimal_mark)
		log->decimal_mark = d.mark;
	*value = gpw_decimal_double(&d, 0);
	if (is_sentinel(*value, field, unit ? unit->exp10 : 0))
		return GPW_QUANTITY_SENTINEL;
	if (unit)
		*value =
			(unit->exp10 ? gpw_decimal_double(&d, unit->exp10) : *value) * unit->factor;
	/* amd-smi 6.0 gives the cap in microwatts, and calls them watts. */
	if (field == GPW_FIELD_CAP && *value >= LEAST_CAP_UW)
		*value /= 1e6;
	if (d.doubtful && !mark)
		return field == GPW_FIELD_POWER || field == GPW_FIELD_CAP ? settle_by_size(value)
									  : GPW_QUANTITY_AMBIGUOUS;
	return isfinite(*value) ? GPW_QUANTITY_NUMBER : GPW_QUANTITY_MISSING;
}

enum gpw_quantity gpw_quantity_read_fully(struct gpw_log *log, struct gpw_span text,
					  enum gpw_field field, const struct gpw_unit *unit,
					  double *value)
{
	enum gpw_quantity kind = text.n ? read_number(log, gpw_span_trim(text), field, unit, value)
					: GPW_QUANTITY_MISSING;

	if (kind != GPW_QUANTITY_NUMBER)
		*value = NAN;
	return kind;
}

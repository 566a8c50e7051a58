/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A GPU's rows as they were logged, before any is judged or averaged. */
#ifndef GPW_ENERGY_READINGS_H
#define GPW_ENERGY_READINGS_H

#include "energy/series.h"

enum gpw_flaw {
	GPW_FLAW_NONE,
	GPW_FLAW_MISSING,
	GPW_FLAW_SENTINEL,
	GPW_FLAW_NEGATIVE,
	GPW_FLAW_TOO_HIGH,
	GPW_FLAW_MALFORMED,
	GPW_FLAW_TRUNCATED,
};

#define GPW_SOURCE_BITS 20
#define GPW_UNKNOWN_16 INT16_MIN

/* Packed, since an hour of a thousand GPUs is millions of these. */
struct gpw_reading {
	int64_t t_ns;
	double w; /* means nothing if there is a flaw */
	/* In this order, GCC writes the four with one store. */
	__extension__ uint64_t flaw : 3;
	__extension__ uint64_t overlaps : 1; /* with other readings for this time */
	__extension__ uint64_t line : 40;
	__extension__ uint64_t source : GPW_SOURCE_BITS;
	float gfx_pct, vram_mb, cap_w;	/* NAN when absent */
	int16_t clock_mhz, temp_deci_c; /* GPW_UNKNOWN_16 when absent */
};

/* In order of time, then of place in the logs. */
struct gpw_readings {
	struct gpw_reading *v;
	size_t n, cap;
};

/* 0 W is a reading inside the window. Outside, it is what a GPU reports as it shuts down. */
static inline bool gpw_reading_is_usable(const struct gpw_reading *r, struct gpw_interval window)
{
	return !r->flaw && (r->w > 0 || gpw_interval_holds(window, r->t_ns));
}

const char *gpw_flaw_text(enum gpw_flaw flaw);

void gpw_readings_sort(struct gpw_readings *rows);

/* The rows within the interval. Borrowed. */
struct gpw_readings gpw_readings_within(const struct gpw_readings *rows, struct gpw_interval in);

/* Makes *out the usable rows, those of one stamp averaged. False: out of memory. */
bool gpw_readings_to_series(const struct gpw_readings *rows, struct gpw_interval window,
			    struct gpw_series *out);

/* MLPerf's figure: the mean of the positive readings strictly inside. NAN if there are none. */
double gpw_readings_mean_w(const struct gpw_readings *rows, struct gpw_interval window);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a GPU did in the window, besides using energy. */
#include <math.h>

#include "judge/audit.h"

/* Firmware holds a capped GPU within a few watts of its limit. */
#define AT_CAP_SHARE 0.98

struct summary {
	size_t count;
	double sum, least, most;
};

static void add(struct summary *s, double value)
{
	if (isnan(value))
		return;
	s->least = s->count && s->least < value ? s->least : value;
	s->most = s->count && s->most > value ? s->most : value;
	s->sum += value;
	s->count++;
}

static double mean(const struct summary *s)
{
	return s->count ? s->sum / (double)s->count : NAN;
}

static double peak(const struct summary *s)
{
	return s->count ? s->most : NAN;
}

static double known(int16_t value)
{
	return value == GPW_UNKNOWN_16 ? NAN : (double)value;
}

bool gpw_is_at_cap(const struct gpw_reading *row)
{
	return row->cap_w > 0 && row->w >= AT_CAP_SHARE * row->cap_w;
}

void gpw_health_measure(struct gpw_gpu *gpu)
{
	enum {
		POWER,
		GFX,
		VRAM,
		CLOCK,
		TEMP,
		CAP,
		COUNT
	};
	struct summary of[COUNT] = { 0 };
	const struct gpw_readings *rows = &gpu->inside;
	size_t at_cap = 0;

	gpw_each (r, rows) {
		if (r->flaw)
			continue;
		add(&of[POWER], r->w);
		add(&of[GFX], r->gfx_pct);
		add(&of[VRAM], r->vram_mb);
		add(&of[CLOCK], known(r->clock_mhz));
		add(&of[TEMP], known(r->temp_deci_c) / 10);
		add(&of[CAP], r->cap_w > 0 ? r->cap_w : NAN);
		at_cap += gpw_is_at_cap(r);
	}

	/* The mean step, since whole-second stamps show a period of 1.3 s as steps of 1 and 2. */
	double period_s = rows->n > 1 ? gpw_seconds(rows->v[rows->n - 1].t_ns - rows->v[0].t_ns) /
						(double)(rows->n - 1)
				      : NAN;

	gpu->health = (struct gpw_health){
		.rows = of[POWER].count,
		.period_s = period_s,
		.mean_w = mean(&of[POWER]),
		.min_w = of[POWER].count ? of[POWER].least : NAN,
		.max_w = peak(&of[POWER]),
		.mean_gfx_pct = mean(&of[GFX]),
		.peak_vram_mb = peak(&of[VRAM]),
		.mean_clock_mhz = mean(&of[CLOCK]),
		.peak_temp_c = peak(&of[TEMP]),
		.cap_w = peak(&of[CAP]),
		.at_cap_s = of[CAP].count ? (double)GPW_MIN(at_cap, rows->n - 1) * period_s : NAN,
	};
}

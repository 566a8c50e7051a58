/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Does the window lie on the load? A long log brackets a window in the wrong zone just as well. */
#include <math.h>

#include "judge/judge.h"

#define QUARTER_HOUR_NS (900 * GPW_NS_PER_S)
/* From UTC-12 to UTC+14. */
#define MOST_QUARTERS 104
#define IDLE_MOST_RISE 1.15
#define LOAD_LEAST_RISE 1.5
/* A benchmark warms up before its window, and a server takes a while to go idle. */
#define EDGE_NS (120 * GPW_NS_PER_S)

static struct gpw_interval shifted(struct gpw_interval span, int64_t by_ns)
{
	return (struct gpw_interval){ span.start_ns + by_ns, span.end_ns + by_ns };
}

static double mean_in_window(const struct gpw_result *r, size_t log, const struct gpw_gpu **first)
{
	double sum_w = 0;
	double count = 0;

	gpw_each (gpu, &r->gpus)
		if (gpu->device->log == log && gpu->health.rows) {
			*first = count ? *first : gpu;
			sum_w += gpu->health.mean_w;
			count++;
		}
	return count ? sum_w / count : NAN;
}

/* Where the mean is highest, and over least_w; or 0. Few zones are not whole hours, so those must
 * do better. */
static int64_t busiest_shift_ns(const struct gpw_profile *profile, struct gpw_interval window,
				double least_w)
{
	int64_t best_ns = 0;

	for (int quarters = -MOST_QUARTERS; quarters <= MOST_QUARTERS; quarters++) {
		double mean_w =
			gpw_profile_mean_w(profile, shifted(window, quarters * QUARTER_HOUR_NS)) *
			(quarters % 4 ? 0.9 : 1);

		if (abs(quarters) >= 4 && mean_w > least_w) {
			least_w = mean_w;
			best_ns = quarters * QUARTER_HOUR_NS;
		}
	}
	return best_ns;
}

static bool fits_load(const struct gpw_profile *profile, struct gpw_interval span, double busy_w)
{
	struct gpw_interval before = { span.start_ns - 2 * EDGE_NS, span.start_ns - EDGE_NS };
	struct gpw_interval after = { span.end_ns + EDGE_NS, span.end_ns + 2 * EDGE_NS };

	return !(gpw_profile_mean_w(profile, before) > busy_w) &&
	       !(gpw_profile_mean_w(profile, after) > busy_w);
}

static void report(struct gpw_result *r, const struct gpw_stored_log *log,
		   const struct gpw_gpu *gpu, double mean_w, int64_t shift_ns)
{
	struct gpw_site site = gpw_site_of(&r->store->sources, NULL, gpu->inside.v);
	struct gpw_buffer hint = { 0 };

	if (log->info.zone || r->window->zone) {
		int64_t shift_s = shift_ns / GPW_NS_PER_S;

		gpw_buffer_printf(
			&hint,
			"the %s's times name no zone, and the window lies on the load with --tz ",
			log->info.zone ? "log" : "window");
		gpw_put_offset(&hint, log->info.zone ? log->info.zone_east_s + shift_s
						     : r->window->zone_east_s - shift_s);
		gpw_buffer_puts(&hint, "; if the GPUs did idle, give --accept window_misses_load");
	}
	site.hint = hint.p;
	r->findings.failed |= hint.failed;
	gpw_findings_add(
		&r->findings, GPW_CODE_window_misses_load, site,
		"the log idles at %.0f W throughout the window, and draws %.0f W exactly %g h %s",
		mean_w, gpw_profile_mean_w(&log->profile, shifted(r->window->span, shift_ns)),
		gpw_seconds(llabs(shift_ns)) / 3600, shift_ns > 0 ? "later" : "earlier");
	gpw_buffer_free(&hint);
}

static void judge_log(struct gpw_result *r, size_t number)
{
	const struct gpw_stored_log *log = &r->store->logs.v[number];
	const struct gpw_window *w = r->window;
	const struct gpw_gpu *gpu = NULL;
	double mean_w = mean_in_window(r, number, &gpu);

	if (!gpu || mean_w > IDLE_MOST_RISE * log->profile.least_w ||
	    (r->kind == GPW_KIND_GPU && mean_w > GPW_MOST_IDLE_W))
		return;

	int64_t shift_ns = busiest_shift_ns(&log->profile, w->span, LOAD_LEAST_RISE * mean_w);

	/* A window that the user gives may be meant to measure idling, so there it takes more. */
	if (shift_ns &&
	    (w->result.path || w->result_dir || log->info.zone || w->zone ||
	     fits_load(&log->profile, shifted(w->span, shift_ns), LOAD_LEAST_RISE * mean_w)))
		report(r, log, gpu, mean_w, shift_ns);
}

void gpw_judge_load(struct gpw_result *r)
{
	/* Of a list of windows, some are expected to be idle. */
	if (r->window->from_telemetry || r->window->source == GPW_FROM_LIST)
		return;
	for (size_t i = 0; i < r->store->logs.n; i++)
		if (r->store->logs.v[i].span.end_ns - r->store->logs.v[i].span.start_ns >=
		    4 * QUARTER_HOUR_NS)
			judge_log(r, i);
}

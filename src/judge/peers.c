/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Checks of GPUs against each other. */
#include <math.h>

#include "energy/percentile.h"
#include "judge/audit.h"
#include "store/store.h"

#define MOST_IDS_IN_A_HINT 64

#define IDLE_GFX_PCT 2
#define BUSY_GFX_PCT 10

#define IDLE_SHARE_OF_BUSIEST 0.65
#define IDLE_SHARE_OF_PEAK 0.4
#define IDLE_MOST_RISE 1.15

#define OUTLIER_LEAST_GPUS 4
#define OUTLIER_SHARE 0.2
#define OUTLIER_DEVIATIONS 6

/* Utilisation decides where the log has it; else power that is low and stays at its floor. */
static bool is_idle(const struct gpw_gpu *gpu, const struct gpw_health *top)
{
	const struct gpw_health *h = &gpu->health;

	/* Where readings are lost or zero, nothing shows what the GPU did. */
	if (!gpw_kinds[gpu->kind].gets_gpu_checks || !(h->min_w > 0) ||
	    h->rows * 10 < gpu->inside.n * 9 || h->mean_w > GPW_MOST_IDLE_W)
		return false;
	if (top->mean_gfx_pct >= BUSY_GFX_PCT && !isnan(h->mean_gfx_pct))
		return h->mean_gfx_pct < IDLE_GFX_PCT && h->mean_w < 0.95 * top->mean_w;

	/* One odd reading, high or low, does not make a flat curve a busy one. */
	bool flat = h->mean_w <= IDLE_MOST_RISE * h->min_w + 3 ||
		    h->max_w <= IDLE_MOST_RISE * h->mean_w;
	/* A short job hardly lifts the mean of a long window, but it shows in the peak. */
	bool low = h->mean_w < IDLE_SHARE_OF_BUSIEST * top->mean_w ||
		   (h->max_w < IDLE_SHARE_OF_PEAK * top->max_w && h->mean_w < 0.9 * top->mean_w);

	return flat && low;
}

void gpw_mark_idle(struct gpw_gpus *gpus)
{
	struct gpw_health tops[GPW_ROLE_COUNT] = { 0 };

	gpw_each (gpu, gpus)
		if (gpw_kinds[gpu->kind].gets_gpu_checks) {
			struct gpw_health *top = &tops[gpu->role];

			top->mean_gfx_pct = fmax(top->mean_gfx_pct, gpu->health.mean_gfx_pct);
			top->mean_w = fmax(top->mean_w, gpu->health.mean_w);
			top->max_w = fmax(top->max_w, gpu->health.max_w);
		}
	gpw_each (gpu, gpus)
		gpu->idle = is_idle(gpu, &tops[gpu->role]);
}

size_t gpw_put_active_gpus(struct gpw_buffer *out, const struct gpw_gpus *gpus)
{
	size_t start = out->n;
	size_t count = 0;

	gpw_each (gpu, gpus)
		if (!gpu->idle && gpu->curve.n)
			gpw_buffer_printf(out, "%s%s", count++ ? "," : "--gpus ", gpu->id);
	if (out->n - start > 400) {
		gpw_buffer_cut(out, start);
		gpw_buffer_puts(out, "--gpus active");
	}
	return count;
}

const char *gpw_second_dies_hint(struct gpw_pool *pool, const struct gpw_gpus *gpus)
{
	struct gpw_buffer hint = { 0 };

	for (size_t i = 0; i < gpus->n; i++)
		if (gpus->n % 2 || (gpus->v[i].device->first_live.t_ns < 0) != i % 2)
			return NULL;
	gpw_buffer_puts(&hint, "every second device never has power, as the second die of an "
			       "MI250; if that is what they are, give ");
	if (gpus->n > MOST_IDS_IN_A_HINT)
		gpw_buffer_printf(&hint, "--expected-num-gpus %zu", gpus->n / 2);
	for (size_t i = 0; gpus->n <= MOST_IDS_IN_A_HINT && i < gpus->n; i += 2)
		gpw_buffer_printf(&hint, "%s%s", i ? "," : "--gpus ", gpus->v[i].id);
	return gpw_pool_take(pool, &hint);
}

void gpw_check_idle(const struct gpw_audit *a)
{
	struct gpw_buffer hint = { 0 };

	gpw_buffer_puts(&hint, "if the benchmark did not use them, leave them out with ");
	gpw_put_active_gpus(&hint, a->gpus);
	a->findings->failed |= hint.failed;
	gpw_each (gpu, a->gpus) {
		struct gpw_site site = gpw_site_of_gpu(a, gpu);

		site.joules = gpu->energy_j;
		site.hint = hint.p;
		site.as_note = a->gpus_asked_for;
		if (gpu->idle)
			gpw_findings_add(
				a->findings, GPW_CODE_idle_gpus_included, site,
				"GPU %s idles at %.0f W beside busy ones, and is in the total",
				gpu->id, gpu->health.mean_w);
	}
	gpw_buffer_free(&hint);
}

static bool is_peer(const struct gpw_gpu *gpu, enum gpw_role role)
{
	return gpu->role == role && !gpu->idle && gpw_kinds[gpu->kind].gets_gpu_checks &&
	       gpu->health.rows;
}

/* The median of the peers' distances from centre_w. */
static double median_distance(const struct gpw_gpus *gpus, enum gpw_role role, double centre_w,
			      double *scratch)
{
	size_t count = 0;

	gpw_each (gpu, gpus)
		if (is_peer(gpu, role))
			scratch[count++] = fabs(gpu->health.mean_w - centre_w);
	return count >= OUTLIER_LEAST_GPUS ? gpw_quantile(scratch, count, 0.5) : NAN;
}

static void check_outliers_in(const struct gpw_audit *a, enum gpw_role role)
{
	double *scratch = calloc(a->gpus->n + 1, sizeof *scratch);
	size_t peers = 0;
	size_t outliers = 0;

	if (!scratch) {
		a->findings->failed = true;
		return;
	}

	/* No reading is negative, so its distance from 0 W is itself. */
	double median_w = median_distance(a->gpus, role, 0, scratch);
	double limit_w = isnan(median_w)
				 ? NAN
				 : fmax(OUTLIER_SHARE * median_w,
					OUTLIER_DEVIATIONS *
						median_distance(a->gpus, role, median_w, scratch));

	free(scratch);
	gpw_each (gpu, a->gpus) {
		peers += is_peer(gpu, role);
		outliers += is_peer(gpu, role) && fabs(gpu->health.mean_w - median_w) > limit_w;
	}
	/* More than a quarter are not outliers but a group with other work. */
	if (outliers * 4 > peers)
		return;
	gpw_each (gpu, a->gpus) {
		struct gpw_site site = gpw_site_of_gpu(a, gpu);
		double distance_w = gpu->health.mean_w - median_w;

		site.joules = distance_w * gpw_interval_s(a->window);
		if (is_peer(gpu, role) && fabs(distance_w) > limit_w)
			gpw_findings_add(a->findings, GPW_CODE_outlier_gpu, site,
					 "GPU %s draws %.0f W where its peers draw about %.0f W",
					 gpu->id, gpu->health.mean_w, median_w);
	}
}

void gpw_check_outliers(const struct gpw_audit *a)
{
	for (enum gpw_role role = 0; role < GPW_ROLE_COUNT; role++)
		check_outliers_in(a, role);
}

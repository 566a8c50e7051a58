/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Is a device a GPU at all, or a script's total, or some other part that has a row among them? */
#include <math.h>

#include "device/identity.h"
#include "judge/audit.h"

#define LEAST_CHANGES 5
#define MOST_POINTS 256
#define MOST_MEAN_APART 0.005
#define ROUNDING_W 0.5
/* An MI355X may draw 1400 W. */
#define MOST_GPU_W 2000

/* An index, a name such as cuda:0, a PCI address or a UUID. */
static bool is_gpus_id(const char *text)
{
	struct gpw_span id = gpw_span_of(text);

	if (gpw_span_is_digits(id) || gpw_pci_parse(id) != GPW_PCI_UNKNOWN ||
	    gpw_is_unique_uuid(id) || gpw_span_starts_nocase(id, "GPU-") ||
	    gpw_span_starts_nocase(id, "MIG-"))
		return true;
	return id.n && gpw_is_digit(id.p[id.n - 1]) &&
	       gpw_span_holds_any(id, "gpu card cuda hip rocm accel gcd dev render nvidia amd");
}

/* A wall meter under a GPU's id. */
static bool dwarfs_the_others(const struct gpw_gpus *gpus, const struct gpw_gpu *suspect)
{
	if (gpus->n < 2 || suspect->health.mean_w <= MOST_GPU_W)
		return false;
	gpw_each (gpu, gpus)
		if (gpu != suspect && suspect->health.mean_w <= 2 * gpu->health.mean_w)
			return false;
	return true;
}

void gpw_check_ids(const struct gpw_audit *a)
{
	const struct gpw_gpu *usual = NULL;

	gpw_each (gpu, a->gpus)
		if (!usual && is_gpus_id(gpu->device->gpu))
			usual = gpu;
	gpw_each (gpu, a->gpus) {
		struct gpw_site site = gpw_site_of_gpu(a, gpu);
		const char *id = gpu->device->gpu;

		site.joules = gpu->energy_j;
		if (!gpw_kinds[gpu->kind].gets_gpu_checks)
			continue;
		if (!is_gpus_id(id) &&
		    (usual ||
		     gpw_span_holds_any(gpw_span_of(id),
					"cpu dram package psu pdu node host system wall total")))
			gpw_findings_add(a->findings, GPW_CODE_unlike_device, site,
					 "'%s' is counted as a GPU, and is not named like one", id);
		else if (dwarfs_the_others(a->gpus, gpu))
			gpw_findings_add(a->findings, GPW_CODE_unlike_device, site,
					 "'%s' is counted as a GPU, and draws %.0f W, as a whole "
					 "machine would",
					 id, gpu->health.mean_w);
	}
}

static double sum_without(const struct gpw_gpus *parts, const struct gpw_gpu *suspect, int64_t t_ns)
{
	double sum_w = 0;

	gpw_each (gpu, parts)
		sum_w += gpu == suspect ? 0 : gpw_series_at(&gpu->curve, t_ns);
	return sum_w;
}

/*
 * True if the suspect's steps are those of `share` times the parts' sum, to within rounding. Steps,
 * since a node's total may hold a constant besides, and a busy GPU may equal seven idle ones by
 * chance.
 */
static bool follows(const struct gpw_gpu *suspect, const struct gpw_gpus *parts, double share)
{
	const struct gpw_series *curve = &suspect->curve;
	double slack_w = 1 + share * sqrt((double)parts->n) / 2;
	double before_w = share * sum_without(parts, suspect, curve->v[0].t_ns);
	size_t changes = 0;
	size_t same = 0;

	for (size_t i = 1;
	     i < GPW_MIN(curve->n, MOST_POINTS) && (changes < 8 || same * 2 > changes); i++) {
		double now_w = share * sum_without(parts, suspect, curve->v[i].t_ns);

		if (fabs(now_w - before_w) > 2 * slack_w) {
			changes++;
			/* A mean holds no constant, and GPUs that work in lockstep share their
			 * steps. */
			same += fabs(curve->v[i].w - curve->v[i - 1].w - (now_w - before_w)) <=
					slack_w &&
				(share == 1 || fabs(curve->v[i].w - now_w) < 2 * ROUNDING_W);
		}
		before_w = now_w;
	}
	return changes >= LEAST_CHANGES && same * 10 >= changes * 8;
}

/* A steady load has no steps to follow, but a script's sum is exact. */
static bool equals_sum(const struct gpw_gpu *suspect, const struct gpw_gpus *parts)
{
	size_t points = GPW_MIN(suspect->curve.n, MOST_POINTS);
	size_t misses = 0;

	for (size_t i = 0; i < points && misses * 10 <= points; i++) {
		const struct gpw_point *p = &suspect->curve.v[i];

		misses += fabs(p->w - sum_without(parts, suspect, p->t_ns)) > ROUNDING_W;
	}
	return points >= LEAST_CHANGES && misses * 10 <= points;
}

/* Only moments count at which the highest is a single GPU, since all sit at one cap by nature. */
static bool equals_highest(const struct gpw_gpu *suspect, const struct gpw_gpus *parts)
{
	size_t changes = 0;

	for (size_t i = 1; i < GPW_MIN(suspect->curve.n, MOST_POINTS); i++) {
		const struct gpw_point *p = &suspect->curve.v[i];
		double highest_w = 0;
		size_t holders = 0;

		gpw_each (gpu, parts) {
			double watts = gpu == suspect ? 0 : gpw_series_at(&gpu->curve, p->t_ns);

			holders = watts > highest_w ? 1 : holders + (watts == highest_w);
			highest_w = fmax(highest_w, watts);
		}
		if (p->w != highest_w)
			return false;
		changes += holders == 1 && p->w != p[-1].w;
	}
	return changes >= (size_t)2 * LEAST_CHANGES;
}

static double sum_of_means(const struct gpw_gpus *parts, const struct gpw_gpu *suspect,
			   size_t *count)
{
	double sum_w = 0;

	*count = 0;
	gpw_each (gpu, parts)
		if (gpu != suspect) {
			sum_w += gpu->health.mean_w;
			++*count;
		}
	return sum_w;
}

/* A GPU in the middle of its peers is near their mean by nature, so not every one is tried for
 * that. */
static void check_against(const struct gpw_audit *a, const struct gpw_gpu *suspect,
			  const struct gpw_gpus *parts, bool may_be_mean)
{
	struct gpw_site site = gpw_site_of_gpu(a, suspect);
	size_t count;
	double sum_w = sum_of_means(parts, suspect, &count);
	bool is_sum = count > 1 && suspect->health.mean_w >= 0.95 * sum_w &&
		      (follows(suspect, parts, 1) || equals_sum(suspect, parts));
	bool is_mean = count > 1 && may_be_mean &&
		       fabs(suspect->health.mean_w * (double)count / sum_w - 1) < MOST_MEAN_APART &&
		       follows(suspect, parts, 1 / (double)count);

	bool is_highest = count > 1 && may_be_mean && equals_highest(suspect, parts);

	site.joules = suspect->energy_j;
	if (is_sum || is_mean || is_highest)
		gpw_findings_add(a->findings, GPW_CODE_device_sums_others, site,
				 "GPU %s moves as the %s of %zu others, and so counts them again",
				 suspect->id,
				 is_sum	   ? "sum"
				 : is_mean ? "mean"
					   : "highest",
				 count);
}

/* The GPUs of the host that starts at `first`. They are in order of host. */
static struct gpw_gpus host_at(const struct gpw_gpus *gpus, size_t first)
{
	size_t end = first;

	while (end < gpus->n && strcmp(gpus->v[end].host, gpus->v[first].host) == 0)
		end++;
	return (struct gpw_gpus){ gpus->v + first, end - first, 0 };
}

static const struct gpw_gpu *strongest(const struct gpw_gpus *gpus)
{
	const struct gpw_gpu *top = gpus->v;

	gpw_each (gpu, gpus)
		top = gpu->health.mean_w > top->health.mean_w ? gpu : top;
	return top;
}

/* A script's file of totals passes for a host of one GPU. */
static void check_lone_device(const struct gpw_audit *a, const struct gpw_gpu *suspect)
{
	for (size_t first = 0; first < a->gpus->n;) {
		struct gpw_gpus host = host_at(a->gpus, first);

		if (host.n > 1 && host.n < a->gpus->n - 1)
			check_against(a, suspect, &host, true);
		first += host.n;
	}
	check_against(a, suspect, a->gpus, true);
}

void gpw_check_sums(const struct gpw_audit *a)
{
	size_t hosts = 0;
	size_t lone = 0;

	for (size_t first = 0; first < a->gpus->n; hosts++) {
		struct gpw_gpus host = host_at(a->gpus, first);

		check_against(a, strongest(&host), &host, false);
		/* A script gives its row of means the next free id. GPUs in lock step all follow
		 * the mean. */
		if (host.n > 2 && !follows(host.v, &host, 1 / (double)(host.n - 1)))
			check_against(a, &host.v[host.n - 1], &host, true);
		lone += host.n == 1;
		first += host.n;
	}
	if (hosts > 1)
		check_against(a, strongest(a->gpus), a->gpus, false);
	for (size_t first = 0; lone < hosts && first < a->gpus->n;) {
		struct gpw_gpus host = host_at(a->gpus, first);

		if (host.n == 1)
			check_lone_device(a, host.v);
		first += host.n;
	}
}

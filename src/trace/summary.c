/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "trace/summary.h"

#include <math.h>

#include "trace/form.h"
#include "trace/kernels.h"

double gpw_kernel_stddev_ns(const struct gpw_kernel_stats *stats)
{
	return stats->calls > 1 ? sqrt(fmax(stats->squares_ns2, 0) / (double)(stats->calls - 1))
				: 0;
}

/* Welford's update, in 16 bytes a name; GSL's running statistics allocate hundreds. */
static void count_call(struct gpw_kernel_stats *stats, int64_t duration_ns)
{
	double before_ns = (double)duration_ns - stats->mean_ns;

	stats->min_ns = stats->calls++ ? GPW_MIN(stats->min_ns, duration_ns) : duration_ns;
	stats->max_ns = GPW_MAX(stats->max_ns, duration_ns);
	stats->total_ns += duration_ns;
	stats->mean_ns = (double)stats->total_ns / (double)stats->calls;
	stats->squares_ns2 += before_ns * ((double)duration_ns - stats->mean_ns);
}

static int look_up(struct gpw_summary *s, const struct gpw_bare_kernel *bare, uint64_t line,
		   size_t *number, struct gpw_error *err)
{
	*number = gpw_names_add(&s->kernel_names, bare->name);
	if (*number == GPW_MAX_KERNEL_NAMES)
		return gpw_trace_fail_many_names(s->source, line, err);
	if (*number == GPW_NO_NAME || (*number == s->kernels.n && !gpw_push(&s->kernels)))
		return gpw_fail_memory(err);
	s->kernels.v[*number].name = gpw_names_text(&s->kernel_names, *number);
	if (!bare->name_tag)
		return 0;
	while (s->tagged.n <= bare->name_tag)
		if (!gpw_push(&s->tagged))
			return gpw_fail_memory(err);
	s->tagged.v[bare->name_tag] = *number + 1;
	return 0;
}

/* Several places may be one device, as when each process has a file of its own. */
static int add_place(struct gpw_summary *s, const struct gpw_kernel *kernel, struct gpw_error *err)
{
	struct gpw_buffer name = { 0 };

	if (*kernel->gpu)
		gpw_buffer_printf(&name, "GPU %s", kernel->gpu);
	else if (*kernel->agent)
		gpw_buffer_printf(&name, "agent %s", kernel->agent);
	else
		gpw_buffer_puts(&name, "unknown GPUs");
	if (*kernel->host)
		gpw_buffer_printf(&name, " on %s", kernel->host);

	size_t number =
		name.failed ? GPW_NO_NAME : gpw_names_add(&s->device_names, gpw_buffer_span(&name));

	gpw_buffer_free(&name);
	if (number == GPW_MAX_DEVICES)
		return gpw_trace_fail_many_devices(kernel->source, err);
	if (number == GPW_NO_NAME || (number == s->devices.n && !gpw_push(&s->devices)) ||
	    !gpw_append(&s->device_at, number))
		return gpw_fail_memory(err);
	s->devices.v[number].name = gpw_names_text(&s->device_names, number);
	return 0;
}

static int add(struct gpw_summary *s, const struct gpw_bare_kernel *bare, uint64_t line,
	       struct gpw_error *err)
{
	int64_t duration_ns = bare->end_ns - bare->start_ns;
	size_t device = s->device_at.v[bare->place];
	size_t number;

	/* No other sum is larger than this one. */
	if (__builtin_add_overflow(s->total_ns, duration_ns, &s->total_ns))
		return gpw_fail(err, GPW_E_LIMIT, s->source, line,
				"the durations add up to more than the limit of 292 years; check "
				"the times in this file");
	if (bare->name_tag < s->tagged.n && s->tagged.v[bare->name_tag])
		number = s->tagged.v[bare->name_tag] - 1;
	else if (look_up(s, bare, line, &number, err) < 0)
		return -1;
	count_call(&s->kernels.v[number], duration_ns);
	s->devices.v[device].calls++;
	s->devices.v[device].sum_ns += duration_ns;
	return gpw_busy_add(&s->busy,
			    (struct gpw_busy_span){ device, bare->start_ns, bare->end_ns }, err);
}

static int add_all(struct gpw_summary *s, const struct gpw_bare_kernels *bare,
		   struct gpw_error *err)
{
	if (s->source != bare->first->source) {
		s->source = bare->first->source;
		s->tagged.n = 0;
	}
	if (bare->v[0].place == s->device_at.n && add_place(s, bare->first, err) < 0)
		return -1;
	for (size_t i = 0; i < bare->n; i++)
		if (add(s, &bare->v[i], bare->first->line + i, err) < 0)
			return -1;
	return 0;
}

static int largest_first(const void *a, const void *b)
{
	const struct gpw_kernel_stats *x = a;
	const struct gpw_kernel_stats *y = b;

	return x->total_ns != y->total_ns ? GPW_COMPARE(y->total_ns, x->total_ns)
					  : strcmp(x->name, y->name);
}

static int by_name(const void *a, const void *b)
{
	return gpw_natural_order(((const struct gpw_device_stats *)a)->name,
				 ((const struct gpw_device_stats *)b)->name);
}

static int finish(struct gpw_summary *summary, struct gpw_error *err)
{
	int64_t *union_ns = calloc(summary->devices.n + 1, sizeof *union_ns);

	if (!union_ns)
		return gpw_fail_memory(err);

	int rc = gpw_busy_total(&summary->busy, union_ns, err);

	for (size_t i = 0; i < summary->devices.n; i++)
		summary->devices.v[i].union_ns = union_ns[i];
	free(union_ns);
	gpw_sort(&summary->kernels, largest_first);
	gpw_sort(&summary->devices, by_name);
	return rc;
}

int gpw_summary_read(struct gpw_summary *summary, struct gpw_kernels *kernels,
		     struct gpw_error *err)
{
	struct gpw_bare_kernels bare;
	int rc;

	while ((rc = gpw_kernels_next_bare(kernels, &bare, err)) > 0)
		if (add_all(summary, &bare, err) < 0)
			return -1;
	return rc < 0 ? -1 : finish(summary, err);
}

void gpw_summary_free(struct gpw_summary *summary)
{
	free(summary->kernels.v);
	free(summary->devices.v);
	gpw_names_free(&summary->kernel_names);
	gpw_names_free(&summary->device_names);
	free(summary->tagged.v);
	free(summary->device_at.v);
	gpw_busy_free(&summary->busy);
}

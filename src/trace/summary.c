/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "trace/summary.h"

#include <math.h>

#include "trace/form.h"
#include "trace/kernels.h"

double gpw_kernel_mean_ns(const struct gpw_kernel_stats *stats)
{
	return stats->calls ? (double)stats->total_ns / (double)stats->calls : 0;
}

double gpw_kernel_stddev_ns(const struct gpw_kernel_stats *stats)
{
	return stats->calls > 1 ? sqrt(fmax(stats->squares_ns2, 0) / (double)(stats->calls - 1))
				: 0;
}

/* Welford's update, in 8 bytes a name; GSL's running statistics allocate hundreds. */
static void count_call(struct gpw_kernel_stats *stats, int64_t duration_ns)
{
	double before_ns = (double)duration_ns - gpw_kernel_mean_ns(stats);

	stats->min_ns = stats->calls++ ? GPW_MIN(stats->min_ns, duration_ns) : duration_ns;
	stats->max_ns = GPW_MAX(stats->max_ns, duration_ns);
	stats->total_ns += duration_ns;
	stats->squares_ns2 += before_ns * ((double)duration_ns - gpw_kernel_mean_ns(stats));
}

static int look_up(struct gpw_summary *s, const struct gpw_bare_kernel *bare, size_t *number,
		   struct gpw_error *err)
{
	*number = gpw_names_add(&s->kernel_names, bare->name);
	if (*number == GPW_MAX_KERNEL_NAMES)
		return gpw_trace_fail_many_names(bare->kernel->source, bare->kernel->line, err);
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

static int add_by_name(struct gpw_summary *s, const struct gpw_bare_kernel *bare,
		       struct gpw_error *err)
{
	const struct gpw_kernel *kernel = bare->kernel;
	size_t number;

	if (s->source != kernel->source) {
		s->source = kernel->source;
		s->tagged.n = 0;
	}
	if (bare->name_tag < s->tagged.n && s->tagged.v[bare->name_tag])
		number = s->tagged.v[bare->name_tag] - 1;
	else if (look_up(s, bare, &number, err) < 0)
		return -1;
	count_call(&s->kernels.v[number], kernel->end_ns - kernel->start_ns);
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

static int add_by_device(struct gpw_summary *s, size_t place, const struct gpw_kernel *kernel,
			 struct gpw_error *err)
{
	if (place == s->device_at.n && add_place(s, kernel, err) < 0)
		return -1;

	size_t number = s->device_at.v[place];

	s->devices.v[number].calls++;
	s->devices.v[number].sum_ns += kernel->end_ns - kernel->start_ns;
	return gpw_busy_add(
		&s->busy, (struct gpw_busy_span){ number, kernel->start_ns, kernel->end_ns }, err);
}

static int add(struct gpw_summary *summary, const struct gpw_bare_kernel *bare,
	       struct gpw_error *err)
{
	const struct gpw_kernel *kernel = bare->kernel;

	/* No other sum is larger than this one. */
	if (__builtin_add_overflow(summary->total_ns, kernel->end_ns - kernel->start_ns,
				   &summary->total_ns))
		return gpw_fail(err, GPW_E_LIMIT, kernel->source, kernel->line,
				"the durations add up to more than the limit of 292 years; check "
				"the times in this file");
	if (add_by_name(summary, bare, err) < 0)
		return -1;
	return add_by_device(summary, bare->place, kernel, err);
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
	struct gpw_bare_kernel bare;
	int rc;

	while ((rc = gpw_kernels_next_bare(kernels, &bare, err)) > 0)
		if (!bare.kernel->is_range && add(summary, &bare, err) < 0)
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

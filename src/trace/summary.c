/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "trace/summary.h"

#include <math.h>

#include "trace/form.h"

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

static int add_by_name(struct gpw_summary *s, const struct gpw_kernel *kernel,
		       struct gpw_error *err)
{
	size_t number = gpw_names_add(&s->kernel_names, gpw_span_of(kernel->name));

	if (number == GPW_MAX_KERNEL_NAMES)
		return gpw_trace_fail_many_names(kernel->source, kernel->line, err);
	if (number == GPW_NO_NAME || (number == s->kernels.n && !gpw_push(&s->kernels)))
		return gpw_fail_memory(err);
	s->kernels.v[number].name = gpw_names_text(&s->kernel_names, number);
	count_call(&s->kernels.v[number], kernel->end_ns - kernel->start_ns);
	return 0;
}

static bool add_device(struct gpw_summary *s, const struct gpw_kernel *kernel)
{
	struct gpw_device_stats device = {
		.name = gpw_pool_printf(&s->pool, "%s%s%s%s",
					*kernel->gpu	 ? "GPU "
					: *kernel->agent ? "agent "
							 : "unknown GPUs",
					*kernel->gpu ? kernel->gpu : kernel->agent,
					*kernel->host ? " on " : "", kernel->host),
	};

	return !s->pool.failed && gpw_append(&s->devices, device);
}

/* All that the device's name is made of. */
static void make_key(struct gpw_buffer *key, const struct gpw_kernel *kernel)
{
	gpw_buffer_set(key, gpw_span_of(*kernel->gpu ? kernel->gpu : kernel->agent));
	gpw_buffer_putc(key, *kernel->gpu ? '\0' : '\n');
	if (*kernel->host)
		gpw_buffer_puts(key, kernel->host);
}

static int add_by_device(struct gpw_summary *s, const struct gpw_kernel *kernel,
			 struct gpw_error *err)
{
	make_key(&s->key, kernel);

	size_t number = gpw_names_add(&s->device_keys, gpw_buffer_span(&s->key));

	if (number == GPW_MAX_DEVICES)
		return gpw_trace_fail_many_devices(kernel->source, err);
	if (s->key.failed || number == GPW_NO_NAME ||
	    (number == s->devices.n && !add_device(s, kernel)))
		return gpw_fail_memory(err);
	s->devices.v[number].calls++;
	s->devices.v[number].sum_ns += kernel->end_ns - kernel->start_ns;
	return gpw_busy_add(
		&s->busy, (struct gpw_busy_span){ number, kernel->start_ns, kernel->end_ns }, err);
}

int gpw_summary_add(struct gpw_summary *summary, const struct gpw_kernel *kernel,
		    struct gpw_error *err)
{
	/* No other sum is larger than this one. */
	if (__builtin_add_overflow(summary->total_ns, kernel->end_ns - kernel->start_ns,
				   &summary->total_ns))
		return gpw_fail(err, GPW_E_LIMIT, kernel->source, kernel->line,
				"the durations add up to more than the limit of 292 years; check "
				"the times in this file");
	if (add_by_name(summary, kernel, err) < 0)
		return -1;
	return add_by_device(summary, kernel, err);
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

int gpw_summary_finish(struct gpw_summary *summary, struct gpw_error *err)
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

void gpw_summary_free(struct gpw_summary *summary)
{
	free(summary->kernels.v);
	free(summary->devices.v);
	gpw_names_free(&summary->kernel_names);
	gpw_names_free(&summary->device_keys);
	gpw_buffer_free(&summary->key);
	gpw_pool_free(&summary->pool);
	gpw_busy_free(&summary->busy);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes the kernels CSV of gpw-kernels(5), and its summary. */
#include "write/kernels_csv.h"

#include "base/number.h"
#include "io/csv.h"

#define DECIMAL_PLACES 6

static void put_text(struct gpw_buffer *out, const char *text)
{
	gpw_csv_put_text(out, gpw_span_of(text));
	gpw_buffer_putc(out, ',');
}

static void put_int(struct gpw_buffer *out, int64_t value)
{
	gpw_put_int(out, value);
	gpw_buffer_putc(out, ',');
}

static void put_real(struct gpw_buffer *out, double value, char end)
{
	gpw_put_double(out, gpw_round(value, DECIMAL_PLACES));
	gpw_buffer_putc(out, end);
}

void gpw_kernels_csv_header(struct gpw_buffer *out)
{
	gpw_buffer_puts(out, "kernel_name,start_ns,end_ns,duration_ns,clock,host,gpu,agent,pci,"
			     "queue,pid,kind,dispatch\n");
}

void gpw_kernels_csv_row(struct gpw_buffer *out, const struct gpw_kernel *kernel)
{
	put_text(out, kernel->name);
	put_int(out, kernel->start_ns);
	put_int(out, kernel->end_ns);
	put_int(out, kernel->end_ns - kernel->start_ns);
	gpw_buffer_puts(out, kernel->is_unix ? "unix," : "boottime,");
	put_text(out, kernel->host);
	put_text(out, kernel->gpu);
	put_text(out, kernel->agent);
	put_text(out, kernel->pci);
	put_text(out, kernel->queue);
	put_text(out, kernel->pid);
	gpw_buffer_puts(out, kernel->is_range ? "range," : "kernel,");
	gpw_csv_put_text(out, gpw_span_of(kernel->dispatch));
	gpw_buffer_putc(out, '\n');
}

void gpw_kernels_csv_failure(struct gpw_buffer *out)
{
	gpw_buffer_puts(out, ",0,0,0,,,,,,,,read_error,\n");
}

void gpw_summary_csv_header(struct gpw_buffer *out)
{
	gpw_buffer_puts(out,
			"kernel_name,calls,total_ns,mean_ns,min_ns,max_ns,stddev_ns,percent\n");
}

void gpw_summary_csv_row(struct gpw_buffer *out, const struct gpw_kernel_stats *stats,
			 int64_t all_ns)
{
	put_text(out, stats->name);
	put_int(out, stats->calls);
	put_int(out, stats->total_ns);
	put_real(out, stats->mean_ns, ',');
	put_int(out, stats->min_ns);
	put_int(out, stats->max_ns);
	put_real(out, gpw_kernel_stddev_ns(stats), ',');
	put_real(out, all_ns ? 100 * (double)stats->total_ns / (double)all_ns : 0, '\n');
}

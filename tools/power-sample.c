/* SPDX-License-Identifier: GPL-3.0-or-later */
/* power-sample: read the GPUs' power and energy counters, and write the samples CSV. */
#include <errno.h>
#include <unistd.h>

#include "base/number.h"
#include "common/cli.h"
#include "record/clock.h"
#include "sensor/sensor.h"
#include "write/samples_csv.h"

#define WARM_UP_NS (50 * GPW_NS_PER_MS)

static struct flags {
	const char *interval, *count, *sysfs;
	struct cli_gpus gpus;
	bool cpu;
} flags = { .interval = "0.1", .sysfs = "/sys" };

static void sleep_until(int64_t monotonic_ns)
{
	struct timespec until = { monotonic_ns / GPW_NS_PER_S, monotonic_ns % GPW_NS_PER_S };

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
		;
}

/* Each device has its own stamp, since a read may take milliseconds. */
static void put_tick(struct gpw_buffer *text, const struct gpw_samples_csv *csv,
		     struct gpw_sensors *sensors)
{
	gpw_each (sensor, &sensors->list) {
		int64_t before_ns = gpw_clock_ns(CLOCK_REALTIME);
		struct gpw_sample sample =
			gpw_sensor_read(sensors, sensor, gpw_clock_ns(CLOCK_MONOTONIC));

		sample.has_time = true;
		sample.time_ns = before_ns + (gpw_clock_ns(CLOCK_REALTIME) - before_ns) / 2;
		gpw_samples_csv_row(text, csv, &sample);
	}
}

/* A CPU's power is the rise of its counter, so the first tick needs a reading before it. */
static void warm_up(struct gpw_sensors *sensors)
{
	gpw_each (sensor, &sensors->list)
		if (sensor->kind == GPW_KIND_CPU)
			gpw_sensor_read(sensors, sensor, gpw_clock_ns(CLOCK_MONOTONIC));
	sleep_until(gpw_deadline_in(WARM_UP_NS));
}

/* A tick is one write, so a signal leaves no row cut. */
static int sample(struct gpw_sensors *sensors, int64_t interval_ns, int64_t count,
		  struct gpw_error *err)
{
	struct gpw_samples_csv csv;
	struct gpw_buffer text = { 0 };
	int64_t first_ns = gpw_clock_ns(CLOCK_MONOTONIC);
	int rc = gpw_samples_csv_choose(&csv, NULL, err);

	gpw_samples_csv_header(&text, &csv);
	for (int64_t tick = 0; rc == 0 && tick < count; tick++) {
		/* Ticks keep to one grid, and those that a stall has passed are not made up for. */
		if (tick)
			sleep_until(first_ns +
				    ((gpw_clock_ns(CLOCK_MONOTONIC) - first_ns) / interval_ns + 1) *
					    interval_ns);
		put_tick(&text, &csv, sensors);
		if (text.failed)
			rc = gpw_fail_memory(err);
		else if (!gpw_write_all(STDOUT_FILENO, gpw_buffer_span(&text)))
			rc = gpw_fail_errno(err, "standard output", "write it");
		gpw_buffer_cut(&text, 0);
	}
	gpw_buffer_free(&text);
	return rc;
}

static int work(struct cli *cli, struct gpw_error *err)
{
	struct gpw_sensors sensors = { .sysfs = flags.sysfs,
				       .wants_cpus = flags.cpu,
				       .warn = cli_say_trouble,
				       .context = cli };
	int64_t interval_ns;
	int64_t count = INT64_MAX;

	if (cli->paths.n)
		return gpw_fail_usage(err, "'%s' is not an option; to write a file, use '> FILE'",
				      cli->paths.v[0]);
	if (flags.count && (!gpw_parse_int64(gpw_span_of(flags.count), &count) || count < 1))
		return gpw_fail_usage(err, "--count cannot be '%s'; give a number of ticks, from 1",
				      flags.count);
	if (cli_seconds("--interval", flags.interval, 0.001, &interval_ns, err) < 0)
		return -1;

	int rc = gpw_sensors_open(&sensors, flags.gpus.list, err);

	if (rc == 0 && flags.cpu)
		warm_up(&sensors);
	if (rc == 0)
		rc = sample(&sensors, interval_ns, count, err);

	gpw_sensors_close(&sensors);
	return rc;
}

int main(int argc, char **argv)
{
	static const struct gpw_option own[] = {
		CLI_VALUE("interval", "SECONDS", interval, "between ticks (0.1)"),
		CLI_VALUE("count", "N", count, "stop after this many ticks"),
		CLI_GPUS(gpus, "sample only these: 0,1, 0-3, PCI addresses"),
		CLI_FLAG("cpu", cpu, "sample the CPUs too"),
		CLI_VALUE("sysfs", "DIR", sysfs, "where sysfs is mounted (/sys)"),
		{ 0 },
	};
	struct cli cli = {
		.name = "power-sample",
		.operands = "",
		.purpose = "Read the GPUs' power and energy counters, and write them as CSV.",
		.own = own,
		.flags = &flags,
		.streams = true,
		.common = "interval count gpus cpu",
		.examples = "  power-sample --count 1\n"
			    "  power-record -d run --interval 0.1 --sampler power-sample -- "
			    "./benchmark.sh\n",
		.statuses = "0 done; 2 could not run.",
	};

	flags.gpus.pool = &cli.pool;
	return cli_run(&cli, argc, argv, work);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes the verdict on a package's CPU side, with PowerX's keys in their order. */
#include "write/cpu_side.h"

#include <inttypes.h>
#include <math.h>

#include "base/number.h"
#include "powerx/cpu_side.h"

#define MOST_AUDIT_SOURCE_BYTES 32

static void put_reasons(struct gpw_json_writer *w, const struct gpw_cpu_verdict *verdict)
{
	gpw_json_open_array(w, "reason_codes");
	for (size_t i = 0; i < verdict->reason_count; i++)
		gpw_json_put_string(w, NULL, verdict->reasons[i]);
	gpw_json_close(w);
}

static void put_counts(struct gpw_json_writer *w, const struct gpw_cpu_side *cpu)
{
	gpw_json_put_count(w, "expected_sockets", cpu->hosts.list.n * GPW_SOCKETS_PER_HOST);
	gpw_json_put_count(w, "observed_sockets", cpu->sockets.n);
	gpw_json_put_count(w, "sample_row_count", cpu->rows);
}

static void put_figures(struct gpw_json_writer *w, const struct gpw_cpu_verdict *verdict,
			int decimals)
{
	for (size_t i = 0; i < verdict->figure_count; i++)
		gpw_json_put_double(w, verdict->figures[i].key,
				    gpw_round(verdict->figures[i].value, decimals));
}

static void put_series(struct gpw_json_writer *w, const struct gpw_cpu_side *cpu, bool is_energy)
{
	struct gpw_pool pool = { 0 };

	gpw_json_open_object(w, is_energy ? "per_series_energy_j" : "per_series_max_sample_gap_s");
	gpw_each (socket, &cpu->sockets)
		for (size_t i = 0; i < GPW_SENSOR_COUNT; i++) {
			double value = is_energy ? socket->series[i].energy_j
						 : socket->series[i].max_gap_s;

			if (!isnan(value))
				gpw_json_put_double(w,
						    gpw_pool_printf(&pool,
								    "%s/socket%" PRId64 "/%s",
								    socket->host, socket->number,
								    gpw_cpu_sensor_names[i]),
						    value);
		}
	gpw_json_close(w);
	w->failed |= pool.failed;
	gpw_pool_free(&pool);
}

void gpw_json_put_cpu_side(struct gpw_json_writer *w, const struct gpw_result *r)
{
	const struct gpw_cpu_side *cpu = gpw_cpu_side_of(r);

	if (!cpu)
		return;

	const char *source = gpw_cpu_side_source(cpu);

	gpw_json_open_object(w, "cpu");
	gpw_json_put_bool(w, "cpu_power_valid", !cpu->verdict.reason_count);
	put_reasons(w, &cpu->verdict);
	gpw_json_put_string(w, "sensor_kind",
			    source ? gpw_cpu_sensor_names[cpu->verdict.headline] : NULL);
	gpw_json_put_string(w, "source", source);
	gpw_json_put_int(w, "sockets_per_host", GPW_SOCKETS_PER_HOST);
	put_counts(w, cpu);
	gpw_json_open_array(w, "headline_preference");
	for (size_t i = 0; i < GPW_SENSOR_RAIL; i++)
		gpw_json_put_string(w, NULL, gpw_cpu_sensor_names[i]);
	gpw_json_close(w);
	gpw_json_put_string(w, "integration_method",
			    "per_socket_trapezoidal_with_linear_boundary_interpolation");
	gpw_json_put_double(w, "max_sample_gap_seconds", GPW_CPU_MOST_GAP_S);
	put_series(w, cpu, false);
	put_series(w, cpu, true);
	gpw_json_open_object(w, "metrics");
	put_figures(w, &cpu->verdict, 6);
	gpw_json_close(w);
	gpw_json_close(w);
}

void gpw_json_put_cpu_audit(struct gpw_json_writer *w, const struct gpw_result *r)
{
	const struct gpw_cpu_side *cpu = gpw_cpu_side_of(r);

	if (!cpu)
		return;

	const char *source = gpw_cpu_side_source(cpu);

	gpw_json_open_object(w, "cpu");
	if (source)
		gpw_json_put_string(w, "sensor_kind", gpw_cpu_sensor_names[cpu->verdict.headline]);
	if (source && strlen(source) <= MOST_AUDIT_SOURCE_BYTES)
		gpw_json_put_string(w, "source", source);
	put_counts(w, cpu);
	put_reasons(w, &cpu->verdict);
	gpw_json_close(w);
}

void gpw_json_put_cpu_figures(struct gpw_json_writer *w, const struct gpw_result *r)
{
	const struct gpw_cpu_side *cpu = gpw_cpu_side_of(r);

	if (!cpu)
		return;
	gpw_json_put_int(w, "cpu_power_valid", !cpu->verdict.reason_count);
	put_figures(w, &cpu->verdict, 3);
}

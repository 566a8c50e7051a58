/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The verdict on a package's CPU side, in the order of PowerX's checks. */
#include "powerx/cpu_side.h"

#include <inttypes.h>
#include <math.h>

#include "powerx/dcgm.h"

const char *const gpw_cpu_sensor_names[GPW_SENSOR_COUNT] = {
	"module", "grace_socket", "dcgm_cpu_rail", "cpu_rail", "cpu_sysio",
};

struct hearing {
	struct gpw_cpu_side *cpu;
	const char *expected_source;
	struct gpw_interval span;
	struct gpw_findings faults;
};

static bool all_sockets_have(const struct gpw_cpu_side *cpu, enum gpw_cpu_sensor sensor)
{
	gpw_each (socket, &cpu->sockets)
		if (!socket->series[sensor].curve.n)
			return false;
	return true;
}

/* The first from `from` on that can be a headline, and that every socket has. */
static enum gpw_cpu_sensor best_common(const struct gpw_cpu_side *cpu, enum gpw_cpu_sensor from)
{
	for (enum gpw_cpu_sensor sensor = from; sensor < GPW_SENSOR_RAIL; sensor++)
		if (all_sockets_have(cpu, sensor))
			return sensor;
	return GPW_SENSOR_COUNT;
}

static void check_sockets(struct hearing *h)
{
	const struct gpw_cpu_side *cpu = h->cpu;
	struct gpw_site site = { .source = cpu->samples_path };
	size_t expected = cpu->hosts.list.n * GPW_SOCKETS_PER_HOST;

	gpw_each (socket, &cpu->sockets)
		if (socket->number >= GPW_SOCKETS_PER_HOST ||
		    gpw_names_find(&cpu->hosts, gpw_span_of(socket->host)) == GPW_NO_NAME) {
			site.line = socket->first_line;
			gpw_findings_add(
				&h->faults, GPW_CODE_cpu_socket_count_mismatch, site,
				"socket %" PRId64
				" of %s is not socket 0 or 1 of a host with the package's GPUs",
				socket->number, socket->host);
			return;
		}
	if (!expected || cpu->sockets.n != expected)
		gpw_findings_add(&h->faults, GPW_CODE_cpu_socket_count_mismatch, site,
				 "there are rows of %zu socket%s, and the hosts of the package's "
				 "GPUs have %zu",
				 cpu->sockets.n, gpw_plural(cpu->sockets.n), expected);
}

static void choose_headline(struct hearing *h)
{
	struct gpw_cpu_side *cpu = h->cpu;
	struct gpw_site site = { .source = cpu->samples_path };
	enum gpw_cpu_sensor sensor = best_common(cpu, GPW_SENSOR_MODULE);

	if (sensor == GPW_SENSOR_COUNT || cpu->sources[sensor].list.n != 1) {
		gpw_findings_add(
			&h->faults, GPW_CODE_cpu_sensor_kind_mixed, site,
			"the sockets share no kind of sensor, or its rows have several sources");
		return;
	}
	cpu->verdict.headline = sensor;
	site.line = cpu->sockets.v[0].series[sensor].first_line;
	if (h->expected_source &&
	    (strcmp(h->expected_source, gpw_cpu_side_source(cpu)) != 0 ||
	     (strcmp(h->expected_source, "acpi") == 0 && sensor == GPW_SENSOR_DCGM)))
		gpw_findings_add(&h->faults, GPW_CODE_cpu_sensor_source_mismatch, site,
				 "the sockets are measured as %s from %s, and %s is expected",
				 gpw_cpu_sensor_names[sensor], gpw_cpu_side_source(cpu),
				 h->expected_source);
}

/* NAN unless the series covers the window. A rail's fault costs only that rail's figures. */
static double integrate_series(struct hearing *h, struct gpw_socket *socket,
			       enum gpw_cpu_sensor sensor)
{
	struct gpw_cpu_series *series = &socket->series[sensor];
	struct gpw_site site = { .source = h->cpu->samples_path, .line = series->first_line };
	bool is_rail = sensor >= GPW_SENSOR_RAIL;

	if (!gpw_series_brackets(&series->curve, h->span)) {
		if (!is_rail)
			gpw_findings_add(&h->faults, GPW_CODE_cpu_window_not_bracketed, site,
					 "the rows of socket %" PRId64
					 " of %s do not span the window",
					 socket->number, socket->host);
		return NAN;
	}
	series->max_gap_s = gpw_seconds(gpw_dcgm_longest_gap_ns(&series->curve, h->span));
	if (series->max_gap_s <= GPW_CPU_MOST_GAP_S)
		series->energy_j = gpw_series_energy_j(&series->curve, h->span);
	else if (!is_rail)
		gpw_findings_add(&h->faults, GPW_CODE_cpu_sample_gap_exceeded, site,
				 "socket %" PRId64 " of %s has no row for %.3f s", socket->number,
				 socket->host, series->max_gap_s);
	return series->energy_j;
}

/* PowerX would add them up as watts. */
static void check_readings(struct hearing *h, enum gpw_cpu_sensor sensor)
{
	gpw_each (socket, &h->cpu->sockets) {
		const struct gpw_cpu_series *series = &socket->series[sensor];
		struct gpw_series around = gpw_series_around(&series->curve, h->span);

		gpw_each (point, &around)
			if (gpw_cpu_reading_is_absurd(sensor, point->w))
				gpw_findings_add(&h->faults, GPW_CODE_cpu_samples_malformed,
						 (struct gpw_site){ .source = h->cpu->samples_path,
								    .line = series->absurd_line },
						 "no working sensor reads %g W", point->w);
	}
}

static void add_figure(struct gpw_cpu_verdict *verdict, const char *key, double value)
{
	if (isinf(value))
		gpw_cpu_verdict_void(verdict, gpw_code_name(GPW_CODE_non_finite_power_metric));
	else
		verdict->figures[verdict->figure_count++] = (struct gpw_cpu_figure){ key, value };
}

static void integrate(struct hearing *h)
{
	struct gpw_cpu_side *cpu = h->cpu;
	enum gpw_cpu_sensor grace_side = best_common(cpu, GPW_SENSOR_GRACE);
	bool has_rails = grace_side == GPW_SENSOR_GRACE;
	double duration_s = gpw_interval_s(h->span);
	const struct {
		bool is_fed;
		enum gpw_cpu_sensor sensor;
		const char *power_key, *energy_key;
	} families[] = {
		{ grace_side != GPW_SENSOR_COUNT, grace_side, "avg_total_cpu_power_w",
		  "total_cpu_energy_j" },
		{ true, GPW_SENSOR_MODULE, "avg_total_module_power_w", "total_module_energy_j" },
		{ has_rails, GPW_SENSOR_RAIL, "avg_total_cpu_rail_power_w",
		  "total_cpu_rail_energy_j" },
		{ has_rails, GPW_SENSOR_SYSIO, "avg_total_cpu_sysio_power_w",
		  "total_cpu_sysio_energy_j" },
	};

	for (size_t i = 0; i < GPW_COUNT(families); i++) {
		double energy_j = 0;

		if (!families[i].is_fed || !all_sockets_have(cpu, families[i].sensor))
			continue;
		gpw_each (socket, &cpu->sockets)
			energy_j += integrate_series(h, socket, families[i].sensor);
		if (isnan(energy_j))
			continue;
		if (isfinite(energy_j))
			check_readings(h, families[i].sensor);
		if (families[i].sensor == grace_side)
			add_figure(&cpu->verdict, "avg_cpu_socket_power_w",
				   energy_j / duration_s / (double)cpu->sockets.n);
		add_figure(&cpu->verdict, families[i].power_key, energy_j / duration_s);
		add_figure(&cpu->verdict, families[i].energy_key, energy_j);
	}
}

void gpw_cpu_verdict_void(struct gpw_cpu_verdict *verdict, const char *code)
{
	verdict->figure_count = 0;
	for (size_t i = 0; i < verdict->reason_count; i++)
		if (strcmp(verdict->reasons[i], code) == 0)
			return;
	if (verdict->reason_count < GPW_COUNT(verdict->reasons))
		verdict->reasons[verdict->reason_count++] = code;
}

static void hear(struct hearing *h, const struct gpw_dcgm_window *window)
{
	static void (*const steps[])(struct hearing *) = { check_sockets, choose_headline,
							   integrate };

	gpw_findings_merge(&h->faults, &h->cpu->faults);
	if (window && window->is_timed)
		h->span = window->span;
	else if (!h->cpu->is_missing)
		gpw_findings_add(&h->faults, GPW_CODE_cpu_window_unavailable,
				 (struct gpw_site){ .source = h->cpu->samples_path },
				 "no sound window of the package is bound to a benchmark result");
	for (size_t i = 0; i < GPW_COUNT(steps) && !h->faults.list.n; i++)
		steps[i](h);
}

static void forget_energies(struct gpw_cpu_side *cpu, bool and_gaps)
{
	gpw_each (socket, &cpu->sockets)
		for (size_t i = 0; i < GPW_SENSOR_COUNT; i++) {
			socket->series[i].energy_j = NAN;
			if (and_gaps)
				socket->series[i].max_gap_s = NAN;
		}
}

void gpw_cpu_side_judge(struct gpw_result *r)
{
	struct hearing h = { .cpu = r->package->cpu_side,
			     .expected_source = r->options->expected_cpu_source };

	if (!h.cpu)
		return;
	h.cpu->verdict = (struct gpw_cpu_verdict){ .headline = GPW_SENSOR_COUNT };
	forget_energies(h.cpu, true);
	hear(&h, r->package_window);
	if (h.faults.list.n)
		forget_energies(h.cpu, false);
	gpw_each (f, &h.faults.list) {
		gpw_cpu_verdict_void(&h.cpu->verdict, f->code);
		/* Whoever asks only for the GPUs is not troubled with warnings about the CPUs. */
		if (!h.expected_source)
			f->severity = GPW_NOTE;
		gpw_findings_copy(&r->findings, f);
	}
	if (h.cpu->verdict.reason_count)
		h.cpu->verdict.figure_count = 0;
	r->findings.failed |= gpw_findings_failed(&h.faults);
	gpw_findings_free(&h.faults);
}

const char *gpw_cpu_side_source(const struct gpw_cpu_side *cpu)
{
	enum gpw_cpu_sensor headline = cpu->verdict.headline;

	return headline == GPW_SENSOR_COUNT ? NULL : gpw_names_text(&cpu->sources[headline], 0);
}

bool gpw_cpu_side_fails(const struct gpw_result *r)
{
	const struct gpw_cpu_side *cpu = gpw_cpu_side_of(r);

	return r->options->expected_cpu_source && (!cpu || cpu->verdict.reason_count);
}

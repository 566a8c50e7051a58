/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads the cpu folder of a DCGM package into a curve for each socket and sensor. */
#include <inttypes.h>

#include "base/limits.h"
#include "base/number.h"
#include "io/csv.h"
#include "io/file.h"
#include "powerx/cpu_side.h"
#include "powerx/dcgm.h"

#define FIRST_NAMES "schema_version,timestamp_unix,hostname,source,sensor,socket_id,power_w,"

enum column {
	VERSION,
	TIME,
	HOST,
	SOURCE,
	SENSOR,
	SOCKET,
	POWER,
	RAIL,
	SYSIO
};

/* By version, from 1. */
static const char *const headers[] = {
	FIRST_NAMES "total_power_w",
	FIRST_NAMES "cpu_rail_w,soc_w,dram_w,total_power_w",
};

struct reader {
	struct gpw_package *package;
	struct gpw_cpu_side *cpu;
	struct gpw_line line;
	struct gpw_row row;
	int64_t version;
	size_t width;
	struct gpw_names socket_keys;
	struct gpw_buffer text;
};

static struct gpw_site site_of(const struct reader *r)
{
	return (struct gpw_site){ .source = r->cpu->samples_path, .line = r->line.number };
}

static bool holds_before_number(const char *words, const char *phrase)
{
	const char *at = strstr(words, phrase);

	return at && gpw_is_digit(at[strlen(phrase)]);
}

/* A sensor is named by srt-slurm, as CPU0:SUFFIX, or by the firmware, in any case and spacing. */
static enum gpw_cpu_sensor sensor_of(struct reader *r)
{
	static const struct {
		const char *phrase;
		enum gpw_cpu_sensor sensor;
	} labels[] = {
		{ " module power socket ", GPW_SENSOR_MODULE },
		{ " grace power socket ", GPW_SENSOR_GRACE },
		{ " total power socket ", GPW_SENSOR_GRACE },
		{ " total input power socket ", GPW_SENSOR_GRACE },
		{ " total power in uw socket ", GPW_SENSOR_GRACE },
		{ " total input power in uw socket ", GPW_SENSOR_GRACE },
	};
	struct gpw_span name = gpw_row_cell(&r->row, SENSOR);
	struct gpw_span suffix = name;
	struct gpw_span device;

	gpw_span_next_item(&suffix, ':', &device);
	if (gpw_span_is(suffix, "cpuSidePowerUsageW"))
		return GPW_SENSOR_GRACE;
	if (gpw_span_is(suffix, "cpuPowerUsageW"))
		return GPW_SENSOR_DCGM;
	gpw_buffer_set(&r->text, gpw_span_of(" "));
	for (size_t i = 0; i < name.n && !r->text.failed; i++)
		if (gpw_is_letter(name.p[i]) || gpw_is_digit(name.p[i]) || name.p[i] == '_')
			gpw_buffer_putc(&r->text, gpw_lower(name.p[i]));
		else if (r->text.p[r->text.n - 1] != ' ')
			gpw_buffer_putc(&r->text, ' ');
	for (size_t i = 0; i < GPW_COUNT(labels); i++)
		if (holds_before_number(gpw_buffer_text(&r->text), labels[i].phrase))
			return labels[i].sensor;
	return GPW_SENSOR_COUNT;
}

static bool read_watts(const struct reader *r, enum column column, double *w)
{
	return gpw_parse_double(gpw_row_cell(&r->row, column), w) && *w >= 0;
}

static bool has_rail(const struct reader *r, enum column column)
{
	return r->version > 1 && gpw_row_cell(&r->row, column).n;
}

/* What is wrong with the row, or NULL. */
static const char *parse_row(const struct reader *r, int64_t *t_ns, int64_t *socket,
			     double w[SYSIO + 1])
{
	int64_t version;

	if (r->row.width != r->width)
		return "it has another number of cells than the header";
	if (!gpw_parse_int64(gpw_row_cell(&r->row, VERSION), &version) || version != r->version)
		return "its schema_version is not the header's";
	if (!gpw_row_cell(&r->row, HOST).n || !gpw_row_cell(&r->row, SOURCE).n ||
	    !gpw_row_cell(&r->row, SENSOR).n)
		return "its hostname, source or sensor is empty";
	if (!gpw_dcgm_read_time(gpw_row_cell(&r->row, TIME), t_ns))
		return "its timestamp_unix is no time";
	if (!gpw_parse_int64(gpw_row_cell(&r->row, SOCKET), socket) || *socket < 0)
		return "its socket_id is no number from 0 up";
	for (enum column column = POWER; column <= SYSIO; column++)
		if ((column == POWER || has_rail(r, column)) && !read_watts(r, column, &w[column]))
			return "a power in it is no number from 0 up";
	return NULL;
}

static struct gpw_socket *find_socket(struct reader *r, int64_t number)
{
	struct gpw_span host = gpw_row_cell(&r->row, HOST);

	gpw_buffer_set(&r->text, host);
	gpw_buffer_printf(&r->text, "/%" PRId64, number);

	size_t place = r->text.failed ? GPW_NO_NAME
				      : gpw_names_add(&r->socket_keys, gpw_buffer_span(&r->text));

	if (place == r->cpu->sockets.n &&
	    !gpw_append(&r->cpu->sockets,
			((struct gpw_socket){ .host = gpw_pool_span(&r->package->pool, host),
					      .number = number,
					      .first_line = r->line.number })))
		return NULL;
	return place == GPW_NO_NAME ? NULL : &r->cpu->sockets.v[place];
}

/* Keeps the curve in order of time. False: out of memory. */
static bool add_point(struct reader *r, struct gpw_socket *socket, enum gpw_cpu_sensor sensor,
		      struct gpw_point point)
{
	struct gpw_cpu_series *series = &socket->series[sensor];
	struct gpw_series *curve = &series->curve;
	size_t at = gpw_series_find(curve, point.t_ns);

	if (at < curve->n && curve->v[at].t_ns == point.t_ns) {
		gpw_findings_add(&r->cpu->faults, GPW_CODE_cpu_samples_malformed, site_of(r),
				 "this row repeats the socket, sensor and time of an earlier one");
		return true;
	}
	if (!gpw_reserve(curve, curve->n + 1))
		return false;
	memmove(&curve->v[at + 1], &curve->v[at], (curve->n++ - at) * sizeof point);
	curve->v[at] = point;
	if (!series->first_line)
		series->first_line = r->line.number;
	if (!series->absurd_line && gpw_cpu_reading_is_absurd(sensor, point.w))
		series->absurd_line = r->line.number;
	return true;
}

static int take_row(struct reader *r, struct gpw_error *err)
{
	double w[SYSIO + 1] = { 0 };
	int64_t t_ns = 0;
	int64_t number = 0;
	const char *fault = parse_row(r, &t_ns, &number, w);

	if (fault) {
		gpw_findings_add(&r->cpu->faults, GPW_CODE_cpu_samples_malformed, site_of(r),
				 "this row cannot be read: %s", fault);
		return 0;
	}
	r->cpu->rows++;

	/* The other sensors are parts of a socket, which its total holds already. */
	enum gpw_cpu_sensor sensor = sensor_of(r);

	if (sensor == GPW_SENSOR_COUNT)
		return r->text.failed ? gpw_fail_memory(err) : 0;

	struct gpw_socket *socket = find_socket(r, number);
	bool stored = socket &&
		      add_point(r, socket, sensor, (struct gpw_point){ t_ns, w[POWER] }) &&
		      gpw_names_intern(&r->cpu->sources[sensor], gpw_row_cell(&r->row, SOURCE));

	for (enum column rail = RAIL; stored && sensor == GPW_SENSOR_GRACE && rail <= SYSIO; rail++)
		if (has_rail(r, rail))
			stored = add_point(r, socket,
					   rail == RAIL ? GPW_SENSOR_RAIL : GPW_SENSOR_SYSIO,
					   (struct gpw_point){ t_ns, w[rail] });
	if (r->cpu->sockets.n > GPW_MAX_DEVICES)
		return gpw_fail(err, GPW_E_LIMIT, r->cpu->samples_path, r->line.number,
				"it has more sockets than the limit of 65,536; check that this is "
				"the right file");
	return stored ? 0 : gpw_fail_memory(err);
}

static bool take_header(struct reader *r)
{
	gpw_buffer_cut(&r->text, 0);
	for (size_t i = 0; i < r->row.width; i++) {
		gpw_buffer_puts(&r->text, i ? "," : "");
		gpw_buffer_add(&r->text, gpw_row_cell(&r->row, i));
	}
	r->width = r->row.width;
	for (size_t i = 0; i < GPW_COUNT(headers); i++)
		if (gpw_span_is(gpw_buffer_span(&r->text), headers[i]))
			r->version = (int64_t)i + 1;
	return r->version;
}

static int read_rows(struct reader *r, struct gpw_input *in, struct gpw_error *err)
{
	int rc;

	while ((rc = gpw_input_line(in, &r->line, err)) > 0) {
		if (!r->line.text.n)
			continue;
		if (gpw_csv_split(&r->row, &r->line, ',', in->name, err) < 0 ||
		    (r->version && take_row(r, err) < 0))
			return -1;
		if (!r->version && !take_header(r))
			break;
	}
	if (rc >= 0 && !r->version)
		gpw_findings_add(&r->cpu->faults, GPW_CODE_cpu_samples_header_mismatch, site_of(r),
				 "the header is not that of version 1 or 2%s",
				 gpw_span_holds_nocase(gpw_buffer_span(&r->text), ",module_w,")
					 ? ", but of version 3"
					 : "");
	return r->text.failed ? gpw_fail_memory(err) : GPW_MIN(rc, 0);
}

static int by_host_and_number(const void *left, const void *right)
{
	const struct gpw_socket *a = left;
	const struct gpw_socket *b = right;
	int order = strcmp(a->host, b->host);

	return order ? order : GPW_COMPARE(a->number, b->number);
}

static int read_samples(struct gpw_package *p, struct gpw_error *err)
{
	struct reader r = { .package = p, .cpu = p->cpu_side };
	struct gpw_input *in;
	int rc = gpw_file_open(&in, gpw_package_file(p, r.cpu->samples_path), err);

	if (rc == 0)
		rc = gpw_append(&p->metadata_files, r.cpu->samples_path) ? read_rows(&r, in, err)
									 : gpw_fail_memory(err);
	gpw_input_close(in);
	gpw_row_free(&r.row);
	gpw_names_free(&r.socket_keys);
	gpw_buffer_free(&r.text);
	/* Not even a limit here may cost the GPUs their figures. */
	if (p->pool.failed || (rc < 0 && err->status == GPW_E_MEMORY))
		return gpw_fail_memory(err);
	if (rc < 0)
		gpw_findings_add_error(&r.cpu->faults,
				       err->status == GPW_E_MISSING
					       ? GPW_CODE_cpu_samples_missing
					       : GPW_CODE_cpu_samples_malformed,
				       err);
	gpw_sort(&r.cpu->sockets, by_host_and_number);
	return 0;
}

static int read_folder(struct gpw_package *p, const char *folder, struct gpw_error *err)
{
	const char *path = gpw_path_join(&p->pool, folder, "cpu_manifest.json");
	cJSON *manifest;

	if (gpw_package_read(p, path, 0, &manifest, err) < 0)
		return -1;
	if (!manifest)
		gpw_findings_add(&p->cpu_side->faults, GPW_CODE_cpu_manifest_invalid,
				 (struct gpw_site){ .source = path },
				 "this is missing, or is no JSON object");
	cJSON_Delete(manifest);
	gpw_each (d, &p->dcgm->devices)
		if (d->role && !gpw_names_intern(&p->cpu_side->hosts, gpw_span_of(d->host)))
			return gpw_fail_memory(err);
	return read_samples(p, err);
}

int gpw_cpu_side_load(struct gpw_package *p, struct gpw_error *err)
{
	const char *folder = gpw_path_join(&p->pool, p->folder, "cpu");
	bool is_missing = gpw_file_type(gpw_package_file(p, folder)) != GPW_PATH_FOLDER;

	if (is_missing && !p->options->expected_cpu_source)
		return 0;

	struct gpw_cpu_side *cpu = p->cpu_side = calloc(1, sizeof *cpu);

	if (!cpu)
		return gpw_fail_memory(err);
	cpu->samples_path = gpw_path_join(&p->pool, folder, "samples.csv");
	cpu->is_missing = is_missing;
	if (is_missing)
		gpw_findings_add(&cpu->faults, GPW_CODE_cpu_artifacts_missing,
				 (struct gpw_site){ .source = folder }, "there is no such folder");
	else if (read_folder(p, folder, err) < 0)
		return -1;
	return gpw_findings_failed(&cpu->faults) ? gpw_fail_memory(err) : 0;
}

void gpw_cpu_side_free(struct gpw_cpu_side *cpu)
{
	if (!cpu)
		return;
	for (size_t i = 0; i < GPW_SENSOR_COUNT; i++) {
		gpw_each (socket, &cpu->sockets)
			free(socket->series[i].curve.v);
		gpw_names_free(&cpu->sources[i]);
	}
	free(cpu->sockets.v);
	gpw_names_free(&cpu->hosts);
	gpw_findings_free(&cpu->faults);
	free(cpu);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A DCGM package's samples.csv: checked as its producer checks it, and fed to the store. */
#include <math.h>

#include "base/number.h"
#include "device/lag.h"
#include "io/csv.h"
#include "io/file.h"
#include "powerx/dcgm.h"

enum column {
	VERSION,
	TIME,
	SCRAPE,
	HOST,
	INDEX,
	UUID,
	POWER,
	UTILISATION,
	ACTIVITY,
	TEMPERATURE
};

static const char *const names[] = {
	"schema_version", "timestamp_unix", "scrape_seq",   "hostname",	 "gpu_index",
	"gpu_uuid",	  "power_w",	    "gpu_util_pct", "sm_active", "temperature_c",
};

struct reader {
	struct gpw_package *package;
	struct gpw_stored_log *log;
	struct gpw_ingest ingest;
	struct gpw_row row;
	struct gpw_line line;
	size_t width, known; /* the header's names, and how many of the first are ours */
};

static void fail_line(struct reader *r, const char *code)
{
	gpw_dcgm_fail(r->package,
		      (struct gpw_site){ .source = r->log->info.source, .line = r->line.number },
		      code, NULL);
}

static bool take_header(struct reader *r)
{
	r->width = r->row.width;
	while (r->known < GPW_COUNT(names) &&
	       gpw_span_is(gpw_row_cell(&r->row, r->known), names[r->known]))
		r->known++;
	r->log->info.format = "dcgm-package";
	r->log->info.columns[GPW_FIELD_POWER] = names[POWER];
	gpw_tally_add(&r->log->info.skipped[GPW_SKIP_HEADER], r->line.number);
	return r->known > POWER;
}

/* -1 unless the cell is a whole number, and not negative. */
static int64_t count_in(const struct reader *r, enum column column)
{
	int64_t count;

	return gpw_parse_int64(gpw_row_cell(&r->row, column), &count) && count >= 0 ? count : -1;
}

static double number_in(const struct reader *r, enum column column)
{
	double value;

	return column < r->known && gpw_parse_double(gpw_row_cell(&r->row, column), &value) ? value
											    : NAN;
}

bool gpw_dcgm_read_time(struct gpw_span cell, int64_t *t_ns)
{
	struct gpw_decimal seconds;

	return cell.n && gpw_decimal_scan(cell, '.', &seconds) == cell.n &&
	       gpw_decimal_int64(&seconds, 9, t_ns) && *t_ns >= 0 && *t_ns <= GPW_LAST_NS;
}

static bool is_whole(const struct reader *r)
{
	int64_t version = r->known > TEMPERATURE ? 3 : r->known > ACTIVITY ? 2 : 1;

	return r->row.width == r->width && count_in(r, VERSION) == version &&
	       count_in(r, SCRAPE) >= 0 && count_in(r, INDEX) >= 0 &&
	       gpw_row_cell(&r->row, HOST).n && gpw_row_cell(&r->row, UUID).n;
}

static bool is_in_a_window(const struct gpw_dcgm *dcgm, int64_t t_ns)
{
	gpw_each (window, &dcgm->windows)
		if (window->ended && gpw_interval_holds(window->span, t_ns))
			return true;
	return false;
}

/* Keeps the scrapes in order of their numbers. False for a repeat. There is room for one more. */
static bool add_scrape(struct reader *r, struct gpw_series *scrapes, struct gpw_point scrape)
{
	size_t at = 0;

	for (size_t end = scrapes->n; at < end;) {
		size_t middle = at + (end - at) / 2;

		if (scrapes->v[middle].w < scrape.w)
			at = middle + 1;
		else
			end = middle;
	}
	if (at < scrapes->n && scrapes->v[at].w == scrape.w) {
		fail_line(r, "duplicate_sample_row");
		return false;
	}
	if ((at && scrapes->v[at - 1].t_ns >= scrape.t_ns) ||
	    (at < scrapes->n && scrapes->v[at].t_ns <= scrape.t_ns))
		fail_line(r, "timestamp_non_monotonic");
	memmove(&scrapes->v[at + 1], &scrapes->v[at], (scrapes->n++ - at) * sizeof scrape);
	scrapes->v[at] = scrape;
	return true;
}

static struct gpw_sample sample_of(const struct reader *r, const struct gpw_dcgm_device *d,
				   int64_t t_ns)
{
	struct gpw_sample s = {
		.sensor_lag_s = GPW_NVIDIA_AVERAGE_LAG_S,
		.has_time = true,
		.time_ns = t_ns,
		.host = d->host,
		.gpu = d->index,
		.uuid = gpw_names_text(&d->uuids, 0),
		.pci = "",
		.source = r->log->info.source,
		.line = r->line.number,
		.power_w = number_in(r, POWER),
		.energy_j = NAN,
		.power_cap_w = NAN,
		.gfx_pct = number_in(r, UTILISATION),
		.mem_pct = NAN,
		.vram_used_mb = NAN,
		.gfx_clock_mhz = NAN,
		.temp_c = number_in(r, TEMPERATURE),
	};

	if (!(s.gfx_pct >= 0 && s.gfx_pct <= 100))
		s.gfx_pct = NAN;
	if (!r->line.ended && r->width == POWER + 1)
		s.status = GPW_SAMPLE_TRUNCATED;
	else if (isnan(s.power_w))
		s.status = GPW_SAMPLE_MISSING;
	else if (s.power_w >= GPW_DCGM_LEAST_BLANK_W)
		s.status = GPW_SAMPLE_SENTINEL;
	return s;
}

static int take_row(struct reader *r, struct gpw_error *err)
{
	struct gpw_dcgm *dcgm = r->package->dcgm;
	int64_t t_ns;

	r->log->info.rows++;
	if (!is_whole(r) || !gpw_dcgm_read_time(gpw_row_cell(&r->row, TIME), &t_ns)) {
		fail_line(r, "samples_csv_malformed");
		return 0;
	}

	int64_t scrape = count_in(r, SCRAPE);
	struct gpw_dcgm_device *d =
		gpw_dcgm_device(r->package, gpw_row_cell(&r->row, HOST), count_in(r, INDEX));

	if (!d || !gpw_reserve(&d->scrapes, d->scrapes.n + 1))
		return gpw_fail_memory(err);
	if (!add_scrape(r, &d->scrapes, (struct gpw_point){ t_ns, (double)scrape }))
		return 0;

	size_t uuid = gpw_names_add(&d->uuids, gpw_row_cell(&r->row, UUID));

	if (uuid == GPW_NO_NAME)
		return gpw_fail_memory(err);
	if (uuid)
		fail_line(r, "gpu_uuid_changed");
	if (!d->first_line)
		d->first_line = r->line.number;
	dcgm->rows++;
	dcgm->last_scrape = GPW_MAX(dcgm->last_scrape, scrape);

	struct gpw_sample sample = sample_of(r, d, t_ns);

	/* Outside the windows, such a row is degenerate as in any other log. */
	if (!(sample.power_w >= 0) && is_in_a_window(dcgm, t_ns))
		fail_line(r, "samples_csv_malformed");
	return gpw_ingest_sample(&r->ingest, &sample, err);
}

static int read_rows(struct reader *r, struct gpw_input *in, struct gpw_error *err)
{
	int rc;

	while ((rc = gpw_input_line(in, &r->line, err)) > 0) {
		if (!r->line.text.n) {
			gpw_tally_add(&r->log->info.skipped[GPW_SKIP_BLANK], r->line.number);
			continue;
		}
		if (gpw_csv_split(&r->row, &r->line, ',', in->name, err) < 0 ||
		    (r->width && take_row(r, err) < 0))
			return -1;
		if (!r->width && !take_header(r))
			break;
	}
	if (r->known <= POWER)
		fail_line(r, "samples_csv_header_mismatch");
	return rc < 0 ? -1 : 0;
}

static void name_devices(struct gpw_package *p, struct gpw_store *store)
{
	gpw_each (stored, &store->devices) {
		int64_t index = 0;

		gpw_parse_int64(gpw_span_of(stored->gpu), &index);

		const struct gpw_dcgm_device *d =
			gpw_dcgm_device(p, gpw_span_of(stored->host), index);

		if (!d || !d->uuids.list.n)
			continue;
		stored->role = d->role;
		stored->package_id = gpw_pool_printf(&store->pool, "%s/%s", d->host,
						     gpw_names_text(&d->uuids, 0));
	}
}

int gpw_dcgm_read_samples(struct gpw_package *p, struct gpw_store *store, struct gpw_error *err)
{
	struct reader r = { .package = p, .log = gpw_push(&store->logs) };
	struct gpw_input *in;

	if (!r.log)
		return gpw_fail_memory(err);
	r.log->info.source = p->dcgm->samples_path;
	r.log->request.file = gpw_package_file(p, p->dcgm->samples_path);
	r.ingest = gpw_ingest_start(store, 0);

	int rc = gpw_file_open(&in, gpw_package_file(p, r.log->info.source), err);

	if (rc == 0)
		rc = read_rows(&r, in, err);
	gpw_input_close(in);
	gpw_row_free(&r.row);
	gpw_ingest_end(&r.ingest);
	if (rc < 0 && !gpw_failure_is_verdict(err))
		return -1;
	if (rc < 0)
		fail_line(&r, err->status == GPW_E_MISSING ? "samples_csv_missing"
							   : "samples_csv_malformed");
	gpw_each (d, &p->dcgm->devices)
		gpw_series_sort(&d->scrapes);
	name_devices(p, store);
	return 0;
}

void gpw_dcgm_check_devices(struct gpw_package *p)
{
	struct gpw_names claimed = { 0 };

	gpw_each (d, &p->dcgm->devices) {
		struct gpw_site site = { .source = p->dcgm->samples_path, .line = d->first_line };
		const char *name = gpw_pool_printf(&p->pool, "%s/%s", d->host, d->index);

		if (!d->scrapes.n)
			gpw_dcgm_fail(p, site, "expected_device_missing", name);
		if (!d->role)
			gpw_dcgm_fail(p, site, "unexpected_device", name);
		gpw_each (uuid, &d->uuids.list) {
			size_t known = claimed.list.n;

			if (!gpw_names_intern(&claimed, gpw_span_of(uuid->text)))
				p->findings.failed = true;
			else if (claimed.list.n == known)
				gpw_dcgm_fail(p, site, "gpu_uuid_changed", name);
		}
	}
	gpw_names_free(&claimed);
}

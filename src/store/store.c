/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Loads a run's logs into the store, turns unreadable ones into findings, and orders the devices.
 */
#include "store/store.h"

#include <math.h>

#include "base/number.h"
#include "io/path.h"
#include "store/roles.h"

/* Some thirty years. */
#define MOST_OFFSET_S 1e9

struct gpw_site gpw_site_of(const struct gpw_names *sources, const char *gpu,
			    const struct gpw_reading *row)
{
	return (struct gpw_site){
		.gpu = gpu,
		.source = row ? gpw_names_text(sources, row->source) : NULL,
		.line = row ? row->line : 0,
	};
}

/* A fault in a meter's log must not void the GPUs' total. */
static struct gpw_findings *findings_for(struct gpw_store *store, const struct gpw_stored_log *log)
{
	return gpw_log_is_meters(&log->info) ? &store->meter_findings : &store->findings;
}

static void lacks_column(struct gpw_store *store, const struct gpw_stored_log *log,
			 enum gpw_code code, enum gpw_field field, const char *what)
{
	struct gpw_site site = {
		.source = log->info.source,
		.line = log->info.skipped[GPW_SKIP_HEADER].first_line,
		.hint = log->info.hints[field],
	};

	gpw_findings_add(findings_for(store, log), code, site, "the log has no %s", what);
}

static void check_columns(struct gpw_store *store, const struct gpw_stored_log *log)
{
	const char *const *columns = log->info.columns;
	const struct gpw_options *options = store->options;

	if (!log->timed_rows && !columns[GPW_FIELD_TIME])
		lacks_column(store, log, GPW_CODE_timestamp_column_missing, GPW_FIELD_TIME,
			     "times");
	if (!columns[GPW_FIELD_POWER] &&
	    !(options->method == GPW_COUNTER && columns[GPW_FIELD_ENERGY]))
		lacks_column(store, log, GPW_CODE_power_column_missing, GPW_FIELD_POWER,
			     options->power_column ? "column of the name that --power-column gives"
						   : "power column");
	if (!columns[GPW_FIELD_GPU] && !columns[GPW_FIELD_UUID] && !options->interleave.given &&
	    !log->is_of_one_gpu)
		lacks_column(store, log, GPW_CODE_gpu_identity_column_missing, GPW_FIELD_GPU,
			     "column that tells its GPUs apart");
}

/* Telemetry that is absent or unusable is a verdict. Other failures stay failures. */
static int judge_failure(struct gpw_store *store, const struct gpw_stored_log *log,
			 struct gpw_error *err)
{
	if (err->status == GPW_E_USAGE || err->status == GPW_E_LIMIT || err->status == GPW_E_MEMORY)
		return -1;
	if (err->status == GPW_E_MISSING) {
		gpw_findings_add(findings_for(store, log), GPW_CODE_telemetry_file_missing,
				 (struct gpw_site){ .source = log->info.source },
				 "there is no such log");
	} else if (log->info.empty) {
		gpw_findings_add(findings_for(store, log), GPW_CODE_telemetry_file_empty,
				 (struct gpw_site){ .source = log->info.source },
				 "the log is empty");
	} else if (store->options->aggregate && err->status == GPW_E_FORMAT &&
		   log->info.skipped[GPW_SKIP_TEXT].count) {
		/* PowerX takes any first line for a header, and then misses its columns. */
		gpw_findings_add_error(findings_for(store, log), GPW_CODE_timestamp_column_missing,
				       err);
		check_columns(store, log);
	} else {
		gpw_findings_add_error(findings_for(store, log), GPW_CODE_telemetry_file_unreadable,
				       err);
	}
	return 0;
}

static int read_logs(struct gpw_store *store, struct gpw_error *err)
{
	struct gpw_aliases aliases = { 0 };
	int rc = gpw_reserve(&store->logs, store->requests.n) ? 0 : gpw_fail_memory(err);

	for (size_t i = 0; rc == 0 && i < store->requests.n; i++) {
		struct gpw_stored_log *log = &store->logs.v[store->logs.n++];

		*log = (struct gpw_stored_log){ .request = store->requests.v[i] };
		log->request.aliases = &aliases;
		if (gpw_store_ingest(store, i, err) < 0) {
			rc = judge_failure(store, log, err);
		} else {
			gpw_store_name_lone_gpus(store, i);
			check_columns(store, log);
		}
		log->request.aliases = NULL;
		gpw_findings_merge(findings_for(store, log), &log->info.findings);
		gpw_log_requests_compare(&store->requests, i, &log->info, store->options,
					 &store->findings);
		store->pool.failed |= log->info.pool.failed;
	}
	gpw_aliases_free(&aliases);
	return rc;
}

/* A stamp is cut down to the second, so of the readings that share one the first is nearest to it.
 */
static void tidy_counter(struct gpw_series *counter)
{
	size_t kept = 0;

	gpw_series_sort(counter);
	gpw_each (p, counter)
		if (!kept || p->t_ns != counter->v[kept - 1].t_ns)
			counter->v[kept++] = *p;
	counter->n = kept;
}

/* For a log that has the counter alone: its slope stands in for power in the checks and
 * percentiles. */
static void derive_power(struct gpw_device *d, double most_w)
{
	const struct gpw_series *c = &d->counter;

	gpw_each (row, &d->rows) {
		size_t i = gpw_series_find(c, row->t_ns);

		if (row->flaw != GPW_FLAW_MISSING || i == c->n || c->v[i].t_ns != row->t_ns)
			continue;

		struct gpw_point before = c->v[i - (i > 0)];
		struct gpw_point after = c->v[i + (i + 1 < c->n)];

		row->w = (after.w - before.w) / gpw_seconds(after.t_ns - before.t_ns);
		row->flaw = row->w < 0	      ? GPW_FLAW_NEGATIVE
			    : row->w > most_w ? GPW_FLAW_TOO_HIGH
					      : GPW_FLAW_NONE;
		if (d->first_live.t_ns < 0)
			d->first_live = *row;
		d->last_live = *row;
		d->has_power = true;
	}
}

/* PowerX's order: ids of digits alone by value, then the rest by code point. */
static int by_host_and_gpu(const void *left, const void *right)
{
	const struct gpw_device *a = left;
	const struct gpw_device *b = right;
	bool a_is_number = gpw_span_is_digits(gpw_span_of(a->gpu));
	bool b_is_number = gpw_span_is_digits(gpw_span_of(b->gpu));
	int order = gpw_natural_order(a->host, b->host);

	if (order || a_is_number != b_is_number)
		return order ? order : b_is_number - a_is_number;
	return a_is_number ? gpw_natural_order(a->gpu, b->gpu) : strcmp(a->gpu, b->gpu);
}

/* A GPU's log that gave nothing leaves a run of GPUs that is invalid, and no run of meters. */
static bool has_only_meters(const struct gpw_store *store)
{
	gpw_each (log, &store->logs)
		if (!log->timed_rows && !gpw_log_is_meters(&log->info))
			return false;
	return store->has_kind[GPW_KIND_METER] && !store->has_kind[GPW_KIND_GPU];
}

static void settle_kinds(struct gpw_store *store)
{
	gpw_each (d, &store->devices)
		store->has_kind[d->kind] |= d->has_valid_row;
	gpw_each (log, &store->logs)
		store->has_kind[GPW_KIND_METER] |= gpw_log_is_meters(&log->info);
	store->main_kind = has_only_meters(store) ? GPW_KIND_METER : GPW_KIND_GPU;
	/* The kind of a damaged row may be the damaged part. */
	gpw_each (d, &store->devices)
		d->kind = store->has_kind[d->kind] ? d->kind : store->main_kind;
	gpw_each (rows, &store->unplaced)
		rows->kind = store->has_kind[rows->kind] ? rows->kind : store->main_kind;
	if (store->main_kind != GPW_KIND_METER)
		return;
	gpw_findings_merge(&store->findings, &store->meter_findings);
	gpw_each (d, &store->devices)
		if (d->kind == GPW_KIND_METER)
			d->selected = gpw_store_selects(store, d, "");
}

static bool finish_devices(struct gpw_store *store)
{
	const char *host = NULL;
	bool done = true;

	settle_kinds(store);
	gpw_each (log, &store->logs)
		done &= gpw_profile_finish(&log->profile);

	gpw_each (d, &store->devices) {
		done &= gpw_run_tracker_finish(&d->runs, &d->rows);
		if (d->runs.went_back)
			gpw_readings_sort(&d->rows);
		tidy_counter(&d->counter);
		if (store->options->method == GPW_COUNTER && !d->has_power && d->counter.n > 1)
			derive_power(d, gpw_max_power_w(store->options, d->kind));
		if (d->has_valid_row && gpw_device_is_main(store, d)) {
			store->several_hosts |= host && strcmp(host, d->host) != 0;
			host = d->host;
		}
	}
	/* With one host, ids are PowerX's: the GPU's alone. */
	gpw_each (d, &store->devices)
		if (d->package_id)
			d->id = d->package_id;
		else if (!d->host[0] ||
			 (!store->several_hosts && (!host || strcmp(host, d->host) == 0)))
			d->id = d->gpu;
	gpw_sort(&store->devices, by_host_and_gpu);
	return done;
}

/* False unless the pair is HOST=SECONDS. */
static bool parse_offset(const char *pair, struct gpw_span *host, int64_t *offset_ns)
{
	struct gpw_span seconds = gpw_span_of(pair);
	double offset_s;

	if (!gpw_span_next_item(&seconds, '=', host) || !gpw_parse_double(seconds, &offset_s) ||
	    fabs(offset_s) > MOST_OFFSET_S)
		return false;
	*offset_ns = llround(offset_s * 1e9);
	return true;
}

int64_t gpw_host_offset_ns(const struct gpw_options *options, const char *host)
{
	struct gpw_span named;
	int64_t offset_ns;

	/* The last one counts, as with any option. */
	for (size_t i = options->host_offsets.n; i-- > 0;)
		if (parse_offset(options->host_offsets.v[i], &named, &offset_ns) &&
		    gpw_span_is(named, host))
			return offset_ns;
	return 0;
}

static bool has_host(const struct gpw_store *store, struct gpw_span host)
{
	gpw_each (d, &store->devices)
		if (gpw_span_is(host, d->host))
			return true;
	return false;
}

int gpw_host_offset_read(const char *pair, struct gpw_span *host, struct gpw_error *err)
{
	int64_t offset_ns;

	if (parse_offset(pair, host, &offset_ns))
		return 0;
	return gpw_fail_usage(
		err, "--host-offset cannot be '%s'; give HOST=SECONDS, such as node2=-1.5", pair);
}

static int check_offsets(const struct gpw_store *store, struct gpw_error *err)
{
	struct gpw_span host;

	gpw_each (pair, &store->options->host_offsets) {
		if (gpw_host_offset_read(*pair, &host, err) < 0)
			return -1;
		if (!has_host(store, host))
			return gpw_fail_usage(
				err,
				"--host-offset names the host '%.*s', which no log has; name it as "
				"the result does, or name the logs with --host",
				GPW_QUOTE(host));
	}
	return 0;
}

int gpw_store_start(struct gpw_store *store, const struct gpw_options *options,
		    struct gpw_error *err)
{
	store->options = options;
	return gpw_selection_parse(&store->selection, options->gpus, err);
}

int gpw_store_finish(struct gpw_store *store, struct gpw_error *err)
{

	if (!finish_devices(store))
		return gpw_fail_memory(err);
	/* A log that could not be read has a verdict of its own, and explains an unknown host. */
	if (store->devices.n && !gpw_findings_count(&store->findings, GPW_ERROR) &&
	    (check_offsets(store, err) < 0 ||
	     (store->roles.path && gpw_roles_assign(store, err) < 0)))
		return -1;
	return store->pool.failed || gpw_findings_failed(&store->findings) ? gpw_fail_memory(err)
									   : 0;
}

int gpw_store_load(struct gpw_store *store, const struct gpw_run_inputs *inputs,
		   const struct gpw_options *options, struct gpw_error *err)
{
	if (gpw_store_start(store, options, err) < 0 ||
	    gpw_log_requests_make(&store->requests, &inputs->logs, options, err) < 0)
		return -1;
	if (inputs->host)
		store->requests.v[0].host = inputs->host;
	store->roles = inputs->roles;
	return read_logs(store, err) < 0 ? -1 : gpw_store_finish(store, err);
}

void gpw_store_free(struct gpw_store *store)
{
	gpw_each (d, &store->devices) {
		free(d->rows.v);
		free(d->counter.v);
		free(d->runs.long_runs.v);
	}
	gpw_each (log, &store->logs) {
		gpw_log_info_free(&log->info);
		free(log->profile.bins.v);
	}
	free(store->devices.v);
	free(store->logs.v);
	free(store->keep.v);
	free(store->unplaced.v);
	gpw_log_requests_free(&store->requests);
	gpw_selection_free(&store->selection);
	gpw_names_free(&store->sources);
	gpw_names_free(&store->keys);
	gpw_findings_free(&store->findings);
	gpw_findings_free(&store->meter_findings);
	gpw_pool_free(&store->pool);
	*store = (struct gpw_store){ 0 };
}

const char *gpw_store_separate_runs_hint(const struct gpw_store *store, size_t log)
{
	const struct gpw_stored_log *own = &store->logs.v[log];

	gpw_each (other, &store->logs)
		if (own->timed_rows && other->timed_rows &&
		    (other->span.start_ns > own->span.end_ns ||
		     other->span.end_ns < own->span.start_ns))
			return "the logs' spans do not overlap: if each is a run of its own, give "
			       "--match '*.csv', or a pattern that fits their names; if they are "
			       "hosts of one run, check their clocks and zones";
	return NULL;
}

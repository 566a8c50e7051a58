/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A DCGM package's windows, validated by the producer's rules, to be compared with its evidence. */
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <sys/stat.h>

#include "discover/conventions.h"
#include "io/file.h"
#include "powerx/dcgm.h"

/* The producer's own limit, which --max-gap does not move. */
#define MOST_GAP_NS (3 * GPW_NS_PER_S)

/* The share of a GPU's scrapes that newer producers allow a window to lack. */
#define MOST_LOST_PCT 5

/* The codes of one expected window, each once. */
struct codes {
	const char *v[5];
	size_t n;
};

bool gpw_dcgm_same_window(const cJSON *a, const cJSON *b)
{
	const char *type = gpw_json_string_at(a, "benchmark_type");

	return type && gpw_json_is_at(b, "benchmark_type", type) &&
	       gpw_json_count_at(a, "concurrency") == gpw_json_count_at(b, "concurrency");
}

bool gpw_dcgm_is_under_root(const struct gpw_package *p, const char *path)
{
	char root[PATH_MAX];
	char real[PATH_MAX];

	/* An archive's links are not followed. */
	if (p->tree || !realpath(path, real))
		return true;
	if (!realpath(p->logs_root, root))
		return false;

	size_t length = root[1] ? strlen(root) : 0;

	return strncmp(real, root, length) == 0 && (real[length] == '/' || !real[length]);
}

static bool is_plain_file(struct gpw_file file)
{
	struct stat st;

	return file.tree ? gpw_file_type(file) == GPW_PATH_FILE
			 : lstat(file.path, &st) == 0 && S_ISREG(st.st_mode);
}

static bool status_fits(struct gpw_dcgm_window *w)
{
	const cJSON *j = w->json;
	bool failed = gpw_json_is_at(j, "status", "failed");
	bool interrupted = gpw_json_is_at(j, "status", "interrupted");

	if (failed || interrupted ? !gpw_json_string_at(j, "reason")
				  : !gpw_json_is_null_at(j, "reason"))
		return false;
	if (interrupted || gpw_json_is_at(j, "status", "running"))
		return gpw_json_is_null_at(j, GPW_END_KEY) && gpw_json_is_null_at(j, "duration");
	w->ended = (failed || gpw_json_is_at(j, "status", "completed")) &&
		   gpw_json_instant(gpw_json_get(j, GPW_END_KEY), &w->span.end_ns) &&
		   w->span.end_ns >= w->span.start_ns && gpw_json_number_at(j, "duration") > 0;
	return w->ended;
}

static bool is_well_formed(struct gpw_dcgm_window *w)
{
	const cJSON *j = w->json;

	return gpw_json_count_at(j, "schema_version") == 1 &&
	       gpw_json_is_at(j, "clock_source", "head_node_unix_clock") &&
	       gpw_json_string_at(j, "benchmark_type") &&
	       gpw_json_count_at(j, "concurrency") >= 0 && gpw_json_string_at(j, "result_path") &&
	       gpw_json_instant(gpw_json_get(j, GPW_START_KEY), &w->span.start_ns) &&
	       status_fits(w);
}

static bool place_result(struct gpw_package *p, struct gpw_dcgm_window *w)
{
	const char *path = gpw_json_string_at(w->json, "result_path");
	struct gpw_span rest = gpw_span_of(path);

	if (path[0] == '/' || path[0] == '~')
		return false;
	for (struct gpw_span part; gpw_span_next_item(&rest, '/', &part);)
		if (gpw_span_is(part, ".."))
			return false;
	w->result = gpw_path_join(&p->pool, p->logs_root, path);
	return gpw_span_equal(gpw_path_stem(gpw_path_name(path)),
			      gpw_path_stem(gpw_path_name(w->path))) &&
	       gpw_dcgm_is_under_root(p, w->result);
}

static int read_window(struct gpw_package *p, const char *path, struct gpw_error *err)
{
	struct gpw_dcgm_window *w = gpw_push(&p->dcgm->windows);

	if (!w)
		return gpw_fail_memory(err);
	w->path = path;
	w->name = gpw_path_join(&p->pool, "windows", gpw_path_name(path));
	if (!is_plain_file(gpw_package_file(p, path)))
		w->fault = "measurement_window_artifact_path_invalid";
	else if (gpw_package_read(p, path, 0, &w->json, err) < 0)
		return -1;
	else if (!is_well_formed(w))
		w->fault = "measurement_window_malformed";
	else if (!place_result(p, w))
		w->fault = "measurement_window_result_path_invalid";
	w->is_usable = !w->fault;
	return 0;
}

static const char *fault_among_others(const struct gpw_dcgm *dcgm, const struct gpw_dcgm_window *w)
{
	const cJSON *expected = gpw_json_get(dcgm->manifest, "expected_windows");

	gpw_each (other, &dcgm->windows)
		if (other != w && other->is_usable && gpw_dcgm_same_window(w->json, other->json))
			return "measurement_window_duplicate";
	gpw_json_each (entry, expected)
		if (gpw_dcgm_same_window(w->json, entry))
			return NULL;
	return "measurement_window_unexpected";
}

int gpw_dcgm_read_windows(struct gpw_package *p, struct gpw_error *err)
{
	const char *folder = gpw_path_join(&p->pool, p->folder, "windows");
	struct gpw_strings paths = { 0 };
	int rc = gpw_package_list(p, folder, &paths, err);

	for (size_t i = 0; rc == 0 && i < paths.n; i++)
		rc = read_window(p, paths.v[i], err);
	free(paths.v);
	gpw_each (w, &p->dcgm->windows) {
		if (w->is_usable)
			w->fault = fault_among_others(p->dcgm, w);
		if (w->fault)
			gpw_dcgm_fail(p, (struct gpw_site){ .source = w->path }, w->fault, w->name);
	}
	return rc;
}

static void add_code(struct codes *codes, const char *code)
{
	for (size_t i = 0; i < codes->n; i++)
		if (strcmp(codes->v[i], code) == 0)
			return;
	if (codes->n < GPW_COUNT(codes->v))
		codes->v[codes->n++] = code;
}

static int check_result(struct gpw_package *p, const struct gpw_dcgm_window *w, struct codes *codes,
			struct gpw_error *err)
{
	static const char *const keys[] = { GPW_START_KEY, GPW_END_KEY, "duration" };
	double duration_s = gpw_json_number_at(w->json, "duration");
	cJSON *result;

	if (gpw_package_read(p, w->result, 0, &result, err) < 0)
		return -1;
	if (!result)
		add_code(codes, "measurement_window_result_missing");
	for (size_t i = 0; result && i < GPW_COUNT(keys); i++)
		if (gpw_json_number_at(result, keys[i]) != gpw_json_number_at(w->json, keys[i]))
			add_code(codes, "measurement_window_result_mismatch");
	if (gpw_durations_differ(gpw_interval_s(w->span), duration_s))
		add_code(codes, "measurement_window_clock_mismatch");
	cJSON_Delete(result);
	return 0;
}

int64_t gpw_dcgm_longest_gap_ns(const struct gpw_series *scrapes, struct gpw_interval span)
{
	struct gpw_series around = gpw_series_around(scrapes, span);
	int64_t longest_ns = 0;

	for (size_t i = 1; i < around.n; i++)
		longest_ns = GPW_MAX(longest_ns, around.v[i].t_ns - around.v[i - 1].t_ns);
	return longest_ns;
}

static bool has_lost_scrapes(const struct gpw_dcgm *dcgm, const struct gpw_series *scrapes,
			     struct gpw_interval span)
{
	struct gpw_series around = gpw_series_around(scrapes, span);
	double interval_s = gpw_json_number_at(dcgm->manifest, "sample_interval_seconds");
	double expected =
		floor(gpw_seconds(around.v[around.n - 1].t_ns - around.v[0].t_ns) / interval_s);

	return !(interval_s > 0) ||
	       100 * (expected - (double)(around.n - 1)) > MOST_LOST_PCT * expected;
}

static bool lists_code(const cJSON *validation, const char *code)
{
	gpw_json_each (item, gpw_json_get(validation, "reason_codes"))
		if (gpw_span_is(gpw_span_of(gpw_json_string(item)), code))
			return true;
	return false;
}

/* Only newer producers count lost scrapes, and only the stored verdict shows which made this. */
static void check_coverage(const struct gpw_dcgm *dcgm, struct gpw_interval span,
			   const cJSON *stored, struct codes *codes)
{
	bool counts_loss = lists_code(stored, "sample_loss_exceeded");

	gpw_each (d, &dcgm->devices) {
		if (!d->role)
			continue;
		if (!d->scrapes.n || !gpw_series_brackets(&d->scrapes, span)) {
			add_code(codes, "measurement_window_not_bracketed");
		} else if (d->uuids.list.n > 1) {
			add_code(codes, "gpu_uuid_changed");
		} else {
			if (gpw_dcgm_longest_gap_ns(&d->scrapes, span) > MOST_GAP_NS)
				add_code(codes, "sample_gap_exceeded");
			if (counts_loss && has_lost_scrapes(dcgm, &d->scrapes, span))
				add_code(codes, "sample_loss_exceeded");
		}
	}
}

/* Some producers keep the gaps of a window that lacks coverage, and some empty them. */
static void put_gaps(struct gpw_json_writer *out, struct gpw_package *p,
		     const struct gpw_dcgm_window *w, const cJSON *stored)
{
	const char *key = "per_device_max_sample_gap_seconds";
	bool has_gaps =
		w && (w->is_covered || (w->is_timed && gpw_json_first(gpw_json_get(stored, key))));

	gpw_json_open_object(out, key);
	gpw_each (d, &p->dcgm->devices)
		if (has_gaps && d->role && d->uuids.list.n == 1 &&
		    gpw_series_brackets(&d->scrapes, w->span))
			gpw_json_put_seconds(out,
					     gpw_pool_printf(&p->pool, "%s/%s", d->host,
							     gpw_names_text(&d->uuids, 0)),
					     gpw_dcgm_longest_gap_ns(&d->scrapes, w->span));
	gpw_json_close(out);
}

/* The manifest's own validation of that expected window, or NULL. */
static const cJSON *stored_validation(const struct gpw_dcgm *dcgm, const cJSON *entry)
{
	gpw_json_each (stored, gpw_json_get(dcgm->manifest, "window_validations"))
		if (gpw_dcgm_same_window(entry, stored))
			return stored;
	return NULL;
}

static void put_validation(struct gpw_json_writer *out, struct gpw_package *p, const cJSON *entry,
			   const struct gpw_dcgm_window *w, const struct codes *codes)
{
	gpw_json_open_object(out, NULL);
	gpw_json_put_string(out, "benchmark_type", gpw_json_string_at(entry, "benchmark_type"));
	gpw_json_put_int(out, "concurrency", gpw_json_count_at(entry, "concurrency"));
	gpw_json_put_string(out, "window_file", w ? w->name : NULL);
	gpw_json_put_bool(out, "power_coverage_valid", !codes->n);
	gpw_json_open_array(out, "reason_codes");
	for (size_t i = 0; i < codes->n; i++)
		gpw_json_put_string(out, NULL, codes->v[i]);
	gpw_json_close(out);
	put_gaps(out, p, w, stored_validation(p->dcgm, entry));
	gpw_json_close(out);
}

static int validate(struct gpw_json_writer *out, struct gpw_package *p, const cJSON *entry,
		    struct gpw_error *err)
{
	struct gpw_dcgm_window *w = NULL;
	struct codes codes = { 0 };
	size_t count = 0;

	gpw_each (other, &p->dcgm->windows)
		if (other->is_usable && gpw_dcgm_same_window(entry, other->json))
			w = count++ ? NULL : other;
	if (!w)
		add_code(&codes,
			 count ? "measurement_window_duplicate" : "measurement_window_missing");
	else if (!gpw_json_is_at(w->json, "status", "completed"))
		add_code(&codes, "measurement_window_incomplete");
	else if (check_result(p, w, &codes, err) < 0)
		return -1;
	if (w && !codes.n) {
		check_coverage(p->dcgm, w->span, stored_validation(p->dcgm, entry), &codes);
		w->is_timed = true;
		w->is_covered = !codes.n;
	}
	put_validation(out, p, entry, w, &codes);

	struct gpw_site site = { .source = w ? w->path : p->dcgm->manifest_path,
				 .line = w ? 0 : gpw_json_line(entry) };

	for (size_t i = 0; i < codes.n; i++)
		gpw_dcgm_fail(p, site, codes.v[i],
			      gpw_pool_printf(&p->pool, "%s window of concurrency %" PRId64,
					      gpw_json_string_at(entry, "benchmark_type"),
					      gpw_json_count_at(entry, "concurrency")));
	return 0;
}

int gpw_dcgm_validate_windows(struct gpw_package *p, struct gpw_error *err)
{
	struct gpw_dcgm *dcgm = p->dcgm;
	const cJSON *expected = gpw_json_get(dcgm->manifest, "expected_windows");
	struct gpw_json_writer out = { 0 };
	size_t failures = dcgm->failures.list.n;
	int rc = 0;

	gpw_json_open_array(&out, NULL);
	gpw_json_each (entry, expected)
		if (rc == 0)
			rc = validate(&out, p, entry, err);
	dcgm->validations = gpw_json_finish(&out);
	dcgm->window_failures = dcgm->failures.list.n - failures;
	return rc;
}

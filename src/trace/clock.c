/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "trace/clock.h"

#include "base/instant.h"
#include "trace/form.h"

/* Two readings taken one after the other differ by less; no power sensor resolves so little. */
#define JITTER_NS (GPW_NS_PER_S / 1000)
#define NEAR_NS (3600 * GPW_NS_PER_S)

bool gpw_clock_add(struct gpw_clock *clock, int64_t realtime_ns, int64_t boottime_ns)
{
	if (realtime_ns <= 0 || realtime_ns > GPW_LAST_NS || boottime_ns < 0 ||
	    boottime_ns > realtime_ns)
		return false;

	int64_t offset_ns = realtime_ns - boottime_ns;

	if (!clock->pairs++) {
		clock->offset_ns = clock->least_offset_ns = clock->most_offset_ns = offset_ns;
		clock->first_boot_ns = clock->last_boot_ns = boottime_ns;
	}
	clock->least_offset_ns = GPW_MIN(clock->least_offset_ns, offset_ns);
	clock->most_offset_ns = GPW_MAX(clock->most_offset_ns, offset_ns);
	clock->first_boot_ns = GPW_MIN(clock->first_boot_ns, boottime_ns);
	clock->last_boot_ns = GPW_MAX(clock->last_boot_ns, boottime_ns);
	return true;
}

static int add_pairs(struct gpw_clock *clock, const cJSON *root, const char *path,
		     struct gpw_error *err)
{
	gpw_json_each (pair, gpw_json_get(root, "pairs")) {
		int64_t realtime_ns;
		int64_t boottime_ns;

		if (!gpw_json_integer(gpw_json_get(pair, "realtime_ns"), &realtime_ns) ||
		    !gpw_json_integer(gpw_json_get(pair, "boottime_ns"), &boottime_ns) ||
		    !gpw_clock_add(clock, realtime_ns, boottime_ns))
			return gpw_fail(err, GPW_E_DAMAGED, path, gpw_json_line(pair),
					"this pair lacks a usable realtime_ns or boottime_ns; give "
					"both as whole nanoseconds");
	}
	if (!clock->pairs)
		return gpw_fail(err, GPW_E_FORMAT, path, 0,
				"this JSON has no clock pairs; give the clock.json that "
				"power-record writes, or a Perfetto file");
	return 0;
}

static int read_json(struct gpw_clock *clock, struct gpw_input *in, struct gpw_pool *pool,
		     struct gpw_error *err)
{
	cJSON *root;

	if (gpw_json_read_all(&root, in, GPW_JSON_WHOLE, err) < 0)
		return -1;

	int rc = add_pairs(clock, root, in->name, err);

	clock->host = gpw_pool_copy(pool, gpw_json_string(gpw_json_get(root, "host")));
	cJSON_Delete(root);
	return rc;
}

/* Snapshots come first, so there is no need to read gigabytes. */
static int read_snapshots(struct gpw_clock *clock, struct gpw_trace_file *file,
			  struct gpw_error *err)
{
	struct gpw_trace_event event;
	int rc = 1;

	while (rc > 0 && !file->clock.pairs)
		rc = gpw_trace_file_next(file, &event, err);
	*clock = file->clock;
	return GPW_MIN(rc, 0);
}

int gpw_clock_load(struct gpw_clock *clock, struct gpw_file place, struct gpw_pool *pool,
		   struct gpw_error *err)
{
	struct gpw_findings ignored = { 0 };
	struct gpw_trace_file file;
	int rc = gpw_trace_file_open(&file, place, &ignored, err);

	*clock = (struct gpw_clock){ 0 };
	if (rc == 0 && file.form == &gpw_trace_perfetto)
		rc = read_snapshots(clock, &file, err);
	else if (file.in && !file.form && err->status == GPW_E_FORMAT)
		rc = read_json(clock, file.in, pool, err);
	clock->source = gpw_pool_copy(pool, place.path);
	gpw_trace_file_close(&file);
	gpw_findings_free(&ignored);
	return pool->failed ? gpw_fail_memory(err) : rc;
}

int gpw_clock_from_options(struct gpw_clock *clock, const struct gpw_options *o,
			   struct gpw_pool *pool, struct gpw_error *err)
{
	if (o->clock && o->clock_offset_ns.given)
		return gpw_fail_usage(err, "--clock and --clock-offset-ns do one job; give one");
	if (o->clock_offset_ns.given)
		*clock = (struct gpw_clock){ .pairs = 1, .offset_ns = o->clock_offset_ns.value };
	if (o->clock && gpw_clock_load(clock, gpw_on_disk(o->clock), pool, err) < 0)
		return -1;
	if (o->clock && !clock->pairs)
		return gpw_fail(err, GPW_E_FORMAT, o->clock, 0,
				"this has no reading of both the wall clock and the boot clock; "
				"give --clock a clock.json or a Perfetto file");
	return 0;
}

bool gpw_hosts_differ(const char *a, const char *b)
{
	size_t n = GPW_MIN(strlen(a), strlen(b));

	return n && (memcmp(a, b, n) != 0 || (a[n] && a[n] != '.') || (b[n] && b[n] != '.'));
}

void gpw_clock_check(const struct gpw_clock *clock, struct gpw_clock_use use,
		     struct gpw_findings *findings)
{
	struct gpw_site site = { .source = clock->source ? clock->source : use.source };
	int64_t spread_ns = clock->most_offset_ns - clock->least_offset_ns;
	int64_t away_ns = GPW_MAX(clock->first_boot_ns - use.last_boot_ns,
				  use.first_boot_ns - clock->last_boot_ns);

	if (spread_ns > JITTER_NS)
		gpw_findings_add(findings, GPW_CODE_clock_pairs_disagree, site,
				 "the wall clock stepped or drifted by %.6f s between its pairs, "
				 "and the first pair's offset is used",
				 gpw_seconds(spread_ns));
	if (clock->host && gpw_hosts_differ(clock->host, use.host))
		gpw_findings_add(findings, GPW_CODE_clock_from_elsewhere, site,
				 "this clock is host %s's, and %s is from host %s", clock->host,
				 use.source, use.host);
	else if (clock->source && away_ns > NEAR_NS)
		gpw_findings_add(findings, GPW_CODE_clock_from_elsewhere, site,
				 "this clock was read %.0f s away from the kernels of %s, so it "
				 "may be from another boot",
				 gpw_seconds(away_ns), use.source);
}

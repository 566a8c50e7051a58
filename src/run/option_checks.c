/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Tries each option's value on the stage that will read it, with no run at hand. */
#include "run/option_checks.h"

#include <inttypes.h>

#include "discover/pattern.h"
#include "store/roles.h"
#include "trace/clock.h"
#include "trace/gpu_map.h"

/* A pipe can be read only once, so it is left to its stage. */
static bool can_try(const char *path)
{
	return path && gpw_path_kind(path) != GPW_PATH_OTHER;
}

static int check_gpus(const struct gpw_options *o, struct gpw_error *err)
{
	struct gpw_selection selection = { 0 };
	int rc = gpw_selection_parse(&selection, o->gpus, err);

	gpw_selection_free(&selection);
	return rc;
}

static int check_zone(const struct gpw_options *o, struct gpw_error *err)
{
	struct gpw_zone *zone = NULL;
	int rc = o->tz ? gpw_zone_open(&zone, o->tz, err) : 0;

	gpw_zone_close(zone);
	return rc;
}

static int check_windows(const struct gpw_options *o, struct gpw_error *err)
{
	struct gpw_plan plan = { .options = o };
	struct gpw_window shared = { 0 };
	int rc = can_try(o->windows)
			 ? gpw_plan_read_spans(&plan, gpw_on_disk(o->windows), &shared, err)
			 : 0;

	gpw_window_free(&shared);
	gpw_plan_free(&plan);
	return rc;
}

static int check_host_offsets(const struct gpw_options *o, struct gpw_error *err)
{
	struct gpw_span host;

	gpw_each (pair, &o->host_offsets)
		if (gpw_host_offset_read(*pair, &host, err) < 0)
			return -1;
	return 0;
}

static int check_roles(const struct gpw_options *o, struct gpw_error *err)
{
	struct gpw_store empty = { .options = o, .roles = gpw_on_disk(o->roles) };
	int rc = can_try(o->roles) ? gpw_roles_assign(&empty, err) : 0;

	gpw_store_free(&empty);
	return rc;
}

static int check_clock(const struct gpw_options *o, struct gpw_error *err)
{
	struct gpw_clock clock = { 0 };
	struct gpw_pool pool = { 0 };
	int rc = can_try(o->clock) ? gpw_clock_from_options(&clock, o, &pool, err) : 0;

	gpw_pool_free(&pool);
	return rc;
}

static int check_gpu_map_and_identity(const struct gpw_options *o, struct gpw_error *err)
{
	struct gpw_gpu_map map = { 0 };
	struct gpw_findings findings = { 0 };
	int rc = gpw_gpu_map_open(&map, o, gpw_on_disk(can_try(o->identity) ? o->identity : NULL),
				  &findings, err);

	gpw_gpu_map_free(&map);
	gpw_findings_free(&findings);
	return rc;
}

int gpw_options_check(const struct gpw_options *o, bool has_patterns, struct gpw_error *err)
{
	static int (*const checks[])(const struct gpw_options *, struct gpw_error *) = {
		check_gpus,
		check_zone,
		gpw_window_check_options,
		check_windows,
		check_host_offsets,
		check_roles,
		check_clock,
		check_gpu_map_and_identity,
	};

	for (size_t i = 0; i < GPW_COUNT(checks); i++) {
		if (has_patterns && ((checks[i] == check_windows && gpw_is_pattern(o->windows)) ||
				     (checks[i] == check_roles && gpw_is_pattern(o->roles))))
			continue;
		if (checks[i](o, err) < 0)
			return -1;
	}
	return 0;
}

int gpw_options_check_expected(const struct gpw_options *o, struct gpw_error *err)
{
	const struct {
		const char *name;
		struct gpw_count count;
		int64_t least;
	} counts[] = {
		{ "expected-num-gpus", o->expected_gpus, 1 },
		{ "prefill-gpus", o->prefill_gpus, 0 },
		{ "decode-gpus", o->decode_gpus, 0 },
		{ "aggregate-gpus", o->aggregate_gpus, 0 },
	};

	for (size_t i = 0; i < GPW_COUNT(counts); i++)
		if (counts[i].count.given && counts[i].count.value < counts[i].least)
			return gpw_fail_usage(
				err,
				"--%s cannot be %" PRId64 "; give a number from %" PRId64 " up",
				counts[i].name, counts[i].count.value, counts[i].least);
	if (o->expected_producer_sha && !gpw_is_commit(o->expected_producer_sha))
		return gpw_fail_usage(err,
				      "--expected-producer-sha cannot be '%s'; give the whole "
				      "commit, as 40 lower-case hexadecimal digits",
				      o->expected_producer_sha);
	return 0;
}

void gpw_options_meet_run(const struct gpw_analysis *a)
{
	const struct gpw_window *w = a->result.window;
	unsigned met = GPW_MET_RUN;

	if (!a->store.devices.n)
		met = GPW_MET_ANYTHING;
	else if (a->package.kind == GPW_DCGM)
		met |= GPW_MET_PACKAGE | GPW_MET_DCGM_PACKAGE;
	else
		met |= GPW_MET_LOG | (a->package.kind ? GPW_MET_PACKAGE : GPW_MET_LOOSE_LOG);
	if (w->result.path)
		met |= GPW_MET_RESULT;
	if (w->work > 0 || !w->placed)
		met |= GPW_MET_WORK;
	gpw_options_meet(a->options, met);
}

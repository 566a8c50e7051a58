/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Tells which kind of package a folder is, and holds what the two kinds share. */
#include "powerx/package.h"

#include <inttypes.h>

#include "discover/conventions.h"
#include "io/file.h"
#include "powerx/cpu_side.h"
#include "powerx/dcgm.h"
#include "powerx/native.h"

int gpw_package_read(struct gpw_package *p, const char *path, size_t max_items, cJSON **out,
		     struct gpw_error *err)
{
	*out = NULL;
	if (!gpw_file_exists(gpw_package_file(p, path)))
		return 0;
	if (!gpw_append(&p->metadata_files, path))
		return gpw_fail_memory(err);
	if (gpw_file_load_json(out, gpw_package_file(p, path), max_items, err) < 0)
		return gpw_failure_is_verdict(err) ? 0 : -1;
	if (cJSON_IsObject(*out))
		return 1;
	cJSON_Delete(*out);
	*out = NULL;
	return 0;
}

int gpw_package_list(struct gpw_package *p, const char *folder, struct gpw_strings *entries,
		     struct gpw_error *err)
{
	enum gpw_path_kind kind = gpw_file_type(gpw_package_file(p, folder));

	if (kind != GPW_PATH_FOLDER && kind != GPW_PATH_UNKNOWN)
		return 0;
	return gpw_file_list(entries, &p->pool, gpw_package_file(p, folder), err);
}

bool gpw_package_expects(const struct gpw_package *p, int64_t gpus[GPW_ROLE_COUNT])
{
	const struct gpw_options *o = p->options;

	if (p->agentic_gpus[GPW_PREFILL] || p->agentic_gpus[GPW_DECODE] ||
	    p->agentic_gpus[GPW_AGGREGATE]) {
		memcpy(gpus, p->agentic_gpus, sizeof p->agentic_gpus);
		return true;
	}
	gpus[GPW_NO_ROLE] = 0;
	gpus[GPW_PREFILL] = o->prefill_gpus.value;
	gpus[GPW_DECODE] = o->decode_gpus.value;
	gpus[GPW_AGGREGATE] = o->aggregate_gpus.value;
	return gpw_options_count_roles(o) || !(p->found || o->result_dir);
}

void gpw_package_compare_roles(const struct gpw_package *p, const int64_t gpus[GPW_ROLE_COUNT],
			       enum gpw_code code, struct gpw_findings *findings)
{
	if (memcmp(gpus, p->gpus, sizeof p->gpus) != 0)
		gpw_findings_add(findings, code, (struct gpw_site){ .source = p->folder },
				 "the package has %" PRId64 " prefill, %" PRId64
				 " decode and %" PRId64 " aggregate GPUs, not %" PRId64 ", %" PRId64
				 " and %" PRId64,
				 p->gpus[GPW_PREFILL], p->gpus[GPW_DECODE], p->gpus[GPW_AGGREGATE],
				 gpus[GPW_PREFILL], gpus[GPW_DECODE], gpus[GPW_AGGREGATE]);
}

/* One with neither kind's files goes by its name, so that the reason is of the kind meant. */
static int tell_kind(struct gpw_package *p, struct gpw_error *err)
{
	struct gpw_strings entries = { 0 };
	int rc = gpw_package_list(p, p->folder, &entries, err);

	p->kind = strcmp(gpw_path_name(p->folder), GPW_NATIVE_FOLDER) == 0 ? GPW_NATIVE : GPW_DCGM;
	gpw_each (entry, &entries)
		if (gpw_native_is_node(*entry))
			p->kind = GPW_NATIVE;
	if (gpw_file_find(&p->pool, gpw_package_file(p, p->folder), GPW_MANIFEST_FILE))
		p->kind = GPW_DCGM;
	free(entries.v);
	return rc;
}

static void check_alone(struct gpw_package *p)
{
	struct gpw_pool *pool = &p->pool;
	const char *name = gpw_path_name(p->folder);
	const char *rival = strcmp(name, "power") == 0		   ? GPW_NATIVE_FOLDER
			    : strcmp(name, GPW_NATIVE_FOLDER) == 0 ? "power"
								   : NULL;

	if (!rival)
		return;
	rival = gpw_pool_printf(pool, "%s%s", gpw_pool_span(pool, gpw_path_folder(p->folder)),
				rival);
	if (gpw_file_type(gpw_package_file(p, rival)) == GPW_PATH_FOLDER)
		gpw_findings_add(&p->findings, GPW_CODE_several_power_packages,
				 (struct gpw_site){ .source = rival },
				 "this package lies beside %s, and only one can be the run's",
				 p->folder);
}

static const char *given_or_set(const char *given, const char *variable)
{
	const char *value = given ? given : getenv(variable);

	return value && *value ? value : NULL;
}

const char *gpw_package_usual_place(void)
{
	const char *named = given_or_set(NULL, "POWER_ARTIFACT_DIR");
	const char *native = "LOGS/" GPW_NATIVE_FOLDER;

	if (named)
		return named;
	return gpw_path_kind(native) == GPW_PATH_FOLDER ? native : "LOGS/power";
}

int gpw_package_open(struct gpw_package *p, struct gpw_plan *plan, struct gpw_error *err)
{
	const struct gpw_run_inputs *inputs = plan->inputs;
	const struct gpw_options *o = plan->options;
	struct gpw_pool *pool = &p->pool;

	if (inputs->logs.n && !o->power_dir_is_default)
		return gpw_fail_usage(err, "both a package and a log are given; keep one");
	if (o->roles)
		return gpw_fail_usage(err, "a package has roles of its own; leave out --roles");
	p->options = o;
	p->tree = inputs->power_dir.tree;
	p->folder = gpw_path_tidy(pool, inputs->power_dir.path);
	p->found = inputs->folder.power_dir.path != NULL;

	p->producer_pin = given_or_set(o->expected_producer_sha, "POWER_PRODUCER_SHA");
	p->logs_root = given_or_set(inputs->logs_root, "POWER_RESULT_ROOT");
	if (!p->logs_root)
		p->logs_root = gpw_path_tidy(
			pool, gpw_pool_printf(pool, "%s.",
					      gpw_pool_span(pool, gpw_path_folder(p->folder))));
	if (tell_kind(p, err) < 0)
		return -1;
	check_alone(p);
	return p->kind == GPW_DCGM && o->result_dir ? gpw_agentic_open(p, plan, err) : 0;
}

int gpw_package_load(struct gpw_package *p, struct gpw_store *store, struct gpw_error *err)
{
	int64_t expected[GPW_ROLE_COUNT];
	bool told = gpw_package_expects(p, expected);
	const int64_t *gpus = told ? expected : p->gpus;

	if (gpw_store_start(store, p->options, err) < 0 ||
	    (p->kind == GPW_NATIVE ? gpw_native_load : gpw_dcgm_load)(p, store, err) < 0)
		return -1;
	p->expected_gpus = p->options->expected_gpus;
	if (!p->expected_gpus.given && !p->options->gpus)
		p->expected_gpus = (struct gpw_count){
			.value = gpus[GPW_PREFILL] + gpus[GPW_DECODE] + gpus[GPW_AGGREGATE],
			.given = true,
		};
	if (!told)
		gpw_findings_add(
			&p->findings, GPW_CODE_package_roles_unchecked,
			(struct gpw_site){ .source = p->folder },
			"no option gives the number of GPUs in each role, so the package's "
			"own are used");
	return p->pool.failed || gpw_findings_failed(&p->findings) ? gpw_fail_memory(err) : 0;
}

void gpw_package_free(struct gpw_package *p)
{
	gpw_native_free(p->native);
	gpw_dcgm_free(p->dcgm);
	gpw_cpu_side_free(p->cpu_side);
	free(p->metadata_files.v);
	gpw_findings_free(&p->findings);
	gpw_pool_free(&p->pool);
	*p = (struct gpw_package){ 0 };
}

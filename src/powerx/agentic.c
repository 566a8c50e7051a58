/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What PowerX asks of an AgentX run before it reads that run's DCGM package. */
#include "base/limits.h"
#include "io/file.h"
#include "powerx/dcgm.h"

#define SHA_DIGITS 40

static int find_formal_result(struct gpw_package *p, const char **formal, struct gpw_error *err)
{
	struct gpw_strings entries = { 0 };
	size_t count = 0;
	int rc = gpw_package_list(p, p->options->result_dir, &entries, err);

	gpw_each (entry, &entries) {
		struct gpw_span name = gpw_span_of(gpw_path_name(*entry));

		if (gpw_span_starts_nocase(name, "agentic_power_concurrency_") &&
		    gpw_span_ends_nocase(name, ".json"))
			*formal = count++ ? NULL : *entry;
	}
	free(entries.v);
	return rc;
}

bool gpw_is_commit(const char *text)
{
	return text && strlen(text) == SHA_DIGITS && strspn(text, "0123456789abcdef") == SHA_DIGITS;
}

static void take_role_counts(struct gpw_package *p, const cJSON *aggregate)
{
	const cJSON *apart = gpw_json_get(aggregate, "disagg");
	int64_t prefill = gpw_json_count_at(aggregate, "num_prefill_gpu");
	int64_t decode = gpw_json_count_at(aggregate, "num_decode_gpu");

	if (prefill < 0 || decode < 0 || GPW_MAX(prefill, decode) > GPW_MAX_DEVICES ||
	    !(prefill + decode) || !cJSON_IsBool(apart)) {
		gpw_findings_add(&p->findings, GPW_CODE_agentic_gpu_topology_invalid,
				 gpw_json_site(p->options->aggregate, aggregate, "num_prefill_gpu"),
				 "num_prefill_gpu, num_decode_gpu and disagg give no set of GPUs");
		return;
	}
	p->agentic_gpus[cJSON_IsTrue(apart) ? GPW_PREFILL : GPW_AGGREGATE] += prefill;
	p->agentic_gpus[cJSON_IsTrue(apart) ? GPW_DECODE : GPW_AGGREGATE] += decode;
}

static int read_aggregate(struct gpw_package *p, struct gpw_error *err)
{
	const char *path = p->options->aggregate;
	cJSON *aggregate = NULL;

	if (!path || gpw_options_count_roles(p->options))
		return 0;
	if (gpw_file_load_json(&aggregate, gpw_on_disk(path), 0, err) < 0 &&
	    err->status == GPW_E_MEMORY)
		return -1;
	if (!cJSON_IsObject(aggregate))
		gpw_findings_add(&p->findings, GPW_CODE_agentic_aggregate_invalid,
				 (struct gpw_site){ .source = path },
				 "the aggregate, which has the role counts, is no JSON object");
	take_role_counts(p, aggregate);
	cJSON_Delete(aggregate);
	return 0;
}

int gpw_agentic_open(struct gpw_package *p, struct gpw_plan *plan, struct gpw_error *err)
{
	struct gpw_window *w = plan->windows.v;
	struct gpw_site site = { .source = p->options->result_dir };
	size_t errors = gpw_findings_count(&p->findings, GPW_ERROR);
	const char *formal = NULL;

	if (read_aggregate(p, err) < 0 || find_formal_result(p, &formal, err) < 0)
		return -1;
	gpw_window_free(w);
	w->inputs = plan->inputs;
	w->run = plan->inputs->run;
	if (!formal)
		gpw_findings_add(&p->findings, GPW_CODE_formal_benchmark_result_missing, site,
				 "this folder has no agentic_power_concurrency_N.json, or several");
	if (!gpw_dcgm_is_under_root(p, formal ? formal : site.source))
		gpw_findings_add(&p->findings, GPW_CODE_agentic_result_outside_logs_root, site,
				 "this folder is not within %s", p->logs_root);
	if (!gpw_is_commit(p->producer_pin))
		gpw_findings_add(&p->findings, GPW_CODE_expected_producer_sha_invalid,
				 (struct gpw_site){ 0 },
				 "the expected commit is not 40 lower-case hexadecimal digits");
	if (gpw_findings_count(&p->findings, GPW_ERROR) > errors) {
		w->source = GPW_FROM_AGENTX_PACKAGE;
		return 0;
	}
	w->result = gpw_package_file(p, formal);
	return gpw_window_resolve(w, p->options, err);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* PowerX's role counts, where logs are read in place of a package. */
#include <inttypes.h>

#include "powerx/package.h"

static void compare_each_role(struct gpw_result *r, const int64_t expected[GPW_ROLE_COUNT])
{
	struct gpw_site site = { .source = r->store->roles.path,
				 .hint = "correct this file, or the role counts" };

	for (enum gpw_role role = GPW_PREFILL; role < GPW_ROLE_COUNT; role++) {
		int64_t observed = 0;

		gpw_each (gpu, &r->gpus)
			observed += gpu->role == role && gpu->curve.n && !gpu->left_out;
		if (observed != expected[role])
			gpw_findings_add(&r->findings, GPW_CODE_expected_gpu_count_mismatch, site,
					 "the window has samples of %" PRId64
					 " %s GPU%s, and --%s-gpus is %" PRId64,
					 observed, gpw_role_name(role),
					 gpw_plural((uint64_t)observed), gpw_role_name(role),
					 expected[role]);
	}
}

void gpw_roles_judge_counts(struct gpw_result *r)
{
	const struct gpw_options *o = r->options;
	const int64_t expected[GPW_ROLE_COUNT] = { [GPW_PREFILL] = o->prefill_gpus.value,
						   [GPW_DECODE] = o->decode_gpus.value,
						   [GPW_AGGREGATE] = o->aggregate_gpus.value };
	int64_t sum = expected[GPW_PREFILL] + expected[GPW_DECODE] + expected[GPW_AGGREGATE];
	size_t observed = gpw_result_observed_gpus(r);

	/* A run without any GPU has its reason already. */
	if (gpw_options_role_counts_are_zero(o) || !observed)
		return;
	if (expected[GPW_PREFILL] < 0 || expected[GPW_DECODE] < 0 || expected[GPW_AGGREGATE] < 0)
		gpw_findings_add(
			&r->findings, GPW_CODE_invalid_expected_gpu_count,
			(struct gpw_site){ .hint = "give each role's number of GPUs, or 0" },
			"a role's number of GPUs is negative");
	else if (sum != (int64_t)observed)
		gpw_findings_add(
			&r->findings, GPW_CODE_expected_gpu_count_mismatch,
			(struct gpw_site){ .source = gpw_names_text(&r->store->sources, 0),
					   .hint = "give the logs of all hosts, or their package "
						   "with --power-dir; or correct the counts" },
			"the window has samples of %zu GPU%s, and the role counts add up "
			"to %" PRId64,
			observed, gpw_plural(observed), sum);
	else if (r->store->roles.path)
		compare_each_role(r, expected);
}

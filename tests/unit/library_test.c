/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The public analysis, called as a program that links the library calls it. */
#include "support.h"

#include <gpw/analysis.h>
#include <stdlib.h>
#include <unistd.h>

static void figures_findings_and_json(void **state)
{
	static const char log[] =
		"timestamp,gpu,power\n100,0,100\n101,0,300\n102,0,300\n103,0,100\n";
	char path[] = "/tmp/gpw-library-XXXXXX";
	const char *paths[] = { path };
	struct gpw_options *options = gpw_options_new();
	struct gpw_analysis *analysis;
	const struct gpw_result *result;
	struct gpw_error err;
	int fd = mkstemp(path);

	(void)state;
	assert_int_equal(write(fd, log, sizeof log - 1), sizeof log - 1);
	close(fd);
	assert_done(gpw_options_set(options, "start", "100.5", &err), err);
	assert_done(gpw_options_set(options, "end", "102.5", &err), err);
	assert_done(gpw_analysis_open(&analysis, paths, 1, options, &err), err);
	unlink(path);
	assert_int_equal(gpw_analysis_next(analysis, &result, &err), 1);
	assert_true(gpw_result_valid(result));
	/* The first GPU of the worked example in gpw(7). */
	assert_near(gpw_result_metric(result, "total_gpu_energy_j"), 550, 1e-9);
	assert_true(isnan(gpw_result_metric(result, "joules_per_output_token")));
	assert_true(isnan(gpw_result_metric(result, "no_such_key")));
	assert_string_equal(gpw_result_finding(result, 0)->code, "few_samples_in_window");
	assert_null(gpw_result_finding(result, 1));

	char *json = gpw_result_json(result);

	assert_non_null(strstr(json, "\"total_gpu_energy_j\": 550.0"));
	assert_null(strchr(json, '\n'));
	free(json);
	assert_int_equal(gpw_analysis_next(analysis, &result, &err), 0);
	gpw_analysis_close(analysis);
	gpw_options_free(options);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(figures_findings_and_json) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The public functions, called as a program that links the library calls it. */
#include "support.h"

#include <gpw/analysis.h>
#include <gpw/kernels.h>
#include <gpw/samples.h>
#include <stdlib.h>
#include <unistd.h>

#define TEMPLATE "/tmp/gpw-library-XXXXXX"

static void write_temporary(char *path, const char *text)
{
	int fd = mkstemp(path);

	assert_int_equal(write(fd, text, strlen(text)), strlen(text));
	close(fd);
}

/* Opens the analysis of a log, and returns its first result. */
static const struct gpw_result *analyse(struct gpw_analysis **analysis, const char *log,
					const struct gpw_options *options)
{
	/* The paths must outlive the analysis. */
	static char path[sizeof TEMPLATE];
	static const char *const paths[] = { path };
	const struct gpw_result *result;
	struct gpw_error err;

	memcpy(path, TEMPLATE, sizeof path);
	write_temporary(path, log);
	assert_done(gpw_analysis_open(analysis, paths, 1, options, &err), err);
	unlink(path);
	assert_int_equal(gpw_analysis_next(*analysis, &result, &err), 1);
	return result;
}

static void figures_findings_and_json(void **state)
{
	const char *log = "time_s,gpu,power\n100,0,100\n101,0,300\n102,0,300\n103,0,100\n";
	struct gpw_options *options = gpw_options_new();
	struct gpw_analysis *analysis;
	struct gpw_error err;

	(void)state;
	assert_done(gpw_options_set(options, "start", "100.5", &err), err);
	assert_done(gpw_options_set(options, "end", "102.5", &err), err);

	const struct gpw_result *result = analyse(&analysis, log, options);

	assert_true(gpw_result_valid(result));
	/* The window holds only two samples. */
	assert_true(gpw_result_in_doubt(result));
	/* The first GPU of the worked example in gpw(7). */
	assert_near(gpw_result_metric(result, "total_gpu_energy_j"), 550, 1e-9);
	assert_true(isnan(gpw_result_metric(result, "joules_per_output_token")));
	assert_true(isnan(gpw_result_metric(result, "no_such_key")));
	assert_string_equal(gpw_result_finding(result, 0)->code, "window_barely_sampled");
	assert_string_equal(gpw_result_finding(result, 1)->code, "few_samples_in_window");
	assert_null(gpw_result_finding(result, 2));

	char *json = gpw_result_json(result);

	assert_non_null(strstr(json, "\"total_gpu_energy_j\": 550.0"));
	assert_null(strchr(json, '\n'));
	free(json);
	assert_int_equal(gpw_analysis_next(analysis, &result, &err), 0);
	gpw_analysis_close(analysis);
	gpw_options_free(options);
}

static void a_valid_result_may_be_in_doubt(void **state)
{
	const char *log = "time_s,gpu,power\n100,0,100\n101,0,0\n102,0,300\n";
	struct gpw_options *options = gpw_options_new();
	struct gpw_analysis *analysis;
	struct gpw_error err;

	(void)state;
	assert_done(gpw_options_set(options, "window", "whole", &err), err);

	const struct gpw_result *result = analyse(&analysis, log, options);

	assert_true(gpw_result_valid(result) && gpw_result_in_doubt(result));
	gpw_analysis_close(analysis);
	gpw_options_free(options);
}

static void samples_with_what_is_absent(void **state)
{
	char path[] = TEMPLATE;
	const char *paths[] = { path };
	struct gpw_samples *samples;
	const struct gpw_sample *sample;
	struct gpw_error err;

	(void)state;
	write_temporary(path, "timestamp,gpu,power\n100.25,3,750\nbanner\n101,3,N/A\n");
	assert_done(gpw_samples_open(&samples, paths, 1, NULL, &err), err);
	assert_int_equal(gpw_samples_next(samples, &sample, &err), 1);
	unlink(path);
	assert_int_equal(sample->status, GPW_SAMPLE_OK);
	assert_true(sample->has_time);
	assert_int_equal(sample->time_ns, 100250000000);
	assert_string_equal(sample->gpu, "3");
	assert_string_equal(sample->host, "");
	assert_string_equal(sample->uuid, "");
	assert_near(sample->power_w, 750, 0);
	assert_true(isnan(sample->energy_j));
	assert_int_equal(gpw_samples_next(samples, &sample, &err), 1);
	assert_int_equal(sample->status, GPW_SAMPLE_MISSING);
	assert_int_equal(sample->line, 4);
	assert_true(isnan(sample->power_w));
	assert_int_equal(gpw_samples_next(samples, &sample, &err), 0);
	assert_string_equal(gpw_samples_finding(samples, 0)->code, "lines_skipped");
	assert_null(gpw_samples_finding(samples, 1));
	gpw_samples_close(samples);
}

static void kernels_on_the_clock_of_a_copied_option(void **state)
{
	char path[] = TEMPLATE;
	char offset[] = "1790000000000000000";
	const char *paths[] = { path };
	struct gpw_options *options = gpw_options_new();
	struct gpw_kernels *kernels;
	const struct gpw_kernel *kernel;
	struct gpw_error err;

	(void)state;
	write_temporary(path, "kernel_name,start_ns,end_ns\ngemm,100,400\n");
	assert_done(gpw_options_set(options, "clock-offset-ns", offset, &err), err);
	offset[0] = '\0';
	assert_done(gpw_kernels_open(&kernels, paths, 1, options, &err), err);
	assert_int_equal(gpw_kernels_next(kernels, &kernel, &err), 1);
	unlink(path);
	assert_string_equal(kernel->name, "gemm");
	assert_true(kernel->is_unix);
	assert_int_equal(kernel->end_ns, 1790000000000000400);
	assert_string_equal(kernel->gpu, "");
	assert_int_equal(gpw_kernels_next(kernels, &kernel, &err), 0);
	gpw_kernels_close(kernels);
	gpw_options_free(options);
}

static void failures_have_a_status_and_leave_no_handle(void **state)
{
	const char *paths[] = { "/dev/null/absent" };
	struct gpw_options *options = gpw_options_new();
	struct gpw_error err;
	struct gpw_kernels *kernels = (void *)&err;
	struct gpw_analysis *analysis = (void *)&err;
	struct gpw_samples *samples;
	const struct gpw_sample *sample;

	(void)state;
	assert_int_equal(gpw_options_set(options, "no-such-option", "1", &err), -1);
	assert_int_equal(gpw_options_set(options, "max-gap", NULL, &err), -1);
	assert_int_equal(gpw_options_set(options, "max-gap", "-1", &err), -1);
	assert_int_equal(err.status, GPW_E_USAGE);
	gpw_options_free(options);

	assert_int_equal(gpw_kernels_open(&kernels, paths, 0, NULL, &err), -1);
	assert_int_equal(err.status, GPW_E_USAGE);
	assert_null(kernels);

	/* There is no window. */
	assert_int_equal(gpw_analysis_open(&analysis, paths, 1, NULL, &err), -1);
	assert_int_equal(err.status, GPW_E_USAGE);
	assert_null(analysis);

	assert_done(gpw_samples_open(&samples, paths, 1, NULL, &err), err);
	assert_int_equal(gpw_samples_next(samples, &sample, &err), -1);
	assert_int_equal(err.status, GPW_E_MISSING);
	assert_string_equal(err.source, paths[0]);
	gpw_samples_close(samples);

	gpw_samples_close(NULL);
	gpw_kernels_close(NULL);
	gpw_analysis_close(NULL);
	gpw_options_free(NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(figures_findings_and_json),
		cmocka_unit_test(a_valid_result_may_be_in_doubt),
		cmocka_unit_test(samples_with_what_is_absent),
		cmocka_unit_test(kernels_on_the_clock_of_a_copied_option),
		cmocka_unit_test(failures_have_a_status_and_leave_no_handle),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

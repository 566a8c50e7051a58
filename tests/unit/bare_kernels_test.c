/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The summary's short cut through a CSV trace must give what the public reader gives. */
#include "support.h"

#include <gpw/options.h>
#include <unistd.h>

#include "io/output.h"
#include "trace/kernels.h"

#define BOOT_NS INT64_C(2000000000000)
#define MOST_PLACES 16

static void add_name(gsl_rng *rng, struct gpw_buffer *text, bool is_odd)
{
	static const char *const odd[] = { "\"a \"b\" c\"", "\"two\nlines\"", "bare", "\"\"" };
	int64_t id = random_between(rng, 0, 40);

	/* Now and then a number is that of another kernel, whose name may be as long. */
	gpw_buffer_printf(text, "%d,", (int)(is_odd ? id ^ 1 : id));
	if (is_odd && id % 3 == 0) {
		gpw_buffer_puts(text, odd[id % 4]);
		return;
	}
	gpw_buffer_puts(text, "\"k<");
	gpw_buffer_repeat(text, 'x', (size_t)(id / 2 * 9));
	gpw_buffer_printf(text, ", %d>\"", (int)id % 10);
}

static void add_times(gsl_rng *rng, struct gpw_buffer *text, int64_t row, bool is_odd)
{
	static const char *const odd[] = { "0,5",
					   "2000000000900,2000000000800",
					   "2000000000000.0,2000000000007",
					   " 2000000000001 ,\"2000000000009\"",
					   "02000000000003,2000000000004",
					   "-2000000000000,2000000000000" };
	long long start_ns = BOOT_NS + 1000 * row + random_between(rng, 0, 3000);

	if (is_odd)
		gpw_buffer_puts(text, odd[random_between(rng, 0, GPW_COUNT(odd) - 1)]);
	else
		gpw_buffer_printf(text, "%lld,%lld", start_ns,
				  start_ns + random_between(rng, 0, 3000));
}

static void make_trace(gsl_rng *rng, struct gpw_buffer *text, int64_t rows, const char *last_times)
{
	static const char header[] =
		"Kind,Agent_Id,Queue_Id,Kernel_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n";
	static const char *const agents[] = { "2",	"\"Agent 3\"", "Agent 10",     "Agent 100",
					      "\" 2\"", "Agent 1",     "\"Agent 101\"" };

	gpw_buffer_set(text, gpw_span_of(header));
	for (int64_t row = 0; row < rows; row++) {
		int64_t oddity = random_between(rng, 0, 300);

		gpw_buffer_printf(text, "KERNEL_DISPATCH,%s,1,",
				  agents[random_between(rng, 0, oddity == 0 ? 6 : 3)]);
		add_name(rng, text, oddity < 10);
		gpw_buffer_putc(text, ',');
		add_times(rng, text, row, oddity == 10);
		gpw_buffer_puts(text, oddity == 11 ? "\r\n\n" : "\n");
		gpw_buffer_puts(text, oddity == 12 ? header : "");
	}
	/* The blank lines keep the last row within the scan. */
	gpw_buffer_printf(text, "KERNEL_DISPATCH,2,1,1,last,%s", last_times);
	gpw_buffer_repeat(text, '\n', 200);
}

static void assert_same_kernel(const struct gpw_bare_kernels *bare, size_t i,
			       const struct gpw_kernel *want, const char **agents)
{
	const struct gpw_bare_kernel *got = &bare->v[i];

	assert_span(got->name, want->name);
	assert_int_equal(got->start_ns, want->start_ns);
	assert_int_equal(got->end_ns, want->end_ns);
	assert_int_equal(bare->first->line + i, want->line);
	assert_in_range(got->place, 0, MOST_PLACES - 1);
	if (!agents[got->place]) {
		assert_int_equal(i, 0);
		agents[got->place] = bare->first->agent;
	}
	assert_string_equal(agents[got->place], want->agent);
}

static void assert_same_findings(const struct gpw_kernels *a, const struct gpw_kernels *b)
{
	size_t i = 0;

	for (const struct gpw_finding *want; (want = gpw_kernels_finding(b, i)); i++) {
		assert_non_null(gpw_kernels_finding(a, i));
		assert_string_equal(gpw_kernels_finding(a, i)->message, want->message);
		assert_int_equal(gpw_kernels_finding(a, i)->line, want->line);
	}
	assert_null(gpw_kernels_finding(a, i));
}

/* Returns the last outcome, which is the same both ways. */
static int compare(const char *path, const struct gpw_options *options, int64_t rows)
{
	struct gpw_kernels *quick;
	struct gpw_kernels *slow;
	struct gpw_bare_kernels bare;
	const struct gpw_kernel *want;
	const char *agents[MOST_PLACES] = { 0 };
	struct gpw_error err;
	struct gpw_error slow_err;
	int64_t calls = 0;
	int rc;

	assert_done(gpw_kernels_open(&quick, &path, 1, options, &err), err);
	assert_done(gpw_kernels_open(&slow, &path, 1, options, &err), err);
	for (; (rc = gpw_kernels_next_bare(quick, &bare, &err)) > 0; calls++)
		for (size_t i = 0; i < bare.n; i++) {
			assert_int_equal(gpw_kernels_next(slow, &want, &slow_err), 1);
			assert_same_kernel(&bare, i, want, agents);
		}
	assert_int_equal(gpw_kernels_next(slow, &want, &slow_err), rc);
	if (rc < 0) {
		assert_string_equal(err.text, slow_err.text);
		assert_int_equal(err.line, slow_err.line);
	}
	assert_same_findings(quick, slow);
	/* Most rows came many at a time. */
	assert_in_range(calls, rows / GPW_MOST_BARE_KERNELS, rows / 5);
	gpw_kernels_close(quick);
	gpw_kernels_close(slow);
	return rc;
}

static void bare_kernels_are_those_of_the_long_way(void **state)
{
	static const struct {
		const char *offset_ns, *last_times;
		int rc;
	} cases[] = {
		{ NULL, "100000000,100000000", 0 },
		{ NULL, "2000000000000,9000000000000000000", -1 },
		{ NULL, "2000000000000,200000000000x", -1 },
		{ "1790000000000000000", "2000000000000,2000000000001", 0 },
		{ "1790000000000000000", "2000000000000,6000000000000000000", -1 },
		{ "-1000000000", "1000000001,1000000001", 0 },
		{ "-1000000000", "1000000000,1000000001", -1 },
	};
	char folder[] = "/tmp/gpw-bare-XXXXXX";
	struct gpw_buffer path = { 0 };
	gsl_rng *rng = seeded_rng();
	struct gpw_error err;

	(void)state;
	assert_non_null(mkdtemp(folder));
	gpw_buffer_printf(&path, "%s/kernel_trace.csv", folder);
	for (size_t i = 0; i < 2 * GPW_COUNT(cases); i++) {
		/* The larger ones are read ahead on a second core. */
		int64_t rows = i % 2 ? 20000 : 1000;
		struct gpw_options *options = gpw_options_new();
		struct gpw_buffer text = { 0 };

		if (cases[i / 2].offset_ns)
			assert_done(gpw_options_set(options, "clock-offset-ns",
						    cases[i / 2].offset_ns, &err),
				    err);
		make_trace(rng, &text, rows, cases[i / 2].last_times);
		assert_done(gpw_write_file(path.p, &text, &err), err);
		assert_int_equal(compare(path.p, options, rows), cases[i / 2].rc);
		gpw_options_free(options);
	}
	unlink(path.p);
	rmdir(folder);
	gpw_buffer_free(&path);
	gsl_rng_free(rng);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bare_kernels_are_those_of_the_long_way),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

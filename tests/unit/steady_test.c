/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The short cuts through a log give the samples of the long way, which CR CR LF forces. */
#include "support.h"

#include <unistd.h>

#include <gpw/samples.h>

#include "base/array.h"
#include "base/buffer.h"

#define ROWS 300
#define ONE_OF(rng, table) (table)[random_between(rng, 0, GPW_COUNT(table) - 1)]

/* In a row, T stands for a time, D for a date, G for a GPU, and W for a number. */
static const struct form {
	const char *header, *row;
} forms[] = {
	{ "timestamp,gpu,gfx_activity,list,socket_power,gfx_0_clk,hotspot",
	  "T,G,W,\"[0, 1]\",W,W,W" },
	{ "timestamp, index, power.draw [W], power.limit [W]", "D, G, W.50 W, W.00 W" },
	{ "timestamp;gpu;power [mW];energy;mem_pct", "T;G;W;W;W,5" },
	{ "timestamp\tgpu\tpower_cap\tpower\tnote", "T.5\tG\tW\tW\tx" },
	{ "timestamp,gpu,xcp,power_usage,gfx,mem", "T,G,G,W,W,W" },
	{ "note,host,timestamp,gpu,power", "W,a,T,G,W" },
	{ "timestamp,gpu0_power,gpu1_power", "T,W,W" },
	{ "timestamp,device,Average Graphics Package Power (W),Current Socket Graphics Package "
	  "Power (W)",
	  "T,G,W,W" },
};

static const char *const odd_cells[] = {
	"",	 "N/A",	  "[N/A]", "65535", "0",     "007",   "1e3", "-5",	    " 7 ",
	"\"8\"", "total", "#",	   "card1", "12345", "1.234", "1:",  "17900000001", "\"1,5\"",
};

static const char *const odd_lines[] = {
	"",
	"# a remark",
	"Unable to determine the device handle for GPU1: 0000:3B:00.0: Unknown Error",
	"s,,W,W,W,W,W",
	"timestamp,gpu,name,pid,gtt_mem,cpu_mem,vram_mem",
	"timestamp,gpu,power,gfx_activity,a,b,c",
};

static void put_cell(gsl_rng *rng, char kind, int row, struct gpw_buffer *text)
{
	if (random_between(rng, 0, 60) == 0)
		gpw_buffer_puts(text, ONE_OF(rng, odd_cells));
	else if (kind == 'T')
		gpw_buffer_printf(text, "%d", 1790000000 + row / 12 + (row > 200) * 90000);
	else if (kind == 'D')
		gpw_buffer_printf(text, "2026/11/01 01:%02d:00.%03d", row / 3 % 60, row % 3);
	else
		gpw_buffer_printf(text, "%d",
				  kind == 'G' ? row % 12 : (int)random_between(rng, 1, 1400));
}

static void make_log(gsl_rng *rng, const struct form *form, struct gpw_buffer *text)
{
	gpw_buffer_cut(text, 0);
	for (int row = 0; row < ROWS; row++) {
		if (row > 5 && random_between(rng, 0, 80) == 0)
			gpw_buffer_printf(text, "%s\n", ONE_OF(rng, odd_lines));
		if (!row || random_between(rng, 0, 40) == 0)
			gpw_buffer_printf(text, "%s\n", form->header);
		for (const char *p = form->row; *p; p++)
			if (strchr("TDGW", *p) &&
			    (p == form->row || p[-1] != ' ' || p[1] == '.' || *p == 'G'))
				put_cell(rng, *p, row, text);
			else
				gpw_buffer_putc(text, *p);
		gpw_buffer_putc(text, '\n');
	}
}

static void save(const char *path, const char *text, const char *line_end)
{
	FILE *file = fopen(path, "w");

	assert_non_null(file);
	for (; *text; text++)
		assert_true((*text == '\n' ? fputs(line_end, file) : putc(*text, file)) >= 0);
	assert_int_equal(fclose(file), 0);
}

/* Returns how many of the samples are ok. */
static size_t read_log(const char *path, struct gpw_buffer *out)
{
	struct gpw_samples *samples;
	const struct gpw_sample *s;
	struct gpw_error err;
	size_t sound = 0;
	int rc;

	gpw_buffer_cut(out, 0);
	assert_done(gpw_samples_open(&samples, &path, 1, NULL, &err), err);
	while ((rc = gpw_samples_next(samples, &s, &err)) > 0) {
		sound += s->status == GPW_SAMPLE_OK;
		gpw_buffer_printf(out, "%llu: %d %d %lld %s/%s %g %g %g %g %g %g %g %g\n",
				  (unsigned long long)s->line, s->status, s->has_time,
				  (long long)s->time_ns, s->host, s->gpu, s->power_w, s->energy_j,
				  s->power_cap_w, s->gfx_pct, s->mem_pct, s->vram_used_mb,
				  s->gfx_clock_mhz, s->temp_c);
	}
	gpw_buffer_puts(out, rc < 0 ? err.text : "");
	gpw_samples_close(samples);
	return sound;
}

static void picked_rows_give_what_split_rows_give(void **state)
{
	char folder[] = "/tmp/gpw-steady-XXXXXX";
	struct gpw_buffer text = { 0 };
	struct gpw_buffer got = { 0 };
	struct gpw_buffer want = { 0 };
	gsl_rng *rng = seeded_rng();
	size_t sound = 0;

	(void)state;
	/* The dates lie in this zone's repeated hour. */
	setenv("TZ", "PST8PDT,M3.2.0,M11.1.0", 1);
	assert_true(mkdtemp(folder) && chdir(folder) == 0);
	for (size_t round = 0; round < 400; round++) {
		/* GPU 2 has a cap, and 3 is a partition of it. */
		if (round == 200)
			save("log_identity.csv",
			     "index,pci.bus_id,power.limit\n2,0000:05:00.0,750\n3,0000:05:00.1,"
			     "750\n",
			     "\n");
		make_log(rng, &forms[round % GPW_COUNT(forms)], &text);
		save("log.csv", text.p, "\n");
		sound += read_log("log.csv", &got);
		save("log.csv", text.p, "\r\r\n");
		read_log("log.csv", &want);
		assert_string_equal(got.p, want.p);
	}
	assert_true(sound > 400 * ROWS / 2);
	assert_true(unlink("log.csv") == 0 && unlink("log_identity.csv") == 0 &&
		    rmdir(folder) == 0);
	gpw_buffer_free(&text);
	gpw_buffer_free(&got);
	gpw_buffer_free(&want);
	gsl_rng_free(rng);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
		picked_rows_give_what_split_rows_give) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}

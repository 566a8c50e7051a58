/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "common/many.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "common/verdict.h"
#include "discover/walk.h"

#define BAR_COLUMNS 30

struct writer {
	const struct cli *cli;
	const struct cli_many *many;
	const struct gpw_run_tally *tally;
	struct gpw_output out;
	bool shows_bar;
	double progress;
};

/* One run's files would lend their window, counts or power to every other run. */
static int check_options(const struct cli *cli, struct gpw_error *err)
{
	const struct gpw_options *o = cli->options;

	if (!cli->paths.n)
		return gpw_fail_usage(err, "--%s has nowhere to look; name a folder or an archive",
				      cli->match ? "match" : "recursive");
	if (cli->match && o->result_dir)
		return gpw_fail_usage(err, "--result-dir is of one run; leave it out, and let "
					   "--match find such folders");
	if (!cli->match &&
	    (o->bench_result || o->result_dir || o->power_dir || o->logs_root || o->traces.n))
		return gpw_fail_usage(err, "--bench-result, --trace, --result-dir, --power-dir and "
					   "--logs-root are of one run; leave them out with "
					   "--recursive, or give --match and patterns");
	gpw_each (root, &cli->paths)
		if (cli->output && strcmp(cli->output, "-") != 0 &&
		    gpw_walk_may_reach(*root, cli->output))
			return gpw_fail(err, GPW_E_USAGE, cli->output, 0,
					"the output would lie among the runs under %s; write it "
					"elsewhere, or to standard output",
					*root);
	return 0;
}

static void erase_bar(const struct writer *w)
{
	if (w->shows_bar)
		fputs("\r\033[K", stderr);
}

static void draw_bar(const struct writer *w)
{
	char bar[BAR_COLUMNS + 1] = { 0 };

	for (int i = 0; i < BAR_COLUMNS; i++)
		bar[i] = i + 0.5 < w->progress * BAR_COLUMNS ? '#' : '.';
	if (w->shows_bar)
		fprintf(stderr, "[%s] %" PRIu64 " run%s, %" PRIu64 " invalid", bar, w->tally->runs,
			gpw_plural(w->tally->runs), w->tally->invalid);
}

static void put(const void *context, struct gpw_buffer *out, const struct gpw_analysis *a)
{
	const struct writer *w = context;

	w->many->put(w->cli, out, a);
}

static void put_numbered(struct gpw_buffer *out, const struct gpw_batch_run *run)
{
	for (struct gpw_span rest = run->text; rest.n;) {
		const char *end = memchr(rest.p, '\n', rest.n);
		size_t n = end ? (size_t)(end - rest.p) + 1 : rest.n;

		gpw_buffer_printf(out, "%" PRIu64 "\t", run->number);
		gpw_buffer_add(out, (struct gpw_span){ rest.p, n });
		rest = gpw_span_from(rest, n);
	}
}

static int take(void *context, const struct gpw_batch_run *run, struct gpw_error *err)
{
	struct writer *w = context;

	if (w->cli->numbered)
		put_numbered(&w->out.text, run);
	else
		gpw_buffer_add(&w->out.text, run->text);
	erase_bar(w);
	if (gpw_output_flush(&w->out, err) < 0)
		return -1;
	w->progress = run->progress;
	draw_bar(w);
	return 0;
}

static void say_tally(const struct cli *cli, const struct gpw_run_tally *t)
{
	struct gpw_buffer text = { 0 };

	gpw_buffer_printf(&text, "%" PRIu64 " run%s", t->runs, gpw_plural(t->runs));
	if (t->results != t->runs)
		gpw_buffer_printf(&text, ", %" PRIu64 " windows", t->results);
	gpw_buffer_printf(&text, ": %" PRIu64 " valid", t->results - t->invalid);
	if (t->warned)
		gpw_buffer_printf(&text, " (%" PRIu64 " with warnings)", t->warned);
	cli_say(cli, "%s, %" PRIu64 " invalid", gpw_buffer_text(&text), t->invalid);
	gpw_buffer_free(&text);
}

int cli_write_runs(const struct cli *cli, const struct cli_many *many, struct gpw_error *err)
{
	struct gpw_batch batch = { .paths = &cli->paths,
				   .match = cli->match,
				   .options = cli->options,
				   .workers = cli->jobs,
				   .shard = cli->shard.index,
				   .shards = cli->shard.count };
	const struct gpw_run_tally *tally = &batch.tally;
	struct writer w = { .cli = cli, .many = many, .tally = tally };

	if (check_options(cli, err) < 0)
		return -1;
	batch.put = put;
	batch.take = take;
	batch.context = &w;
	w.shows_bar = !cli->quiet && cli_is_terminal(STDERR_FILENO);
	draw_bar(&w);

	int rc = gpw_output_open(&w.out, cli->output, err) < 0 ? -1 : gpw_batch_run(&batch, err);

	erase_bar(&w);
	if (rc == 0 && many->conclude)
		many->conclude(cli, &w.out.text, tally);
	if (rc == 0)
		rc = gpw_output_commit(&w.out, err);
	gpw_output_close(&w.out);
	if (rc < 0)
		return -1;
	if (!cli->quiet)
		say_tally(cli, tally);
	return (int)cli_verdict_of(tally->invalid > 0, tally->warned > 0, many->fail_on);
}

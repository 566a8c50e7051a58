/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The window of power-record's command.json: the span in which every node's command ran. */
#include <inttypes.h>
#include <sys/stat.h>

#include "discover/conventions.h"
#include "io/file.h"
#include "window/window.h"

struct spans {
	struct gpw_interval all, any;
	bool whole;
};

static void note_trouble(struct gpw_window *w, const cJSON *root, const char *path)
{
	const cJSON *status = gpw_json_get(root, "exit_status");
	const cJSON *restarts = gpw_json_get(root, "sampler_restarts");
	int64_t n;

	if (gpw_json_integer(status, &n) && n != 0)
		gpw_findings_add(&w->findings, GPW_CODE_command_failed,
				 (struct gpw_site){ .source = path, .line = gpw_json_line(status) },
				 "the recorded command exited with status %" PRId64, n);
	if (cJSON_IsTrue(gpw_json_get(root, "started_again")))
		w->doubt = "--start was called again during the recording, so its span may hold an "
			   "earlier job too";
	if (gpw_json_integer(restarts, &n) && n > 0)
		gpw_findings_add(&w->findings, GPW_CODE_sampler_restarted,
				 (struct gpw_site){ .source = path,
						    .line = gpw_json_line(restarts),
						    .count = (uint64_t)n },
				 "the sampler was restarted %" PRId64 " time%s", n,
				 gpw_plural((uint64_t)n));
}

static void add_span(struct gpw_window *w, const cJSON *root, const char *path, struct spans *s)
{
	struct gpw_interval span;

	if (!gpw_json_instant(gpw_json_get(root, "command_start_time_unix"), &span.start_ns) ||
	    !gpw_json_instant(gpw_json_get(root, "command_end_time_unix"), &span.end_ns)) {
		gpw_findings_add(
			&w->findings, GPW_CODE_invalid_benchmark_window,
			(struct gpw_site){ .source = path,
					   .hint = "wait for it to end; or give --start and --end, "
						   "or --window whole" },
			"the command has no end: it is still running, or its recorder was killed");
		s->whole = false;
		return;
	}
	s->all = gpw_interval_common(s->all, span);
	s->any = (struct gpw_interval){ GPW_MIN(s->any.start_ns, span.start_ns),
					GPW_MAX(s->any.end_ns, span.end_ns) };
	note_trouble(w, root, path);
}

static void place(struct gpw_window *w, const struct spans *s, const char *source, double max_gap_s)
{
	double lost_s = gpw_interval_s(s->any) - gpw_interval_s(s->all);
	struct gpw_site site = { .source = source,
				 .hint = "check the nodes' clocks, or give --start and --end" };

	if (s->all.end_ns <= s->all.start_ns) {
		gpw_findings_add(&w->findings, GPW_CODE_invalid_benchmark_window, site,
				 "there is no time in which every node's command ran");
		return;
	}
	gpw_window_place(w, s->all);
	if (lost_s > max_gap_s)
		gpw_findings_add(
			&w->findings, GPW_CODE_window_narrowed, site,
			"the window leaves out %.1f s in which only some nodes' commands ran",
			lost_s);
}

int gpw_window_from_commands(struct gpw_window *w, const struct gpw_options *options,
			     struct gpw_error *err)
{
	const struct gpw_files *commands = &w->inputs->folder.commands;
	struct spans s = { { 0, INT64_MAX }, { INT64_MAX, 0 }, true };

	if (!commands->n)
		return gpw_fail(err, GPW_E_USAGE, w->run, 0,
				"--window command finds no " GPW_COMMAND_FILE "; name a folder "
				"that power-record wrote, or give another window");
	w->source = GPW_FROM_COMMAND;
	gpw_each (file, commands) {
		cJSON *root;

		gpw_window_use(w, *file, GPW_AS_COMMAND);
		if (gpw_file_load_json(&root, *file, 0, err) < 0) {
			if (!gpw_failure_is_verdict(err))
				return -1;
			gpw_findings_add_error(&w->findings, GPW_CODE_invalid_benchmark_window,
					       err);
			return 0;
		}
		add_span(w, root, file->path, &s);
		cJSON_Delete(root);
	}
	if (s.whole)
		place(w, &s, commands->v[0].path, options->max_gap_s);
	return 0;
}

static int64_t modified_ns(struct gpw_file file)
{
	struct stat status;

	return !file.tree && stat(file.path, &status) == 0 ? (int64_t)status.st_mtime * GPW_NS_PER_S
							   : -1;
}

/* Only the command's own file can show that the files' times were kept, and are on its clock. */
static void check_result_age(struct gpw_window *w)
{
	int64_t written_ns = modified_ns(w->result);
	double before_s = gpw_seconds(w->span.start_ns - written_ns);

	if (written_ns >= 0 && before_s > 1 &&
	    modified_ns(w->inputs->folder.commands.v[0]) >= w->span.start_ns)
		gpw_findings_add(&w->findings, GPW_CODE_result_predates_recording,
				 (struct gpw_site){ .source = w->result.path },
				 "this result has no times, and was last written %.0f s before the "
				 "recorded command began",
				 before_s);
}

int gpw_window_within_commands(struct gpw_window *w, const struct gpw_options *options,
			       struct gpw_error *err)
{
	double duration_s = w->reported_duration_s;

	if (gpw_window_from_commands(w, options, err) < 0)
		return -1;
	if (!w->placed)
		return 0;
	check_result_age(w);
	if (!(duration_s > 0)) {
		w->doubt = "the result has counts and no duration, and the command may have done "
			   "more than they count";
		return 0;
	}
	w->reported_duration_s = duration_s;
	/* A client loads its data and warms up first, so its span only bounds the search. */
	if (duration_s < gpw_interval_s(w->span) &&
	    gpw_durations_differ(duration_s, gpw_interval_s(w->span))) {
		w->source = GPW_FROM_ACTIVITY;
		w->from_telemetry = true;
		w->placed = false;
	}
	return 0;
}

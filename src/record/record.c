/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The steps of a recording, and their order around a command. */
#include <sys/wait.h>
#include <unistd.h>

#include "record/recorder.h"

/* How long sampling goes on for a command that has been told to end. */
#define CANCEL_GRACE_NS GPW_NS_PER_S

struct gpw_recorder gpw_recorder_make(const struct gpw_record_request *request)
{
	return (struct gpw_recorder){
		.request = request,
		.name = request->host,
		.stop_timeout_ns = request->stop_timeout_ns,
		.badge_fd = -1,
		.log.fd = -1,
		.command.signal_fd = -1,
	};
}

int gpw_recorder_begin(struct gpw_recorder *r, struct gpw_error *err)
{
	if (gpw_record_claim(r, err) < 0)
		return -1;
	gpw_record_save_context(r);
	gpw_record_save_role(r);
	if (gpw_sampler_find(r, err) == 0) {
		gpw_devices_warn_of_hidden(r);
		gpw_sampler_snapshot(r, GPW_LOG_STEM "_energy_start.csv");
		return 0;
	}
	if (r->command.cancelled_by)
		gpw_error_set(err, GPW_E_IO, NULL, 0,
			      "a signal came before the first sample; record the run again");
	r->sampler.command = NULL;
	gpw_record_save_marker(r, err->text);
	return -1;
}

/* Fails only if the command must not run. */
static int prepare(struct gpw_recorder *r, struct gpw_error *err)
{
	if (gpw_command_prepare(&r->command, err) < 0)
		return -1;
	if (r->request->bystander || gpw_recorder_begin(r, err) == 0 || r->command.cancelled_by)
		return 0;
	if (err->status == GPW_E_USAGE || r->request->require_power)
		return -1;
	r->request->warn(r->request->context, err);
	gpw_recorder_warn(r, "running the command without recording its power");
	return 0;
}

static bool add_profiler(struct gpw_recorder *r, struct gpw_strings *argv)
{
	const char *folder = r->request->bystander ? gpw_record_folder(r) : r->folder;
	const char *const words[] = { "rocprofv3",
				      "--kernel-trace",
				      "--marker-trace",
				      "--output-format",
				      "csv",
				      "-d",
				      folder,
				      "-o",
				      "trace_%pid%",
				      "--" };

	if (!folder || !gpw_is_on_path(words[0])) {
		gpw_recorder_warn(r, "%s; running the command without a trace",
				  folder ? "rocprofv3 is not on PATH" : "there is no folder");
		return true;
	}
	for (size_t i = 0; i < GPW_COUNT(words); i++)
		if (!gpw_append(argv, words[i]))
			return false;
	return true;
}

static int start_command(struct gpw_recorder *r, struct gpw_error *err)
{
	struct gpw_strings argv = { 0 };
	bool whole = !r->request->trace || add_profiler(r, &argv);

	for (const char *const *word = r->request->argv; *word; word++)
		whole = whole && gpw_append(&argv, *word);
	whole = whole && gpw_append(&argv, NULL);
	gpw_record_save_clock(r);
	if (whole && gpw_command_start(&r->command, argv.v, err) < 0)
		r->request->warn(r->request->context, err);
	free(argv.v);
	return whole ? 0 : gpw_fail_memory(err);
}

static bool await_last_samples(struct gpw_recorder *r)
{
	struct gpw_coverage c = {
		/* Now rather than the command's end, so that the log spans the snapshot too. */
		.target_ns = gpw_clock_ns(CLOCK_REALTIME),
		.deadline_ns = gpw_deadline_in(r->stop_timeout_ns),
		.excuse_mute = r->sampler.has_mute_gpus,
	};
	struct gpw_buffer text = { 0 };
	struct gpw_error trouble;
	int rc = gpw_recorder_await(r, &c, &trouble);

	if (rc < 0)
		r->request->warn(r->request->context, &trouble);
	if (rc == 0 && c.timed_out) {
		gpw_coverage_explain(&text, &c);
		gpw_recorder_warn(
			r, "%s after the command's end; check the sampler, or raise --stop-timeout",
			gpw_buffer_text(&text));
	}
	gpw_buffer_free(&text);
	gpw_coverage_free(&c);
	return rc > 0;
}

bool gpw_recorder_finish(struct gpw_recorder *r)
{
	/* Saved before the wait, in case the recorder does not live through it. */
	gpw_record_save_command(r);
	gpw_record_save_clock(r);
	if (r->sampler.accepted)
		gpw_sampler_snapshot(r, GPW_LOG_STEM "_energy_end.csv");

	bool is_covered = r->sampler.accepted && (!r->stop_timeout_ns || await_last_samples(r));

	gpw_sampler_stop(r);
	return is_covered;
}

void gpw_recorder_free(struct gpw_recorder *r)
{
	gpw_sampler_stop(r);
	gpw_logfile_close(&r->log);
	if (r->badge)
		unlink(r->badge);
	if (r->badge_fd >= 0)
		close(r->badge_fd);
	if (r->command.signal_fd >= 0)
		close(r->command.signal_fd);
	gpw_names_free(&r->gpus);
	gpw_pool_free(&r->pool);
}

static void await_command(struct gpw_recorder *r, int64_t deadline_ns)
{
	while (r->command.pid && !gpw_deadline_passed(deadline_ns))
		gpw_recorder_watch(r, NULL, deadline_ns);
}

static void follow_command(struct gpw_recorder *r)
{
	gpw_record_save_command(r);
	while (r->command.pid && !r->command.cancelled_by)
		gpw_recorder_watch(r, NULL, GPW_NEVER);
	await_command(r, gpw_deadline_in(CANCEL_GRACE_NS));
	gpw_recorder_finish(r);
	/* A command may take its time to clean up, as it could without a recorder. */
	await_command(r, GPW_NEVER);
	gpw_record_save_command(r);
}

int gpw_record(const struct gpw_record_request *request, int *wait_status, struct gpw_error *err)
{
	struct gpw_recorder r = gpw_recorder_make(request);
	int rc = prepare(&r, err);

	if (rc == 0 && r.command.cancelled_by)
		r.command.wait_status = W_EXITCODE(0, r.command.cancelled_by);
	else if (rc == 0 && (rc = start_command(&r, err)) == 0)
		follow_command(&r);
	*wait_status = r.command.wait_status;
	gpw_recorder_free(&r);
	return rc;
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The run's folder, and the small files in it. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "discover/conventions.h"
#include "io/edit.h"
#include "io/file.h"
#include "io/output.h"
#include "record/recorder.h"

#define CONTEXT_FILE GPW_LOG_STEM "_context.json"
#define MARKER_FILE GPW_LOG_STEM ".skipped"

const char *gpw_record_folder(struct gpw_recorder *r)
{
	const struct gpw_record_request *q = r->request;

	return q->per_host ? gpw_path_join(&r->pool, q->folder, q->host) : q->folder;
}

static int fail_taken(const char *path, struct gpw_error *err)
{
	return gpw_fail(
		err, GPW_E_USAGE, path, 0,
		"an earlier run is here, and the command was not run; give -d a new folder");
}

/* Even a file that would not be overwritten would be read as part of the new run. */
static int check_unused(struct gpw_recorder *r, const char *folder, struct gpw_error *err)
{
	struct gpw_strings paths = { 0 };
	struct gpw_error unlisted;
	int rc = 0;

	if (gpw_file_list(&paths, &r->pool, gpw_on_disk(folder), &unlisted) < 0)
		paths.n = 0;
	for (size_t i = 0; rc == 0 && i < paths.n; i++) {
		struct gpw_span name = gpw_span_of(gpw_path_name(paths.v[i]));

		/* A start that was refused leaves only this. */
		if (gpw_span_is(name, MARKER_FILE))
			continue;
		if (gpw_span_starts_nocase(name, GPW_LOG_STEM) ||
		    gpw_span_is(name, GPW_CLOCK_FILE) || gpw_span_is(name, GPW_COMMAND_FILE))
			rc = fail_taken(paths.v[i], err);
	}
	free(paths.v);
	return rc;
}

int gpw_record_claim(struct gpw_recorder *r, struct gpw_error *err)
{
	const char *folder = gpw_record_folder(r);

	r->log.path = gpw_path_join(&r->pool, folder, GPW_LOG_FILE);
	if (r->pool.failed)
		return gpw_fail_memory(err);
	if (check_unused(r, folder, err) < 0 ||
	    (r->request->per_host && check_unused(r, r->request->folder, err) < 0) ||
	    gpw_make_parents(r->log.path, err) < 0)
		return -1;
	/* Of two recorders that start at once, one gets the log. */
	r->log.fd = open(r->log.path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
	if (r->log.fd < 0)
		return errno == EEXIST ? fail_taken(r->log.path, err)
				       : gpw_fail_errno(err, r->log.path, "create it");
	unlink(gpw_path_join(&r->pool, folder, MARKER_FILE));
	/* Absolute, since the profiler may write to it after a change of directory. */
	char *absolute = realpath(folder, NULL);

	r->folder = absolute ? gpw_pool_copy(&r->pool, absolute) : folder;
	free(absolute);
	return 0;
}

void gpw_record_save(struct gpw_recorder *r, const char *name, struct gpw_buffer *text)
{
	struct gpw_error trouble;

	if (r->folder &&
	    gpw_write_file(gpw_path_join(&r->pool, r->folder, name), text, &trouble) < 0)
		r->request->warn(r->request->context, &trouble);
	gpw_buffer_free(text);
}

void gpw_record_remove(struct gpw_recorder *r, const char *name)
{
	unlink(gpw_path_join(&r->pool, r->folder, name));
}

static void save_json(struct gpw_recorder *r, const char *name, struct gpw_json_writer *w)
{
	struct gpw_buffer text = { 0 };

	gpw_json_finish_to(&text, w, GPW_JSON_INDENTED);
	gpw_buffer_putc(&text, '\n');
	gpw_record_save(r, name, &text);
}

void gpw_record_save_context(struct gpw_recorder *r)
{
	struct gpw_json_writer w = { 0 };

	gpw_json_open_object(&w, NULL);
	gpw_json_put_string(&w, "timestamp_timezone", "UTC");
	save_json(r, CONTEXT_FILE, &w);
}

static int add_role(struct gpw_buffer *out, struct gpw_span old, const char *path,
		    const void *context, struct gpw_error *err)
{
	const struct gpw_record_request *request = context;

	(void)path;
	gpw_buffer_add(out, old);
	gpw_buffer_puts(out, !old.n			       ? "host,gpus,role\n"
			     : gpw_span_ends_nocase(old, "\n") ? ""
							       : "\n");
	gpw_buffer_printf(out, "%s,,%s\n", request->host, request->role);
	return out->failed ? gpw_fail_memory(err) : 0;
}

void gpw_record_save_role(struct gpw_recorder *r)
{
	struct gpw_error trouble;

	if (!r->request->role)
		return;

	const char *path = gpw_path_join(&r->pool, r->request->folder, "roles.csv");
	/* The edit needs a file to lock, and reports it if there is none. */
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);

	if (fd >= 0)
		close(fd);
	if (gpw_edit_file(path, add_role, r->request, &trouble) < 0)
		r->request->warn(r->request->context, &trouble);
}

void gpw_record_save_clock(struct gpw_recorder *r)
{
	struct gpw_clock_pair *now = &r->pairs[r->pair_count++];
	struct gpw_json_writer w = { 0 };

	now->boottime_ns = gpw_clock_ns(CLOCK_BOOTTIME);
	now->realtime_ns = gpw_clock_ns(CLOCK_REALTIME);
	now->monotonic_ns = gpw_clock_ns(CLOCK_MONOTONIC);
	gpw_json_open_object(&w, NULL);
	gpw_json_put_string(&w, "host", r->request->host);
	gpw_json_open_array(&w, "pairs");
	for (const struct gpw_clock_pair *pair = r->pairs; pair <= now; pair++) {
		gpw_json_open_object(&w, NULL);
		gpw_json_put_int(&w, "realtime_ns", pair->realtime_ns);
		gpw_json_put_int(&w, "boottime_ns", pair->boottime_ns);
		gpw_json_put_int(&w, "monotonic_ns", pair->monotonic_ns);
		gpw_json_close(&w);
	}
	gpw_json_close(&w);
	save_json(r, GPW_CLOCK_FILE, &w);
}

static void put_time(struct gpw_json_writer *w, const char *key, int64_t ns)
{
	if (ns)
		gpw_json_put_seconds(w, key, ns);
	else
		gpw_json_put_null(w, key);
}

/* The command's words are left out: they may hold secrets, and folders get published. */
void gpw_record_save_command(struct gpw_recorder *r)
{
	const struct gpw_command *c = &r->command;
	struct gpw_json_writer w = { 0 };

	gpw_json_open_object(&w, NULL);
	put_time(&w, "command_start_time_unix", c->start_ns);
	put_time(&w, "command_end_time_unix", c->end_ns);
	if (c->end_ns)
		gpw_json_put_int(&w, "exit_status", gpw_shell_status(c->wait_status));
	else
		gpw_json_put_null(&w, "exit_status");
	gpw_json_put_count(&w, "sampler_restarts", r->sampler.restarts);
	gpw_json_open_array(&w, "sampler_gaps");
	for (size_t i = 0; i < r->sampler.gap_count; i++) {
		gpw_json_open_object(&w, NULL);
		put_time(&w, "start_time_unix", r->sampler.gaps[i].from_ns);
		put_time(&w, "end_time_unix", r->sampler.gaps[i].to_ns);
		gpw_json_close(&w);
	}
	gpw_json_close(&w);
	gpw_json_put_string(&w, "sampler", r->request->sampler ? NULL : r->sampler.command);
	save_json(r, GPW_COMMAND_FILE, &w);
}

void gpw_record_save_marker(struct gpw_recorder *r, const char *why)
{
	struct gpw_buffer text = { 0 };

	gpw_buffer_add_printable(&text, gpw_span_of(why));
	gpw_buffer_putc(&text, '\n');
	gpw_record_save(r, MARKER_FILE, &text);
	gpw_record_remove(r, CONTEXT_FILE);
	gpw_record_remove(r, GPW_LOG_FILE);
}

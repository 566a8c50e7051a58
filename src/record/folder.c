/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The small files in the run's folder. */
#include <fcntl.h>
#include <unistd.h>

#include "discover/conventions.h"
#include "io/edit.h"
#include "io/file.h"
#include "io/output.h"
#include "record/recorder.h"

#define CONTEXT_FILE GPW_LOG_STEM "_context.json"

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

void gpw_record_save_json(struct gpw_recorder *r, const char *name, struct gpw_json_writer *w)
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
	gpw_record_save_json(r, CONTEXT_FILE, &w);

	struct gpw_buffer node = { 0 };

	gpw_buffer_printf(&node, "%s\n", r->request->host);
	gpw_record_save(r, GPW_NODE_FILE, &node);
}

static int add_role(struct gpw_buffer *out, struct gpw_span old, const char *path,
		    const void *context, struct gpw_error *err)
{
	const struct gpw_recorder *r = context;

	(void)path;
	gpw_buffer_add(out, old);
	gpw_buffer_puts(out, !old.n			       ? GPW_ROLES_HEADER
			     : gpw_span_ends_nocase(old, "\n") ? ""
							       : "\n");
	gpw_buffer_printf(out, "%s,,%s\n", r->name, r->request->role);
	return out->failed ? gpw_fail_memory(err) : 0;
}

void gpw_record_save_role(struct gpw_recorder *r)
{
	struct gpw_error trouble;

	if (!r->request->role)
		return;

	const char *path = gpw_path_join(&r->pool, r->request->folder, GPW_ROLES_FILE);
	/* The edit needs a file to lock, and reports it if there is none. */
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);

	if (fd >= 0)
		close(fd);
	if (gpw_edit_file(path, add_role, r, &trouble) < 0)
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
	gpw_json_put_string(&w, "host", r->name);
	gpw_json_open_array(&w, "pairs");
	for (const struct gpw_clock_pair *pair = r->pairs; pair <= now; pair++) {
		gpw_json_open_object(&w, NULL);
		gpw_json_put_int(&w, "realtime_ns", pair->realtime_ns);
		gpw_json_put_int(&w, "boottime_ns", pair->boottime_ns);
		gpw_json_put_int(&w, "monotonic_ns", pair->monotonic_ns);
		gpw_json_close(&w);
	}
	gpw_json_close(&w);
	gpw_record_save_json(r, GPW_CLOCK_FILE, &w);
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
	if (c->end_ns && r->request->argv)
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
	gpw_json_put_string(&w, "host", r->request->host);
	gpw_json_put_string(&w, "role", r->request->role);
	gpw_json_put_string(&w, "job_id", r->request->job);
	gpw_json_put_string(&w, "step_id", r->request->step);
	gpw_json_put_bool(&w, "started_again", r->was_started_again);
	gpw_devices_put_visible(&w);
	gpw_record_save_json(r, GPW_COMMAND_FILE, &w);
}

void gpw_record_save_marker(struct gpw_recorder *r, const char *why)
{
	struct gpw_buffer text = { 0 };

	gpw_buffer_add_printable(&text, gpw_span_of(why));
	gpw_buffer_putc(&text, '\n');
	gpw_record_save(r, GPW_MARKER_FILE, &text);
	gpw_record_remove(r, CONTEXT_FILE);
	gpw_record_remove(r, GPW_NODE_FILE);
	gpw_record_remove(r, GPW_LOG_FILE);
}

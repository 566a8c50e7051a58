/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes agentic_power_window.json. */
#include "write/profile_window.h"

#include "discover/conventions.h"
#include "io/file.h"
#include "io/output.h"

int gpw_save_profile_window(const struct gpw_result *r, struct gpw_error *err)
{
	const struct gpw_window *window = r->window;
	struct gpw_json_writer w = { 0 };
	struct gpw_buffer text = { 0 };

	if (!window->placed || !window->has_counts)
		return 0;
	gpw_json_open_object(&w, NULL);
	gpw_json_put_seconds(&w, GPW_START_KEY, window->span.start_ns);
	gpw_json_put_seconds(&w, GPW_END_KEY, window->span.end_ns);
	gpw_json_put_seconds(&w, "duration", window->span.end_ns - window->span.start_ns);
	for (size_t i = 0; i < GPW_WORK_COUNT; i++)
		gpw_json_put_int(&w, gpw_work_keys[i], window->counts[i]);
	gpw_json_finish_to(&text, &w, GPW_JSON_INDENTED);
	gpw_buffer_putc(&text, '\n');

	struct gpw_pool pool = { 0 };
	const char *path =
		gpw_path_join(&pool, r->options->result_dir, "agentic_power_window.json");

	int rc = pool.failed ? gpw_fail_memory(err) : gpw_write_file(path, &text, err);

	gpw_buffer_free(&text);
	gpw_pool_free(&pool);
	return rc;
}

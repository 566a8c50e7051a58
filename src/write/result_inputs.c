/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes the result's list of the files that went into it. */
#include "write/result_json.h"

static void put_log(struct gpw_json_writer *w, const struct gpw_stored_log *log)
{
	const struct gpw_log_info *info = &log->info;

	gpw_json_put_string(w, "host", log->request.host);
	gpw_json_put_string(w, "format", info->format);
	gpw_json_put_string(w, "producer", info->producer);
	gpw_json_put_string(w, "power_column", info->columns[GPW_FIELD_POWER]);
	gpw_json_put_string(w, "timezone", info->zone);
	gpw_json_put_string(w, "identity", info->identity);
	gpw_json_put_count(w, "rows", info->rows);
	gpw_json_open_object(w, "lines_skipped");
	for (enum gpw_skip why = 0; why < GPW_SKIP_COUNT; why++)
		if (info->skipped[why].count)
			gpw_json_put_count(w, gpw_skip_name(why), info->skipped[why].count);
	gpw_json_close(w);
}

void gpw_json_put_inputs(struct gpw_json_writer *w, const struct gpw_result *r)
{
	gpw_json_open_array(w, "inputs");
	for (size_t i = 0; i < r->window->used.n; i++) {
		const struct gpw_used_file *file = &r->window->used.v[i];

		gpw_json_open_object(w, NULL);
		gpw_json_put_string(w, "source", file->file.path);
		gpw_json_put_string(w, "role", gpw_use_name(file->use));
		if (r->options->sha256)
			gpw_json_put_string(w, "sha256", file->sha256);
		if (i < r->store->logs.n &&
		    strcmp(file->file.path, r->store->logs.v[i].info.source) == 0)
			put_log(w, &r->store->logs.v[i]);
		gpw_json_close(w);
	}
	gpw_json_close(w);
}

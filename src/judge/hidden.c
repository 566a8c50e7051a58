/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Holds the GPUs that are counted against those that the recorded command could see. */
#include "judge/hidden.h"

#include <inttypes.h>

#include "discover/conventions.h"

static int64_t count_in_log(const struct gpw_store *store, size_t log)
{
	int64_t count = 0;

	gpw_each (d, &store->devices)
		count += d->log == log && d->kind == GPW_KIND_GPU && d->selected &&
			 d->first_live.t_ns >= 0;
	return count;
}

static int check_log(struct gpw_store *store, struct gpw_file command, int64_t counted,
		     struct gpw_error *err)
{
	cJSON *root = NULL;

	/* One that cannot be read has its finding where the window needs it. */
	if (gpw_file_load_json(&root, command, 0, err) < 0)
		return err->status == GPW_E_MEMORY ? -1 : 0;

	int64_t visible = gpw_json_count_at(root, "visible_gpu_count");
	struct gpw_site site = gpw_json_site(command.path, root, "visible_gpu_count");

	site.as_note = store->selection.named.list.n;
	if (visible >= 0 && visible < counted)
		gpw_findings_add(&store->findings, GPW_CODE_hidden_gpus_included, site,
				 "%" PRId64 " GPUs are counted, and visible_devices left "
				 "the command only %" PRId64,
				 counted, visible);
	cJSON_Delete(root);
	return 0;
}

int gpw_hidden_gpus_check(struct gpw_store *store, const struct gpw_files *logs,
			  struct gpw_error *err)
{
	struct gpw_pool pool = { 0 };
	int rc = 0;

	/* --gpus active leaves out whichever were hidden. */
	for (size_t i = 0;
	     rc == 0 && i < GPW_MIN(logs->n, store->logs.n) && !store->selection.active; i++) {
		struct gpw_file log = logs->v[i];
		struct gpw_span folder = gpw_path_folder(log.path);
		const char *path =
			gpw_pool_printf(&pool, "%.*s" GPW_COMMAND_FILE, (int)folder.n, folder.p);

		if (gpw_span_is(gpw_path_unpacked_name(log.path), GPW_LOG_FILE))
			rc = check_log(store, gpw_file_at(log, path), count_in_log(store, i), err);
	}
	if (rc == 0 && (pool.failed || gpw_findings_failed(&store->findings)))
		rc = gpw_fail_memory(err);
	gpw_pool_free(&pool);
	return rc;
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Holds the GPUs that are counted against those that the recorded command could see. */
#include "judge/hidden.h"

#include <inttypes.h>

static int64_t count_beside(const struct gpw_store *store, const char *command)
{
	int64_t count = 0;

	gpw_each (d, &store->devices)
		count += d->kind == GPW_KIND_GPU && d->selected && d->first_live.t_ns >= 0 &&
			 gpw_span_equal(gpw_path_folder(store->logs.v[d->log].info.source),
					gpw_path_folder(command));
	return count;
}

int gpw_hidden_gpus_check(struct gpw_store *store, const struct gpw_files *commands,
			  struct gpw_error *err)
{
	/* --gpus active leaves out whichever were hidden. */
	for (size_t i = 0; i < commands->n && !store->selection.active; i++) {
		const char *path = commands->v[i].path;
		cJSON *root = NULL;

		/* One that cannot be read has its finding where the window needs it. */
		if (gpw_file_load_json(&root, commands->v[i], 0, err) < 0 &&
		    gpw_failure_is_system(err))
			return -1;

		int64_t visible = gpw_json_count_at(root, "visible_gpu_count");
		int64_t counted = visible < 0 ? 0 : count_beside(store, path);

		if (visible >= 0 && visible < counted)
			gpw_findings_add(&store->findings, GPW_CODE_hidden_gpus_included,
					 gpw_json_site(path, root, "visible_gpu_count"),
					 "%" PRId64 " GPUs are counted, and visible_devices left "
					 "the command only %" PRId64,
					 counted, visible);
		cJSON_Delete(root);
	}
	return gpw_findings_failed(&store->findings) ? gpw_fail_memory(err) : 0;
}

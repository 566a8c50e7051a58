/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From operands and options to the files of one run. */
#include "discover/inputs.h"

#include "discover/conventions.h"

static int add_folder(struct gpw_run_inputs *inputs, struct gpw_file place,
		      const struct gpw_options *options, struct gpw_error *err)
{
	struct gpw_folder *folder = &inputs->folder;
	size_t had_logs = folder->logs.n;

	place.path = gpw_path_tidy(&folder->pool, place.path);
	if (gpw_folder_scan(folder, place, false, options, err) < 0)
		return -1;
	if (folder->holds_runs && !folder->is_run)
		return gpw_fail(err, GPW_E_USAGE, place.path, 0,
				"this folder holds runs, and is not one; %s",
				inputs->matched ? "add /* to the pattern of --match"
						: "give --recursive, or name one of them");
	/* Asking for the usual log makes its absence a verdict, as in PowerX. */
	if (folder->logs.n == had_logs && !folder->power_dir.path &&
	    !gpw_append(&folder->logs,
			gpw_file_at(place, gpw_path_join(&folder->pool, place.path, GPW_LOG_FILE))))
		return gpw_fail_memory(err);
	if (!inputs->run) {
		inputs->run = place.path;
		inputs->run_tree = place.tree;
	}
	return 0;
}

/* "tar -cf run.tar run" puts everything under one folder, which is then the run's. */
static int step_into_only_folder(struct gpw_file *place, struct gpw_pool *pool,
				 struct gpw_error *err)
{
	struct gpw_strings entries = { 0 };
	int rc;

	while ((rc = gpw_file_list(&entries, pool, *place, err)) == 0 && entries.n == 1 &&
	       gpw_file_type(gpw_file_at(*place, entries.v[0])) == GPW_PATH_FOLDER)
		place->path = entries.v[0];
	free((void *)entries.v);
	return rc;
}

static int add_archive(struct gpw_run_inputs *inputs, struct gpw_file file,
		       const struct gpw_options *options, struct gpw_error *err)
{
	struct gpw_pool *pool = &inputs->folder.pool;
	struct gpw_archive **archive = gpw_push(&inputs->archives);

	file.path = gpw_path_tidy(pool, file.path);
	if (!archive || pool->failed)
		return gpw_fail_memory(err);
	if (gpw_archive_open(archive, file, err) < 0)
		return -1;
	file.tree = gpw_archive_tree(*archive);
	return step_into_only_folder(&file, pool, err) < 0 ? -1
							   : add_folder(inputs, file, options, err);
}

static int add_operand(struct gpw_run_inputs *inputs, struct gpw_file operand,
		       const struct gpw_options *options, struct gpw_error *err)
{
	if (gpw_file_type(operand) == GPW_PATH_FOLDER)
		return add_folder(inputs, operand, options, err);
	if (gpw_file_is_archive(operand))
		return add_archive(inputs, operand, options, err);
	return gpw_append(&inputs->logs, operand) ? 0 : gpw_fail_memory(err);
}

static void take_from_options(struct gpw_run_inputs *inputs, const struct gpw_options *options)
{
	inputs->result = gpw_on_disk(options->bench_result);
	inputs->windows = gpw_on_disk(options->windows);
	inputs->roles = gpw_on_disk(options->roles);
	inputs->power_dir = gpw_on_disk(options->power_dir);
	inputs->logs_root = options->logs_root;
	gpw_each (trace, &options->traces)
		inputs->folder.pool.failed |= !gpw_append(&inputs->traces, gpw_on_disk(*trace));
}

/* A folder's scan does the same for the files that it chooses. */
static void check_member(struct gpw_run_inputs *inputs, struct gpw_file file)
{
	if (file.path && gpw_file_was_replaced(file))
		gpw_findings_add(&inputs->folder.findings, GPW_CODE_member_replaced,
				 (struct gpw_site){ .source = file.path },
				 "the archive has two different files of this name, and only the "
				 "last was read");
}

static void take_from_match(struct gpw_run_inputs *inputs, const struct gpw_files *operands)
{
	const struct gpw_matched *m = inputs->matched;
	struct gpw_pool *pool = &inputs->folder.pool;

	inputs->result = m->result;
	inputs->power_dir = m->power_dir;
	inputs->logs_root = m->logs_root.path;
	if (m->windows.path)
		inputs->windows = m->windows;
	if (m->roles.path)
		inputs->roles = m->roles;
	inputs->traces.n = 0;
	gpw_each (trace, &m->traces)
		pool->failed |= !gpw_append(&inputs->traces, *trace);
	gpw_each (label, &m->labels)
		pool->failed |= !gpw_append(&inputs->labels, *label);
	gpw_findings_merge(&inputs->folder.findings, &m->findings);
	gpw_each (operand, operands)
		check_member(inputs, *operand);
	check_member(inputs, m->result);
	check_member(inputs, m->windows);
	pool->failed |= gpw_findings_failed(&inputs->folder.findings);
}

/* Fills in what the options have left open. */
static void take_from_folder(struct gpw_run_inputs *inputs, const struct gpw_options *options)
{
	struct gpw_folder *folder = &inputs->folder;
	struct gpw_pool *pool = &folder->pool;

	if (!inputs->traces.n)
		pool->failed |= !gpw_append(&inputs->traces,
					    ((struct gpw_file){ inputs->run_tree, inputs->run }));
	/* A job of one node has no other path to be told from, and its role goes by its name. */
	if (!options->hosts.n && folder->logs.n == 1 && folder->commands.n == 1 &&
	    folder->is_of_nodes && !inputs->logs.n) {
		const char *node = gpw_pool_span(pool, gpw_path_folder(folder->commands.v[0].path));

		inputs->host = gpw_path_name(gpw_path_tidy(pool, node));
	}
	if (!inputs->power_dir.path && folder->power_dir.path) {
		inputs->power_dir = folder->power_dir;
		inputs->logs_root = inputs->logs_root ? inputs->logs_root : folder->logs_root;
	}
	/* A package has roles of its own. */
	if (!inputs->roles.path && !inputs->power_dir.path)
		inputs->roles = folder->roles;
	gpw_each (log, &folder->logs)
		pool->failed |= !gpw_append(&inputs->logs, *log);
}

int gpw_inputs_resolve(struct gpw_run_inputs *inputs, const struct gpw_files *operands,
		       const struct gpw_options *options, struct gpw_error *err)
{
	struct gpw_pool *pool = &inputs->folder.pool;

	take_from_options(inputs, options);
	if (inputs->matched)
		take_from_match(inputs, operands);
	gpw_each (operand, operands)
		if (add_operand(inputs, *operand, options, err) < 0)
			return -1;
	if (inputs->run)
		take_from_folder(inputs, options);
	if (!operands->n && options->result_dir && !options->power_dir)
		pool->failed |= !gpw_append(
			&inputs->logs,
			gpw_on_disk(gpw_path_join(pool, options->result_dir, GPW_LOG_FILE)));
	if (pool->failed)
		return gpw_fail_memory(err);
	return inputs->logs.n || inputs->power_dir.path
		       ? 0
		       : gpw_fail_usage(err, "no log is given; name one");
}

void gpw_inputs_free(struct gpw_run_inputs *inputs)
{
	free(inputs->logs.v);
	free(inputs->labels.v);
	free((void *)inputs->traces.v);
	gpw_folder_free(&inputs->folder);
	gpw_each (archive, &inputs->archives)
		gpw_archive_release(*archive);
	free((void *)inputs->archives.v);
	*inputs = (struct gpw_run_inputs){ 0 };
}

void gpw_matched_label(struct gpw_matched *m, const char *key, struct gpw_span value)
{
	struct gpw_label label = { gpw_pool_copy(&m->pool, key), gpw_pool_span(&m->pool, value) };

	m->pool.failed |= !gpw_append(&m->labels, label);
}

void gpw_matched_free(struct gpw_matched *m)
{
	gpw_each (archive, &m->archives)
		gpw_archive_release(*archive);
	free((void *)m->archives.v);
	free(m->labels.v);
	free((void *)m->traces.v);
	gpw_findings_free(&m->findings);
	gpw_pool_free(&m->pool);
	*m = (struct gpw_matched){ 0 };
}

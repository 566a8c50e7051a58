/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "trace/nearby.h"

#include <errno.h>
#include <unistd.h>

/* The folder is empty or ends in a slash. */
static int look(struct gpw_nearby_answer *answer, struct gpw_pool *pool,
		const struct gpw_tree *tree, struct gpw_span folder, const char *ending,
		struct gpw_error *err)
{
	struct gpw_strings names = { 0 };
	struct gpw_pool scratch = { 0 };
	struct gpw_file place = { tree, gpw_path_tidy(&scratch, gpw_pool_span(&scratch, folder)) };
	int rc = gpw_file_list_names(&names, &scratch, place, err);

	/* A trace may be named in a folder that can be entered but not listed. */
	if (rc < 0 && err->status != GPW_E_MEMORY && access(err->source, R_OK) < 0 &&
	    (errno == EACCES || errno == ENOENT || errno == ENOTDIR)) {
		rc = 0;
		names.n = 0;
	}
	gpw_each (name, &names)
		if (gpw_span_ends_nocase(gpw_span_of(*name), ending) && !answer->count++)
			answer->path =
				gpw_pool_printf(pool, "%.*s%s", (int)folder.n, folder.p, *name);
	gpw_pool_free(&scratch);
	free((void *)names.v);
	return pool->failed ? gpw_fail_memory(err) : rc;
}

static int ask(struct gpw_nearby_answer *answer, struct gpw_nearby *nearby,
	       const struct gpw_tree *tree, struct gpw_span folder, const char *ending,
	       struct gpw_error *err)
{
	struct gpw_buffer question = { 0 };
	int rc = 0;

	gpw_buffer_printf(&question, "%p %s/%.*s", (const void *)tree, ending, (int)folder.n,
			  folder.p);

	size_t number = gpw_names_find(&nearby->questions, gpw_buffer_span(&question));

	*answer = (struct gpw_nearby_answer){ 0 };
	if (!question.failed && number != GPW_NO_NAME)
		*answer = nearby->answers.v[number];
	else if (look(answer, &nearby->pool, tree, folder, ending, err) < 0)
		rc = -1;
	else if (question.failed || !gpw_reserve(&nearby->answers, nearby->answers.n + 1) ||
		 !gpw_names_intern(&nearby->questions, gpw_buffer_span(&question)))
		rc = gpw_fail_memory(err);
	else
		nearby->answers.v[nearby->answers.n++] = *answer;
	gpw_buffer_free(&question);
	return rc;
}

int gpw_nearby_find(const char **found, struct gpw_nearby *nearby,
		    const struct gpw_trace_source *source, const char *ending,
		    struct gpw_error *err)
{
	struct gpw_span folder = gpw_path_folder(source->path);
	struct gpw_nearby_answer answer;

	*found = NULL;
	while (!source->is_pipe) {
		if (ask(&answer, nearby, source->tree, folder, ending, err) < 0)
			return -1;
		if (answer.count == 1)
			*found = answer.path;
		if (answer.count || folder.n <= source->root_bytes)
			break;
		do
			folder.n--;
		while (folder.n && folder.p[folder.n - 1] != '/');
	}
	return 0;
}

void gpw_nearby_free(struct gpw_nearby *nearby)
{
	gpw_names_free(&nearby->questions);
	free(nearby->answers.v);
	gpw_pool_free(&nearby->pool);
}

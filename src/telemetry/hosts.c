/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Several logs are several hosts. This names them, and doubts one that may be no further host. */
#include "telemetry/log.h"

static int refuse_repeats(const struct gpw_files *logs, struct gpw_error *err)
{
	struct gpw_names seen = { 0 };
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < logs->n; i++) {
		rc = logs->v[i].tree ? 0 : gpw_file_set_add(&seen, logs->v[i].path, err);
		if (rc > 0)
			rc = gpw_fail(
				err, GPW_E_USAGE, logs->v[i].path, 0,
				"this log is named twice, and would count twice; name it once");
	}
	gpw_names_free(&seen);
	return rc;
}

static void name_by_path(struct gpw_log_requests *requests, bool meters)
{
	struct gpw_strings paths = { 0 };
	size_t named = 0;

	gpw_each (request, requests)
		if (gpw_is_meters_name(request->file.path) == meters)
			requests->pool.failed |= !gpw_append(&paths, request->file.path);
	gpw_each (request, requests)
		if (gpw_is_meters_name(request->file.path) == meters && paths.n > 1 &&
		    !requests->pool.failed)
			request->host = gpw_pool_span(&requests->pool,
						      gpw_path_difference(&paths, named++));
	free((void *)paths.v);
}

int gpw_log_requests_make(struct gpw_log_requests *requests, const struct gpw_files *logs,
			  const struct gpw_options *options, struct gpw_error *err)
{
	const struct gpw_strings *hosts = &options->hosts;

	if (hosts->n > 1 && hosts->n != logs->n)
		return gpw_fail_usage(
			err,
			"--host is given %zu times for %zu log%s; give it once, or once for each",
			hosts->n, logs->n, gpw_plural(logs->n));
	if (refuse_repeats(logs, err) < 0)
		return -1;
	if (!gpw_reserve(requests, logs->n))
		return gpw_fail_memory(err);
	for (size_t i = 0; i < logs->n; i++)
		requests->v[requests->n++] = (struct gpw_log_request){
			.file = logs->v[i], .host = hosts->n ? hosts->v[hosts->n > 1 ? i : 0] : NULL
		};
	/* Apart, so that a meter beside the GPUs' logs leaves their hosts' names as they are. */
	if (!hosts->n) {
		name_by_path(requests, false);
		name_by_path(requests, true);
	}
	return requests->pool.failed ? gpw_fail_memory(err) : 0;
}

void gpw_log_requests_free(struct gpw_log_requests *requests)
{
	free(requests->v);
	gpw_pool_free(&requests->pool);
	*requests = (struct gpw_log_requests){ 0 };
}

static struct gpw_span name_stem(const char *path)
{
	return gpw_path_stem(gpw_path_name(path));
}

/*
 * As node1_new is after node1. After a name with no number, any word may be a host's, so there it
 * must speak of processing.
 */
static bool is_named_after(struct gpw_span name, struct gpw_span stem)
{
	if (!stem.n || name.n <= stem.n + 1 || memcmp(name.p, stem.p, stem.n) != 0 ||
	    !strchr("_-. ", name.p[stem.n]))
		return false;

	struct gpw_span rest = gpw_span_from(name, stem.n + 1);

	if (gpw_span_holds_any(rest, "smooth filter sampled interp clean fixed avg mean raw"))
		return true;
	return gpw_is_digit(stem.p[stem.n - 1]) && gpw_is_letter(rest.p[0]) &&
	       gpw_is_letter(rest.p[rest.n - 1]) &&
	       !gpw_span_holds_any(rest, GPW_HOST_WORDS " gpu");
}

/*
 * Hosts of one job are logged alike, under names that tell them apart. Two samplers of one host
 * write different forms, or are named after their tools or after each other.
 */
static bool may_share_host(const struct gpw_log_request *a, const struct gpw_log_request *b)
{
	struct gpw_span stems[] = { name_stem(a->file.path), name_stem(b->file.path) };
	bool same_producer = gpw_span_equal(gpw_span_of(a->producer), gpw_span_of(b->producer));

	if (!a->format || !b->format || gpw_span_alike_but_for_numbers(stems[0], stems[1]))
		return false;
	return !same_producer || strcmp(a->format, b->format) != 0 ||
	       (gpw_span_equal(gpw_path_folder(a->file.path), gpw_path_folder(b->file.path)) &&
		((gpw_names_only_gpu_power(stems[0]) && gpw_names_only_gpu_power(stems[1])) ||
		 is_named_after(stems[0], stems[1]) || is_named_after(stems[1], stems[0])));
}

/* The file's name, and its folder's too where the other log has the same name. */
static struct gpw_span telling_name(const char *path, const char *other)
{
	const char *name = gpw_path_name(path);

	if (name > path && gpw_span_equal(name_stem(path), name_stem(other)))
		for (name--; name > path && name[-1] != '/';)
			name--;
	return gpw_span_of(name);
}

/* A word that all the logs have is part of their hosts' names, as in cpu-node3. */
static void doubt_other_device(const struct gpw_log_requests *requests, const char *path,
			       const struct gpw_log_info *info, struct gpw_findings *findings)
{

	/* A GPU's tool reads only GPUs, and a row that states its kind is no guess. */
	if (info->producer || info->columns[GPW_FIELD_UUID] || info->columns[GPW_FIELD_KIND])
		return;
	gpw_each (other, requests) {
		struct gpw_span name = telling_name(path, other->file.path);

		if (gpw_is_meters_name(other->file.path) ||
		    gpw_span_has_word(name, "gpu", gpw_span_of("")) ||
		    !gpw_span_has_word(name, GPW_OTHER_DEVICE_WORDS,
				       telling_name(other->file.path, path)))
			continue;
		gpw_findings_add(
			findings, GPW_CODE_unlike_device,
			(struct gpw_site){ .source = info->source,
					   .hint = "move this log out of the run; if it is "
						   "of GPUs, give --accept unlike_device" },
			"this log is counted as a host's GPUs, but unlike %s it is named "
			"for another kind of device",
			other->file.path);
		return;
	}
}

void gpw_log_requests_compare(struct gpw_log_requests *requests, size_t which,
			      const struct gpw_log_info *info, const struct gpw_options *options,
			      struct gpw_findings *findings)
{
	struct gpw_log_request *own = &requests->v[which];

	if (!info->rows || gpw_log_is_meters(info))
		return;
	doubt_other_device(requests, own->file.path, info, findings);
	/* A host that the user or the rows name is no guess. */
	if (options->hosts.n || info->columns[GPW_FIELD_HOST] || info->columns[GPW_FIELD_UUID])
		return;
	own->format = info->format;
	own->producer = info->producer;
	for (size_t i = 0; i < which; i++)
		if (may_share_host(&requests->v[i], own)) {
			gpw_findings_add(findings, GPW_CODE_logs_may_share_gpus,
					 (struct gpw_site){ .source = info->source },
					 "this log is counted as another host than %s, but neither "
					 "their names nor their forms bear that out: two samplers "
					 "may have read the same GPUs",
					 requests->v[i].file.path);
			return;
		}
}

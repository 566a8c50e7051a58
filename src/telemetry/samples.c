/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The public reader: one log after another. */
#include "telemetry/samples.h"

#include "telemetry/form.h"

struct gpw_samples {
	const struct gpw_options *options;
	struct gpw_log_requests requests;
	size_t next_request;
	struct gpw_log *log;
	struct gpw_log_info info;
	struct gpw_aliases aliases;
	struct gpw_findings findings;
	struct gpw_hook before_read;
};

int gpw_samples_open(struct gpw_samples **out, const char *const *paths, size_t count,
		     const struct gpw_options *options, struct gpw_error *err)
{
	struct gpw_samples *s = calloc(1, sizeof *s);
	struct gpw_files logs = { 0 };

	*out = NULL;
	if (!s)
		return gpw_fail_memory(err);
	s->options = options ? options : &gpw_default_options;

	int rc = gpw_files_add_paths(&logs, paths, count)
			 ? gpw_log_requests_make(&s->requests, &logs, s->options, err)
			 : gpw_fail_memory(err);

	free(logs.v);
	if (rc < 0) {
		gpw_samples_close(s);
		return -1;
	}
	*out = s;
	return 0;
}

static int open_next(struct gpw_samples *s, struct gpw_error *err)
{
	struct gpw_log_request request = s->requests.v[s->next_request++];

	request.aliases = &s->aliases;
	if (gpw_log_open(&s->log, &request, s->options, &s->info, err) < 0)
		return -1;
	s->log->in->before_read = s->before_read;
	return 0;
}

void gpw_samples_before_read(struct gpw_samples *samples, struct gpw_hook hook)
{
	samples->before_read = hook;
}

/* A log without rows leaves no trace in the samples, so among several it would go unnoticed. */
static int close_log(struct gpw_samples *s, struct gpw_error *err)
{
	struct gpw_site site = { .source = s->info.source,
				 .as_note = true,
				 .hint = s->info.hints[GPW_FIELD_POWER] };

	if (!s->info.rows && s->requests.n > 1)
		return gpw_fail(err, GPW_E_FORMAT, s->info.source, 0,
				"this log has a header and no rows, so its host would be missing "
				"from the total; check its sampler, or leave it out");
	if (!s->info.columns[GPW_FIELD_POWER] && s->options->power_column)
		return gpw_fail(
			err, GPW_E_USAGE, s->info.source, 0,
			"the log has no column '%s'; give --power-column a name from its header",
			s->options->power_column);
	if (!s->info.columns[GPW_FIELD_POWER])
		gpw_findings_add(&s->findings, GPW_CODE_power_column_missing, site,
				 "the log has no power column");
	gpw_findings_merge(&s->findings, &s->info.findings);
	gpw_log_requests_compare(&s->requests, s->next_request - 1, &s->info, s->options,
				 &s->findings);
	gpw_log_close(s->log);
	s->log = NULL;
	gpw_log_info_free(&s->info);
	return gpw_findings_failed(&s->findings) ? gpw_fail_memory(err) : 0;
}

int gpw_samples_next(struct gpw_samples *samples, const struct gpw_sample **sample,
		     struct gpw_error *err)
{
	while (samples->log || samples->next_request < samples->requests.n) {
		if (!samples->log && open_next(samples, err) < 0)
			return -1;

		int rc = gpw_log_next(samples->log, sample, err);

		if (rc != 0)
			return rc;
		if (close_log(samples, err) < 0)
			return -1;
	}
	return 0;
}

const struct gpw_finding *gpw_samples_finding(const struct gpw_samples *samples, size_t index)
{
	return index < samples->findings.list.n ? &samples->findings.list.v[index] : NULL;
}

void gpw_samples_close(struct gpw_samples *samples)
{
	if (!samples)
		return;
	gpw_log_close(samples->log);
	gpw_log_info_free(&samples->info);
	gpw_aliases_free(&samples->aliases);
	gpw_findings_free(&samples->findings);
	gpw_log_requests_free(&samples->requests);
	free(samples);
}

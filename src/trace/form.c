/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The table of forms, and how a file is told to be one of them. */
#include "trace/form.h"

#include "io/archive.h"
#include "trace/table.h"

#define HEAD_BYTES ((size_t)256 << 10)
/* A profiler's own messages, or a spreadsheet's title, may stand above a header. */
#define MOST_LINES_ABOVE_HEADER 32

static const struct gpw_trace_form statistics = {
	.columns = "Name,Calls,TotalDurationNs",
	.refusal = "this is a statistics file, with totals and no times; give the kernel trace "
		   "beside it",
};

static const struct gpw_trace_form summary = {
	.columns = "kernel_name,calls,total_ns",
	.refusal = "this is a summary, with totals and no times; give the trace that it came from",
};

static const struct gpw_trace_form agent_list = {
	.columns = "Node_Id,Agent_Type",
	.refusal = "this is rocprofv3's list of agents; give the kernel trace beside it",
};

/* It has a kernel trace's columns, but a row for each counter of each kernel. */
static const struct gpw_trace_form counters = {
	.columns = "Kernel_Name,Counter_Name",
	.refusal = "this is a counter collection, not a trace of kernel times; record with "
		   "rocprofv3 --kernel-trace",
};

static bool is_token_summary(struct gpw_span head)
{
	return gpw_span_starts_nocase(head, "{") &&
	       gpw_span_holds_nocase(head, "\"tokens_per_sec\"") &&
	       !gpw_span_holds_nocase(head, "\"traceEvents\"");
}

static const struct gpw_trace_form token_summary = {
	.claims = is_token_summary,
	.refusal = "this is GPU Goblin's summary of a run, which is no trace and has no kernels; "
		   "give the trace.csv beside it",
};

/* It has the shape of a torch trace, and would repeat the traces that it lies among. */
static bool is_timeline(struct gpw_span head)
{
	return gpw_span_starts_nocase(head, GPW_TIMELINE_OPENING "M\",\"pid\":1,\"tid\":0,");
}

static const struct gpw_trace_form timeline = {
	.claims = is_timeline,
	.refusal = "this is a timeline that trace-normalize drew; give the trace that it came from",
};

/* The first that fits is taken. Forms that tell more about a kernel come first. */
static const struct gpw_trace_form *const forms[] = {
	&statistics,
	&summary,
	&agent_list,
	&counters,
	&token_summary,
	&timeline,
	&gpw_trace_rocpd,
	&gpw_trace_rocprofv3_json,
	&gpw_trace_rocprofv3_csv,
	&gpw_trace_rocprofv3_markers,
	&gpw_trace_rocprof_v2,
	&gpw_trace_rocprof_v1,
	&gpw_trace_rocprof_v1_json,
	&gpw_trace_perfetto,
	&gpw_trace_torch,
	&gpw_trace_kernels_csv,
};

size_t gpw_trace_form_order(const struct gpw_trace_form *form)
{
	size_t i = 0;

	while (i < GPW_COUNT(forms) && forms[i] != form)
		i++;
	return i;
}

static const struct gpw_trace_form *form_of_bytes(struct gpw_span head)
{
	for (size_t i = 0; i < GPW_COUNT(forms); i++)
		if (forms[i]->claims && forms[i]->claims(head))
			return forms[i];
	return NULL;
}

static const struct gpw_trace_form *form_of_header(const struct gpw_row *header)
{
	for (size_t i = 0; i < GPW_COUNT(forms); i++)
		if (forms[i]->columns && gpw_header_has_all(header, forms[i]->columns))
			return forms[i];
	return NULL;
}

/* Leaves the input at the header if there is one, and else where it was. */
static int find_header(struct gpw_trace_file *file, struct gpw_error *err)
{
	struct gpw_input *in = file->in;
	struct gpw_row row = { 0 };
	struct gpw_line line;
	size_t ahead = 0;
	int rc = 0;

	for (uint64_t above = 0; above <= MOST_LINES_ABOVE_HEADER; above++) {
		/* A line this short cannot be past the limit on columns. */
		rc = gpw_input_peek_line(in, ahead, GPW_MAX_COLUMNS - 1, &line, err);
		if (rc <= 0)
			break;
		rc = gpw_csv_split(&row, &line, gpw_csv_delimiter(line.text), in->name, err);
		file->form = rc < 0 ? NULL : form_of_header(&row);
		if (file->form) {
			in->at += ahead;
			in->line += above;
		}
		if (rc < 0 || file->form || !line.ended)
			break;
		ahead += line.size;
	}
	gpw_row_free(&row);
	return GPW_MIN(rc, 0);
}

/* A folder may pass over a cut archive only if what is left of it is no trace. */
static void name_remains(struct gpw_trace_file *file)
{
	struct gpw_error ignored;

	file->form = form_of_bytes(gpw_input_held(file->in));
	if (!file->form && find_header(file, &ignored) < 0)
		file->form = NULL;
}

static int find_form(struct gpw_trace_file *file, struct gpw_file place, struct gpw_error *err)
{
	if (gpw_input_want(file->in, HEAD_BYTES, err) < 0) {
		if (err->status == GPW_E_DAMAGED && gpw_input_held(file->in).n)
			name_remains(file);
		return -1;
	}

	struct gpw_span head = gpw_input_held(file->in);

	if (!head.n)
		return gpw_fail(err, GPW_E_FORMAT, file->in->name, 0,
				"the file is empty, so it has no kernels; check that the profiler "
				"ran to its end");
	if (gpw_starts_as_archive(head) && gpw_file_type(place) != GPW_PATH_FILE)
		return gpw_fail(err, GPW_E_FORMAT, file->in->name, 0,
				"this is an archive, which cannot be read from a pipe; name its "
				"file instead");
	head.n = GPW_MIN(head.n, HEAD_BYTES);
	file->form = form_of_bytes(head);
	if (!file->form && find_header(file, err) < 0)
		return -1;
	if (!file->form)
		return gpw_fail(
			err, GPW_E_FORMAT, file->in->name, 0,
			"this is not a kernel trace; give the output of rocprofv3, rocprof, "
			"rocprof-sys or torch.profiler");
	return 0;
}

int gpw_trace_file_open(struct gpw_trace_file *file, struct gpw_file place,
			struct gpw_findings *findings, struct gpw_error *err)
{
	*file = (struct gpw_trace_file){ .tree = place.tree, .findings = findings };
	if (gpw_file_open(&file->in, place, err) < 0 || find_form(file, place, err) < 0)
		return -1;
	if (file->form->refusal)
		return gpw_fail(err, GPW_E_FORMAT, place.path, 0, "%s", file->form->refusal);
	file->state = calloc(1, file->form->state_bytes);
	if (!file->state)
		return gpw_fail_memory(err);
	return file->form->open ? file->form->open(file, err) : 0;
}

int gpw_trace_file_next(struct gpw_trace_file *file, struct gpw_trace_event *event,
			struct gpw_error *err)
{
	*event = file->blank;

	int rc = file->form->next(file, event, err);

	if (rc <= 0)
		return rc;
	if (event->name.n > GPW_MAX_KERNEL_NAME_BYTES)
		return gpw_trace_fail_long_name(file->in->name, event->line, err);
	if (!event->checked_for_nul && gpw_span_holds_nul(event->name))
		return gpw_trace_fail_nul(file->in->name, event->line, err);
	return 1;
}

int gpw_trace_fail_nul(const char *source, uint64_t line, struct gpw_error *err)
{
	return gpw_fail(err, GPW_E_DAMAGED, source, line,
			"there is a NUL byte here, so the file is damaged; copy it again");
}

int gpw_trace_fail_long_name(const char *source, uint64_t line, struct gpw_error *err)
{
	return gpw_fail(err, GPW_E_LIMIT, source, line,
			"a kernel's name is longer than the limit of 1 MiB; check that its quote "
			"is closed, or record with rocprofv3 --truncate-kernels");
}

int gpw_trace_fail_many_names(const char *source, uint64_t line, struct gpw_error *err)
{
	return gpw_fail(err, GPW_E_LIMIT, source, line,
			"the trace has more distinct names than the limit of a million; record "
			"without renaming kernels, or a shorter run");
}

int gpw_trace_fail_many_devices(const char *source, struct gpw_error *err)
{
	return gpw_fail(err, GPW_E_LIMIT, source, 0,
			"the trace has more devices than the limit of 65,536; check that this is "
			"the right file");
}

void gpw_trace_file_close(struct gpw_trace_file *file)
{
	if (file->state)
		file->form->close(file);
	free(file->state);
	free(file->agents.v);
	gpw_input_close(file->in);
	*file = (struct gpw_trace_file){ 0 };
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* rocprofv3's results.json. Agents and names precede the records, so one pass is enough. */
#include "base/number.h"
#include "trace/fields.h"
#include "trace/form.h"

#define ROOT_KEY "rocprofiler-sdk-tool"

/* Containers open at the keys of a process: the root, its array, and the process's own object. */
#define PROCESS_DEPTH 3

struct entry {
	int64_t id;
	const char *text;
};

struct dictionary {
	struct entry *v;
	size_t n, cap;
	bool sorted;
};

struct state {
	struct gpw_json_scanner scanner;
	struct gpw_fields fields;
	struct gpw_buffer group; /* the process's key that is being read */
	const struct part *part;
	struct gpw_buffer pid, host, agent;
	struct gpw_names texts;
	struct dictionary symbols, messages;
};

/* A part's reader is called at each of its objects, and gives 1 for an event. */
struct part {
	const char *group, *key; /* key is NULL where the group itself holds the objects */
	int (*read)(struct gpw_trace_file *file, struct gpw_trace_event *event,
		    struct gpw_error *err);
};

static int by_id(const void *a, const void *b)
{
	return GPW_COMPARE(((const struct entry *)a)->id, ((const struct entry *)b)->id);
}

/* The id is field 0. */
static int define(struct state *s, struct dictionary *d, struct gpw_span text,
		  struct gpw_error *err)
{
	struct entry entry = { .text = gpw_names_intern(&s->texts, text) };

	if (gpw_field_integer(&s->fields, 0, &entry.id, err) < 0)
		return -1;
	if (s->texts.list.n > GPW_MAX_KERNEL_NAMES)
		return gpw_trace_fail_many_names(s->fields.source, s->fields.line, err);
	d->sorted = false;
	return entry.text && gpw_append(d, entry) ? 0 : gpw_fail_memory(err);
}

/* Absent when the id is not defined. */
static struct gpw_span look_up(struct dictionary *d, struct gpw_span id)
{
	struct entry key = { 0 };
	const struct entry *found = NULL;

	if (!d->sorted)
		gpw_sort(d, by_id);
	d->sorted = true;
	if (d->n && gpw_parse_int64(id, &key.id))
		found = bsearch(&key, d->v, d->n, sizeof key, by_id);
	return gpw_span_of(found ? found->text : NULL);
}

static int read_metadata(struct gpw_trace_file *file, struct gpw_trace_event *event,
			 struct gpw_error *err)
{
	static const char *const paths[] = { "pid", "node.hostname", NULL };
	struct state *s = file->state;

	(void)event;
	if (gpw_fields_read(&s->fields, &s->scanner, paths, err) < 0)
		return -1;
	gpw_buffer_set(&s->pid, gpw_fields_text(&s->fields, 0));
	gpw_buffer_set(&s->host, gpw_fields_text(&s->fields, 1));
	return s->pid.failed || s->host.failed ? gpw_fail_memory(err) : 0;
}

static int read_agent(struct gpw_trace_file *file, struct gpw_trace_event *event,
		      struct gpw_error *err)
{
	struct state *s = file->state;
	cJSON *agent;

	(void)event;
	if (gpw_json_read(&agent, &s->scanner, 0, err) < 0)
		return -1;

	int rc = gpw_agents_add_json(&file->agents, agent, file->in->name, err);

	cJSON_Delete(agent);
	return rc;
}

static int read_symbol(struct gpw_trace_file *file, struct gpw_trace_event *event,
		       struct gpw_error *err)
{
	static const char *const paths[] = { "kernel_id", "formatted_kernel_name", "kernel_name",
					     NULL };
	struct state *s = file->state;

	(void)event;
	if (gpw_fields_read(&s->fields, &s->scanner, paths, err) < 0)
		return -1;
	return define(s, &s->symbols,
		      gpw_fields_text(&s->fields, gpw_fields_text(&s->fields, 1).n ? 1 : 2), err);
}

static int read_message(struct gpw_trace_file *file, struct gpw_trace_event *event,
			struct gpw_error *err)
{
	static const char *const paths[] = { "key", "value", NULL };
	struct state *s = file->state;

	(void)event;
	if (gpw_fields_read(&s->fields, &s->scanner, paths, err) < 0)
		return -1;
	return define(s, &s->messages, gpw_fields_text(&s->fields, 1), err);
}

enum record_field {
	START,
	END,
	NAME_ID,
	QUEUE, /* of a range, its thread */
	AGENT,
	DISPATCH,
};

static int read_record(struct state *s, const char *const *paths, struct gpw_trace_event *event,
		       struct gpw_error *err)
{
	if (gpw_fields_read(&s->fields, &s->scanner, paths, err) < 0 ||
	    gpw_field_integer(&s->fields, START, &event->start_ns, err) < 0 ||
	    gpw_field_integer(&s->fields, END, &event->end_ns, err) < 0)
		return -1;
	event->pid = gpw_buffer_span(&s->pid);
	event->host = gpw_buffer_span(&s->host);
	event->queue = gpw_fields_text(&s->fields, QUEUE);
	event->line = s->fields.line;
	return 0;
}

static int read_dispatch(struct gpw_trace_file *file, struct gpw_trace_event *event,
			 struct gpw_error *err)
{
	static const char *const paths[] = { "start_timestamp",
					     "end_timestamp",
					     "dispatch_info.kernel_id",
					     "dispatch_info.queue_id.handle",
					     "dispatch_info.agent_id.handle",
					     "dispatch_info.dispatch_id",
					     NULL };
	struct state *s = file->state;
	int64_t handle;

	if (read_record(s, paths, event, err) < 0 ||
	    gpw_field_integer(&s->fields, AGENT, &handle, err) < 0)
		return -1;
	event->dispatch = gpw_fields_text(&s->fields, DISPATCH);
	event->name = look_up(&s->symbols, gpw_fields_text(&s->fields, NAME_ID));
	if (!event->name.p)
		return gpw_fail_field(&s->fields, NAME_ID, err);
	gpw_each (agent, &file->agents)
		if (agent->handle == handle)
			event->device = agent;
	if (!event->device)
		return gpw_fail_field(&s->fields, AGENT, err);
	/* The number that rocprofv3's CSV gives the same agent. */
	gpw_buffer_cut(&s->agent, 0);
	gpw_put_int(&s->agent, event->device->logical_node < 0 ? event->device->node
							       : event->device->logical_node);
	event->agent = gpw_buffer_span(&s->agent);

	return s->agent.failed ? gpw_fail_memory(err) : 1;
}

/* A call without a message, such as roctxProfilerPause, is no range. */
static int read_marker(struct gpw_trace_file *file, struct gpw_trace_event *event,
		       struct gpw_error *err)
{
	static const char *const paths[] = { "start_timestamp", "end_timestamp",
					     "correlation_id.internal", "thread_id", NULL };
	struct state *s = file->state;

	if (read_record(s, paths, event, err) < 0)
		return -1;
	event->name = look_up(&s->messages, gpw_fields_text(&s->fields, NAME_ID));
	event->is_range = event->name.p != NULL;
	return event->is_range;
}

static const struct part parts[] = {
	{ "metadata", NULL, read_metadata },
	{ "agents", NULL, read_agent },
	{ "kernel_symbols", NULL, read_symbol },
	{ "strings", "marker_api", read_message },
	{ "buffer_records", "kernel_dispatch", read_dispatch },
	{ "buffer_records", "marker_api", read_marker },
};

static int take_key(struct state *s, struct gpw_error *err)
{
	struct gpw_json_scanner *scanner = &s->scanner;
	bool is_group = scanner->depth == PROCESS_DEPTH;
	bool wanted = scanner->depth == 1 && gpw_span_is(scanner->text, ROOT_KEY);

	if (is_group)
		gpw_buffer_set(&s->group, scanner->text);
	if (s->group.failed)
		return gpw_fail_memory(err);
	s->part = NULL;
	for (const struct part *p = parts; p < parts + GPW_COUNT(parts); p++) {
		if (scanner->depth < PROCESS_DEPTH ||
		    strcmp(p->group, gpw_buffer_text(&s->group)) != 0)
			continue;
		wanted |= is_group;
		if (p->key ? !is_group && gpw_span_is(scanner->text, p->key) : is_group)
			s->part = p;
	}
	if (wanted || s->part)
		return 0;
	return gpw_json_next(scanner, err) < 0 || gpw_json_skip(scanner, err) < 0 ? -1 : 0;
}

/* Each process numbers its agents and names afresh. */
static void begin_process(struct gpw_trace_file *file)
{
	struct state *s = file->state;

	s->part = NULL;
	s->symbols.n = s->messages.n = file->agents.n = 0;
	gpw_buffer_cut(&s->pid, 0);
	gpw_buffer_cut(&s->host, 0);
}

static int next_event(struct gpw_trace_file *file, struct gpw_trace_event *event,
		      struct gpw_error *err)
{
	struct state *s = file->state;
	int rc;

	s->scanner.in = file->in;
	while ((rc = gpw_json_next(&s->scanner, err)) > 0) {
		bool is_object = s->scanner.token == GPW_JSON_OBJECT;

		rc = 0;
		if (s->scanner.token == GPW_JSON_KEY)
			rc = take_key(s, err);
		else if (is_object && s->scanner.depth <= PROCESS_DEPTH)
			begin_process(file);
		else if (is_object && s->part)
			rc = s->part->read(file, event, err);
		if (rc != 0)
			break;
	}
	return rc;
}

static void close_json(struct gpw_trace_file *file)
{
	struct state *s = file->state;

	gpw_json_scanner_free(&s->scanner);
	gpw_fields_free(&s->fields);
	gpw_buffer_free(&s->group);
	gpw_buffer_free(&s->pid);
	gpw_buffer_free(&s->host);
	gpw_buffer_free(&s->agent);
	gpw_names_free(&s->texts);
	free(s->symbols.v);
	free(s->messages.v);
}

static bool claims(struct gpw_span head)
{
	return gpw_opens_json_object(head) && gpw_span_holds_nocase(head, "\"" ROOT_KEY "\"");
}

const struct gpw_trace_form gpw_trace_rocprofv3_json = {
	.name = "rocprofv3 JSON",
	.claims = claims,
	.state_bytes = sizeof(struct state),
	.next = next_event,
	.close = close_json,
};

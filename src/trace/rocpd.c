/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * rocpd, the SQLite database that rocprofv3 writes by default from ROCm 7 on. Its schema moves, so
 * columns are probed. rocpd_info_process, which holds the environment, is never selected from.
 */
#include <inttypes.h>
#include <sqlite3.h>
#include <unistd.h>

#include "io/path.h"
#include "io/spool.h"
#include "trace/form.h"

#define MAGIC "SQLite format 3"

enum column {
	NAME,
	START,
	END,
	GUID,
	PID,
	QUEUE,
	NODE,
	LOGICAL_NODE,
	EXTRA,
	DISPATCH,
	COLUMNS
};

/* Each column's names in the schemas that are known. Only the first three must be there. */
static const char *const column_names[COLUMNS] = {
	"name",
	"start",
	"end",
	"guid",
	"pid",
	"queue_id,tid", /* a range has no queue, and its thread stands in */
	"agent_abs_index,agent_absolute_index",
	"agent_log_index,agent_logical_index",
	"extdata",
	"dispatch_id",
};

struct state {
	sqlite3 *db;
	sqlite3_stmt *rows;
	bool at_ranges;
	uint64_t kernels;
	/* A merged file holds several processes, each under its own guid. */
	bool has_process;
	struct gpw_buffer guid, host;
	cJSON *extra;
};

static int fail_database(const struct gpw_trace_file *file, struct gpw_error *err)
{
	const struct state *s = file->state;

	if (sqlite3_errcode(s->db) == SQLITE_NOMEM)
		return gpw_fail_memory(err);
	if (sqlite3_errcode(s->db) == SQLITE_TOOBIG)
		return gpw_fail(err, GPW_E_LIMIT, file->in->name, 0,
				"a value in the database is longer than the limit of 16 MiB; check "
				"that this is the right file");
	return gpw_fail(err, GPW_E_DAMAGED, file->in->name, 0,
			"the database is cut or damaged (%s); copy it again once the profiler has "
			"ended",
			sqlite3_errmsg(s->db));
}

/* 1: prepared. 0: the schema lacks something that the query names. */
static int prepare(const struct gpw_trace_file *file, const char *sql, sqlite3_stmt **out,
		   struct gpw_error *err)
{
	const struct state *s = file->state;
	int rc = sqlite3_prepare_v2(s->db, sql, -1, out, NULL);

	return rc == SQLITE_OK ? 1 : rc == SQLITE_ERROR ? 0 : fail_database(file, err);
}

static int step(const struct gpw_trace_file *file, sqlite3_stmt *rows, struct gpw_error *err)
{
	int rc = sqlite3_step(rows);

	return rc == SQLITE_ROW ? 1 : rc == SQLITE_DONE ? 0 : fail_database(file, err);
}

static struct gpw_span text_at(sqlite3_stmt *rows, int column)
{
	const char *text = (const char *)sqlite3_column_text(rows, column);

	return (struct gpw_span){ text, text ? (size_t)sqlite3_column_bytes(rows, column) : 0 };
}

/* *root is NULL if the text is no JSON. */
static int parse(cJSON **root, struct gpw_span text, struct gpw_error *err)
{
	struct gpw_input *in;
	int rc = gpw_input_open_memory(&in, text, "", err);

	*root = NULL;
	if (rc == 0)
		rc = gpw_json_read_all(root, in, 0, err);
	gpw_input_close(in);
	return rc < 0 && err->status == GPW_E_MEMORY ? -1 : 0;
}

/* The one of `names` that the statement has, or NULL. */
static const char *probe(sqlite3_stmt *all, const char *names)
{
	struct gpw_span rest = gpw_span_of(names);
	struct gpw_span name;

	while (gpw_span_next_item(&rest, ',', &name))
		for (int i = 0; i < sqlite3_column_count(all); i++)
			if (gpw_span_is(name, sqlite3_column_name(all, i)))
				return sqlite3_column_name(all, i);
	return NULL;
}

/* Prepares s->rows with the columns of enum column, from the rows that `query` gives. */
static int select_rows(const struct gpw_trace_file *file, const char *query, struct gpw_error *err)
{
	struct state *s = file->state;
	struct gpw_buffer sql = { 0 };
	sqlite3_stmt *all;
	int rc = prepare(file, query, &all, err);

	for (int i = 0; rc > 0 && i < COLUMNS; i++) {
		const char *name = probe(all, column_names[i]);

		gpw_buffer_printf(&sql, "%s`%s`", i ? "," : "SELECT ", name ? name : "absent");
		rc = name || i > END;
	}
	sqlite3_finalize(all);
	sqlite3_finalize(s->rows);
	s->rows = NULL;
	gpw_buffer_printf(&sql, " FROM (SELECT *, NULL AS absent FROM (%s))", query);
	if (rc > 0)
		rc = sql.failed ? gpw_fail_memory(err) : prepare(file, sql.p, &s->rows, err);
	gpw_buffer_free(&sql);
	return rc;
}

/* The first value of a query; 0 if there is none. */
static int count(const struct gpw_trace_file *file, const char *sql, int64_t *out,
		 struct gpw_error *err)
{
	sqlite3_stmt *rows;
	int rc = prepare(file, sql, &rows, err);

	if (rc > 0)
		rc = step(file, rows, err);
	*out = rc > 0 ? sqlite3_column_int64(rows, 0) : 0;
	sqlite3_finalize(rows);
	return rc;
}

static int refuse(const struct gpw_trace_file *file, struct gpw_error *err)
{
	int64_t rows;

	if (count(file, "SELECT count(*) FROM rocpd_op", &rows, err) > 0)
		return gpw_fail(err, GPW_E_FORMAT, file->in->name, 0,
				"this is an .rpd file of rocmProfileData, which is not rocpd; "
				"record with rocprofv3 --kernel-trace");
	return gpw_fail(err, GPW_E_FORMAT, file->in->name, 0,
			"this SQLite file is not rocpd: it has no view named kernels with a name, "
			"start and end; give the profiler's CSV");
}

/*
 * Even to read a database in WAL mode, as rocpd merge leaves it, SQLite makes two files beside it,
 * unless it is told that nothing can change. That would hide a log that has yet to be written back.
 */
static void put_uri(struct gpw_buffer *uri, const char *path, bool is_immutable)
{
	gpw_buffer_puts(uri, *path == '/' ? "file://" : "file:./");
	for (const char *c = path; *c; c++)
		if (strchr("%?#", *c))
			gpw_buffer_printf(uri, "%%%02X", (unsigned)*c);
		else
			gpw_buffer_putc(uri, *c);
	gpw_buffer_puts(uri, is_immutable ? "?immutable=1" : "");
}

/* 1 if changes to the database lie in a log or a journal beside it. */
static int has_pending_changes(const struct gpw_trace_file *file, struct gpw_error *err)
{
	static const char *const endings[] = { "-wal", "-journal" };
	struct gpw_pool pool = { 0 };
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < GPW_COUNT(endings); i++) {
		struct gpw_file beside = {
			file->tree, gpw_pool_printf(&pool, "%s%s", file->in->name, endings[i])
		};
		struct gpw_input *in = NULL;

		if (gpw_file_type(beside) == GPW_PATH_FILE)
			rc = gpw_file_open(&in, beside, err) < 0 ? -1 : gpw_input_held(in).n > 0;
		gpw_input_close(in);
	}
	if (pool.failed)
		rc = gpw_fail_memory(err);
	gpw_pool_free(&pool);
	return rc;
}

/* SQLite needs a plain file. */
static int open_database(struct gpw_trace_file *file, struct gpw_error *err)
{
	struct state *s = file->state;
	const char *name = file->in->name;
	bool needs_copy = file->in->compression || gpw_path_kind(name) != GPW_PATH_FILE;
	int is_pending = has_pending_changes(file, err);
	struct gpw_buffer copy = { 0 };
	struct gpw_buffer uri = { 0 };

	if (is_pending > 0 && needs_copy)
		return gpw_fail(err, GPW_E_DAMAGED, name, 0,
				"a part of this database lies in the -wal or -journal file beside "
				"it; unpack both into a folder");

	int rc = is_pending < 0 ? -1 : needs_copy ? gpw_spool_to_file(file->in, &copy, err) : 0;

	if (rc == 0) {
		put_uri(&uri, needs_copy ? copy.p : name, !is_pending);
		if (uri.failed)
			rc = gpw_fail_memory(err);
		else if (sqlite3_open_v2(uri.p, &s->db,
					 SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX |
						 SQLITE_OPEN_URI,
					 NULL) != SQLITE_OK)
			rc = fail_database(file, err);
		if (needs_copy)
			unlink(copy.p);
	}
	gpw_buffer_free(&copy);
	gpw_buffer_free(&uri);
	return rc;
}

/* SQLite reads the lost end of a last page as zeros. */
static int check_size(const struct gpw_trace_file *file, struct gpw_error *err)
{
	const struct state *s = file->state;
	sqlite3_file *bytes = NULL;
	sqlite3_int64 size = 0;
	int64_t page_bytes;

	if (count(file, "PRAGMA page_size", &page_bytes, err) < 0)
		return -1;
	if (sqlite3_file_control(s->db, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&bytes) ==
		    SQLITE_OK &&
	    bytes->pMethods->xFileSize(bytes, &size) == SQLITE_OK && page_bytes &&
	    size % page_bytes)
		return gpw_fail(err, GPW_E_DAMAGED, file->in->name, 0,
				"the database is cut short at byte %lld; copy it again", size);
	return 0;
}

static int open_rocpd(struct gpw_trace_file *file, struct gpw_error *err)
{
	const struct state *s = file->state;

	if (open_database(file, err) < 0 || check_size(file, err) < 0)
		return -1;
	/* The views are someone else's SQL. */
	sqlite3_db_config(s->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	sqlite3_limit(s->db, SQLITE_LIMIT_LENGTH, (int)GPW_MAX_LINE_BYTES);

	int rc = select_rows(file, "SELECT * FROM kernels", err);

	return rc == 0 ? refuse(file, err) : GPW_MIN(rc, 0);
}

static int take_host(struct gpw_trace_file *file, struct gpw_span name, struct gpw_error *err)
{
	struct state *s = file->state;

	gpw_buffer_set(&s->host, name);
	return s->host.failed ? gpw_fail_memory(err) : 0;
}

static int take_agent(struct gpw_trace_file *file, struct gpw_span json, struct gpw_error *err)
{
	cJSON *agent;

	if (parse(&agent, json, err) < 0)
		return -1;

	int rc = gpw_agents_add_json(&file->agents, agent, file->in->name, err);

	cJSON_Delete(agent);
	return rc;
}

/* Hands each value of a query about the present process to `take`. */
static int each_value(struct gpw_trace_file *file, const char *sql,
		      int (*take)(struct gpw_trace_file *, struct gpw_span, struct gpw_error *),
		      struct gpw_error *err)
{
	const struct state *s = file->state;
	sqlite3_stmt *rows;
	int rc = prepare(file, sql, &rows, err);

	if (rc > 0 && s->guid.n)
		sqlite3_bind_text(rows, 1, s->guid.p, -1, NULL);
	while (rc > 0 && (rc = step(file, rows, err)) > 0)
		rc = take(file, text_at(rows, 0), err) < 0 ? -1 : 1;
	sqlite3_finalize(rows);
	return rc;
}

static int enter_process(struct gpw_trace_file *file, struct gpw_span guid, struct gpw_error *err)
{
	struct state *s = file->state;

	if (s->has_process && gpw_span_equal(guid, gpw_buffer_span(&s->guid)))
		return 0;
	s->has_process = true;
	file->agents.n = 0;
	gpw_buffer_cut(&s->host, 0);
	gpw_buffer_set(&s->guid, guid);
	if (s->guid.failed)
		return gpw_fail_memory(err);
	if (each_value(file, "SELECT hostname FROM rocpd_info_node WHERE guid = ifnull(?, guid)",
		       take_host, err) < 0)
		return -1;
	return each_value(file, "SELECT extdata FROM rocpd_info_agent WHERE guid = ifnull(?, guid)",
			  take_agent, err);
}

/* The view joins tables, and so would hide a kernel whose other rows were never written. */
static int check_kernel_count(const struct gpw_trace_file *file, struct gpw_error *err)
{
	const struct state *s = file->state;
	int64_t dispatches;

	if (count(file, "SELECT count(*) FROM rocpd_kernel_dispatch", &dispatches, err) < 0)
		return -1;
	if ((uint64_t)dispatches > s->kernels)
		return gpw_fail(err, GPW_E_DAMAGED, file->in->name, 0,
				"the database describes only %" PRIu64 " of its %" PRId64
				" kernels, so it is damaged; record it again",
				s->kernels, dispatches);
	return 0;
}

static int next_row(struct gpw_trace_file *file, struct gpw_error *err)
{
	struct state *s = file->state;
	int rc = step(file, s->rows, err);

	if (rc != 0 || s->at_ranges)
		return rc;
	s->at_ranges = true;
	if (check_kernel_count(file, err) < 0)
		return -1;
	rc = select_rows(file,
			 "SELECT * FROM regions WHERE category LIKE 'MARKER_CORE%' "
			 "OR category = 'rocm_marker_api'",
			 err);
	return rc > 0 ? step(file, s->rows, err) : rc;
}

/* A range's name is that of the ROCTx call, where its message is kept apart. */
static int describe_range(struct state *s, struct gpw_trace_event *event, struct gpw_error *err)
{
	cJSON_Delete(s->extra);
	if (parse(&s->extra, text_at(s->rows, EXTRA), err) < 0)
		return -1;

	const char *message = gpw_json_string(gpw_json_get(s->extra, "message"));

	event->is_range = true;
	event->queue = text_at(s->rows, QUEUE);
	if (message)
		event->name = gpw_span_of(message);
	return 1;
}

static void describe_kernel(struct gpw_trace_file *file, struct gpw_trace_event *event)
{
	struct state *s = file->state;
	struct gpw_span node = text_at(s->rows, NODE);
	struct gpw_span logical_node = text_at(s->rows, LOGICAL_NODE);
	bool doubtful;

	s->kernels++;
	event->dispatch = text_at(s->rows, DISPATCH);
	event->queue = text_at(s->rows, QUEUE);
	event->agent = logical_node.n ? logical_node : node;
	event->device = gpw_agents_find(&file->agents, node, &doubtful);
}

static int next_event(struct gpw_trace_file *file, struct gpw_trace_event *event,
		      struct gpw_error *err)
{
	struct state *s = file->state;
	int rc = next_row(file, err);

	if (rc <= 0)
		return rc;
	if (sqlite3_column_type(s->rows, START) != SQLITE_INTEGER ||
	    sqlite3_column_type(s->rows, END) != SQLITE_INTEGER)
		return gpw_fail(err, GPW_E_DAMAGED, file->in->name, 0,
				"the start or end of '%.*s' is absent or rounded; give the file as "
				"the profiler wrote it",
				GPW_QUOTE(text_at(s->rows, NAME)));
	if (enter_process(file, text_at(s->rows, GUID), err) < 0)
		return -1;
	event->name = text_at(s->rows, NAME);
	event->start_ns = sqlite3_column_int64(s->rows, START);
	event->end_ns = sqlite3_column_int64(s->rows, END);
	event->pid = text_at(s->rows, PID);
	event->host = gpw_buffer_span(&s->host);
	if (s->at_ranges)
		return describe_range(s, event, err);
	describe_kernel(file, event);
	return 1;
}

static void close_rocpd(struct gpw_trace_file *file)
{
	struct state *s = file->state;

	sqlite3_finalize(s->rows);
	sqlite3_close(s->db);
	gpw_buffer_free(&s->guid);
	gpw_buffer_free(&s->host);
	cJSON_Delete(s->extra);
}

static bool claims(struct gpw_span head)
{
	return head.n >= sizeof MAGIC && memcmp(head.p, MAGIC, sizeof MAGIC) == 0;
}

const struct gpw_trace_form gpw_trace_rocpd = {
	.name = "rocpd",
	.claims = claims,
	.state_bytes = sizeof(struct state),
	.open = open_rocpd,
	.next = next_event,
	.close = close_rocpd,
};

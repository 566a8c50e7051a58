/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * What a form of trace must do: know itself from its first bytes or its header, and give its events
 * as they stand. Dropping bad times, the wall clock and GPU numbers are the same for all,
 * elsewhere.
 */
#ifndef GPW_TRACE_FORM_H
#define GPW_TRACE_FORM_H

#include "base/findings.h"
#include "base/names.h"
#include "io/file.h"
#include "trace/agents.h"
#include "trace/clock.h"

/* How trace-normalize starts a timeline, up to the phase of its first event. */
#define GPW_TIMELINE_OPENING "{\"traceEvents\":[\n{\"ph\":\""

/* Zeroed before each call of next(). The spans need last only until the call after. */
struct gpw_trace_event {
	struct gpw_span name;
	int64_t start_ns, end_ns;
	/* Within a file, the same small number means the same name; 0 for none. */
	uint32_t name_tag;
	bool is_range;
	bool checked_for_nul;  /* the form has made sure that the name has none */
	bool is_unix;	       /* else the times are on the boot clock */
	struct gpw_span agent; /* spelt as gpw_agents_find() takes it */
	struct gpw_span queue, pid, host, dispatch;
	const struct gpw_agent *device; /* where the form knows more than `agent` tells */
	struct gpw_span gpu;		/* where it states amd-smi's own index */
	uint64_t line;			/* 0 in a form that has no lines */
};

/* What a summary needs of a kernel. */
struct gpw_bare_kernel {
	struct gpw_span name;
	int64_t start_ns, end_ns;
	/* Counts from 0 as they come. Kernels that share it share their host, gpu and agent. */
	size_t place;
	uint32_t name_tag; /* as in an event */
};

/* A kernel within these needs no other check, and has nothing to report. */
struct gpw_steady_rules {
	int64_t first_ns, last_ns;	/* on the file's own clock */
	const struct gpw_names *agents; /* that have a place: first_place, plus their number */
	size_t first_place;
};

struct gpw_trace_file {
	const struct gpw_trace_form *form;
	const struct gpw_tree *tree; /* of the archive that it lies in, or NULL */
	struct gpw_input *in;	     /* at the first byte, or at a table's header */
	void *state;		     /* the form's own: state_bytes of zeros */
	struct gpw_findings *findings;
	bool is_summarised; /* its events may lack their queue, pid and dispatch */
	struct gpw_trace_event
		blank; /* copying it is quicker than the compiler's way to zero one */

	/* A form that knows these fills them in before it gives the events that need them. */
	struct gpw_clock clock;
	struct gpw_agents agents;
};

struct gpw_trace_form {
	const char *name;
	/* Forms of one profiler give a kernel the same times. NULL for rocprofv3 and its kin. */
	const char *profiler;

	/* One of these: a test of the first 256 KiB, or the columns that a table's header has. */
	bool (*claims)(struct gpw_span head);
	const char *columns;

	/* Set for a look-alike, which has no functions: "what it is; what to do". */
	const char *refusal;

	size_t state_bytes;
	/* May be NULL. GPW_E_FORMAT means a look-alike, which a folder may hold without harm. */
	int (*open)(struct gpw_trace_file *file, struct gpw_error *err);
	/* 1: an event. 0: the clean end. */
	int (*next)(struct gpw_trace_file *file, struct gpw_trace_event *event,
		    struct gpw_error *err);
	/*
	 * May be NULL. Takes the next kernels, up to `most`, as long as they keep the rules and are
	 * on the boot clock. They come from consecutive lines.
	 */
	size_t (*steady)(struct gpw_trace_file *file, const struct gpw_steady_rules *rules,
			 struct gpw_bare_kernel *kernels, size_t most);
	/* Frees what the state holds, also after a failed open. */
	void (*close)(struct gpw_trace_file *file);
};

extern const struct gpw_trace_form gpw_trace_kernels_csv;
extern const struct gpw_trace_form gpw_trace_perfetto;
extern const struct gpw_trace_form gpw_trace_rocpd;
extern const struct gpw_trace_form gpw_trace_rocprof_v1;
extern const struct gpw_trace_form gpw_trace_rocprof_v1_json;
extern const struct gpw_trace_form gpw_trace_rocprof_v2;
extern const struct gpw_trace_form gpw_trace_rocprofv3_csv;
extern const struct gpw_trace_form gpw_trace_rocprofv3_json;
extern const struct gpw_trace_form gpw_trace_rocprofv3_markers;
extern const struct gpw_trace_form gpw_trace_torch;

/* Close the file even after a failure. file->form stays NULL if no form knows it. */
GPW_MUST_USE int gpw_trace_file_open(struct gpw_trace_file *file, struct gpw_file place,
				     struct gpw_findings *findings, struct gpw_error *err);
GPW_MUST_USE int gpw_trace_file_next(struct gpw_trace_file *file, struct gpw_trace_event *event,
				     struct gpw_error *err);
void gpw_trace_file_close(struct gpw_trace_file *file);

/* Returns -1. */
int gpw_trace_fail_nul(const char *source, uint64_t line, struct gpw_error *err);

/* The refusals at the limits of gpw(7). They return -1. */
int gpw_trace_fail_long_name(const char *source, uint64_t line, struct gpw_error *err);
int gpw_trace_fail_many_names(const char *source, uint64_t line, struct gpw_error *err);
int gpw_trace_fail_many_devices(const char *source, struct gpw_error *err);

/* Of two forms that hold one run, the one with the lower number is read. */
size_t gpw_trace_form_order(const struct gpw_trace_form *form);

/* Profilers write zero or reversed times for events that they lost. */
static inline bool gpw_trace_event_is_lost(const struct gpw_trace_event *event)
{
	return event->start_ns <= 0 || event->end_ns < event->start_ns;
}

#endif

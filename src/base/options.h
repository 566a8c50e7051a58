/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The settings behind struct gpw_options, and the one table that names, parses and explains them.
 */
#ifndef GPW_BASE_OPTIONS_H
#define GPW_BASE_OPTIONS_H

#include <limits.h>
#include <stdatomic.h>

#include <gpw/options.h>

#include "base/pool.h"

enum gpw_method {
	GPW_TRAPEZOID,
	GPW_MEAN,
	GPW_COUNTER,
};

struct gpw_strings {
	const char **v;
	size_t n, cap;
};

struct gpw_count {
	int64_t value;
	bool given;
};

/* What the inputs turned out to hold, as far as that decides whether an option can matter. */
enum gpw_met {
	GPW_MET_RUN = 1 << 0,	    /* as opposed to a stored result */
	GPW_MET_LOG = 1 << 1,	    /* also in a native package */
	GPW_MET_LOOSE_LOG = 1 << 2, /* outside any package */
	GPW_MET_PACKAGE = 1 << 3,
	GPW_MET_DCGM_PACKAGE = 1 << 4,
	GPW_MET_ROW_WITHOUT_GPU = 1 << 5,
	GPW_MET_ROW_WITHOUT_HOST = 1 << 6,

	GPW_MET_RESULT = 1 << 7, /* a benchmark client's */
	GPW_MET_WORK = 1 << 8,
	GPW_MET_ROW_WITHOUT_TIME = 1 << 9,
	GPW_MET_BARE_POWER = 1 << 10, /* a reading whose unit the file leaves open */
	GPW_MET_BARE_TIME = 1 << 11,
	/* For a run that could not be read, and so might have held anything. */
	GPW_MET_ANYTHING = INT_MAX,
};

/* Text is NULL, and a number NAN, where it is neither given nor has a default. */
struct gpw_options {
	/* reading */
	const char *tz;
	const char *power_column, *time_column, *gpu_column, *host_column;
	int power_unit, time_unit; /* a place in the lists below, from 1; or 0 */
	const char *header;
	const char *identity;
	struct gpw_count interleave;
	double period_s;
	struct gpw_strings hosts;
	int date_order;	  /* enum gpw_date_order */
	int decimal_mark; /* 1: point; 2: comma */

	/* the window */
	const char *bench_result;
	const char *start, *end;
	const char *window;
	const char *windows;
	double duration_s;
	double work;
	const char *work_unit;
	struct gpw_strings result_keys; /* NAME=PATH */
	struct gpw_strings traces;

	/* rules */
	const char *gpus;
	struct gpw_count expected_gpus;
	double max_gap_s;
	double max_missing_pct;
	double max_power_w;
	struct gpw_strings accepted; /* codes, each once */
	int method;		     /* enum gpw_method */

	/* traces */
	const char *clock;
	struct gpw_count clock_offset_ns;
	const char *gpu_map;
	struct gpw_strings power_logs;

	/* clusters, and PowerX's packages */
	const char *roles;
	struct gpw_strings host_offsets;
	const char *result_dir, *power_dir, *logs_root, *expected_producer_sha;
	const char *expected_cpu_source;
	struct gpw_count prefill_gpus, decode_gpus, aggregate_gpus;
	bool power_dir_is_default; /* the counts or the pin chose it, over a folder's logs */

	/* results */
	bool sha256, curve;
	double sensor_gain_pct, sensor_lag_s;
	struct gpw_strings labels;

	/* PowerX's aggregate file. With one, gpw stands in for PowerX and refuses what that does.
	 */
	const char *aggregate;

	atomic_uint *met; /* a tool's record of enum gpw_met, over all its runs; or NULL */
	struct gpw_pool pool;
};

/* It may be called for each row, and on several threads at once. */
static inline void gpw_options_meet(const struct gpw_options *o, unsigned met)
{
	if (o->met && (atomic_load_explicit(o->met, memory_order_relaxed) & met) != met)
		atomic_fetch_or_explicit(o->met, met, memory_order_relaxed);
}

#define GPW_POWER_UNITS "W|mW|uW|kW"
#define GPW_TIME_UNITS "s|ms|us|ns"

/* What --result-key can name, in the order of enum gpw_result_key. */
#define GPW_RESULT_KEYS "completed|input_tokens|output_tokens|start|end|duration|work"

enum gpw_result_key {
	GPW_KEY_COMPLETED,
	GPW_KEY_INPUT_TOKENS,
	GPW_KEY_OUTPUT_TOKENS,
	GPW_KEY_START,
	GPW_KEY_END,
	GPW_KEY_DURATION,
	GPW_KEY_WORK,
	GPW_KEY_COUNT,
};

/* The path that --result-key gives it, or NULL. */
const char *gpw_options_result_key(const struct gpw_options *o, enum gpw_result_key key);

static inline bool gpw_options_count_roles(const struct gpw_options *o)
{
	return o->prefill_gpus.given || o->decode_gpus.given || o->aggregate_gpus.given;
}

/* Also where none is given. A job script may pass zeros for a run that has no roles. */
static inline bool gpw_options_role_counts_are_zero(const struct gpw_options *o)
{
	return !o->prefill_gpus.value && !o->decode_gpus.value && !o->aggregate_gpus.value;
}

/* A tool takes the options of whole groups. */
enum gpw_option_group {
	GPW_OPTIONS_WINDOW = 1 << 0,
	GPW_OPTIONS_RULES = 1 << 1,
	GPW_OPTIONS_READING = 1 << 2,
	GPW_OPTIONS_RESULTS = 1 << 3,
	GPW_OPTIONS_TRACE = 1 << 4,
	GPW_OPTIONS_TIMELINE = 1 << 5,
	GPW_OPTIONS_CLUSTER = 1 << 6,
	GPW_OPTIONS_POWERX = 1 << 7,
	/* These set the tool and not the library, so their rows are with the tools. */
	GPW_OPTIONS_MANY = 1 << 8,
	GPW_OPTIONS_OUTPUT = 1 << 9,
	GPW_OPTIONS_TOOL = 1 << 10,
	/* Not for a tool to take: the options that come with either of two groups. */
	GPW_OPTIONS_DEVICES = GPW_OPTIONS_READING | GPW_OPTIONS_TRACE,
};

/* A row for any option, of the library or of a tool. `parse` sets the member at `offset`. */
struct gpw_option {
	const char *name;
	const char *argument; /* NULL if it takes none; for a choice, "one|two" */
	enum gpw_option_group group;
	int (*parse)(const struct gpw_option *option, const char *value, void *member,
		     struct gpw_error *err);
	size_t offset;
	double least, most; /* of a number; least is also the value of a choice's first word */
	const char *help;
};

/* Parsers for a tool's rows. They set a const char *, a bool, and an int. A text's "one|two" is
 * checked. */
int gpw_option_text(const struct gpw_option *o, const char *value, void *member,
		    struct gpw_error *err);
int gpw_option_flag(const struct gpw_option *o, const char *value, void *member,
		    struct gpw_error *err);
int gpw_option_choice(const struct gpw_option *o, const char *value, void *member,
		      struct gpw_error *err);

/* For the parser of a --gpus: joins the value to *list, which may be NULL. */
int gpw_gpus_add(const char **list, struct gpw_pool *pool, const struct gpw_option *o,
		 const char *value, struct gpw_error *err);

/* True if a repeat adds to the earlier values. Otherwise it replaces them. */
bool gpw_option_adds(const struct gpw_option *o);
/* True if its values are KEY=VALUE, and a repeat replaces only that key's. */
bool gpw_option_is_keyed(const struct gpw_option *o);

/* Ends with a row whose name is NULL. */
extern const struct gpw_option gpw_option_table[];

/* What a NULL struct gpw_options stands for. */
extern const struct gpw_options gpw_default_options;

const char *gpw_option_group_title(enum gpw_option_group group);

/* The place of --name's value among choices, "one|two"; or -1 and an error. */
GPW_MUST_USE int gpw_choose(const char *name, const char *choices, const char *value,
			    struct gpw_error *err);

#endif

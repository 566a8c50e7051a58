/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The settings behind struct gpw_options, and the one table that names, parses and explains them.
 */
#ifndef GPW_BASE_OPTIONS_H
#define GPW_BASE_OPTIONS_H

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

/* Text is NULL, and a number NAN, where it is neither given nor has a default. */
struct gpw_options {
	/* reading */
	const char *tz;
	const char *power_column;
	const char *header;
	const char *identity;
	struct gpw_count interleave;
	struct gpw_strings hosts;
	int date_order;	  /* enum gpw_date_order */
	int decimal_mark; /* 1: point; 2: comma */

	/* the window */
	const char *bench_result;
	const char *start, *end;
	const char *window;
	const char *windows;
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
	struct gpw_count prefill_gpus, decode_gpus, aggregate_gpus;

	/* results */
	bool sha256, curve;
	double sensor_gain_pct;
	struct gpw_strings labels;

	struct gpw_pool pool;
};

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

/* Ends with a row whose name is NULL. */
extern const struct gpw_option gpw_option_table[];

/* What a NULL struct gpw_options stands for. */
extern const struct gpw_options gpw_default_options;

const char *gpw_option_group_title(enum gpw_option_group group);

/* The place of --name's value among choices, "one|two"; or -1 and an error. */
GPW_MUST_USE int gpw_choose(const char *name, const char *choices, const char *value,
			    struct gpw_error *err);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * Makes samples of readings that come one at a time, each with a name and the labels of its device,
 * as an exporter's do. A device's sample is made when its next instant begins.
 */
#ifndef GPW_TELEMETRY_GATHER_H
#define GPW_TELEMETRY_GATHER_H

#include "telemetry/held.h"

struct gpw_gathered {
	struct gpw_held held;
	struct gpw_meaning power; /* of the name that is read */
	size_t power_name;	  /* its number; it is kept once it has given a positive reading */
	bool is_settled, has_sample;
	bool has_id;
	char *uuid;			 /* the first that its power had; or NULL */
	uint32_t labels, earlier_labels; /* hashes of the power's unread labels */
};

/* Zeroed, it is empty. */
struct gpw_gather {
	bool needs_id; /* without one, a name such as "power" is not a GPU's */

	/* The series that the next readings are of. */
	struct gpw_held ids;
	struct gpw_meaning id_meanings[GPW_FIELD_POWER];
	size_t id_names[GPW_FIELD_POWER];
	uint32_t labels;
	struct gpw_meaning meaning;
	size_t name;

	struct gpw_names names; /* of readings and labels */
	GPW_ARRAY(struct gpw_meaning) meanings;
	struct gpw_names keys;
	GPW_ARRAY(struct gpw_gathered) devices;
	struct gpw_names uuids;
	GPW_ARRAY(size_t) owners; /* the device that first had each */
	struct gpw_buffer key;
	size_t flushed;
};

struct gpw_gathered_reading {
	struct gpw_span value;
	const struct gpw_unit *unit; /* in place of the name's; may be NULL */
	struct gpw_stamp stamp;
	uint64_t line;
	enum gpw_sample_status damage;
	bool is_absent; /* it shows only that the device exists */
};

/* Starts a series. Its name and labels follow, in any order. */
void gpw_gather_start(struct gpw_gather *g);
/* False if readings of this name are of no use. */
bool gpw_gather_name(struct gpw_gather *g, struct gpw_log *log, struct gpw_span name);
void gpw_gather_label(struct gpw_gather *g, struct gpw_log *log, struct gpw_span key,
		      struct gpw_span value);

/* Notes the labels that name the series' device as the log's columns. */
void gpw_gather_use_ids(const struct gpw_gather *g, struct gpw_log *log);

/* Both return 1 if they made a sample, and else 0 or -1. */
GPW_MUST_USE int gpw_gather_add(struct gpw_gather *g, struct gpw_log *log,
				const struct gpw_gathered_reading *reading, struct gpw_error *err);
/* At the log's end, until it returns 0. */
GPW_MUST_USE int gpw_gather_flush(struct gpw_gather *g, struct gpw_log *log, struct gpw_error *err);

/* A form's next(), if each line holds one reading at most. take_line() returns as gpw_gather_add().
 */
GPW_MUST_USE int gpw_gather_lines(struct gpw_gather *g, struct gpw_log *log,
				  int (*take_line)(struct gpw_log *, struct gpw_gather *,
						   const struct gpw_line *, struct gpw_error *),
				  struct gpw_error *err);

/* Frees a struct gpw_gather, as a form's close() does. */
void gpw_gather_close(void *gather);

#endif

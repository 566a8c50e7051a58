/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What one pass over the logs keeps: each device's rows near the window, and a few totals. */
#ifndef GPW_STORE_STORE_H
#define GPW_STORE_STORE_H

#include "device/role.h"
#include "discover/inputs.h"
#include "energy/stream.h"
#include "store/overlap.h"
#include "store/profile.h"
#include "store/selection.h"
#include "telemetry/log.h"

struct gpw_device {
	const char *host, *gpu;
	const char *id;		/* gpu, or host/gpu where there are several hosts */
	const char *pci;	/* may be empty */
	const char *uuid;	/* NULL if unknown */
	double sensor_lag_s;	/* NAN unless its sensor is known to average */
	size_t log;		/* the first that has it */
	const char *package_id; /* becomes the id, if a package gives one */
	enum gpw_role role;
	int64_t clock_offset_ns; /* added to its times */
	bool selected;
	bool has_valid_row; /* without one, its id may be the debris of two glued rows */
	bool secondary;	    /* some row of it was spoken for by another device */
	bool has_power;	    /* some row of it has a reading */
	enum gpw_kind kind;
	bool has_fine_stamps;
	bool has_dead_rows; /* with a flaw, or 0 W */
	/* These three lack what is not power. */
	struct gpw_reading first_row;
	struct gpw_reading first_live, last_live; /* its readings over 0 W; t_ns is -1 if none */

	struct gpw_readings rows;
	struct gpw_series counter; /* joules, in place of watts */
	struct gpw_stream_integral stream;

	struct gpw_run_tracker runs;
	size_t next; /* the device that came after it last time */
};

/* Rows in a row that have no time, and lie between two that have. */
struct gpw_unplaced {
	struct gpw_interval between;
	struct gpw_reading first; /* its flaw is NONE where only the time was bad */
	uint64_t count;
	enum gpw_kind kind;
	double sum_w;
	/* amd-smi 7.14 ends a JSON log by printing all its records again, without their times. */
	bool repeats_log;
};

struct gpw_stored_log {
	struct gpw_log_request request;
	const struct gpw_names *only; /* the GPUs that took part; NULL for all */
	struct gpw_log_info info;
	bool is_of_one_gpu; /* its rows name none, and are taken for one GPU's */
	uint64_t timed_rows;
	struct gpw_interval span; /* of those */
	struct gpw_profile profile;
};

struct gpw_store {
	const struct gpw_options *options;
	struct gpw_log_requests requests; /* of the logs that gpw_store_load() reads */
	struct gpw_file roles;
	struct gpw_intervals keep; /* merged; set by the caller, and freed with the store */
	struct gpw_selection selection;

	GPW_ARRAY(struct gpw_stored_log) logs;
	GPW_ARRAY(struct gpw_device) devices; /* in PowerX's order, once loaded */
	GPW_ARRAY(struct gpw_unplaced) unplaced;
	struct gpw_names sources;
	struct gpw_names keys;	 /* host and GPU, numbered as the devices are while loading */
	enum gpw_kind main_kind; /* GPUs, unless the logs have only meters */
	bool has_kind[GPW_KIND_COUNT];
	bool several_hosts; /* among the devices of the main kind */

	/* About the files, whatever the window. After an error here there is nothing to judge. */
	struct gpw_findings findings;
	struct gpw_findings meter_findings; /* the same for meters' logs beside GPUs' */
	struct gpw_pool pool;
};

/* Keeps the rows within store->keep; the rest starts zeroed. Free it even after a failure. */
GPW_MUST_USE int gpw_store_load(struct gpw_store *store, const struct gpw_run_inputs *inputs,
				const struct gpw_options *options, struct gpw_error *err);
void gpw_store_free(struct gpw_store *store);

/* The first and last steps of gpw_store_load(), for a package, which adds its own logs between. */
GPW_MUST_USE int gpw_store_start(struct gpw_store *store, const struct gpw_options *options,
				 struct gpw_error *err);
GPW_MUST_USE int gpw_store_finish(struct gpw_store *store, struct gpw_error *err);

/* Checks one value of --host-offset, and gives the host that it names. */
GPW_MUST_USE int gpw_host_offset_read(const char *pair, struct gpw_span *host,
				      struct gpw_error *err);

/* True if --gpus takes the device. */
bool gpw_store_selects(struct gpw_store *store, const struct gpw_device *d, const char *uuid);

/* What --host-offset gives the host; 0 if nothing. */
int64_t gpw_host_offset_ns(const struct gpw_options *options, const char *host);

/* True for a device whose rows count as those of a GPU of this run. */
static inline bool gpw_device_counts(const struct gpw_device *d)
{
	return d->selected && d->has_valid_row && d->gpu[0];
}

static inline bool gpw_reads_only_zeros(const struct gpw_device *d)
{
	return d->has_power && d->first_live.t_ns < 0;
}

static inline bool gpw_device_is_main(const struct gpw_store *store, const struct gpw_device *d)
{
	return d->kind == store->main_kind;
}

/* Once a log is read, gives the id 0 to each host's rows that have none, if they are plainly of one
 * GPU. */
void gpw_store_name_lone_gpus(struct gpw_store *store, size_t log);

/* The hint for a log that shares no moment with another of the run; else NULL. */
const char *gpw_store_separate_runs_hint(const struct gpw_store *store, size_t log);

/* A site for a finding about a row. gpu and row may be NULL. */
struct gpw_site gpw_site_of(const struct gpw_names *sources, const char *gpu,
			    const struct gpw_reading *row);

/* For a sample whose status is read_error. Returns -1. */
int gpw_fail_read_error(struct gpw_error *err, const struct gpw_sample *sample);

/* Reads one log's samples into the store. */
GPW_MUST_USE int gpw_store_ingest(struct gpw_store *store, size_t log, struct gpw_error *err);

/* The same, a sample at a time, for a log that has a reader of its own. */
struct gpw_ingest {
	struct gpw_store *store;
	size_t log;
	const struct gpw_log *reader; /* or NULL */
	struct gpw_buffer key;
	size_t device, source;	/* of the sample before */
	const char *own_source; /* its text, if that is the log's own name; else NULL */
	int64_t previous_ns;
	double timed_sum_w; /* of the readings from this source so far */
	size_t first_open;  /* the unplaced rows from here on await the next time */
};

struct gpw_ingest gpw_ingest_start(struct gpw_store *store, size_t log);
GPW_MUST_USE int gpw_ingest_sample(struct gpw_ingest *in, const struct gpw_sample *s,
				   struct gpw_error *err);
void gpw_ingest_end(struct gpw_ingest *in);

#endif

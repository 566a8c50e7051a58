/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the files of this folder share while a run is recorded. */
#ifndef GPW_RECORD_RECORDER_H
#define GPW_RECORD_RECORDER_H

#include "device/identity.h"
#include "discover/conventions.h"
#include "record/clock.h"
#include "record/command.h"
#include "record/coverage.h"
#include "record/logfile.h"
#include "record/record.h"

#define GPW_MOST_GAPS_NOTED 32

struct gpw_clock_pair {
	int64_t realtime_ns, boottime_ns, monotonic_ns;
};

struct gpw_sampler {
	struct gpw_helper helper;
	const char *command;
	const char *counter_command; /* NULL where there is no energy counter */
	bool accepted;		     /* it has given a reading, and is to be kept running */
	bool has_mute_gpus;
	int status;	     /* of its last exit */
	int64_t launched_ns; /* since 1970 */
	int64_t heard_ns;    /* when it last wrote a row, since 1970; 0 if not since its start */
	int64_t due_ns;	     /* monotonic: when it counts as hung, or is to be restarted */
	int64_t backoff_ns;
	uint64_t restarts;
	struct gpw_gap {
		int64_t from_ns, to_ns; /* to_ns is 0 while it lasts */
	} gaps[GPW_MOST_GAPS_NOTED];
	size_t gap_count;
};

struct gpw_recorder {
	const struct gpw_record_request *request;
	struct gpw_pool pool;
	const char *name;   /* of the host in the run: its own, or with the role after it */
	const char *folder; /* NULL unless it is ours to write in */
	const char *badge;  /* its path, while it is held */
	int badge_fd;
	struct gpw_names gpus; /* the indices that the request's GPUs have; none for all */
	size_t sampled_gpus;
	int64_t stop_timeout_ns;
	struct gpw_command command;
	struct gpw_sampler sampler;
	struct gpw_logfile log;
	struct gpw_clock_pair pairs[2];
	size_t pair_count;
	bool was_started_again;
};

/* record.c: the steps that a recording has, with a command or without. */

struct gpw_recorder gpw_recorder_make(const struct gpw_record_request *request);
/* An earlier run in the folder is GPW_E_USAGE. After any other failure a marker says why. */
GPW_MUST_USE int gpw_recorder_begin(struct gpw_recorder *r, struct gpw_error *err);
/* Once the span has ended, takes the last samples. False if some GPU has none past it. */
bool gpw_recorder_finish(struct gpw_recorder *r);
void gpw_recorder_free(struct gpw_recorder *r);

/* watch.c: the one place that waits. */

void gpw_recorder_warn(const struct gpw_recorder *r, const char *format, ...) GPW_PRINTF(2, 3);
/* Waits for one event or the deadline, and deals with it. `other` may be NULL. */
void gpw_recorder_watch(struct gpw_recorder *r, const struct gpw_helper *other,
			int64_t deadline_ns);
/* Runs a command to its end. 1: it succeeded. 0: it failed. -1: it hung, or a signal came. */
int gpw_recorder_ask(struct gpw_recorder *r, const char *command, struct gpw_buffer *answer);
/* As gpw_coverage_await(), on the log. Gives up on a signal, or if no more can come. */
GPW_MUST_USE int gpw_recorder_await(struct gpw_recorder *r, struct gpw_coverage *c,
				    struct gpw_error *err);
GPW_MUST_USE int gpw_sampler_launch(struct gpw_recorder *r, struct gpw_error *err);
void gpw_sampler_stop(struct gpw_recorder *r);

/* sampler.c */

/* Leaves a sampler running that has given readings, or says why there is none. */
GPW_MUST_USE int gpw_sampler_find(struct gpw_recorder *r, struct gpw_error *err);
/* Saves the energy counters under that name, if there are any. */
void gpw_sampler_snapshot(struct gpw_recorder *r, const char *name);

/* devices.c */

/* Saves what the vendor's tool said of its devices, and takes over the text. */
void gpw_devices_save(struct gpw_recorder *r, const char *name, struct gpw_buffer *answer);
/* Saves the UUIDs in an answer of amd-smi list, as InferenceX's publication step reads them. */
void gpw_devices_save_uuids(struct gpw_recorder *r, struct gpw_buffer *answer);
/* The identity that was saved; empty if there is none. Free it. */
struct gpw_identity gpw_devices_load(struct gpw_recorder *r);
/* Fills in r->gpus, by that identity. */
GPW_MUST_USE int gpw_devices_choose(struct gpw_recorder *r, struct gpw_error *err);
/* The GPU as it was named, but a render node by its PCI address. */
const char *gpw_devices_plain_name(struct gpw_recorder *r, const char *name);
/* Writes the variables that hide GPUs from a command, and how many they leave. */
void gpw_devices_put_visible(struct gpw_json_writer *w);
void gpw_devices_warn_of_hidden(const struct gpw_recorder *r);

/* claim.c */

/* A hidden file in the recorder's folder. Whoever records there holds a lock on it. */
#define GPW_BADGE_FILE ".recorder"

/* What --stop asks of a recorder, and what a second --start tells it. */
#define GPW_STOP_FILE ".stop"
#define GPW_AGAIN_FILE ".again"

struct gpw_badge {
	bool exists, is_held, is_detached;
	const char *host, *role, *gpus, *job; /* each may be empty */
};

struct gpw_badge gpw_badge_read(struct gpw_pool *pool, const char *folder);
/* The same, but leaves it open. *fd is -1 if there is none. */
struct gpw_badge gpw_badge_open(struct gpw_pool *pool, const char *folder, int *fd);
bool gpw_badge_is_held(int fd);

/* True if it was asked for the same role and GPUs as this request, on this host. */
bool gpw_badge_is_like(const struct gpw_badge *badge, const struct gpw_record_request *request);

/* The run's folder, and after it those in it. Free the list. */
struct gpw_strings gpw_record_places(struct gpw_pool *pool, const char *run);

/* A JSON file that some recorder left in a folder. NULL if it cannot be read. */
cJSON *gpw_record_load(struct gpw_pool *pool, const char *folder, const char *name);
/* True for the folder's name that a recorder on this host may have in a run. */
bool gpw_is_name_of_host(const char *folder, const char *host);
/* True for the very name of a file that a recorder writes in its folder. */
bool gpw_is_recorded_file(const char *name);
const char *gpw_record_folder(struct gpw_recorder *r);
/* Makes the folder and opens the log. An earlier run there is GPW_E_USAGE. */
GPW_MUST_USE int gpw_record_claim(struct gpw_recorder *r, struct gpw_error *err);
/* Fails if another worker on this host records one of these GPUs. */
GPW_MUST_USE int gpw_record_check_alone(struct gpw_recorder *r, const struct gpw_names *gpus,
					struct gpw_error *err);

/* rotate.c. For the holder of the lock on the run's folder. */

GPW_MUST_USE int gpw_record_rotate(struct gpw_recorder *r, struct gpw_error *err);

/* folder.c. What gives no status warns of its own failure. */

#define GPW_MARKER_FILE GPW_LOG_STEM ".skipped"
/* Left beside an earlier run, which must not pass for the one that could not be recorded. */
#define GPW_LATER_MARKER_FILE "later_run.skipped"
#define GPW_ROLES_HEADER "host,gpus,role\n"

/* Takes over the text. */
void gpw_record_save(struct gpw_recorder *r, const char *name, struct gpw_buffer *text);
void gpw_record_remove(struct gpw_recorder *r, const char *name);
/* Takes over the writer. */
void gpw_record_save_json(struct gpw_recorder *r, const char *name, struct gpw_json_writer *w);
/* The zone of the log's times, and the host's name. */
void gpw_record_save_context(struct gpw_recorder *r);
void gpw_record_save_role(struct gpw_recorder *r);
/* Adds a reading of the clocks. */
void gpw_record_save_clock(struct gpw_recorder *r);
void gpw_record_save_command(struct gpw_recorder *r);
/* Puts the reason why there is no log in its place. */
void gpw_record_save_marker(struct gpw_recorder *r, const char *why);

#endif

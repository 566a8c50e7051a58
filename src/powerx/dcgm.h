/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The DCGM package of srt-slurm: a manifest, samples.csv, and a file for each window. */
#ifndef GPW_POWERX_DCGM_H
#define GPW_POWERX_DCGM_H

#include "powerx/package.h"

/* DCGM's blank values start far above, and SMI's lowest is this. */
#define GPW_DCGM_LEAST_BLANK_W 65535

struct gpw_dcgm_device {
	const char *host, *index;
	struct gpw_names uuids;	   /* none if it has no rows */
	struct gpw_series scrapes; /* each row's time, with its scrape_seq in place of watts */
	uint64_t first_line;
	enum gpw_role role; /* GPW_NO_ROLE unless the manifest expects it */
	int64_t het_group;  /* -1 for null */
};

struct gpw_dcgm_window {
	const char *path, *name; /* the name is windows/FILE */
	cJSON *json;
	const char *fault; /* of the file, as a code; or NULL */
	bool is_usable;	   /* its members may be relied on */
	bool ended;	   /* span holds */
	bool is_covered;   /* it passes the producer's validation */
	bool is_timed; /* it is complete and agrees with its result, whatever its GPUs' samples */
	struct gpw_interval span;
	const char *result;
};

struct gpw_dcgm {
	const char *manifest_path, *samples_path;
	cJSON *manifest;
	bool usable; /* the manifest says which devices and windows to expect */

	GPW_ARRAY(struct gpw_dcgm_device) devices;
	struct gpw_names device_keys;
	uint64_t rows;
	int64_t last_scrape;
	GPW_ARRAY(struct gpw_dcgm_window) windows;
	cJSON *validations; /* the manifest's window_validations, worked out again */

	struct gpw_names failures;
	size_t window_failures; /* those of them that spoil one window only */
	bool intact;		/* there are no others, and the producer is as expected */
};

GPW_MUST_USE int gpw_dcgm_load(struct gpw_package *p, struct gpw_store *store,
			       struct gpw_error *err);
void gpw_dcgm_free(struct gpw_dcgm *dcgm);

/* Puts the package's findings before those of the judged result, and selects its window. */
GPW_MUST_USE int gpw_dcgm_judge(struct gpw_result *r, struct gpw_error *err);

/* Its step that selects the window, and adds a finding unless that measured this result. */
GPW_MUST_USE int gpw_dcgm_bind(struct gpw_result *r, struct gpw_error *err);

/* Makes the plan's window that of an AgentX run's formal result. */
GPW_MUST_USE int gpw_agentic_open(struct gpw_package *p, struct gpw_plan *plan,
				  struct gpw_error *err);

/* The steps of gpw_dcgm_load(), in order. The first returns an entry that is bad, or NULL. */
const cJSON *gpw_dcgm_expect(struct gpw_package *p);
GPW_MUST_USE int gpw_dcgm_check_manifest(struct gpw_package *p, struct gpw_error *err);
GPW_MUST_USE int gpw_dcgm_read_windows(struct gpw_package *p, struct gpw_error *err);
GPW_MUST_USE int gpw_dcgm_read_samples(struct gpw_package *p, struct gpw_store *store,
				       struct gpw_error *err);
void gpw_dcgm_check_devices(struct gpw_package *p);
GPW_MUST_USE int gpw_dcgm_check_digest(struct gpw_package *p, struct gpw_error *err);
GPW_MUST_USE int gpw_dcgm_validate_windows(struct gpw_package *p, struct gpw_error *err);
void gpw_dcgm_check_evidence(struct gpw_package *p);

/* Records "code: subject" among the failures. subject may be NULL. */
void gpw_dcgm_fail(struct gpw_package *p, struct gpw_site site, const char *code,
		   const char *subject);

/* Adds the device if it is new. NULL: out of memory, which the package remembers. */
struct gpw_dcgm_device *gpw_dcgm_device(struct gpw_package *p, struct gpw_span host, int64_t index);

/* A cell of timestamp_unix. */
bool gpw_dcgm_read_time(struct gpw_span cell, int64_t *t_ns);

/* Between the two points that bracket the span. */
int64_t gpw_dcgm_longest_gap_ns(const struct gpw_series *scrapes, struct gpw_interval span);

/* True if both name one benchmark type and concurrency. */
bool gpw_dcgm_same_window(const cJSON *a, const cJSON *b);

/* False if links lead the path out of --logs-root. */
bool gpw_dcgm_is_under_root(const struct gpw_package *p, const char *path);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Runs a command under a sampler, and leaves a run's folder. See power-record(1). */
#ifndef GPW_RECORD_RECORD_H
#define GPW_RECORD_RECORD_H

#include "base/names.h"
#include "base/options.h"

struct gpw_record_request {
	const char *const *argv; /* ends with NULL; only gpw_record() has one */
	const char *folder;
	const char *host;
	bool per_host;		 /* record in a subfolder named after the host */
	bool bystander;		 /* another task records this host */
	const char *role;	 /* may be NULL */
	const char *sampler;	 /* a shell command; NULL finds one */
	const char *own_sampler; /* the program power-sample, for when no vendor's tool answers */
	const struct gpw_names *gpus; /* indices, PCI addresses or render nodes; none for all */
	const char *gpus_text;	      /* as they were given, or NULL */
	const char *sysfs;
	const char *job, *step; /* the scheduler's ids for it, or NULL */
	int64_t interval_ns, start_timeout_ns, max_duration_ns;
	int64_t stop_timeout_ns; /* for gpw_record_stop(), -1 keeps that of the start */
	bool has_interval;	 /* the user gave it */
	bool require_power, trace, rotate, no_serials;

	/* Told of each trouble that the run goes on after. */
	void (*warn)(void *context, const struct gpw_error *trouble);
	void *context;
};

/*
 * *wait_status is the command's, or that of a death by the signal that came before its start.
 * -1: the command was not run. This takes over the process's signals for good, and forks, so it is
 * for the main function of a program with one thread.
 */
GPW_MUST_USE int gpw_record(const struct gpw_record_request *request, int *wait_status,
			    struct gpw_error *err);

/*
 * Leaves a recorder running on its own, and returns once it has its first samples. It is for the
 * same kind of program. -1: nothing is being recorded.
 */
GPW_MUST_USE int gpw_record_start(const struct gpw_record_request *request, struct gpw_error *err);

/* Ends what that left running for the folder and this host. -1: there is no whole recording. */
GPW_MUST_USE int gpw_record_stop(const struct gpw_record_request *request, struct gpw_error *err);

#endif

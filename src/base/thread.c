/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "base/thread.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

#define LEAST_SHARED_ROWS 30000

bool gpw_has_second_core(void)
{
	cpu_set_t cores;

	/* The call fails on a machine with more cores than the set holds. */
	return sched_getaffinity(0, sizeof cores, &cores) < 0 || CPU_COUNT(&cores) > 1;
}

bool gpw_thread_start(pthread_t *thread, void *(*work)(void *context), void *context)
{
	sigset_t all;
	sigset_t before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	bool started = pthread_create(thread, NULL, work, context) == 0;

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return started;
}

struct jobs {
	bool (*job)(void *context, size_t i);
	void *context;
	size_t count;
	atomic_size_t next;
	atomic_bool failed;
};

static void *take_jobs(void *context)
{
	struct jobs *jobs = context;

	for (size_t i; (i = atomic_fetch_add(&jobs->next, 1)) < jobs->count;)
		if (!jobs->job(jobs->context, i))
			atomic_store(&jobs->failed, true);
	return NULL;
}

bool gpw_share_jobs(bool (*job)(void *context, size_t i), void *context, size_t count, size_t rows)
{
	struct jobs jobs = { .job = job, .context = context, .count = count };
	pthread_t helper;
	bool has_helper = count > 1 && rows >= LEAST_SHARED_ROWS && gpw_has_second_core() &&
			  gpw_thread_start(&helper, take_jobs, &jobs);

	take_jobs(&jobs);
	if (has_helper)
		pthread_join(helper, NULL);
	return !atomic_load(&jobs.failed);
}

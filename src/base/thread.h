/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The use of a second core. */
#ifndef GPW_BASE_THREAD_H
#define GPW_BASE_THREAD_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

bool gpw_has_second_core(void);

/* The thread takes no signals: they are for the caller's own. False if it cannot be had. */
bool gpw_thread_start(pthread_t *thread, void *(*work)(void *context), void *context);

/*
 * Calls job(context, i) once for each i under count, in any order, and on two threads if the jobs'
 * `rows` in all make that pay. False if any call was.
 */
bool gpw_share_jobs(bool (*job)(void *context, size_t i), void *context, size_t count, size_t rows);

#endif

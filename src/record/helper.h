/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * A shell command that cannot outlive its caller. It runs under a keeper process, which ends it and
 * all its descendants when a pipe from the caller closes, as it does even after SIGKILL.
 */
#ifndef GPW_RECORD_HELPER_H
#define GPW_RECORD_HELPER_H

#include <sys/types.h>

#include "base/buffer.h"

/* A zeroed helper is not running. */
struct gpw_helper {
	pid_t keeper;
	int lifeline_fd, out_fd, err_fd;
	char last_words[256]; /* its latest line of complaint */
};

/* The command runs unbuffered and in UTC, and reads nothing. */
GPW_MUST_USE int gpw_helper_start(struct gpw_helper *h, const char *command, struct gpw_error *err);

/* Adds to `out` what has come, without waiting. False once all is read and it has ended. */
bool gpw_helper_read(struct gpw_helper *h, struct gpw_buffer *out);

/* Keeps the last line of text that is not blank as the last words. */
void gpw_helper_hear(struct gpw_helper *h, struct gpw_span text);

/* Ends it within half a second. Gives its status as a shell would, or -1 if there is none. */
int gpw_helper_stop(struct gpw_helper *h);

/* A status from waitpid(), as a shell gives it. */
int gpw_shell_status(int wait_status);

bool gpw_is_on_path(const char *program);

#endif

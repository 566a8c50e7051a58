/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The recorded command, and the signals that are meant for it. */
#ifndef GPW_RECORD_COMMAND_H
#define GPW_RECORD_COMMAND_H

#include <signal.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/span.h"

struct gpw_command {
	int signal_fd;
	sigset_t callers_mask;
	struct sigaction callers_sigchld;
	int cancelled_by; /* the first signal that asked for an end, or 0 */

	pid_t pid;		  /* 0 unless it runs */
	int64_t start_ns, end_ns; /* since 1970; 0 until then */
	int wait_status;
};

/* So that no file of ours takes a closed stream's number. A command finds it closed still. */
void gpw_hold_standard_streams(void);

/* Blocks the signals for good, so that they come through signal_fd. */
GPW_MUST_USE int gpw_command_prepare(struct gpw_command *c, struct gpw_error *err);

/* Runs argv as the caller's parent would have. A failure leaves a shell's 126 or 127 as status. */
GPW_MUST_USE int gpw_command_start(struct gpw_command *c, const char *const *argv,
				   struct gpw_error *err);

/* Passes on the signals that have come, and notes the command's end. Does not wait. */
void gpw_command_attend(struct gpw_command *c);

#endif

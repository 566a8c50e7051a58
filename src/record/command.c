/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "record/command.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "record/clock.h"

void gpw_hold_standard_streams(void)
{
	int fd;

	do
		fd = open("/dev/null", O_RDWR | O_CLOEXEC);
	while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

int gpw_command_prepare(struct gpw_command *c, struct gpw_error *err)
{
	static const int passed_on[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };
	struct sigaction action;
	sigset_t set;

	gpw_hold_standard_streams();
	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	for (size_t i = 0; i < GPW_COUNT(passed_on); i++)
		if (sigaction(passed_on[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&set, passed_on[i]);
	c->signal_fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	if (c->signal_fd < 0)
		return gpw_fail_errno(err, NULL, "watch for signals");
	/* These two are to be failed writes. */
	sigaddset(&set, SIGPIPE);
	sigaddset(&set, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &set, &c->callers_mask);
	/* While SIGCHLD is ignored, exit statuses are thrown away. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &c->callers_sigchld);
	return 0;
}

static _Noreturn void become(const struct gpw_command *c, const char *const *argv, pid_t parent,
			     int report_fd)
{
	/* execvp() changes nothing, but its prototype is older than const. */
	union {
		const char *const *given;
		char *const *taken;
	} words = { argv };

	/* SIGKILL is the one signal that the parent cannot pass on itself. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		_exit(126);
	sigaction(SIGCHLD, &c->callers_sigchld, NULL);
	sigprocmask(SIG_SETMASK, &c->callers_mask, NULL);
	execvp(words.taken[0], words.taken);

	int cause = errno;

	_exit(write(report_fd, &cause, sizeof cause) > 0 && cause == ENOENT ? 127 : 126);
}

/* Gives errno's value, or 0. */
static int spawn(struct gpw_command *c, const char *const *argv)
{
	pid_t parent = getpid();
	int report[2];

	if (pipe2(report, O_CLOEXEC) < 0)
		return errno;

	pid_t pid = fork();
	int cause = errno;

	if (pid == 0)
		become(c, argv, parent, report[1]);
	close(report[1]);
	if (pid > 0 && read(report[0], &cause, sizeof cause) <= 0) {
		c->pid = pid;
		cause = 0;
	} else if (pid > 0) {
		waitpid(pid, &c->wait_status, 0);
	}
	close(report[0]);
	return cause;
}

int gpw_command_start(struct gpw_command *c, const char *const *argv, struct gpw_error *err)
{
	c->wait_status = W_EXITCODE(126, 0);
	c->start_ns = gpw_clock_ns(CLOCK_REALTIME);

	int cause = spawn(c, argv);

	if (!cause)
		return 0;
	c->end_ns = c->start_ns;
	return gpw_fail(err, GPW_E_IO, argv[0], 0, "cannot run it: %s; check its name and mode",
			strerror(cause));
}

static void take_signal(struct gpw_command *c, const struct signalfd_siginfo *info)
{
	int number = (int)info->ssi_signo;
	/* A terminal's keys signal the whole foreground group, the command included. */
	bool has_it =
		info->ssi_code == SI_KERNEL && number != SIGHUP && getpgid(c->pid) == getpgrp();

	if (c->pid && !has_it)
		kill(c->pid, number);
	if (!c->cancelled_by && number != SIGUSR1 && number != SIGUSR2)
		c->cancelled_by = number;
}

void gpw_command_attend(struct gpw_command *c)
{
	struct signalfd_siginfo info;

	while (read(c->signal_fd, &info, sizeof info) > 0)
		if (info.ssi_signo != SIGCHLD)
			take_signal(c, &info);
	if (c->pid && waitpid(c->pid, &c->wait_status, WNOHANG) == c->pid) {
		c->end_ns = gpw_clock_ns(CLOCK_REALTIME);
		c->pid = 0;
	}
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "record/helper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/number.h"
#include "record/clock.h"

#define GRACE_MS 150
#define STOP_NS (500 * GPW_NS_PER_MS)
#define STEP_MS 2

int gpw_shell_status(int wait_status)
{
	return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

static _Noreturn void run_shell(const char *command)
{
	sigset_t none;

	setpgid(0, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	close(STDIN_FILENO);
	if (open("/dev/null", O_RDONLY) == STDIN_FILENO && setenv("TZ", "UTC", 1) == 0 &&
	    setenv("PYTHONUNBUFFERED", "1", 1) == 0)
		execl("/bin/sh", "sh", "-c", command, (char *)NULL);
	_exit(127);
}

/* Reaches those that left the process group: as orphans they become the keeper's children. */
static void kill_children(void)
{
	char text[4096];
	int fd = open("/proc/thread-self/children", O_RDONLY);

	if (fd < 0)
		return;

	ssize_t n = read(fd, text, sizeof text);
	struct gpw_span rest = { text, n > 0 ? (size_t)n : 0 };
	int64_t pid;

	close(fd);
	/* Each id ends in a blank, so one without was cut. */
	for (struct gpw_span word; gpw_span_next_word(&rest, &word);)
		if (word.p + word.n < text + n && gpw_parse_int64(word, &pid) && pid > 1)
			kill((pid_t)pid, SIGKILL);
}

/* Leaves the child unreaped, so that its id still names its group and no other. */
static bool has_ended(pid_t child)
{
	siginfo_t info = { 0 };

	return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid;
}

static void await_end_or_hangup(pid_t child)
{
	struct signalfd_siginfo info;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);

	struct pollfd fds[] = { { STDIN_FILENO, POLLIN, 0 }, { signalfd(-1, &set, 0), POLLIN, 0 } };

	while (!has_ended(child) && !fds[0].revents)
		if (poll(fds, 2, -1) > 0 && fds[1].revents &&
		    read(fds[1].fd, &info, sizeof info) < 0)
			return;
}

static int end_family(pid_t child)
{
	int status = 0;

	kill(-child, SIGTERM);
	for (int waited_ms = 0; waited_ms < GRACE_MS && !has_ended(child); waited_ms += STEP_MS)
		poll(NULL, 0, STEP_MS);
	kill(-child, SIGKILL);
	kill_children();
	waitpid(child, &status, 0);
	do
		kill_children();
	while (wait(NULL) > 0);
	return gpw_shell_status(status);
}

/* In a session and under a name of its own, it escapes what is aimed at the caller. */
static _Noreturn void keep(const char *command, int lifeline_fd, int out_fd, int err_fd)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setsid();
	prctl(PR_SET_NAME, "gpw-keeper");
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	dup2(lifeline_fd, STDIN_FILENO);
	dup2(out_fd, STDOUT_FILENO);
	dup2(err_fd, STDERR_FILENO);
	closefrom(STDERR_FILENO + 1);

	pid_t child = fork();

	if (child < 0)
		_exit(126);
	if (child == 0)
		run_shell(command);
	setpgid(child, child);
	await_end_or_hangup(child);
	_exit(end_family(child));
}

static void close_all(const int *fds, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (fds[i] >= 0)
			close(fds[i]);
}

int gpw_helper_start(struct gpw_helper *h, const char *command, struct gpw_error *err)
{
	int life[] = { -1, -1 }, out[] = { -1, -1 }, errors[] = { -1, -1 };
	pid_t keeper = -1;

	if (pipe2(life, O_CLOEXEC) == 0 && pipe2(out, O_CLOEXEC) == 0 &&
	    pipe2(errors, O_CLOEXEC) == 0)
		keeper = fork();
	if (keeper == 0)
		keep(command, life[0], out[1], errors[1]);
	if (keeper < 0)
		gpw_error_set_errno(err, NULL, "start a process");
	close_all((int[]){ life[0], out[1], errors[1] }, 3);
	if (keeper < 0) {
		close_all((int[]){ life[1], out[0], errors[0] }, 3);
		return -1;
	}
	*h = (struct gpw_helper){
		.keeper = keeper, .lifeline_fd = life[1], .out_fd = out[0], .err_fd = errors[0]
	};
	fcntl(h->out_fd, F_SETFL, O_NONBLOCK);
	fcntl(h->err_fd, F_SETFL, O_NONBLOCK);
	return 0;
}

void gpw_helper_hear(struct gpw_helper *h, struct gpw_span text)
{
	for (struct gpw_span line; gpw_span_next_item(&text, '\n', &line);) {
		line.n -= line.n && line.p[line.n - 1] == '\r';
		if (line.n)
			snprintf(h->last_words, sizeof h->last_words, "%.*s", (int)line.n, line.p);
	}
}

bool gpw_helper_read(struct gpw_helper *h, struct gpw_buffer *out)
{
	char bytes[64 << 10];
	ssize_t n = read(h->out_fd, bytes, sizeof bytes);
	bool more = n > 0 || (n < 0 && errno == EAGAIN);

	if (n > 0)
		gpw_buffer_add(out, (struct gpw_span){ bytes, (size_t)n });
	n = read(h->err_fd, bytes, sizeof bytes);
	if (n > 0)
		gpw_helper_hear(h, (struct gpw_span){ bytes, (size_t)n });
	return more;
}

int gpw_helper_stop(struct gpw_helper *h)
{
	int64_t deadline_ns = gpw_deadline_in(STOP_NS);
	int status = 0;
	pid_t ended;

	if (!h->keeper)
		return -1;
	close(h->lifeline_fd);
	/* A process stuck in the driver dies only when it comes out; the keeper stays for that. */
	while (!(ended = waitpid(h->keeper, &status, WNOHANG)) && !gpw_deadline_passed(deadline_ns))
		poll(NULL, 0, STEP_MS);
	close_all((int[]){ h->out_fd, h->err_fd }, 2);
	h->keeper = 0;
	return ended > 0 ? gpw_shell_status(status) : -1;
}

bool gpw_is_on_path(const char *program)
{
	struct gpw_span rest = gpw_span_of(getenv("PATH"));
	struct gpw_buffer path = { 0 };
	bool found = false;

	for (struct gpw_span folder; !found && gpw_span_next_item(&rest, ':', &folder);) {
		gpw_buffer_set(&path, folder);
		gpw_buffer_printf(&path, "%s%s", folder.n ? "/" : "", program);
		found = access(gpw_buffer_text(&path), X_OK) == 0;
	}
	gpw_buffer_free(&path);
	return found;
}

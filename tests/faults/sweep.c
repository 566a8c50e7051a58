/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * Before the tool's main() this forks one healthy run, and then one for each step of the fault
 * that FAULT names: allocation, memory, read, write, kill, or cut, of the file FAULT_FILE. With
 * FAULT_RUNS it takes about that many steps, spread evenly and picked by GPW_SEED.
 *
 * A run finds the folder "o" as a copy of "before", and its out, err and status go there too. The
 * folder of each different outcome is kept as outcomes/N, where 0 is the healthy one, and the file
 * "steps" has a line "STEP N" for each run.
 */
#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fault.h"

#define HANG_S 60
#define MOST_OUTCOMES 20000

static uint64_t digests[MOST_OUTCOMES];
static size_t outcomes;

static void must(bool done, const char *what)
{
	if (!done)
		err(125, "sweep: %s", what);
}

static long setting(const char *name, long otherwise)
{
	const char *text = getenv(name);

	return text && *text ? strtol(text, NULL, 10) : otherwise;
}

static enum fault_kind kind_named(const char *name)
{
	static const char *const names[] = {
		[FAULT_ALLOCATION] = "allocation", [FAULT_MEMORY] = "memory", [FAULT_READ] = "read",
		[FAULT_WRITE] = "write",	   [FAULT_KILL] = "kill",     [FAULT_CUT] = "cut",
	};

	for (enum fault_kind kind = FAULT_ALLOCATION; name && kind <= FAULT_CUT; kind++)
		if (strcmp(name, names[kind]) == 0)
			return kind;
	errx(125, "sweep: FAULT names no fault");
}

static int is_file(const struct dirent *entry)
{
	return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static void each_file(const char *folder, void (*visit)(const char *path, void *context),
		      void *context)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, is_file, alphasort);
	char path[PATH_MAX];

	must(count >= 0, folder);
	for (int i = 0; i < count; i++) {
		snprintf(path, sizeof path, "%s/%s", folder, entries[i]->d_name);
		visit(path, context);
		free(entries[i]);
	}
	free(entries);
}

static void copy_in(const char *path, void *context)
{
	char block[PATH_MAX];

	(void)context;
	snprintf(block, sizeof block, "o%s", strchr(path, '/'));

	int from = open(path, O_RDONLY);
	int to = open(block, O_WRONLY | O_CREAT, 0666);

	for (ssize_t n; (n = read(from, block, sizeof block)) != 0;)
		must(n > 0 && write(to, block, (size_t)n) == n, path);
	close(from);
	close(to);
}

static void add_to_digest(const char *path, void *digest)
{
	char block[4096];
	int fd = open(path, O_RDONLY);

	fault_digest(digest, path, strlen(path) + 1);
	for (ssize_t n; (n = read(fd, block, sizeof block)) != 0;
	     fault_digest(digest, block, (size_t)n))
		must(n > 0, path);
	close(fd);
}

static void discard(const char *path, void *context)
{
	(void)context;
	must(unlink(path) == 0, path);
}

static void redirect(int fd, const char *path)
{
	int file = open(path, O_WRONLY | O_CREAT, 0666);

	must(file >= 0 && dup2(file, fd) == fd && close(file) == 0, path);
}

static void append_line(const char *path, const char *text)
{
	FILE *file = fopen(path, "a");

	must(file && fprintf(file, "%s\n", text) > 0 && fclose(file) == 0, path);
}

static void keep_outcome(long step, int status)
{
	uint64_t digest = 1;
	size_t number = 0;
	char text[64];

	snprintf(text, sizeof text, "%d",
		 WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
	append_line("o/status", text);
	each_file("o", add_to_digest, &digest);
	while (number < outcomes && digests[number] != digest)
		number++;
	if (number < outcomes) {
		each_file("o", discard, NULL);
	} else {
		snprintf(text, sizeof text, "outcomes/%zu", number);
		must(outcomes < MOST_OUTCOMES && rename("o", text) == 0 && mkdir("o", 0777) == 0,
		     text);
		digests[outcomes++] = digest;
	}
	snprintf(text, sizeof text, "%ld %zu", step, number);
	append_line("steps", text);
}

/* A tool's own children are spared. */
static void disarm(void)
{
	fault.kind = FAULT_NONE;
}

/* True in the run's own process, which goes on to main(). */
static bool run(enum fault_kind kind, long step)
{
	int status = 0;

	each_file("before", copy_in, NULL);
	*fault.steps = 0;

	pid_t pid = fork();

	if (pid == 0) {
		redirect(STDOUT_FILENO, "o/out");
		redirect(STDERR_FILENO, "o/err");
		alarm(HANG_S);
		pthread_atfork(NULL, NULL, disarm);
		fault.step = step;
		fault.kind = kind;
		return true;
	}
	must(pid > 0 && waitpid(pid, &status, 0) == pid, "fork");
	keep_outcome(step, status);
	return false;
}

static long count_steps(const char *cut)
{
	struct stat st;

	if (!cut)
		return *fault.steps;
	must(stat(cut, &st) == 0, cut);
	return st.st_size;
}

__attribute__((constructor)) static void sweep(void)
{
	enum fault_kind kind = kind_named(getenv("FAULT"));
	const char *cut = kind == FAULT_CUT ? getenv("FAULT_FILE") : NULL;
	unsigned seed = (unsigned)setting("GPW_SEED", 1);

	unsetenv("LD_PRELOAD");
	fault.no_tmpfile = setting("FAULT_NO_TMPFILE", 0);
	fault.steps = mmap(NULL, sizeof *fault.steps, PROT_READ | PROT_WRITE,
			   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	must(fault.steps != MAP_FAILED && mkdir("outcomes", 0777) == 0, "outcomes");
	if (run(kind, -1))
		return;

	long steps = count_steps(cut);
	long runs = setting("FAULT_RUNS", 0);
	long stride = runs > 0 && runs < steps ? (steps + runs - 1) / runs : 1;

	/* From the end, so that a file only ever gets shorter. */
	for (long top = steps - 1; top >= 0; top -= stride) {
		long step = top - rand_r(&seed) % stride;

		must(!cut || step < 0 || truncate(cut, step) == 0, "truncate");
		if (step >= 0 && run(kind, step))
			return;
	}
	_exit(0);
}

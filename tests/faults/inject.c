/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The C library's functions that a fault strikes. Its own stdio does not come through here. */
#undef _FORTIFY_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fault.h"

struct fault fault;
static _Thread_local bool is_spared;

/* The function that this file hides. The headers give some of them a second name, with 64. */
#define NEXT(function, symbol)                                   \
	__extension__({                                          \
		static void *_Atomic next;                       \
		(__typeof__(&(function)))look_up(&next, symbol); \
	})

static void *look_up(void *_Atomic *known, const char *symbol)
{
	if (!atomic_load(known))
		atomic_store(known, dlsym(RTLD_NEXT, symbol));
	return atomic_load(known);
}

/* Takes a step, if the fault is of this kind. True at the fault's step, or if `lasts`, after it. */
static bool strikes(enum fault_kind kind, bool lasts, int number)
{
	if (fault.kind != kind || is_spared)
		return false;

	long step = (*fault.steps)++;

	if (fault.step < 0 || step < fault.step || (step > fault.step && !lasts))
		return false;
	errno = number;
	return true;
}

/* libarchive meets some of its own failures with exit(1), and some with a crash. */
static bool allocation_fails(const void *caller)
{
	Dl_info from;

	return (strikes(FAULT_ALLOCATION, false, ENOMEM) || strikes(FAULT_MEMORY, true, ENOMEM)) &&
	       !(dladdr(caller, &from) && strstr(from.dli_fname, "libarchive"));
}

static bool read_fails(void)
{
	return strikes(FAULT_READ, false, EIO);
}

/* A path that has failed once fails for good. */
static bool path_fails(const char *path)
{
	static _Atomic uint64_t failed;
	uint64_t digest = 1;

	fault_digest(&digest, path, strlen(path));
	if (read_fails())
		failed = digest;
	if (failed == digest)
		errno = EIO;
	return failed == digest;
}

static bool write_fails(void)
{
	if (strikes(FAULT_KILL, false, 0))
		raise(SIGKILL);
	return strikes(FAULT_WRITE, true, ENOSPC);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
void *malloc(size_t bytes)
{
	return allocation_fails(__builtin_return_address(0)) ? NULL : NEXT(malloc, "malloc")(bytes);
}

void *calloc(size_t count, size_t bytes)
{
	return allocation_fails(__builtin_return_address(0)) ? NULL
							     : NEXT(calloc, "calloc")(count, bytes);
}

void *realloc(void *block, size_t bytes)
{
	return allocation_fails(__builtin_return_address(0))
		       ? NULL
		       : NEXT(realloc, "realloc")(block, bytes);
}

void *aligned_alloc(size_t alignment, size_t bytes)
{
	return allocation_fails(__builtin_return_address(0))
		       ? NULL
		       : NEXT(aligned_alloc, "aligned_alloc")(alignment, bytes);
}

/* A sanitizer's own would not call realloc(). */
void *reallocarray(void *block, size_t count, size_t bytes)
{
	return __builtin_mul_overflow(count, bytes, &bytes) ? NULL : realloc(block, bytes);
}

/* A sanitizer calls this as a thread starts, and aborts if it fails. */
int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes)
{
	is_spared = true;

	int number = NEXT(pthread_getattr_np, "pthread_getattr_np")(thread, attributes);

	is_spared = false;
	return number;
}

int open(const char *path, int flags, ...)
{
	bool nameless = (flags & O_TMPFILE) == O_TMPFILE;
	bool creates = nameless || flags & O_CREAT;
	va_list args;

	va_start(args, flags);

	mode_t mode = creates ? va_arg(args, mode_t) : 0;

	va_end(args);
	if (nameless && fault.no_tmpfile) {
		errno = EOPNOTSUPP;
		return -1;
	}
	if (creates ? write_fails() : path_fails(path))
		return -1;
	return NEXT(open, "open64")(path, flags, mode);
}

int stat(const char *path, struct stat *st)
{
	return path_fails(path) ? -1 : NEXT(stat, "stat64")(path, st);
}

ssize_t read(int fd, void *into, size_t room)
{
	return read_fails() ? -1 : NEXT(read, "read")(fd, into, room);
}

ssize_t pread(int fd, void *into, size_t room, off_t offset)
{
	return read_fails() ? -1 : NEXT(pread, "pread64")(fd, into, room, offset);
}

DIR *opendir(const char *path)
{
	return path_fails(path) ? NULL : NEXT(opendir, "opendir")(path);
}

struct dirent *readdir(DIR *dir)
{
	return read_fails() ? NULL : NEXT(readdir, "readdir64")(dir);
}

/* A write is short, as any may be, so that a fault finds part of its text written. */
ssize_t write(int fd, const void *bytes, size_t n)
{
	if ((fault.kind == FAULT_WRITE || fault.kind == FAULT_KILL) && n > 64)
		n /= 2;
	return write_fails() ? -1 : NEXT(write, "write")(fd, bytes, n);
}

/* No test outlives a crash of the machine, so none waits for the disk. */
int fsync(int fd)
{
	(void)fd;
	return write_fails() ? -1 : 0;
}

int fchmod(int fd, mode_t mode)
{
	return write_fails() ? -1 : NEXT(fchmod, "fchmod")(fd, mode);
}

int linkat(int from_fd, const char *from, int to_fd, const char *to, int flags)
{
	return write_fails() ? -1 : NEXT(linkat, "linkat")(from_fd, from, to_fd, to, flags);
}

int rename(const char *from, const char *to)
{
	return write_fails() ? -1 : NEXT(rename, "rename")(from, to);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

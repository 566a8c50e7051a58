/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A zip or tar archive as a tree of files, in which a.tar.gz/run/x.csv is a path. */
#ifndef GPW_IO_ARCHIVE_H
#define GPW_IO_ARCHIVE_H

#include "io/file.h"

struct gpw_archive;

/* By name, since checkpoints and much else are zip files too. */
bool gpw_archive_is_named(const char *path);

/* By the bytes that it starts with, once unpacked. */
bool gpw_starts_as_archive(struct gpw_span head);

/* By its first bytes, packed or not. False for a pipe or "-", which a look would use up. */
bool gpw_file_is_archive(struct gpw_file file);

/*
 * Reads the archive to its end, so that nothing comes from one that is cut or
 * corrupt. GPW_E_FORMAT: it is no archive.
 */
GPW_MUST_USE int gpw_archive_open(struct gpw_archive **out, struct gpw_file file,
				  struct gpw_error *err);

/* The archive's own path is a folder here, and paths outside it are the file system's. */
const struct gpw_tree *gpw_archive_tree(const struct gpw_archive *archive);

/* Opening is the first hold. These two are for one thread. All three take NULL. */
struct gpw_archive *gpw_archive_hold(struct gpw_archive *archive);
void gpw_archive_release(struct gpw_archive *archive);

#endif

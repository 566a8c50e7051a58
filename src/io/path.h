/* SPDX-License-Identifier: GPL-3.0-or-later */
/* File names. */
#ifndef GPW_IO_PATH_H
#define GPW_IO_PATH_H

#include "base/names.h"
#include "base/options.h"
#include "base/pool.h"

enum gpw_path_kind {
	GPW_PATH_ABSENT,
	GPW_PATH_FILE,
	GPW_PATH_FOLDER,
	GPW_PATH_OTHER,	  /* a pipe, a device or "-" */
	GPW_PATH_UNKNOWN, /* the file system fails, as errno tells */
};

enum gpw_path_kind gpw_path_kind(const char *path);

/* True if both name one regular file. The second may be "-", for standard input. */
bool gpw_path_is_same(const char *a, const char *b);

/* Adds the file to a set. 1: it was there, under any name. 0: it was not, or is no file. */
GPW_MUST_USE int gpw_file_set_add(struct gpw_names *files, const char *path, struct gpw_error *err);

/* The last component. */
const char *gpw_path_name(const char *path);

/* Up to and with the last slash; empty for a bare name. */
struct gpw_span gpw_path_folder(const char *path);

/* What a file's name may end in beyond its own extension: "", ".gz", ".zst", ".xz" and ".bz2". */
#define GPW_PACKINGS 5
extern const char *const gpw_packings[GPW_PACKINGS];

/* The last component, without its packing. */
struct gpw_span gpw_path_unpacked_name(const char *path);

/* The same, also without a packing that cannot be read, such as ".lz4". */
struct gpw_span gpw_path_bare_name(const char *path);

/* True for a name such as README.md or libx.so.1, which no folder, result or trace has. */
bool gpw_path_is_bystander(const char *path);

/* The path without its extension, nor the packing after that. */
struct gpw_span gpw_path_stem(const char *path);

/* The path without "./" and doubled slashes, as Python's pathlib prints it. */
const char *gpw_path_tidy(struct gpw_pool *pool, const char *path);

/* folder/name, tidied. */
const char *gpw_path_join(struct gpw_pool *pool, const char *folder, const char *name);

/* The part of paths->v[which] that tells it from the others, in whole words. */
struct gpw_span gpw_path_difference(const struct gpw_strings *paths, size_t which);

#endif

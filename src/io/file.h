/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A file on disk or in an archive, and what can be asked of either. */
#ifndef GPW_IO_FILE_H
#define GPW_IO_FILE_H

#include "io/json.h"
#include "io/path.h"

/* The files within an archive. Its functions may be called from several threads at once. */
struct gpw_tree {
	enum gpw_path_kind (*kind)(const struct gpw_tree *tree, const char *path);
	int (*open)(const struct gpw_tree *tree, const char *path, struct gpw_stream **out,
		    struct gpw_error *err);
	/* Adds the names in a folder, in any order. */
	int (*list)(const struct gpw_tree *tree, const char *folder, struct gpw_strings *names,
		    struct gpw_pool *pool, struct gpw_error *err);
	bool (*was_replaced)(const struct gpw_tree *tree, const char *path);
	/* The target of a link that cannot be followed, or NULL. */
	const char *(*dead_link)(const struct gpw_tree *tree, const char *path);
};

/* Borrows both members. A NULL path stands for no file. */
struct gpw_file {
	const struct gpw_tree *tree; /* NULL for the file system */
	const char *path;
};

struct gpw_files {
	struct gpw_file *v;
	size_t n, cap;
};

static inline struct gpw_file gpw_on_disk(const char *path)
{
	return (struct gpw_file){ NULL, path };
}

/* Another path in the same archive, or on the same file system. */
static inline struct gpw_file gpw_file_at(struct gpw_file neighbour, const char *path)
{
	return (struct gpw_file){ neighbour.tree, path };
}

/* Adds paths of the file system. False: out of memory. */
bool gpw_files_add_paths(struct gpw_files *files, const char *const *paths, size_t count);

enum gpw_path_kind gpw_file_type(struct gpw_file file);
/* True also where the file system cannot tell, so that its failure shows when the file is read. */
bool gpw_file_exists(struct gpw_file file);

/*
 * True if its archive had an earlier member of this name, whose bytes are lost. They are not lost
 * if the later member repeats or continues them. False on disk.
 */
bool gpw_file_was_replaced(struct gpw_file file);

/*
 * For an entry of a folder that is absent all the same, such as a dead link. Fails with the cause,
 * unless it is plain that nothing is lost, as with a link in a loop or a stale "latest".
 */
GPW_MUST_USE int gpw_file_check_absent(struct gpw_file file, struct gpw_error *err);

/* As gpw_input_open() and gpw_json_read_all(). */
GPW_MUST_USE int gpw_file_open(struct gpw_input **out, struct gpw_file file, struct gpw_error *err);
GPW_MUST_USE int gpw_file_load_json(cJSON **out, struct gpw_file file, size_t max_items,
				    struct gpw_error *err);

/* The path of the file whose name is this one's stem and then `suffix`, packed or not; or NULL. */
const char *gpw_file_sibling(struct gpw_pool *pool, struct gpw_file file, const char *suffix);
/* folder/name, unless there is nothing: then NULL. */
const char *gpw_file_find(struct gpw_pool *pool, struct gpw_file folder, const char *name);

/* The one folder lister. Makes *names the entries, but for hidden ones, in the order of their
 * bytes. */
GPW_MUST_USE int gpw_file_list_names(struct gpw_strings *names, struct gpw_pool *pool,
				     struct gpw_file folder, struct gpw_error *err);
/* The same, as paths that start with the folder's. */
GPW_MUST_USE int gpw_file_list(struct gpw_strings *paths, struct gpw_pool *pool,
			       struct gpw_file folder, struct gpw_error *err);

/* The SHA-256 of a file's stored bytes, in hexadecimal. */
GPW_MUST_USE int gpw_file_sha256(char hex[65], struct gpw_file file, struct gpw_error *err);
void gpw_span_sha256(char hex[65], struct gpw_span bytes);
/* 1: unpacked, `copy` holds the bytes that `original` starts with, and no others. 0: it does not,
 * or is empty. */
GPW_MUST_USE int gpw_file_is_copy(struct gpw_file copy, struct gpw_file original,
				  struct gpw_error *err);
/* 1: the two files are stored as the same bytes. 0: they are not. */
GPW_MUST_USE int gpw_file_same_bytes(struct gpw_file a, struct gpw_file b, struct gpw_error *err);

#endif

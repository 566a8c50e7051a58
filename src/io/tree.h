/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Files by path: those of the file system, for which a tree is NULL, or those within an archive. */
#ifndef GPW_IO_TREE_H
#define GPW_IO_TREE_H

#include "io/json.h"
#include "io/path.h"

/* Its functions may be called from several threads at once. */
struct gpw_tree {
	enum gpw_path_kind (*kind)(const struct gpw_tree *tree, const char *path);
	int (*open)(const struct gpw_tree *tree, const char *path, struct gpw_stream **out,
		    struct gpw_error *err);
	/* Adds the names in a folder, in any order. */
	int (*list)(const struct gpw_tree *tree, const char *folder, struct gpw_strings *names,
		    struct gpw_pool *pool, struct gpw_error *err);
};

enum gpw_path_kind gpw_tree_kind(const struct gpw_tree *tree, const char *path);

/* True also where the file system cannot tell, so that its failure shows when the file is read. */
bool gpw_tree_has_file(const struct gpw_tree *tree, const char *path);

/* As gpw_input_open() and gpw_json_read_all(). */
GPW_MUST_USE int gpw_tree_open(struct gpw_input **out, const struct gpw_tree *tree,
			       const char *path, struct gpw_error *err);
GPW_MUST_USE int gpw_tree_load_json(cJSON **out, const struct gpw_tree *tree, const char *path,
				    size_t max_items, struct gpw_error *err);

/* The file whose name is path's stem and then `suffix`, compressed or not; or NULL. */
const char *gpw_tree_sibling(struct gpw_pool *pool, const struct gpw_tree *tree, const char *path,
			     const char *suffix);

/* Makes *paths the folder's entries, but for hidden ones, in the order of their bytes. */
GPW_MUST_USE int gpw_tree_list(struct gpw_strings *paths, struct gpw_pool *pool,
			       const struct gpw_tree *tree, const char *folder,
			       struct gpw_error *err);

/* folder/name, unless the tree has nothing there: then NULL. */
const char *gpw_tree_find(struct gpw_pool *pool, const struct gpw_tree *tree, const char *folder,
			  const char *name);

/* The SHA-256 of a file's stored bytes, in hexadecimal. */
GPW_MUST_USE int gpw_tree_sha256(char hex[65], const struct gpw_tree *tree, const char *path,
				 struct gpw_error *err);

/* 1: the two files are stored as the same bytes. 0: they are not. */
GPW_MUST_USE int gpw_tree_same_bytes(const struct gpw_tree *tree, const char *a, const char *b,
				     struct gpw_error *err);

#endif

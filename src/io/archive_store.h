/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * The members of an archive, set aside to be read in any order. Their bytes go to a spool, packed
 * again so that it stays about as small as the archive. A member's name is only ever a key.
 */
#ifndef GPW_IO_ARCHIVE_STORE_H
#define GPW_IO_ARCHIVE_STORE_H

#include <zstd.h>

#include "base/names.h"
#include "io/path.h"
#include "io/spool.h"

#define GPW_STORE_BLOCK_BYTES ((size_t)64 << 10)
#define GPW_TAR_BLOCK_BYTES 512

struct gpw_member {
	enum gpw_path_kind kind; /* absent for a link that leads to no file */
	uint64_t start, end;	 /* a file's blocks in the spool */
	char *link;		 /* a symbolic link's target, or NULL */
	size_t parent;		 /* member 0 is the top folder */
	size_t child, sibling;	 /* 0 for none */
	bool is_dead_link;	 /* what it leads to is reached under no other name */
	bool was_replaced;	 /* an earlier file of its name had other bytes */
};

/* A zeroed store is empty. */
struct gpw_member_store {
	struct gpw_names names; /* of each member, its parent's number and its last component */
	GPW_ARRAY(struct gpw_member) members;
	struct gpw_spool spool;
	ZSTD_CCtx *packer;
};

/*
 * Finds or makes the member at a path shorter than PATH_MAX, with the folders above it. It is valid
 * until the next call; NULL when memory runs out.
 */
struct gpw_member *gpw_members_add(struct gpw_member_store *s, const char *path);

/* By the path that it has in the archive, or NULL. The store is not empty. */
const struct gpw_member *gpw_members_find(const struct gpw_member_store *s, const char *path);

/* The last component of its path. */
const char *gpw_members_name(const struct gpw_member_store *s, size_t number);

/* Adds at most GPW_STORE_BLOCK_BYTES to the member that was last begun. */
GPW_MUST_USE int gpw_members_write(struct gpw_member_store *s, struct gpw_member *m,
				   struct gpw_span block, struct gpw_error *err);

/* Follows the links, once all members are there. */
GPW_MUST_USE int gpw_members_finish(struct gpw_member_store *s, struct gpw_error *err);

GPW_MUST_USE int gpw_members_open(struct gpw_stream **out, const struct gpw_member_store *s,
				  const struct gpw_member *m, struct gpw_error *err);

/* 1: the file `later` starts with all the bytes of the file `earlier`. 0: it does not. */
GPW_MUST_USE int gpw_members_continues(const struct gpw_member_store *s,
				       const struct gpw_member *later,
				       const struct gpw_member *earlier, struct gpw_error *err);
void gpw_members_free(struct gpw_member_store *s);

bool gpw_starts_as_zip(struct gpw_span head);
bool gpw_starts_as_tar(struct gpw_span head);

/* Fills an empty store from a zip or tar archive. */
GPW_MUST_USE int gpw_members_read(struct gpw_member_store *s, struct gpw_input *in,
				  struct gpw_error *err);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "io/tree.h"

#include <dirent.h>
#include <errno.h>
#include <nettle/base16.h>
#include <nettle/sha2.h>

enum gpw_path_kind gpw_tree_kind(const struct gpw_tree *tree, const char *path)
{
	return tree ? tree->kind(tree, path) : gpw_path_kind(path);
}

bool gpw_tree_has_file(const struct gpw_tree *tree, const char *path)
{
	enum gpw_path_kind kind = gpw_tree_kind(tree, path);

	return kind == GPW_PATH_FILE || kind == GPW_PATH_UNKNOWN;
}

static int open_raw(struct gpw_stream **out, const struct gpw_tree *tree, const char *path,
		    struct gpw_error *err)
{
	return tree ? tree->open(tree, path, out, err) : gpw_stream_open(out, path, err);
}

int gpw_tree_open(struct gpw_input **out, const struct gpw_tree *tree, const char *path,
		  struct gpw_error *err)
{
	struct gpw_stream *stream;

	*out = NULL;
	if (open_raw(&stream, tree, path, err) < 0)
		return -1;
	return gpw_input_open_stream(out, stream, path, err);
}

int gpw_tree_load_json(cJSON **out, const struct gpw_tree *tree, const char *path, size_t max_items,
		       struct gpw_error *err)
{
	struct gpw_input *in;

	*out = NULL;
	if (gpw_tree_open(&in, tree, path, err) < 0)
		return -1;

	int rc = gpw_json_read_all(out, in, max_items, err);

	gpw_input_close(in);
	return rc;
}

const char *gpw_tree_sibling(struct gpw_pool *pool, const struct gpw_tree *tree, const char *path,
			     const char *suffix)
{
	struct gpw_span stem = gpw_path_stem(path);

	for (size_t i = 0; strcmp(path, "-") != 0 && i < GPW_PACKINGS; i++) {
		const char *sibling = gpw_pool_printf(pool, "%.*s%s%s", (int)stem.n, stem.p, suffix,
						      gpw_packings[i]);

		if (gpw_tree_has_file(tree, sibling))
			return sibling;
	}
	return NULL;
}

const char *gpw_tree_find(struct gpw_pool *pool, const struct gpw_tree *tree, const char *folder,
			  const char *name)
{
	const char *path = gpw_path_join(pool, folder, name);

	return gpw_tree_kind(tree, path) == GPW_PATH_ABSENT ? NULL : path;
}

static int list_folder(const char *folder, struct gpw_strings *names, struct gpw_pool *pool,
		       struct gpw_error *err)
{
	DIR *dir = opendir(folder);
	int rc = dir ? 0 : gpw_fail_errno(err, folder, "list it");

	while (rc == 0) {
		errno = 0;

		const struct dirent *entry = readdir(dir);

		if (!entry) {
			rc = errno ? gpw_fail_errno(err, folder, "list it") : 0;
			break;
		}
		if (!gpw_append(names, gpw_pool_copy(pool, entry->d_name)))
			rc = gpw_fail_memory(err);
	}
	if (dir)
		closedir(dir);
	return rc;
}

static int by_bytes(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

int gpw_tree_list(struct gpw_strings *paths, struct gpw_pool *pool, const struct gpw_tree *tree,
		  const char *folder, struct gpw_error *err)
{
	struct gpw_pool scratch = { 0 };
	size_t kept = 0;

	paths->n = 0;
	/* The folder's name may be one that could not be stored. */
	if (pool->failed)
		return gpw_fail_memory(err);

	int rc = tree ? tree->list(tree, folder, paths, &scratch, err)
		      : list_folder(folder, paths, &scratch, err);

	gpw_sort(paths, by_bytes);
	gpw_each (name, paths)
		if (**name && **name != '.')
			paths->v[kept++] =
				gpw_pool_copy(pool, gpw_path_join(&scratch, folder, *name));
	paths->n = kept;
	if (rc == 0 && (scratch.failed || pool->failed))
		rc = gpw_fail_memory(err);
	gpw_pool_free(&scratch);
	return rc;
}

int gpw_tree_sha256(char hex[65], const struct gpw_tree *tree, const char *path,
		    struct gpw_error *err)
{
	uint8_t block[1 << 16];
	struct sha256_ctx hash;
	struct gpw_stream *stream;
	ssize_t n;

	if (open_raw(&stream, tree, path, err) < 0)
		return -1;
	sha256_init(&hash);
	while ((n = stream->read(stream, (char *)block, sizeof block, err)) > 0)
		sha256_update(&hash, (size_t)n, block);
	stream->close(stream);
	if (n < 0)
		return gpw_fail(err, err->status, path, 0, "%s", err->text);
	sha256_digest(&hash, SHA256_DIGEST_SIZE, block);
	base16_encode_update(hex, SHA256_DIGEST_SIZE, block);
	hex[64] = '\0';
	return 0;
}

int gpw_tree_same_bytes(const struct gpw_tree *tree, const char *a, const char *b,
			struct gpw_error *err)
{
	char digests[2][65];

	if (gpw_tree_sha256(digests[0], tree, a, err) < 0 ||
	    gpw_tree_sha256(digests[1], tree, b, err) < 0)
		return -1;
	return strcmp(digests[0], digests[1]) == 0;
}

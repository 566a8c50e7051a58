/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Opens, lists and digests files, on disk or through an archive's tree. */
#include "io/file.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <stdio.h>
#include <unistd.h>

bool gpw_files_add_paths(struct gpw_files *files, const char *const *paths, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!gpw_append(files, gpw_on_disk(paths[i])))
			return false;
	return true;
}

enum gpw_path_kind gpw_file_type(struct gpw_file file)
{
	return file.tree ? file.tree->kind(file.tree, file.path) : gpw_path_kind(file.path);
}

bool gpw_file_exists(struct gpw_file file)
{
	enum gpw_path_kind kind = gpw_file_type(file);

	return kind == GPW_PATH_FILE || kind == GPW_PATH_UNKNOWN;
}

bool gpw_file_was_replaced(struct gpw_file file)
{
	return file.tree && file.tree->was_replaced(file.tree, file.path);
}

/* A "latest" link with an absolute path dies when its tree moves, and its target lies beside it. */
static bool is_moved_latest(struct gpw_file link, const char *target)
{
	struct gpw_span folder = gpw_path_folder(link.path);
	struct gpw_span name = gpw_span_of(target);
	char beside[2 * PATH_MAX];

	while (gpw_span_ends_nocase(name, "/"))
		name.n--;

	const char *slash = memrchr(name.p, '/', name.n);

	if (!slash || !gpw_span_holds_nocase(gpw_span_of(gpw_path_name(link.path)), "latest"))
		return false;
	name = gpw_span_from(name, (size_t)(slash + 1 - name.p));
	snprintf(beside, sizeof beside, "%.*s%.*s", (int)folder.n, folder.p, (int)name.n, name.p);
	return gpw_file_type(gpw_file_at(link, beside)) != GPW_PATH_ABSENT;
}

int gpw_file_check_absent(struct gpw_file file, struct gpw_error *err)
{
	char text[PATH_MAX] = { 0 };
	const char *target = text;

	if (file.tree) {
		target = file.tree->dead_link(file.tree, file.path);
	} else if (access(file.path, F_OK) == 0 || errno == ELOOP) {
		return 0;
	} else if (errno != ENOENT && errno != ENOTDIR) {
		return gpw_fail_errno(err, file.path, "open it");
	} else if (readlink(file.path, text, sizeof text - 1) < 0) {
		/* ENOENT: it was removed since its folder was listed. */
		return errno == ENOENT ? 0 : gpw_fail_errno(err, file.path, "open it");
	}
	/* A link of dots and slashes leads upward, where no search goes. */
	if (!target || !target[strspn(target, "./")] || is_moved_latest(file, target))
		return 0;
	return gpw_fail(err, GPW_E_MISSING, file.path, 0, "this is a link to %.500s, which %s",
			target,
			file.tree ? "cannot be followed in the archive; pack it again with tar -h"
				  : "does not exist; mount or restore that, or remove the link");
}

static int open_raw(struct gpw_stream **out, struct gpw_file file, struct gpw_error *err)
{
	return file.tree ? file.tree->open(file.tree, file.path, out, err)
			 : gpw_stream_open(out, file.path, err);
}

int gpw_file_open(struct gpw_input **out, struct gpw_file file, struct gpw_error *err)
{
	struct gpw_stream *stream;

	*out = NULL;
	if (open_raw(&stream, file, err) < 0)
		return -1;
	return gpw_input_open_stream(out, stream, file.path, err);
}

int gpw_file_load_json(cJSON **out, struct gpw_file file, size_t max_items, struct gpw_error *err)
{
	struct gpw_input *in;

	*out = NULL;
	if (gpw_file_open(&in, file, err) < 0)
		return -1;

	int rc = gpw_json_read_all(out, in, max_items, err);

	gpw_input_close(in);
	return rc;
}

const char *gpw_file_sibling(struct gpw_pool *pool, struct gpw_file file, const char *suffix)
{
	struct gpw_span stem = gpw_path_stem(file.path);

	for (size_t i = 0; strcmp(file.path, "-") != 0 && i < GPW_PACKINGS; i++) {
		const char *sibling = gpw_pool_printf(pool, "%.*s%s%s", (int)stem.n, stem.p, suffix,
						      gpw_packings[i]);

		if (gpw_file_exists(gpw_file_at(file, sibling)))
			return sibling;
	}
	return NULL;
}

const char *gpw_file_find(struct gpw_pool *pool, struct gpw_file folder, const char *name)
{
	const char *path = gpw_path_join(pool, folder.path, name);

	return gpw_file_type(gpw_file_at(folder, path)) == GPW_PATH_ABSENT ? NULL : path;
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

int gpw_file_list_names(struct gpw_strings *names, struct gpw_pool *pool, struct gpw_file folder,
			struct gpw_error *err)
{
	size_t kept = 0;

	names->n = 0;
	/* The folder's name may be one that could not be stored. */
	if (pool->failed)
		return gpw_fail_memory(err);

	int rc = folder.tree ? folder.tree->list(folder.tree, folder.path, names, pool, err)
			     : list_folder(folder.path, names, pool, err);

	gpw_sort(names, by_bytes);
	gpw_each (name, names)
		if (**name && **name != '.')
			names->v[kept++] = *name;
	names->n = kept;
	return rc == 0 && pool->failed ? gpw_fail_memory(err) : rc;
}

int gpw_file_list(struct gpw_strings *paths, struct gpw_pool *pool, struct gpw_file folder,
		  struct gpw_error *err)
{
	struct gpw_pool scratch = { .failed = pool->failed };
	int rc = gpw_file_list_names(paths, &scratch, folder, err);

	gpw_each (path, paths)
		*path = gpw_pool_copy(pool, gpw_path_join(&scratch, folder.path, *path));
	if (rc == 0 && (scratch.failed || pool->failed))
		rc = gpw_fail_memory(err);
	gpw_pool_free(&scratch);
	return rc;
}

static void finish_sha256(char hex[65], struct sha256_ctx *hash)
{
	uint8_t digest[SHA256_DIGEST_SIZE];

	sha256_digest(hash, sizeof digest, digest);
	base16_encode_update(hex, sizeof digest, digest);
	hex[64] = '\0';
}

int gpw_file_sha256(char hex[65], struct gpw_file file, struct gpw_error *err)
{
	uint8_t block[1 << 16];
	struct sha256_ctx hash;
	struct gpw_stream *stream;
	ssize_t n;

	if (open_raw(&stream, file, err) < 0)
		return -1;
	sha256_init(&hash);
	while ((n = stream->read(stream, (char *)block, sizeof block, err)) > 0)
		sha256_update(&hash, (size_t)n, block);
	stream->close(stream);
	if (n < 0)
		return gpw_fail(err, err->status, file.path, 0, "%s", err->text);
	finish_sha256(hex, &hash);
	return 0;
}

void gpw_span_sha256(char hex[65], struct gpw_span bytes)
{
	struct sha256_ctx hash;

	sha256_init(&hash);
	sha256_update(&hash, bytes.n, (const uint8_t *)bytes.p);
	finish_sha256(hex, &hash);
}

int gpw_file_same_bytes(struct gpw_file a, struct gpw_file b, struct gpw_error *err)
{
	char digests[2][65];

	if (gpw_file_sha256(digests[0], a, err) < 0 || gpw_file_sha256(digests[1], b, err) < 0)
		return -1;
	return strcmp(digests[0], digests[1]) == 0;
}

static int starts_with(struct gpw_input *whole, struct gpw_input *start, struct gpw_error *err)
{
	int rc;

	while ((rc = gpw_input_want(start, 1, err)) > 0) {
		if ((rc = gpw_input_want(whole, 1, err)) <= 0)
			return rc;

		size_t n = GPW_MIN(gpw_input_held(start).n, gpw_input_held(whole).n);

		if (memcmp(gpw_input_held(start).p, gpw_input_held(whole).p, n) != 0)
			return 0;
		start->at += n;
		whole->at += n;
	}
	return rc < 0 ? -1 : gpw_input_offset(start) > 0;
}

int gpw_file_is_copy(struct gpw_file copy, struct gpw_file original, struct gpw_error *err)
{
	struct gpw_input *in[2] = { 0 };
	int rc = gpw_file_open(&in[0], original, err) < 0 || gpw_file_open(&in[1], copy, err) < 0
			 ? -1
			 : starts_with(in[0], in[1], err);

	gpw_input_close(in[0]);
	gpw_input_close(in[1]);
	return rc;
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "io/path.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

const char *const gpw_packings[GPW_PACKINGS] = { "", ".gz", ".zst", ".xz", ".bz2" };

/* A disk or a server that fails must not pass for a file that is not there. */
static bool means_absent(int number)
{
	return number == ENOENT || number == ENOTDIR || number == ELOOP || number == EACCES ||
	       number == ENAMETOOLONG;
}

enum gpw_path_kind gpw_path_kind(const char *path)
{
	struct stat st;

	if (strcmp(path, "-") == 0)
		return GPW_PATH_OTHER;
	if (stat(path, &st) < 0)
		return means_absent(errno) ? GPW_PATH_ABSENT : GPW_PATH_UNKNOWN;
	if (S_ISDIR(st.st_mode))
		return GPW_PATH_FOLDER;
	return S_ISREG(st.st_mode) ? GPW_PATH_FILE : GPW_PATH_OTHER;
}

bool gpw_path_is_same(const char *a, const char *b)
{
	struct stat x;
	struct stat y;
	int rc = strcmp(b, "-") == 0 ? fstat(STDIN_FILENO, &y) : stat(b, &y);

	return rc == 0 && stat(a, &x) == 0 && S_ISREG(x.st_mode) && x.st_dev == y.st_dev &&
	       x.st_ino == y.st_ino;
}

int gpw_file_set_add(struct gpw_names *files, const char *path, struct gpw_error *err)
{
	struct stat st;

	if (strcmp(path, "-") == 0 || stat(path, &st) < 0)
		return 0;

	const uint64_t key[] = { st.st_dev, st.st_ino };
	size_t known = files->list.n;
	size_t number = gpw_names_add(files, (struct gpw_span){ (const char *)key, sizeof key });

	return number == GPW_NO_NAME ? gpw_fail_memory(err) : number < known;
}

const char *gpw_path_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

struct gpw_span gpw_path_folder(const char *path)
{
	return (struct gpw_span){ path, (size_t)(gpw_path_name(path) - path) };
}

struct gpw_span gpw_path_unpacked_name(const char *path)
{
	struct gpw_span name = gpw_span_of(gpw_path_name(path));

	for (size_t i = 1; i < GPW_PACKINGS; i++)
		if (gpw_span_ends_nocase(name, gpw_packings[i]))
			return (struct gpw_span){ name.p, name.n - strlen(gpw_packings[i]) };
	return name;
}

struct gpw_span gpw_path_bare_name(const char *path)
{
	static const char *const endings[] = { ".lz4",	".Z",	 ".7z",	  ".rar", ".lz",
					       ".lzma", ".lzo",	 ".br",	  ".sz",  ".zip",
					       ".zstd", ".gzip", ".bzip2" };
	struct gpw_span name = gpw_path_unpacked_name(path);

	for (size_t i = 0; i < GPW_COUNT(endings); i++)
		if (gpw_span_ends_nocase(name, endings[i]))
			return (struct gpw_span){ name.p, name.n - strlen(endings[i]) };
	return name;
}

bool gpw_path_is_bystander(const char *path)
{
	static const char *const endings[] = {
		".md",	".rst",	 ".html",	 ".pdf",  ".png", ".jpg", ".svg",    ".py",
		".sh",	".yaml", ".yml",	 ".toml", ".log", ".err", ".so",     ".lock",
		".pid", ".sock", ".safetensors", ".gguf", ".pt",  ".bin", ".sha256", ".md5",
	};
	struct gpw_span name = gpw_path_bare_name(path);

	for (size_t i = 0; i < GPW_COUNT(endings); i++)
		if (gpw_span_ends_nocase(name, endings[i]))
			return true;
	return gpw_span_holds_nocase(name, ".so.") || gpw_span_is(name, "README") ||
	       gpw_span_is(name, "LICENSE");
}

struct gpw_span gpw_path_stem(const char *path)
{
	const char *name = gpw_path_name(path);
	struct gpw_span rest = gpw_path_unpacked_name(path);
	const char *dot = memrchr(name, '.', rest.n);

	return (struct gpw_span){ path,
				  (size_t)((dot && dot > name ? dot : name + rest.n) - path) };
}

const char *gpw_path_tidy(struct gpw_pool *pool, const char *path)
{
	struct gpw_buffer tidy = { 0 };

	if (path[0] == '/')
		gpw_buffer_putc(&tidy, '/');
	for (const char *p = path; *p; p += *p == '/') {
		struct gpw_span part = { p, strcspn(p, "/") };

		p += part.n;
		if (!part.n || gpw_span_is(part, "."))
			continue;
		if (tidy.n && tidy.p[tidy.n - 1] != '/')
			gpw_buffer_putc(&tidy, '/');
		gpw_buffer_add(&tidy, part);
	}
	if (!tidy.n)
		gpw_buffer_putc(&tidy, '.');
	return gpw_pool_take(pool, &tidy);
}

const char *gpw_path_join(struct gpw_pool *pool, const char *folder, const char *name)
{
	return gpw_path_tidy(pool, gpw_pool_printf(pool, "%s/%s", *folder ? folder : ".", name));
}

/* A hyphen is part of a word, since host names have them; and a folder's name is taken whole. */
static bool parts_words(const char *at)
{
	return *at == '/' || ((*at == '_' || *at == '.') && !strchr(at, '/'));
}

/* The bytes that all paths share at their start, or at their end, up to the edge of a word. */
static size_t shared_bytes(const struct gpw_strings *paths, bool at_end)
{
	struct gpw_span first = gpw_span_of(paths->v[0]);
	size_t n = first.n;

	gpw_each (path, paths) {
		struct gpw_span other = gpw_span_of(*path);
		size_t i = 0;

		while (i < n && i < other.n &&
		       first.p[at_end ? first.n - 1 - i : i] ==
			       other.p[at_end ? other.n - 1 - i : i])
			i++;
		n = i;
	}
	while (n && !parts_words(&first.p[at_end ? first.n - n : n - 1]))
		n--;
	return n;
}

struct gpw_span gpw_path_difference(const struct gpw_strings *paths, size_t which)
{
	struct gpw_span path = gpw_span_of(paths->v[which]);
	size_t head = shared_bytes(paths, false);
	size_t tail = shared_bytes(paths, true);

	gpw_each (other, paths)
		if (head + tail >= gpw_span_of(*other).n)
			return path;
	return (struct gpw_span){ path.p + head, path.n - head - tail };
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "trace/unread.h"

#include "io/path.h"

#define MOST_NAMED 20

/* What the traces that were read are called, without their packings. */
struct likeness {
	struct gpw_names paths;
	struct gpw_names patterns; /* of those paths and their folders */
	struct gpw_names extensions;
	struct gpw_buffer pattern;
	bool failed;
};

/* The files under one code. */
struct mention {
	const struct gpw_unread_file *first;
	uint64_t count;
	struct gpw_buffer others;
};

static struct gpw_span bare_path(const char *path)
{
	return (struct gpw_span){ path, gpw_path_folder(path).n + gpw_path_bare_name(path).n };
}

static struct gpw_span extension_of(const char *path)
{
	struct gpw_span name = gpw_path_bare_name(path);
	const char *dot = memrchr(name.p, '.', name.n);

	return gpw_span_from(name, dot ? (size_t)(dot - name.p) : name.n);
}

/* The path with each number as 0, since ranks, processes and hosts are numbered. */
static struct gpw_span pattern_of(struct likeness *like, const char *path)
{
	struct gpw_span bare = bare_path(path);

	gpw_buffer_cut(&like->pattern, 0);
	for (size_t i = 0; i < bare.n; i++)
		if (!gpw_is_digit(bare.p[i]))
			gpw_buffer_putc(&like->pattern, bare.p[i]);
		else if (!i || !gpw_is_digit(bare.p[i - 1]))
			gpw_buffer_putc(&like->pattern, '0');
	return gpw_buffer_span(&like->pattern);
}

static void add_trace(struct likeness *like, const char *path)
{
	struct gpw_span pattern = pattern_of(like, path);

	like->failed |= !gpw_names_intern(&like->paths, bare_path(path)) ||
			!gpw_names_intern(&like->extensions, extension_of(path));
	for (size_t n = 1; n <= pattern.n; n++)
		if (n == pattern.n || pattern.p[n] == '/')
			like->failed |= !gpw_names_intern(&like->patterns,
							  (struct gpw_span){ pattern.p, n });
}

static bool has(const struct gpw_names *names, struct gpw_span name)
{
	return gpw_names_find(names, name) != GPW_NO_NAME;
}

static void add_file(struct mention *m, const struct gpw_unread_file *file)
{
	if (!m->count++)
		m->first = file;
	else if (m->count <= MOST_NAMED)
		gpw_buffer_printf(&m->others, "%s%s", m->others.n ? ", " : " (nor ", file->path);
}

static void report(struct mention *m, enum gpw_code code, const char *what,
		   struct gpw_findings *findings)
{
	if (m->count > MOST_NAMED)
		gpw_buffer_printf(&m->others, " and %zu more", (size_t)m->count - MOST_NAMED);
	if (m->count)
		gpw_findings_add(findings, code,
				 (struct gpw_site){ .source = m->first->path, .count = m->count },
				 "%s was not read%s%s: %s", what, gpw_buffer_text(&m->others),
				 m->count > 1 ? ")" : "", m->first->cause);
	findings->failed |= m->others.failed;
	gpw_buffer_free(&m->others);
}

void gpw_unread_files_report(const struct gpw_unread_files *files, const struct gpw_strings *traces,
			     struct gpw_findings *findings)
{
	struct likeness like = { 0 };
	struct mention likely = { 0 };
	struct mention possible = { 0 };

	gpw_each (path, traces)
		add_trace(&like, *path);
	gpw_each (file, files) {
		/* A packed copy, beside the trace that was unpacked from it. */
		if (file->is_opaque && has(&like.paths, bare_path(file->path)))
			continue;
		if (file->is_named_as_trace || has(&like.patterns, pattern_of(&like, file->path)))
			add_file(&likely, file);
		else if (file->is_opaque ? !gpw_path_is_bystander(file->path)
					 : file->is_empty &&
						   has(&like.extensions, extension_of(file->path)))
			add_file(&possible, file);
	}
	report(&likely, GPW_CODE_trace_not_read, "this is named like a trace, but", findings);
	report(&possible, GPW_CODE_trace_file_skipped, "this may be a trace, but", findings);
	findings->failed |= like.failed || like.pattern.failed;
	gpw_names_free(&like.paths);
	gpw_names_free(&like.patterns);
	gpw_names_free(&like.extensions);
	gpw_buffer_free(&like.pattern);
}

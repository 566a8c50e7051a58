/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a file's name says about it, beside the names of the run's logs. */
#include "discover/folder_scan.h"
#include "telemetry/columns.h"

#define COPY_WORDS "copy backup bak old orig"

struct gpw_span gpw_bare_name(const char *path)
{
	const char *name = gpw_path_name(path);

	return (struct gpw_span){ name, strcspn(name, ".") };
}

/* The ".csv" of x.csv and of x.csv.gz; may be empty. */
static struct gpw_span extension_of(const char *path)
{
	struct gpw_span name = gpw_path_unpacked_name(path);

	return gpw_span_from(name, gpw_path_stem(name.p).n);
}

static bool has_letter(struct gpw_span s)
{
	for (size_t i = 0; i < s.n; i++)
		if (gpw_is_letter(s.p[i]))
			return true;
	return false;
}

bool gpw_is_named_for_host(struct gpw_span name)
{
	return gpw_span_holds_any(name, "node host worker rank prefill decode");
}

bool gpw_may_be_log_by_name(const char *path)
{
	struct gpw_span name = gpw_span_of(gpw_path_name(path));

	return !gpw_span_holds_any(name, "trace proto") &&
	       (gpw_is_named_for_host(name) ||
		gpw_span_holds_any(name, "power watt smi telemetry logs .csv .tsv .jsonl .txt"));
}

static struct gpw_span first_word(struct gpw_span name)
{
	size_t n = 0;

	while (n < name.n && gpw_is_letter(name.p[n]))
		n++;
	return (struct gpw_span){ name.p, n };
}

/* With the log's extension somewhere in its name, as x.csv.lz4 has. */
static bool is_like_peer(const char *path, const char *log, bool beside)
{
	struct gpw_span name = gpw_bare_name(path);
	struct gpw_span extension = extension_of(log);
	bool is_text = !extension.n || gpw_span_holds_any(extension, "log txt out");

	if (gpw_span_holds_any(name,
			       "err stdout server client bench result latenc request summary"))
		return false;
	if (extension.n ? !memmem(name.p, strlen(name.p), extension.p, extension.n)
			: name.p[name.n])
		return false;
	if (gpw_is_named_for_host(name) ||
	    gpw_span_holds_any(name, "power watt smi telemetry " GPW_LOG_STEM))
		return true;
	/* Logs that are named after their tool have no peers but by those words. */
	if (!beside || gpw_names_only_gpu_power(gpw_bare_name(log)))
		return false;
	return !is_text || gpw_span_equal(first_word(name), first_word(gpw_bare_name(log)));
}

static enum gpw_kinship kinship_with(const char *path, const char *log)
{
	struct gpw_span stems[] = { gpw_path_stem(gpw_path_name(path)),
				    gpw_path_stem(gpw_path_name(log)) };
	struct gpw_span name = gpw_bare_name(path);
	bool beside = gpw_span_equal(gpw_path_folder(path), gpw_path_folder(log));

	/* By whole stems too, for hosts such as 10.0.0.1. */
	if (gpw_span_equal(stems[0], stems[1]) || (gpw_span_equal(name, stems[1]) && beside) ||
	    (beside && strncmp(path, log, strlen(log)) == 0))
		return beside ? GPW_OF_A_LOG : GPW_UNRELATED;
	if ((gpw_span_alike_but_for_numbers(stems[0], stems[1]) ||
	     gpw_span_alike_but_for_numbers(name, stems[1])) &&
	    (has_letter(name) || gpw_span_equal(extension_of(path), extension_of(log))))
		return GPW_LIKE_A_TWIN;
	return is_like_peer(path, log, beside) ? GPW_LIKE_A_PEER : GPW_UNRELATED;
}

enum gpw_kinship gpw_scan_kinship(const struct gpw_scan *s, const char *path, const char **log)
{
	enum gpw_kinship closest = GPW_UNRELATED;

	*log = NULL;
	gpw_each (file, &s->folder->logs) {
		enum gpw_kinship kinship = kinship_with(path, file->path);

		if (kinship == GPW_OF_A_LOG || kinship > closest) {
			closest = kinship;
			*log = file->path;
		}
		if (kinship == GPW_OF_A_LOG)
			break;
	}
	return closest;
}

static bool has_digit(struct gpw_span s)
{
	for (size_t i = 0; i < s.n; i++)
		if (gpw_is_digit(s.p[i]))
			return true;
	return false;
}

/*
 * The same bytes under a host's name mean that one host's log was copied over another's, so only a
 * name that claims no host of its own is a copy's.
 */
bool gpw_is_named_as_copy(const char *copy, const char *original)
{
	struct gpw_span name = gpw_path_stem(gpw_path_name(copy));
	struct gpw_span stem = gpw_path_stem(gpw_path_name(original));
	const char *stem_at = memmem(name.p, name.n, stem.p, stem.n);
	size_t shared = 0;

	while (copy[shared] && copy[shared] == original[shared])
		shared++;
	while (shared && copy[shared - 1] != '/')
		shared--;
	if (gpw_span_holds_any(gpw_span_of(copy + shared), COPY_WORDS " (") &&
	    !gpw_span_holds_any(gpw_span_of(original + shared), COPY_WORDS " ("))
		return true;
	if (!gpw_span_equal(gpw_path_folder(copy), gpw_path_folder(original)))
		return false;
	if (gpw_span_equal(name, stem))
		return strlen(copy) > strlen(original);
	if (stem_at == name.p)
		name = gpw_span_from(name, stem.n);
	else if (!gpw_names_only_gpu_power(stem) ||
		 (gpw_names_only_gpu_power(name) && strcmp(copy, original) < 0))
		return false;
	return !has_digit(name) && !gpw_is_named_for_host(name);
}

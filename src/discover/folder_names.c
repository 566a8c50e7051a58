/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a file's name says about it, beside the names of the run's logs. */
#include "discover/folder_scan.h"
#include "telemetry/columns.h"

#define POWER_WORDS "power watt smi telemetry " GPW_LOG_STEM

/*
 * A word that raises a doubt may be part of a longer one, as in gpunode3. One that excuses a file
 * must be whole, and must not be in the log's name too: these are all of them.
 */
static const char *const excuses[] = {
	[GPW_SAYS_COPY] = "copy backup bak old orig original",
	[GPW_SAYS_LEFTOVER] = "bak orig old tmp swp skipped",
	[GPW_SAYS_OTHER_MEASURE] = "latency latencies ttft itl tpot request token loss losses "
				   "throughput",
	[GPW_SAYS_OTHER_OUTPUT] =
		"err error stderr stdout server client bench benchmark result summary config "
		"prompt note vllm sglang nccl temp temperature util utilization mem memory clock "
		"usage",
	[GPW_SAYS_OTHER_TOOL] = "trace proto prof profile profiler profiling rocprof rocprofv nsys "
				"ncu qdrep tfevents test eval",
	[GPW_SAYS_MODEL] =
		"pt pth pkl pickle npy npz safetensors ckpt checkpoint weight model onnx",
	[GPW_SAYS_LOGS] = "log",
};

bool gpw_name_says(struct gpw_span name, enum gpw_excuse excuse, struct gpw_span log)
{
	return gpw_span_has_word(name, excuses[excuse], log);
}

static struct gpw_span name_of(const char *path)
{
	return gpw_span_of(gpw_path_name(path));
}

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

static bool has_digit(struct gpw_span s)
{
	for (size_t i = 0; i < s.n; i++)
		if (gpw_is_digit(s.p[i]))
			return true;
	return false;
}

bool gpw_is_named_for_host(struct gpw_span name)
{
	return gpw_span_holds_any(name, GPW_HOST_WORDS);
}

bool gpw_is_named_for_other_bytes(const char *path)
{
	return gpw_name_says(name_of(path), GPW_SAYS_OTHER_TOOL, GPW_NO_LOG) ||
	       gpw_name_says(name_of(path), GPW_SAYS_MODEL, GPW_NO_LOG);
}

bool gpw_may_be_log_by_name(const char *path)
{
	struct gpw_span name = name_of(path);

	if (gpw_span_has_word(name, "trace proto", GPW_NO_LOG))
		return false;
	return gpw_span_holds_any(name, POWER_WORDS " logs .csv .tsv .jsonl .txt") ||
	       (gpw_is_named_for_host(name) && !gpw_is_named_for_other_bytes(path));
}

/* With a number, which node_modules lacks. */
bool gpw_may_hold_logs_by_name(const char *folder)
{
	struct gpw_span name = name_of(folder);

	return (gpw_is_named_for_host(name) && has_digit(name)) ||
	       gpw_span_holds_any(name, POWER_WORDS);
}

static struct gpw_span first_word(struct gpw_span name)
{
	size_t n = 0;

	while (n < name.n && gpw_is_letter(name.p[n]))
		n++;
	return (struct gpw_span){ name.p, n };
}

/* For a name with the log's extension somewhere in it, as x.csv.lz4 has. */
static enum gpw_kinship kinship_by_extension(const char *path, const char *log, bool beside)
{
	struct gpw_span name = gpw_bare_name(path);
	struct gpw_span extension = extension_of(log);
	/* Any program's messages end so. */
	bool is_text = !extension.n || gpw_span_holds_any(extension, "log txt out");
	/* Logs that are named after their tool have no peers but by their words. */
	bool has_peers = beside && !gpw_names_only_gpu_power(gpw_bare_name(log));

	if (extension.n ? !memmem(name.p, strlen(name.p), extension.p, extension.n)
			: name.p[name.n])
		return GPW_UNRELATED;
	if (gpw_span_holds_any(name, POWER_WORDS) ||
	    (has_peers &&
	     (!is_text || gpw_span_equal(first_word(name), first_word(gpw_bare_name(log))))))
		return GPW_LIKE_A_PEER;
	if (!gpw_is_named_for_host(name))
		return GPW_UNRELATED;
	return is_text ? GPW_LIKE_A_HOSTS_TEXT : GPW_LIKE_A_PEER;
}

/* For a name that is the log's stem and then `rest`, which starts with a dot. */
static enum gpw_kinship kinship_by_ending(const char *path, const char *log, struct gpw_span rest)
{
	struct gpw_span stem = gpw_path_stem(gpw_path_name(log));
	bool may_add_host = !gpw_is_named_for_host(stem);

	if (may_add_host && gpw_is_named_for_host(rest))
		return GPW_LIKE_A_TWIN;
	if (gpw_span_equal(gpw_path_stem(gpw_path_name(path)), stem) ||
	    gpw_span_equal(gpw_path_bare_name(path), gpw_path_unpacked_name(log)) ||
	    (strncmp(path, log, strlen(log)) == 0 &&
	     gpw_name_says(rest, GPW_SAYS_LEFTOVER, GPW_NO_LOG)))
		return GPW_OF_A_LOG;
	if (gpw_name_says(rest, GPW_SAYS_OTHER_MEASURE, GPW_NO_LOG))
		return GPW_OF_A_LOG;
	return may_add_host && extension_of(log).n &&
			       gpw_span_equal(extension_of(path), extension_of(log)) &&
			       !gpw_name_says(rest, GPW_SAYS_OTHER_OUTPUT, GPW_NO_LOG)
		       ? GPW_LIKE_A_PEER
		       : GPW_AFTER_A_LOG;
}

static enum gpw_kinship kinship_with(const char *path, const char *log)
{
	struct gpw_span stems[] = { gpw_path_stem(gpw_path_name(path)),
				    gpw_path_stem(gpw_path_name(log)) };
	struct gpw_span name = gpw_bare_name(path);
	bool beside = gpw_span_equal(gpw_path_folder(path), gpw_path_folder(log));
	enum gpw_kinship kinship = GPW_UNRELATED;

	if (beside && strncmp(name.p, stems[1].p, stems[1].n) == 0 &&
	    strchr(".~", name.p[stems[1].n]))
		return kinship_by_ending(path, log, gpw_span_from(name_of(path), stems[1].n));
	/* By whole stems too, for hosts such as 10.0.0.1. */
	if (!gpw_span_equal(stems[0], stems[1])) {
		if ((gpw_span_alike_but_for_numbers(stems[0], stems[1]) ||
		     gpw_span_alike_but_for_numbers(name, stems[1])) &&
		    (has_letter(name) || gpw_span_equal(extension_of(path), extension_of(log))))
			return GPW_LIKE_A_TWIN;
		if (gpw_name_says(name, GPW_SAYS_OTHER_MEASURE, name_of(log)))
			return GPW_OF_OTHER_THINGS;
		if (!gpw_name_says(name, GPW_SAYS_OTHER_OUTPUT, name_of(log)))
			kinship = kinship_by_extension(path, log, beside);
	}
	return kinship == GPW_UNRELATED && gpw_may_be_log_by_name(path) ? GPW_LIKE_ANY_LOG
									: kinship;
}

enum gpw_kinship gpw_scan_kinship(const struct gpw_scan *s, const char *path, const char **log)
{
	/* node1.err goes with node1.csv, although it is also like node2.csv. */
	static const enum gpw_kinship closest_first[] = {
		GPW_OF_A_LOG,	       GPW_AFTER_A_LOG,	 GPW_LIKE_A_TWIN, GPW_LIKE_A_PEER,
		GPW_LIKE_A_HOSTS_TEXT, GPW_LIKE_ANY_LOG, GPW_UNRELATED,	  GPW_OF_OTHER_THINGS,
	};
	size_t closest = GPW_COUNT(closest_first);

	*log = NULL;
	gpw_each (file, &s->folder->logs) {
		enum gpw_kinship kinship = kinship_with(path, file->path);

		for (size_t i = 0; i < closest; i++)
			if (closest_first[i] == kinship) {
				closest = i;
				*log = file->path;
			}
	}
	return *log ? closest_first[closest] : GPW_UNRELATED;
}

static bool is_marked_as_copy(const char *path)
{
	return strchr(path, '(') || gpw_name_says(gpw_span_of(path), GPW_SAYS_COPY, GPW_NO_LOG);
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
	if (is_marked_as_copy(copy + shared) && !is_marked_as_copy(original + shared))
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

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the parts of gpw_folder_scan() share. */
#ifndef GPW_RUN_FOLDER_SCAN_H
#define GPW_RUN_FOLDER_SCAN_H

#include "io/tree.h"
#include "run/folder.h"
#include "run/sniff.h"

/* The files of one folder and of the subfolders that belong to it. */
struct gpw_contents {
	GPW_ARRAY(struct gpw_sniffed) files;
	struct gpw_strings subfolders;
	struct gpw_strings adopted; /* at any depth, with or without a file of interest */
	struct gpw_strings other_json;
};

struct gpw_scan {
	struct gpw_folder *folder;
	const struct gpw_options *options;
	struct gpw_pool *pool;
	const char *path;
};

void gpw_contents_free(struct gpw_contents *c);
bool gpw_scan_has_kind(const struct gpw_contents *c, enum gpw_file_kind kind);
bool gpw_scan_has_telemetry(const struct gpw_contents *c);
bool gpw_scan_move_files(struct gpw_contents *to, const struct gpw_contents *from);
bool gpw_scan_differ_in_numbers_only(struct gpw_span a, struct gpw_span b);
GPW_MUST_USE int gpw_scan_read_contents(const struct gpw_scan *s, const char *path,
					struct gpw_contents *c, struct gpw_error *err);
bool gpw_scan_is_named(const char *path, const char *name);
void gpw_scan_check_host_folder(const struct gpw_scan *s, const struct gpw_contents *c,
				const char *path);
void gpw_scan_check_other_json(const struct gpw_scan *s, const char *path);
bool gpw_scan_find_package(const struct gpw_scan *s, const char *path, struct gpw_contents *c);
GPW_MUST_USE int gpw_scan_find_package_results(const struct gpw_scan *s, struct gpw_contents *c,
					       struct gpw_error *err);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The labels that tell a sweep's runs apart. */
#ifndef GPW_HTML_LABELS_H
#define GPW_HTML_LABELS_H

#include "report/entries.h"

#define GPW_HTML_MOST_LABELS 12

struct gpw_html_label {
	const char *key, *heading;
	const char *short_key; /* as in "c=32"; NULL if the value speaks for itself */
	bool is_workload;      /* runs that differ in it do different work for a token */
};

struct gpw_html_labels {
	struct gpw_html_label v[GPW_HTML_MOST_LABELS];
	size_t n;
};

/* Those that vary among the entries, the usual ones first. False if memory ran out. */
bool gpw_html_find_labels(struct gpw_html_labels *labels, const struct gpw_entries *entries);

/* Such as "MI300X tp=4 c=32"; "" if the run has none of them. */
const char *gpw_html_configuration(struct gpw_pool *pool, const struct gpw_html_labels *labels,
				   const struct gpw_entry *e, bool with_workload);

/* 0 for runs of one workload. */
int gpw_html_workload_order(const struct gpw_entry *a, const struct gpw_entry *b);

#endif

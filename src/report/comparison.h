/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Two sets of results, paired by configuration and put through the gate. */
#ifndef GPW_REPORT_COMPARISON_H
#define GPW_REPORT_COMPARISON_H

#include "energy/gate.h"
#include "report/devices.h"
#include "write/page.h"

enum {
	GPW_BASE,
	GPW_HEAD,
	GPW_ARMS
};

struct gpw_configuration {
	const char *name;
	const struct gpw_entry *first; /* which the others must be like */
	struct gpw_arm values[GPW_ARMS];
	double log_power_sum[GPW_ARMS];
	struct gpw_device_set devices[GPW_ARMS];
	struct gpw_gate gate;
	double power_change; /* of the logarithm; the rest of the change is time */
};

struct gpw_comparison {
	/* Set by the caller; the rest starts zeroed. */
	const char *metric;
	double margin_pct;
	bool paired;
	const char *ignored_labels; /* comma-separated, or NULL */

	GPW_ARRAY(struct gpw_configuration) configurations;
	struct gpw_names names, label_sets;    /* a name is a set of labels and a number of GPUs */
	const struct gpw_configuration *worst; /* whose verdict is the whole's */
};

/* Takes only the entries that are not marked left_out. Free *c even after a failure. */
GPW_MUST_USE int gpw_compare(struct gpw_comparison *c, const struct gpw_entries arms[GPW_ARMS],
			     struct gpw_error *err);
void gpw_comparison_free(struct gpw_comparison *c);

void gpw_put_comparison_json(struct gpw_buffer *out, const struct gpw_comparison *c);
void gpw_page_comparison(const struct gpw_page *page, const struct gpw_comparison *c);

#endif

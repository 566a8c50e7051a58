/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The result as gpw-result(5) has it. */
#ifndef GPW_WRITE_RESULT_JSON_H
#define GPW_WRITE_RESULT_JSON_H

#include "io/json.h"
#include "judge/result.h"

/* Adds the document and a newline. */
void gpw_put_result_json(struct gpw_buffer *out, const struct gpw_result *r,
			 enum gpw_json_style style);

/* The result's "inputs": every file that went into it. */
void gpw_json_put_inputs(struct gpw_json_writer *w, const struct gpw_result *r);

/* The result's "metrics", which unless `valid` has only other kinds' totals. */
void gpw_json_put_metrics(struct gpw_json_writer *w, const struct gpw_result *r, bool valid);

/* Adds a package's own keys to the root, and puts PowerX's keys for that package first. */
void gpw_json_put_package(struct gpw_json_writer *w, const struct gpw_result *r);

void gpw_json_put_findings(struct gpw_json_writer *w, const struct gpw_findings *findings);
void gpw_json_put_reasons(struct gpw_json_writer *w, const char *key,
			  const struct gpw_findings *findings);

#endif

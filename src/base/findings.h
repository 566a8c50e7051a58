/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The findings about one input or window: one for each code and GPU, in the order first raised.
 * A doubt that names no GPU has one for each file. */
#ifndef GPW_BASE_FINDINGS_H
#define GPW_BASE_FINDINGS_H

#include <gpw/finding.h>

#include "base/codes.h"
#include "base/names.h"
#include "base/options.h"
#include "base/pool.h"

enum gpw_code {
#define X(name, severity, doubt, hint) GPW_CODE_##name,
	GPW_CODES(X)
#undef X
	GPW_CODE_COUNT
};

/* Where a finding arose. Every member may be left zero. */
struct gpw_site {
	const char *gpu;
	const char *source;
	uint64_t line;
	uint64_t count;	  /* 0 means 1 */
	double joules;	  /* at stake; 0 means unknown */
	const char *hint; /* in place of the table's */
	bool as_note;	  /* the user asked for what would otherwise be a warning */
};

/* A zeroed list is empty. Lack of memory is remembered; see gpw_findings_failed(). */
struct gpw_findings {
	GPW_ARRAY(struct gpw_finding) list;
	struct gpw_names keys;
	struct gpw_pool pool; /* of the findings' own text, hints that are being put together too */
	bool failed;	      /* a check that lacks memory sets this, and goes on */
};

/* Copies the strings. A repeat for one code and GPU adds to the count and the joules. */
void gpw_findings_add(struct gpw_findings *f, enum gpw_code code, struct gpw_site site,
		      const char *format, ...) GPW_PRINTF(4, 5);

/* Turns a failed call into a finding with its file, line, cause and remedy. */
void gpw_findings_add_error(struct gpw_findings *f, enum gpw_code code, const struct gpw_error *e);

void gpw_findings_copy(struct gpw_findings *into, const struct gpw_finding *finding);
void gpw_findings_merge(struct gpw_findings *into, const struct gpw_findings *from);
/* Turns the warnings under these codes into notes. */
void gpw_findings_accept(struct gpw_findings *f, const struct gpw_strings *accepted);

/* True for a warning that keeps a valid total from being published. */
bool gpw_finding_is_doubt(const struct gpw_finding *finding);

bool gpw_findings_have(const struct gpw_findings *f, const char *code);
size_t gpw_findings_count(const struct gpw_findings *f, enum gpw_severity severity);

/* The errors' codes, each once. Returns their number. */
size_t gpw_findings_reasons(const struct gpw_findings *f, const char *reasons[GPW_CODE_COUNT]);

static inline bool gpw_findings_failed(const struct gpw_findings *f)
{
	return f->failed || f->pool.failed;
}

void gpw_findings_free(struct gpw_findings *f);

const char *gpw_code_name(enum gpw_code code);
/* GPW_CODE_COUNT if there is none of that name. */
enum gpw_code gpw_code_named(struct gpw_span name);
enum gpw_severity gpw_code_severity(enum gpw_code code);
/* True for a warning under this code that keeps a valid total from being published. */
bool gpw_code_doubts_total(const char *name);
const char *gpw_severity_name(enum gpw_severity severity);

/* For "%zu row%s". */
static inline const char *gpw_plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

#endif

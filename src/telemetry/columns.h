/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the name of a column or key means. One table serves every form of log. */
#ifndef GPW_TELEMETRY_COLUMNS_H
#define GPW_TELEMETRY_COLUMNS_H

#include "base/options.h"
#include "base/span.h"

enum gpw_field {
	GPW_FIELD_TIME,
	GPW_FIELD_DATE,
	GPW_FIELD_HOST,
	GPW_FIELD_GPU,
	GPW_FIELD_UUID,
	GPW_FIELD_XCP,
	GPW_FIELD_PCI, /* no name means this: it is an address that another name of the GPU outranks
			*/
	GPW_FIELD_POWER,
	GPW_FIELD_ENERGY,
	GPW_FIELD_CAP,
	GPW_FIELD_GFX,
	GPW_FIELD_MEM,
	GPW_FIELD_VRAM,
	GPW_FIELD_VRAM_TOTAL,
	GPW_FIELD_CLOCK,
	GPW_FIELD_TEMP,
	/* Of the samples CSV alone. */
	GPW_FIELD_STATUS,
	GPW_FIELD_KIND,
	GPW_FIELD_SOURCE,
	GPW_FIELD_LINE,
	GPW_FIELD_LAG,
	GPW_FIELD_COUNT,

	/* Never read, but they tell what kind of table this is. */
	GPW_FIELD_PROCESS,
	GPW_FIELD_STATIC,
	/* Of a table with a row for each reading. */
	GPW_FIELD_METRIC,
	GPW_FIELD_VALUE,
	GPW_FIELD_UNIT,
	GPW_FIELD_NONE,
};

/* A value times factor x 10^exp10 is in the unit of struct gpw_sample; a time is then in ns. */
struct gpw_unit {
	const char *name;
	enum gpw_field field;
	int exp10;
	double factor;
};

/* A number in a name has five digits at most. */
#define GPW_NUMBERS_IN_NAMES 100000

struct gpw_meaning {
	enum gpw_field field;
	int rank;		     /* among names of one field, the lowest is read */
	const struct gpw_unit *unit; /* NULL: the field's own */
	const char *producer;	     /* where only one tool has this name; else NULL */
	long number;		     /* the 3 of gpu3_power or of socket_power.3; else -1 */
	enum gpw_field guess;	     /* what an unknown name might be */
	bool is_named;		     /* by an option */
	bool may_be_sibling;	     /* --power-column leaves it out, and it may be a GPU's power */
	bool implies_unit; /* the name is known to have that unit, and does not spell it out */
};

/* Letter case, spacing and punctuation do not count. A name that an option gives is its field's
 * only one. */
struct gpw_meaning gpw_column_meaning(struct gpw_span name, const struct gpw_options *options);

static inline bool gpw_is_glob(const char *name)
{
	return name && strpbrk(name, "*?");
}

/* What --power-column and its like give for the field, or NULL. */
const char *gpw_column_option(const struct gpw_options *options, enum gpw_field field);
/* The same for --power-unit and --time-unit. */
const struct gpw_unit *gpw_unit_option(const struct gpw_options *options, enum gpw_field field);

/* NULL unless text is a unit of that field, or for GPW_FIELD_NONE of any field. */
const struct gpw_unit *gpw_unit_find(struct gpw_span text, enum gpw_field field);

/* True for a limit, a state, another part's power, a ratio or a spread: power_cap, tokens_per_watt.
 */
bool gpw_names_other_than_draw(struct gpw_span name);
/* The same for the key of a group, which may be an id. */
bool gpw_group_is_other_than_draw(struct gpw_span name);
/* What the names of hosts are made of. */
#define GPW_HOST_WORDS "node host worker rank prefill decode"
#define GPW_OTHER_DEVICE_WORDS \
	"cpu dram rapl psu pdu ups ipmi bmc idrac redfish wall meter outlet chassis"
/* True if each word is of a GPU, its power or its tools, as in gpu_pwr; node_power has another. */
bool gpw_names_only_gpu_power(struct gpw_span name);

/* The 0 of h100_gpu0_power or the B of gpuB_power. Empty if the name has no such part. */
struct gpw_span gpw_device_in_name(struct gpw_span name);

/* True for "total", "mean" and the like, which stand where a sum of other rows has its id. */
bool gpw_is_summary_label(struct gpw_span cell);

const char *gpw_field_name(enum gpw_field field);

#endif

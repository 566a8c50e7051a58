/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * A short cut for the usual log, which has only a time, a GPU's number and readings. After a sound
 * row, the next sample is the last one with these changed. A row with anything odd is declined.
 */
#include <math.h>

#include "telemetry/quantity.h"
#include "telemetry/stamp.h"
#include "telemetry/table.h"

/* Well within what stamp.c believes. */
#define LONGEST_STEP_NS (3600 * GPW_NS_PER_S)

static struct steady_reading reading_of(const struct gpw_log *log, const struct table *t,
					enum gpw_field field, double *value)
{
	const struct gpw_group *group = t->layout.groups.v;
	const struct gpw_unit *unit = unit_of(t, group, field);

	return (struct steady_reading){
		.field = field,
		.unit = unit,
		.most_digits = !unit || (!unit->exp10 && unit->factor == 1) ? 4 : 0,
		.cell = log->in->picks.place[group->column[field]] - 1U,
		.value = value,
	};
}

void gpw_table_plan_steady(struct gpw_log *log, struct table *t)
{
	const struct gpw_group *group = t->layout.groups.v;
	struct gpw_sample *s = &log->sample;
	struct steady *plan = &t->steady;
	/* In the order of record.c, since a cell may teach the next its decimal mark. */
	const struct steady_reading sides[] = {
		{ GPW_FIELD_ENERGY, .value = &s->energy_j },
		{ GPW_FIELD_CAP, .value = &s->power_cap_w },
		{ GPW_FIELD_GFX, .value = &s->gfx_pct },
		{ GPW_FIELD_MEM, .value = &s->mem_pct },
		{ GPW_FIELD_CLOCK, .value = &s->gfx_clock_mhz },
		{ GPW_FIELD_TEMP, .value = &s->temp_c },
	};
	uint32_t known = 1U << GPW_FIELD_TIME | 1U << GPW_FIELD_GPU | 1U << GPW_FIELD_POWER;

	plan->is_possible = false;
	if (log->prefix || log->options->power_unit || log->options->period_s > 0 ||
	    !log->in->picks.count || t->layout.groups.n > 1 || group->id[0] ||
	    (group->fields & known) != known || group->column[GPW_FIELD_TIME] != 0)
		return;
	plan->gpu_cell = log->in->picks.place[group->column[GPW_FIELD_GPU]] - 1U;
	plan->power = reading_of(log, t, GPW_FIELD_POWER, &s->power_w);
	plan->sides_end = plan->sides;
	for (size_t i = 0; i < GPW_COUNT(sides); i++) {
		if (group->column[sides[i].field] == GPW_NO_COLUMN)
			continue;
		known |= 1U << sides[i].field;
		*plan->sides_end++ = reading_of(log, t, sides[i].field, sides[i].value);
	}
	plan->is_possible = group->fields == known;
}

/* False unless the cell is one to `most` digits, of four. A picked cell's are loaded at once. */
static inline bool read_digits(struct gpw_span cell, size_t most, double *value)
{
	if (cell.n - 1 >= most)
		return false;

	uint32_t digits = ((uint32_t)gpw_load_word(cell.p) ^ 0x30303030U) << (32 - 8 * cell.n);
	uint32_t pairs = (digits * 10 + (digits >> 8)) & 0x00ff00ffU;

	*value = pairs * 0x640001U >> 16;
	return !((digits | (digits + 0x76767676U)) & 0x80808080U);
}

static bool read_fully(struct gpw_log *log, const struct gpw_span *cells,
		       const struct steady_reading *r)
{
	return gpw_quantity_read_fully(log, cells[r->cell], r->field, r->unit, r->value) ==
	       GPW_QUANTITY_NUMBER;
}

/* False for a device that shares a board, whose readings are compared. */
GPW_NOINLINE static bool look_up(struct gpw_log *log, struct gpw_span gpu, double *cap_w)
{
	const struct gpw_identity_device *device = gpw_identity_find(&log->identity, gpu);

	*cap_w = device ? device->cap_w : NAN;
	log->sample.pci = device && log->sample.kind == GPW_KIND_GPU ? device->address : "";
	return !device || !(device->shares_board || device->second_die);
}

/* What fails here fails again when the row has been declined. */
GPW_NOINLINE static bool move_on(struct gpw_log *log, struct table *t)
{
	struct gpw_stamp *stamp = &t->record.stamp;
	struct gpw_error ignored;

	if (gpw_log_read_time(log, t->line.picked[0],
			      unit_of(t, t->layout.groups.v, GPW_FIELD_TIME), t->line.number, stamp,
			      &ignored) < 0 ||
	    stamp->when != GPW_WHEN_KNOWN || stamp->time.zoned != t->last_stamp.time.zoned ||
	    llabs(stamp->time.ns - t->last_stamp.time.ns) > LONGEST_STEP_NS || !log->time_text.n ||
	    gpw_log_place(log, &t->record, &ignored) < 0)
		return false;
	t->last_stamp = *stamp;
	return true;
}

bool gpw_table_emit_steady(struct gpw_log *log, struct table *t)
{
	const struct gpw_span *cells = t->line.picked;
	const struct steady *plan = &t->steady;
	struct gpw_span gpu = cells[plan->gpu_cell];
	struct gpw_sample *s = &log->sample;
	double cap_w = NAN;
	double number;

	if (gpu.n != log->gpu.n || !read_digits(gpu, 4, &number))
		return false;
	/* Out of its turn, the power may be read only if it has nothing to teach. */
	if (!read_digits(cells[plan->power.cell], plan->power.most_digits, &s->power_w) &&
	    !(log->decimal_mark && read_fully(log, cells, &plan->power)))
		return false;
	if (log->identity.devices.n && !look_up(log, gpu, &cap_w))
		return false;
	if (!gpw_span_equal(cells[0], (struct gpw_span){ log->time_text.p, log->time_text.n }) &&
	    !move_on(log, t))
		return false;
	gpw_copy_bytes(log->gpu.p, gpu.p, gpu.n);
	s->line = t->line.number;
	s->power_cap_w = NAN;
	for (const struct steady_reading *side = plan->sides; side < plan->sides_end; side++)
		if (!read_digits(cells[side->cell], side->most_digits, side->value))
			read_fully(log, cells, side);
	if (isnan(s->power_cap_w))
		s->power_cap_w = cap_w;
	log->info->rows++;
	return true;
}

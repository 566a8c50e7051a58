/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * The ledger of one log. The forms are lenient, so all that they pass over or assume is weighed
 * here, and puts the total in doubt unless it is known to be harmless.
 */
#include <inttypes.h>

#include "telemetry/form.h"
#include "telemetry/period.h"
#include "telemetry/prefix.h"
#include "telemetry/unread.h"

/* No sampler with fractions in its stamps ticks as fast as this many milliseconds. */
#define MOST_PLAIN_STEP_NS (GPW_NS_PER_S * 3 / 2)

void gpw_log_weigh_line(struct gpw_log *log, const struct gpw_line *line)
{
	enum gpw_look look = gpw_line_look(line->text);

	if (look != GPW_LOOKS_LIKE_PROSE)
		gpw_tally_add(look == GPW_LOOKS_BINARY ? &log->binary : &log->unread, line->number);
}

static void conclude_watch(struct gpw_log *log)
{
	struct gpw_site site = { .source = log->info->source, .line = log->watch.line };
	size_t column = gpw_watch_other_part(&log->watch);

	if (column != SIZE_MAX)
		gpw_findings_add(
			&log->info->findings, GPW_CODE_unlike_device,
			(struct gpw_site){ .source = site.source,
					   .line = site.line,
					   .hint = "keep only the GPUs' rows; if these are a "
						   "GPU's, give --accept unlike_device" },
			"the rows name no GPU, and their '%.*s' names another kind of device",
			GPW_QUOTE(log->form->column_name(log->state, column)));
	column = gpw_watch_conclude(&log->watch, log->info->rows);

	if (column == SIZE_MAX)
		return;

	struct gpw_span name = log->form->column_name(log->state, column);

	site.hint = gpw_pool_printf(
		&log->info->findings.pool,
		"if it names hosts, give --host-column '%.*s'; if GPUs, --gpu-column '%.*s'",
		GPW_QUOTE(name), GPW_QUOTE(name));
	gpw_findings_add(&log->info->findings, GPW_CODE_shared_device_id, site,
			 "the rows of GPU '%.40s' take turns by '%.*s', which is not read: several "
			 "devices may share that id, and were averaged where they should add",
			 gpw_buffer_text(&log->watch.gpu), GPW_QUOTE(name));
}

void gpw_log_watch_sample(struct gpw_log *log)
{
	if (gpw_watch_row(&log->watch, &log->sample, log->info->rows))
		conclude_watch(log);
	log->info->findings.failed |= log->watch.failed;
}

static void check_lines(struct gpw_log *log)
{

	const struct gpw_tally *lines = log->binary.count ? &log->binary : &log->unread;
	struct gpw_site site = { .source = log->info->source,
				 .line = lines->first_line,
				 .count = lines->count };

	if (log->binary.count)
		gpw_findings_add(&log->info->findings, GPW_CODE_unread_lines, site,
				 "the log holds binary bytes from here on, which may be another "
				 "log, packed or in another encoding");
	else if (lines->count > gpw_harmless_lines(log->watch.devices))
		gpw_findings_add(&log->info->findings, GPW_CODE_unread_lines, site,
				 "%" PRIu64 " lines from here on look like samples and were not "
				 "read: they may be another host's",
				 lines->count);
}

static void check_time_unit(struct gpw_log *log)
{
	const struct gpw_bare_times *t = &log->bare_times;
	struct gpw_span name = gpw_span_of(log->info->columns[GPW_FIELD_TIME]);

	if (t->count < 2 || t->count <= t->others || gpw_span_holds_any(name, "unix epoch sec") ||
	    strcmp(log->info->format, "samples") == 0)
		return;
	/* Brackets hold a unit, which is then not a known one. */
	if (t->has_fraction && !gpw_span_holds_any(name, "( [") &&
	    llabs(t->last_ns - t->first_ns) / (int64_t)(t->count - 1) < MOST_PLAIN_STEP_NS)
		return;
	gpw_findings_add(&log->info->findings, GPW_CODE_time_unit_assumed,
			 (struct gpw_site){ .source = log->info->source, .line = t->first_line },
			 "'%.*s' is no date and names no known unit, and was read as seconds",
			 GPW_QUOTE(name));
}

void gpw_log_account(struct gpw_log *log)
{
	if (log->watch.rows)
		conclude_watch(log);
	gpw_headings_account(log);
	check_lines(log);
	check_time_unit(log);
	gpw_log_check_siblings(log);
	gpw_period_check(log);
	if (log->prefix)
		gpw_prefix_account(log);
	gpw_boards_check(&log->boards, &log->identity, log->info->source, &log->info->findings);
	if (log->request.aliases)
		gpw_aliases_check(log->request.aliases, log->info->source, &log->info->findings);
}

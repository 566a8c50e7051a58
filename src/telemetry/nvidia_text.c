/* SPDX-License-Identifier: GPL-3.0-or-later */
/* nvidia-smi -q: a line with the time, and for each "GPU ADDRESS" a block of headings and values.
 */
#include "device/pci.h"
#include "telemetry/gather.h"
#include "telemetry/prefix.h"

#define HEADING_INDENT 4

/* The same keys stand under other headings, such as the module's and the memory's power. */
static const struct {
	const char *heading, *key, *name;
} readings[] = {
	{ "Power Readings", "Power Draw", "power.draw" },
	{ "Power Readings", "Instantaneous Power Draw", "power.draw.instant" },
	{ "Power Readings", "Average Power Draw", "power.draw.average" },
	{ "Power Readings", "Current Power Limit", "power.limit" },
	{ "Power Readings", "Enforced Power Limit", "power.limit" },
	{ "Utilization", "Gpu", "utilization.gpu" },
	{ "Utilization", "Memory", "utilization.memory" },
	{ "FB Memory Usage", "Used", "memory.used" },
	{ "Clocks", "SM", "clocks.sm" },
	{ "Temperature", "GPU Current Temp", "temperature.gpu" },
};

struct block {
	struct gpw_buffer gpu; /* empty outside a block */
	struct gpw_buffer uuid, heading;
};

struct query {
	struct gpw_gather gather; /* first, so that take_line() can find the rest */
	GPW_ARRAY(struct block)
	blocks; /* one for each host, since their lines may run into each other */
};

static struct gpw_span address_in(struct gpw_span line)
{
	struct gpw_span rest = gpw_span_starts_nocase(line, "GPU ")
				       ? gpw_span_trim(gpw_span_from(line, 4))
				       : gpw_span_of("");

	return gpw_pci_parse(rest) == GPW_PCI_UNKNOWN ? gpw_span_of("") : rest;
}

static bool query_probe(const struct gpw_log *log, struct gpw_span line)
{
	(void)log;
	return gpw_span_starts_nocase(line, "==============NVSMI LOG") || address_in(line).n;
}

static int add(struct gpw_log *log, struct query *q, const struct block *b, const char *name,
	       struct gpw_span value, const struct gpw_line *line, struct gpw_error *err)
{
	struct gpw_gathered_reading reading = {
		.value = value,
		.stamp = gpw_log_time_at(log, line->number),
		.line = line->number,
		.damage = line->ended || gpw_reading_is_whole(value) ? GPW_SAMPLE_OK
								     : GPW_SAMPLE_TRUNCATED,
	};

	gpw_gather_start(&q->gather);
	gpw_gather_name(&q->gather, log, gpw_span_of(name));
	gpw_gather_label(&q->gather, log, gpw_span_of("pci.bus_id"), gpw_buffer_span(&b->gpu));
	if (b->uuid.n)
		gpw_gather_label(&q->gather, log, gpw_span_of("uuid"), gpw_buffer_span(&b->uuid));
	return gpw_gather_add(&q->gather, log, &reading, err);
}

/* --power-column may give the key as the log has it. */
static const char *name_for(const struct gpw_log *log, size_t reading)
{
	const char *key = readings[reading].key;

	return log->options->power_column &&
			       gpw_column_meaning(gpw_span_of(key), log->options).field ==
				       GPW_FIELD_POWER
		       ? key
		       : readings[reading].name;
}

static int take_entry(struct gpw_log *log, struct query *q, struct block *b,
		      const struct gpw_line *line, struct gpw_error *err)
{
	struct gpw_span value = gpw_span_trim(line->text);
	struct gpw_span key = value;

	if (value.p - line->text.p <= HEADING_INDENT)
		gpw_buffer_set(
			&b->heading,
			gpw_span_from(value, gpw_span_is(value, "GPU Power Readings") ? 4 : 0));
	if (!gpw_span_next_item(&value, ':', &key) || !value.p)
		return 0;
	value = gpw_span_trim(value);
	if (gpw_span_is(key, "GPU UUID") && line->ended)
		gpw_buffer_set(&b->uuid, value);
	for (size_t i = 0; i < GPW_COUNT(readings); i++)
		if (gpw_span_is_nocase(key, readings[i].key) &&
		    gpw_span_is(gpw_buffer_span(&b->heading), readings[i].heading))
			return add(log, q, b, name_for(log, i), value, line, err);
	return 0;
}

static int take_line(struct gpw_log *log, struct gpw_gather *g, const struct gpw_line *line,
		     struct gpw_error *err)
{
	struct query *q = (struct query *)g;
	size_t host = gpw_prefix_host_number(log, line->number);
	struct gpw_span address = address_in(line->text);

	while (q->blocks.n <= host)
		if (!gpw_push(&q->blocks))
			return gpw_fail_memory(err);

	struct block *b = &q->blocks.v[host];

	if (b->gpu.failed || b->uuid.failed || b->heading.failed)
		return gpw_fail_memory(err);
	if (b->gpu.n && line->text.n && gpw_is_blank(line->text.p[0]) &&
	    !gpw_span_holds_nul(line->text))
		return take_entry(log, q, b, line, err);
	if (line->text.n) {
		gpw_buffer_set(&b->gpu, address);
		gpw_buffer_cut(&b->uuid, 0);
		gpw_buffer_cut(&b->heading, 0);
	}
	if (!query_probe(log, line->text) && !gpw_span_holds_any(line->text, "version attached"))
		return gpw_log_skip_text(log, line, err);
	gpw_log_skip(log, GPW_SKIP_HEADER, line->number);
	return 0;
}

static int query_next(struct gpw_log *log, struct gpw_error *err)
{
	return gpw_gather_lines(log->state, log, take_line, err);
}

static void query_close(void *state)
{
	struct query *q = state;

	gpw_gather_close(&q->gather);
	gpw_each (b, &q->blocks) {
		gpw_buffer_free(&b->gpu);
		gpw_buffer_free(&b->uuid);
		gpw_buffer_free(&b->heading);
	}
	free(q->blocks.v);
}

const struct gpw_form gpw_nvidia_text_form = {
	"nvidia-smi-text", query_probe, query_next, sizeof(struct query), query_close, NULL,
};

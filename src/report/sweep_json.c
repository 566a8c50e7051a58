/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes a sweep's verdict or ranking as JSON. */
#include "report/comparison_write.h"
#include "report/sweep_parts.h"

static void put_split(struct gpw_json_writer *w, const struct gpw_sweep_change *change)
{
	gpw_json_put_double(w, "power_change_pct", gpw_change_pct(change->power));
	gpw_json_put_double(w, "time_change_pct", gpw_change_pct(change->time));
}

static void put_runs(struct gpw_json_writer *w, const struct gpw_sweep_change *change)
{
	gpw_json_put_count(w, "base_runs", change->base_runs);
	gpw_json_put_count(w, "head_runs", change->head_runs);
}

static void put_pairs(struct gpw_json_writer *w, const struct gpw_sweep *s,
		      const struct gpw_sweep_arm *arm)
{
	gpw_json_open_array(w, "configurations");
	gpw_each (number, &arm->cells) {
		const struct gpw_sweep_cell *head = &s->cells.v[*number];
		const struct gpw_sweep_cell *base =
			gpw_sweep_cell(s, GPW_BASE, head->configuration);

		if (!base)
			continue;

		struct gpw_sweep_change pair = gpw_sweep_pair(s, base, head);

		gpw_json_open_object(w, NULL);
		gpw_json_put_string(w, "configuration",
				    s->configurations.v[head->configuration].name);
		gpw_json_put_double(w, "change_pct", gpw_change_pct(pair.gate.change));
		put_split(w, &pair);
		put_runs(w, &pair);
		gpw_json_close(w);
	}
	gpw_json_close(w);
}

static void put_verdict(struct gpw_json_writer *w, const struct gpw_sweep *s)
{
	const struct gpw_sweep_arm *head = &s->arms.v[GPW_HEAD];

	gpw_put_gate_json(w, &head->change.gate, head->change.base_runs, head->change.head_runs);
	put_split(w, &head->change);
	gpw_json_put_count(w, "pairs", head->change.pairs);
	gpw_json_put_double(w, "margin_pct", s->margin_pct);
	put_pairs(w, s, head);
}

static void put_arm_change(struct gpw_json_writer *w, const char *name,
			   const struct gpw_sweep_change *change)
{
	gpw_json_put_string(w, "arm", name);
	gpw_json_put_count(w, "pairs", change->pairs);
	gpw_put_interval_json(w, &change->gate);
	put_split(w, change);
	put_runs(w, change);
}

static void put_ranking(struct gpw_json_writer *w, const struct gpw_sweep *s)
{
	const struct gpw_sweep_arm *second = &s->arms.v[s->ranking.v[1]];

	gpw_json_put_bool(w, "more_is_better", gpw_sweep_more_is_better(s));
	gpw_json_put_string(w, "by", s->by);
	gpw_json_put_string(w, "baseline", s->baseline);
	gpw_json_open_array(w, "arms");
	gpw_each (number, &s->ranking) {
		const struct gpw_sweep_arm *arm = &s->arms.v[*number];

		gpw_json_open_object(w, NULL);
		put_arm_change(w, arm->name, &arm->change);
		if (arm->rank)
			gpw_json_put_count(w, "rank", arm->rank);
		else
			gpw_json_put_null(w, "rank");
		put_pairs(w, s, arm);
		gpw_json_close(w);
	}
	gpw_json_close(w);
	if (!second->rank) {
		gpw_json_put_null(w, "runner_up");
		return;
	}
	gpw_json_open_object(w, "runner_up");
	put_arm_change(w, second->name, &s->runner_up);
	gpw_json_close(w);
}

/* With the arms that have each: those that lack it could be all arms for each configuration. */
static void put_unmatched(struct gpw_json_writer *w, const struct gpw_sweep *s)
{
	gpw_json_open_array(w, "unmatched");
	gpw_each (config, &s->configurations) {
		if (config->arms.n == s->arms.n)
			continue;
		gpw_json_open_object(w, NULL);
		gpw_json_put_string(w, "configuration", config->name);
		gpw_json_open_array(w, "only_in");
		gpw_each (arm, &config->arms)
			gpw_json_put_string(w, NULL, s->arms.v[*arm].name);
		gpw_json_close(w);
		gpw_json_close(w);
	}
	gpw_json_close(w);
}

static void put_omissions(struct gpw_json_writer *w, const struct gpw_sweep *s)
{
	static const char *const reasons[GPW_OMISSION_REASONS] = { "invalid", "copy", "in_doubt",
								   "no_label", "no_metric" };

	gpw_json_open_array(w, "left_out");
	gpw_each (omission, &s->omissions) {
		gpw_json_open_object(w, NULL);
		gpw_json_put_string(w, "run", omission->entry->name);
		gpw_json_put_string(w, "source", omission->entry->source);
		gpw_json_put_string(w, "arm", omission->arm);
		gpw_json_put_string(w, "reason", reasons[omission->reason]);
		gpw_json_close(w);
	}
	gpw_json_close(w);
}

void gpw_put_sweep_json(struct gpw_buffer *out, const struct gpw_sweep *s)
{
	struct gpw_json_writer w = { 0 };

	gpw_json_open_object(&w, NULL);
	gpw_json_put_string(&w, "metric", s->metric);
	if (s->by)
		put_ranking(&w, s);
	else
		put_verdict(&w, s);
	put_unmatched(&w, s);
	put_omissions(&w, s);
	gpw_json_open_array(&w, "notes");
	gpw_each (note, &s->notes)
		gpw_json_put_string(&w, NULL, *note);
	gpw_json_finish_to(out, &w, GPW_JSON_INDENTED);
	gpw_buffer_putc(out, '\n');
}

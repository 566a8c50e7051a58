/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Pairs each arm's configurations with the baseline's, for one verdict or a ranking. */
#include <math.h>

#include "report/comparison_runs.h"
#include "report/sweep_parts.h"

bool gpw_sweep_more_is_better(const struct gpw_sweep *s)
{
	const struct gpw_figure *figure = gpw_figure_named(s->metric);

	return figure && figure->more_is_better;
}

/* A change of the metric, with the sign that makes more worse. */
static double as_cost(const struct gpw_sweep *s, double change)
{
	return gpw_sweep_more_is_better(s) ? -change : change;
}

struct gpw_sweep_change gpw_sweep_pair(const struct gpw_sweep *s, const struct gpw_sweep_cell *base,
				       const struct gpw_sweep_cell *head)
{
	double change = head->log_sum / (double)head->runs - base->log_sum / (double)base->runs;
	double power =
		head->log_power_sum / (double)head->runs - base->log_power_sum / (double)base->runs;

	return (struct gpw_sweep_change){
		.pairs = 1,
		.base_runs = base->runs,
		.head_runs = head->runs,
		.gate = { GPW_INCONCLUSIVE, change, NAN, NAN, NAN, NAN },
		.power = power,
		.time = as_cost(s, change) - power,
	};
}

/* The arms of a ranking may well differ in their tokens, as by ISL; that gets a note. */
static int check_pair(const struct gpw_sweep *s, const struct gpw_sweep_cell *base,
		      const struct gpw_sweep_cell *head, struct gpw_error *err)
{
	const char *difference = gpw_measuring_difference(base->first, head->first);

	if (!s->by)
		return gpw_check_alike(base->first, head->first, err);
	if (!difference)
		return 0;
	return gpw_fail(err, GPW_E_USAGE, head->first->source, 0,
			"run %.200s of arm '%.200s' and run %.200s of arm '%.200s' differ in their "
			"%s; rank only arms that were measured alike",
			head->first->name, s->arms.v[head->arm].name, base->first->name,
			s->arms.v[base->arm].name, difference);
}

static int compare_arms(const struct gpw_sweep *s, size_t base_arm, size_t head_arm,
			struct gpw_sweep_change *out, struct gpw_error *err)
{
	struct gpw_sweep_change sum = { 0 };
	struct gpw_arm zeros = { 0 };
	struct gpw_arm log_ratios = { 0 };
	int rc = 0;

	gpw_each (number, &s->arms.v[head_arm].cells) {
		const struct gpw_sweep_cell *head = &s->cells.v[*number];
		const struct gpw_sweep_cell *base =
			gpw_sweep_cell(s, base_arm, head->configuration);

		if (!base || rc < 0)
			continue;

		struct gpw_sweep_change pair = gpw_sweep_pair(s, base, head);

		sum.pairs++;
		sum.base_runs += pair.base_runs;
		sum.head_runs += pair.head_runs;
		sum.power += pair.power;
		rc = gpw_append(&zeros, 0) && gpw_append(&log_ratios, pair.gate.change)
			     ? check_pair(s, base, head, err)
			     : gpw_fail_memory(err);
	}
	if (rc == 0) {
		/* The paired interval against zeros is the t interval on the ratios themselves. */
		sum.gate = gpw_gate_judge(&zeros, &log_ratios, true, log1p(s->margin_pct / 100));
		sum.power = sum.pairs ? sum.power / (double)sum.pairs : NAN;
		sum.time = as_cost(s, sum.gate.change) - sum.power;
		*out = sum;
	}
	free(zeros.v);
	free(log_ratios.v);
	return rc;
}

/* Usable runs that never pair are a mistake in the labels, and not a lack of runs. */
static int check_any_pair(const struct gpw_sweep *s, struct gpw_error *err)
{
	const struct gpw_sweep_arm *unpaired = NULL;
	struct gpw_buffer why = { 0 };

	for (size_t i = GPW_HEAD; i < s->arms.n; i++) {
		if (s->arms.v[i].change.pairs)
			return 0;
		if (!unpaired && s->arms.v[i].cells.n)
			unpaired = &s->arms.v[i];
	}
	if (!unpaired || !s->arms.v[GPW_BASE].cells.n)
		return 0;
	gpw_sweep_put_mismatch(&why, s, unpaired);

	int rc = why.failed ? gpw_fail_memory(err)
			    : gpw_fail_usage(err, "no configuration is in both arms: %s",
					     gpw_buffer_text(&why));

	gpw_buffer_free(&why);
	return rc;
}

static int compare_with_baseline(struct gpw_sweep *s, const struct gpw_entries *sets,
				 struct gpw_error *err)
{
	if (gpw_sweep_group(s, sets, err) < 0)
		return -1;
	gpw_each (arm, &s->arms)
		if (compare_arms(s, GPW_BASE, arm->number, &arm->change, err) < 0)
			return -1;
	if (check_any_pair(s, err) < 0)
		return -1;
	gpw_sweep_add_notes(s, sets);
	return s->pool.failed ? gpw_fail_memory(err) : 0;
}

int gpw_sweep_judge(struct gpw_sweep *s, const struct gpw_entries arms[GPW_ARMS],
		    struct gpw_error *err)
{
	if (gpw_check_shared_files(arms, err) < 0 || compare_with_baseline(s, arms, err) < 0 ||
	    gpw_check_shared_runs(arms, err) < 0)
		return -1;

	struct gpw_gate *gate = &s->arms.v[GPW_HEAD].change.gate;

	/* The configuration that crashed or lost its log may be the one that regressed. */
	s->pass_withheld = gate->verdict == GPW_PASS && gpw_sweep_count_unmatched(s);
	if (s->pass_withheld)
		gate->verdict = GPW_INCONCLUSIVE;
	return 0;
}

struct place {
	struct gpw_sweep_arm *arm;
	bool has_rank;
	double cost;
};

/* Of equal arms the baseline is first, since nothing speaks for a change. */
static int best_first(const void *left, const void *right)
{
	const struct place *a = left;
	const struct place *b = right;
	int order = GPW_COMPARE(b->has_rank, a->has_rank);

	if (!order)
		order = GPW_COMPARE(a->cost, b->cost);
	if (!order)
		order = GPW_COMPARE(a->arm->number != GPW_BASE, b->arm->number != GPW_BASE);
	return order ? order : gpw_natural_order(a->arm->name, b->arm->name);
}

/* One lucky configuration must not outrank a whole sweep. If no arm has more, it is all there is.
 */
static size_t least_pairs_for_a_rank(const struct gpw_sweep *s)
{
	for (size_t i = GPW_HEAD; i < s->arms.n; i++)
		if (s->arms.v[i].change.pairs >= GPW_GATE_LEAST_RUNS)
			return GPW_GATE_LEAST_RUNS;
	return 1;
}

static int order_arms(struct gpw_sweep *s, struct gpw_error *err)
{
	GPW_ARRAY(struct place) places = { 0 };
	size_t least_pairs = least_pairs_for_a_rank(s);
	bool ok = true;

	gpw_each (arm, &s->arms) {
		const struct gpw_sweep_change *change = &arm->change;
		struct place place = { arm, change->pairs >= least_pairs,
				       change->pairs ? as_cost(s, change->gate.change) : INFINITY };

		ok = ok && gpw_append(&places, place);
	}
	gpw_sort(&places, best_first);
	gpw_each (place, &places) {
		ok = ok && gpw_append(&s->ranking, place->arm->number);
		place->arm->rank = place->has_rank ? s->ranking.n : 0;
	}
	free(places.v);
	return ok ? 0 : gpw_fail_memory(err);
}

/* Intervals around the baseline, which may be of other configurations, do not show which arm wins.
 */
static int compare_with_best(struct gpw_sweep *s, struct gpw_error *err)
{
	for (size_t i = 1; i < s->ranking.n && s->arms.v[s->ranking.v[i]].rank && !s->unbeaten;
	     i++) {
		struct gpw_sweep_change change;

		if (compare_arms(s, s->ranking.v[0], s->ranking.v[i], &change, err) < 0)
			return -1;
		if (i == 1)
			s->runner_up = change;
		if (!(gpw_sweep_more_is_better(s) ? change.gate.high < 0 : change.gate.low > 0))
			s->unbeaten = i;
	}
	return 0;
}

int gpw_sweep_rank(struct gpw_sweep *s, const struct gpw_entries *entries, struct gpw_error *err)
{
	if (gpw_sweep_check_labels(s, entries, err) < 0 ||
	    compare_with_baseline(s, entries, err) < 0)
		return -1;
	if (!s->arms.v[GPW_BASE].cells.n)
		return gpw_fail_usage(err,
				      "every run of the baseline '%.300s' is left out; see "
				      "power-audit, or give another --baseline",
				      s->baseline);
	if (order_arms(s, err) < 0)
		return -1;
	return compare_with_best(s, err);
}

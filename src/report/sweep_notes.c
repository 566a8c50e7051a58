/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Notes what could make a sweep's figures mean something else than they seem to. */
#include "base/number.h"
#include "report/comparison_runs.h"
#include "report/devices.h"
#include "report/sweep_parts.h"

static void note(struct gpw_sweep *s, const char *text)
{
	s->pool.failed |= !gpw_append(&s->notes, text);
}

static bool is_same_run(const struct gpw_entry *a, const struct gpw_entry *b)
{
	static const char *const paths[] = { "benchmark_window.start_time_unix",
					     "benchmark_window.integration_duration_s",
					     "metrics.total_gpu_energy_j" };

	for (size_t i = 0; i < GPW_COUNT(paths); i++)
		if (gpw_json_number_at(a->json, paths[i]) != gpw_json_number_at(b->json, paths[i]))
			return false;
	return true;
}

static void note_pairs(struct gpw_sweep *s, const struct gpw_sweep_arm *arm,
		       bool (*applies)(const struct gpw_entry *, const struct gpw_entry *),
		       const char *what)
{
	const char *first = NULL;
	size_t count = 0;

	gpw_each (number, &arm->cells) {
		const struct gpw_sweep_cell *head = &s->cells.v[*number];
		const struct gpw_sweep_cell *base =
			gpw_sweep_cell(s, GPW_BASE, head->configuration);

		if (base && applies(base->first, head->first) && !count++)
			first = s->configurations.v[head->configuration].name;
	}
	if (count)
		note(s, gpw_pool_printf(&s->pool, "in %zu pair%s, such as '%s', %s and %s %s",
					count, gpw_plural(count), first, arm->name,
					s->arms.v[GPW_BASE].name, what));
}

/* A few gaps on each side are gaps. More of them than pairs is likely a label's doing. */
static void note_mismatch(struct gpw_sweep *s, const struct gpw_sweep_arm *arm)
{
	size_t pairs = arm->change.pairs;
	struct gpw_buffer text = { 0 };

	if (GPW_MIN(arm->cells.n, s->arms.v[GPW_BASE].cells.n) - pairs <= pairs)
		return;
	gpw_buffer_printf(&text, "%s of %s: ",
			  pairs ? "there is no pair for most configurations"
				: "there is no pair for any configuration",
			  arm->name);
	gpw_sweep_put_mismatch(&text, s, arm);
	note(s, gpw_pool_take(&s->pool, &text));
}

/* A sweep without labels looks like many repeats of one configuration. */
static void note_repeats(struct gpw_sweep *s, const struct gpw_sweep_arm *arm)
{
	const struct gpw_sweep_change *change = &arm->change;

	if (change->pairs < GPW_GATE_LEAST_RUNS && change->head_runs > change->pairs)
		note(s,
		     gpw_pool_printf(&s->pool,
				     "%zu runs of %s count as %zu configuration%s, since runs with "
				     "the same labels are averaged; label them if they differ, or "
				     "compare repeats without %s",
				     change->head_runs, arm->name, change->pairs,
				     gpw_plural(change->pairs), s->by ? "--by" : "--overall"));
}

static bool any_run_has(const struct gpw_sweep *s, const struct gpw_entries *sets, const char *key)
{
	for (size_t i = 0; i < gpw_sweep_set_count(s); i++)
		gpw_each (e, &sets[i])
			if (gpw_sweep_label(e, key))
				return true;
	return false;
}

static void note_unknown_labels(struct gpw_sweep *s, const struct gpw_entries *sets)
{
	struct gpw_span rest = gpw_span_of(s->ignored_labels);

	for (struct gpw_span item; gpw_span_next_item(&rest, ',', &item);) {
		const char *key = gpw_pool_span(&s->pool, item);

		if (item.n && !any_run_has(s, sets, key))
			note(s,
			     gpw_pool_printf(&s->pool,
					     "--ignore-labels names '%s', which no run has", key));
	}
}

static void note_doubts(struct gpw_sweep *s, const struct gpw_entries *sets)
{
	size_t count = 0;

	for (size_t i = 0; i < gpw_sweep_set_count(s); i++)
		gpw_each (e, &sets[i])
			count += !e->left_out && e->doubt;
	if (count)
		note(s, gpw_pool_printf(&s->pool,
					"--allow-warnings let in %zu run%s whose total is in doubt",
					count, gpw_plural(count)));
}

static struct gpw_device_set devices_of(struct gpw_sweep *s, const struct gpw_entries *sets,
					size_t arm)
{
	struct gpw_device_set devices = { 0 };

	gpw_each (e, &sets[s->by ? 0 : arm])
		if (!e->left_out && (!s->by || gpw_span_is(gpw_span_of(gpw_sweep_label(e, s->by)),
							   s->arms.v[arm].name)))
			s->pool.failed |= !gpw_device_set_add(&devices, e);
	return devices;
}

static void note_devices(struct gpw_sweep *s, const struct gpw_entries *sets)
{
	struct gpw_device_set base = devices_of(s, sets, GPW_BASE);

	for (size_t i = GPW_HEAD; i < s->arms.n; i++) {
		struct gpw_device_set head = devices_of(s, sets, i);

		if (gpw_device_sets_differ(&base, &head))
			note(s,
			     gpw_pool_printf(&s->pool, "%s and %s %s", s->arms.v[i].name,
					     s->arms.v[GPW_BASE].name, GPW_DIFFERENT_DEVICES_TEXT));
		gpw_device_set_free(&head);
	}
	gpw_device_set_free(&base);
}

void gpw_sweep_add_notes(struct gpw_sweep *s, const struct gpw_entries *sets)
{
	for (size_t i = GPW_HEAD; i < s->arms.n; i++) {
		const struct gpw_sweep_arm *arm = &s->arms.v[i];

		note_mismatch(s, arm);
		note_repeats(s, arm);
		note_pairs(s, arm, gpw_tokens_differ,
			   "differ by more than 25% in tokens per request, so their work differs");
		note_pairs(s, arm, is_same_run,
			   "have the same window and energy; one run in two arms hides a change");
	}
	if (s->arms.n)
		note_devices(s, sets);
	note_unknown_labels(s, sets);
	note_doubts(s, sets);
}

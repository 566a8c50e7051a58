/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Sorts a sweep's runs by arm and configuration. */
#include <math.h>

#include "report/comparison_runs.h"
#include "report/sweep_parts.h"
#include "window/window.h"

/* Cells are found by hash, since a table of arms by configurations may be nearly empty. */
const struct gpw_sweep_cell *gpw_sweep_cell(const struct gpw_sweep *s, size_t arm,
					    size_t configuration)
{
	const size_t key[] = { arm, configuration };
	size_t number =
		gpw_names_find(&s->cell_keys, (struct gpw_span){ (const char *)key, sizeof key });

	return number == GPW_NO_NAME ? NULL : &s->cells.v[number];
}

/* NULL: out of memory. */
static struct gpw_sweep_cell *add_cell(struct gpw_sweep *s, size_t arm, size_t configuration,
				       const struct gpw_entry *e)
{
	const size_t key[] = { arm, configuration };
	struct gpw_sweep_cell fresh = { .arm = arm, .configuration = configuration, .first = e };
	size_t number =
		gpw_names_add(&s->cell_keys, (struct gpw_span){ (const char *)key, sizeof key });

	if (number == GPW_NO_NAME ||
	    (number == s->cells.n &&
	     !(gpw_append(&s->cells, fresh) && gpw_append(&s->arms.v[arm].cells, number) &&
	       gpw_append(&s->configurations.v[configuration].arms, arm))))
		return NULL;
	return &s->cells.v[number];
}

/* These three give a number, or GPW_NO_NAME when memory runs out. */
static size_t add_arm(struct gpw_sweep *s, const char *name)
{
	size_t number = gpw_names_add(&s->arm_names, gpw_span_of(name));
	struct gpw_sweep_arm fresh = { .name = name, .number = number };

	return number == s->arms.n && !gpw_append(&s->arms, fresh) ? GPW_NO_NAME : number;
}

static size_t add_name(struct gpw_names *names, const struct gpw_entry *e, const char *ignored,
		       void (*put)(struct gpw_buffer *, const struct gpw_entry *, const char *))
{
	struct gpw_buffer name = { 0 };

	put(&name, e, ignored);

	size_t number = name.failed ? GPW_NO_NAME : gpw_names_add(names, gpw_buffer_span(&name));

	gpw_buffer_free(&name);
	return number;
}

static size_t add_configuration(struct gpw_sweep *s, const struct gpw_entry *e)
{
	size_t number =
		add_name(&s->configuration_names, e, s->unmatched_labels, gpw_put_configuration);

	if (number == GPW_NO_NAME ||
	    add_name(&s->label_sets, e, s->unmatched_labels, gpw_entry_put_config) == GPW_NO_NAME ||
	    (number == s->configurations.n && !gpw_push(&s->configurations)))
		return GPW_NO_NAME;
	s->configurations.v[number].name = gpw_names_text(&s->configuration_names, number);
	return number;
}

static enum gpw_omission_reason reason_to_omit(const struct gpw_entry *e, const char *arm)
{
	if (!e->left_out)
		return arm ? GPW_OMITTED_NO_METRIC : GPW_OMITTED_NO_LABEL;
	if (!e->valid)
		return GPW_OMITTED_INVALID;
	return e->copy_of ? GPW_OMITTED_COPY : GPW_OMITTED_IN_DOUBT;
}

static int add_run(struct gpw_sweep *s, const struct gpw_entry *e, const char *arm_name,
		   struct gpw_error *err)
{
	size_t arm = arm_name ? add_arm(s, arm_name) : 0;
	double value = gpw_entry_metric(e, s->metric);

	if (arm == GPW_NO_NAME)
		return gpw_fail_memory(err);
	if (e->left_out || !arm_name || !(value > 0)) {
		struct gpw_omission omission = { e, arm_name, reason_to_omit(e, arm_name) };

		return gpw_append(&s->omissions, omission) ? 0 : gpw_fail_memory(err);
	}

	size_t configuration = add_configuration(s, e);
	struct gpw_sweep_cell *cell =
		configuration == GPW_NO_NAME ? NULL : add_cell(s, arm, configuration, e);

	if (!cell)
		return gpw_fail_memory(err);
	cell->runs++;
	cell->log_sum += log(value);
	cell->log_power_sum += log(gpw_power_behind_w(e, s->metric));
	return gpw_check_alike(cell->first, e, err);
}

static bool has_labels_of(const struct gpw_sweep *s, const struct gpw_entry *whole,
			  const struct gpw_entry *part)
{
	gpw_json_each (label, gpw_json_get(part->json, "labels"))
		if (label->string && !gpw_label_is_listed(label->string, s->unmatched_labels) &&
		    !gpw_span_equal(gpw_span_of(gpw_json_scalar(label)),
				    gpw_span_of(gpw_entry_label(whole, label->string))))
			return false;
	return true;
}

static bool may_be_known(const struct gpw_sweep *s, const struct gpw_entry *e)
{
	gpw_each (cell, &s->cells)
		if (has_labels_of(s, cell->first, e))
			return true;
	return !s->cells.n;
}

/*
 * A configuration whose runs were all left out must still be listed. Only labels tell it, since a
 * bad run may have lost GPUs; and one without a window may have lost some labels.
 */
static int add_lost_configurations(struct gpw_sweep *s, struct gpw_error *err)
{
	gpw_each (omission, &s->omissions) {
		const struct gpw_entry *e = omission->entry;
		size_t known = s->label_sets.list.n;

		if (!omission->arm || (!cJSON_IsObject(gpw_json_get(e->json, "benchmark_window")) &&
				       may_be_known(s, e)))
			continue;

		size_t number =
			add_name(&s->label_sets, e, s->unmatched_labels, gpw_entry_put_config);

		if (number == GPW_NO_NAME ||
		    (number == known && add_configuration(s, e) == GPW_NO_NAME))
			return gpw_fail_memory(err);
	}
	return 0;
}

/* A few runs without the metric are left out. If the whole baseline lacks it, it is the wrong one.
 */
static int check_metric(const struct gpw_sweep *s, struct gpw_error *err)
{
	const struct gpw_sweep_arm *base = &s->arms.v[GPW_BASE];

	gpw_each (omission, &s->omissions)
		if (omission->reason == GPW_OMITTED_NO_METRIC && !base->cells.n &&
		    strcmp(omission->arm, base->name) == 0)
			return gpw_fail_no_metric(err, omission->entry, s->metric);
	return 0;
}

int gpw_sweep_group(struct gpw_sweep *s, const struct gpw_entries *sets, struct gpw_error *err)
{
	static const char *const sides[GPW_ARMS] = { "base", "head" };

	s->unmatched_labels = s->ignored_labels;
	if (s->by)
		s->unmatched_labels =
			gpw_pool_printf(&s->pool, "%s,%s,%s", s->by, gpw_label_of_key(s->by),
					s->ignored_labels ? s->ignored_labels : s->by);
	for (size_t i = 0; i < gpw_sweep_set_count(s); i++) {
		if (s->pool.failed || add_arm(s, s->by ? s->baseline : sides[i]) == GPW_NO_NAME)
			return gpw_fail_memory(err);
		gpw_each (e, &sets[i])
			if (add_run(s, e, s->by ? gpw_sweep_label(e, s->by) : sides[i], err) < 0)
				return -1;
	}
	return check_metric(s, err) < 0 ? -1 : add_lost_configurations(s, err);
}

size_t gpw_sweep_count_unmatched(const struct gpw_sweep *s)
{
	size_t count = 0;

	gpw_each (config, &s->configurations)
		count += config->arms.n < s->arms.n;
	return count;
}

void gpw_sweep_free(struct gpw_sweep *s)
{
	gpw_each (arm, &s->arms)
		free(arm->cells.v);
	gpw_each (config, &s->configurations)
		free(config->arms.v);
	free(s->arms.v);
	free(s->configurations.v);
	free(s->cells.v);
	free(s->omissions.v);
	free(s->notes.v);
	free(s->ranking.v);
	gpw_names_free(&s->arm_names);
	gpw_names_free(&s->configuration_names);
	gpw_names_free(&s->cell_keys);
	gpw_names_free(&s->label_sets);
	gpw_pool_free(&s->pool);
	*s = (struct gpw_sweep){ 0 };
}

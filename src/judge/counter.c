/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Compares each GPU's energy counter with its power, and suggests why they differ. */
#include "judge/counter.h"

#include <math.h>

#include "energy/percentile.h"

static double ratio(const struct gpw_counter_pair *p)
{
	return p->counter_j / p->integral_j;
}

static double idle_seconds(const struct gpw_counter_pair *p)
{
	return (p->counter_j - p->integral_j) / p->idle_w;
}

static bool is_comparable(const struct gpw_counter_pair *p)
{
	return p->counter_j > 0 && p->integral_j > 0;
}

/* A cause predicts that some quantity is the same on all GPUs. */
struct cause {
	double value;  /* its median */
	double miss_j; /* the errors of the prediction, added up; infinite if it does not fit */
	double worst;  /* the largest of them, as a share of the counter's change */
};

static struct cause fit(const struct gpw_counter_pairs *pairs, bool by_span, double *scratch)
{
	struct cause c = { .value = NAN };
	double difference_j = 0;
	size_t count = 0;

	gpw_each (p, pairs)
		if (is_comparable(p))
			scratch[count++] = by_span ? idle_seconds(p) : ratio(p);
	if (!count || isnan(scratch[0]))
		return (struct cause){ NAN, INFINITY, INFINITY };
	c.value = gpw_quantile(scratch, count, 0.5);
	gpw_each (p, pairs) {
		if (!is_comparable(p))
			continue;
		double predicted_j =
			by_span ? p->integral_j + c.value * p->idle_w : p->integral_j * c.value;

		c.miss_j += fabs(p->counter_j - predicted_j);
		c.worst = fmax(c.worst, fabs(1 - predicted_j / p->counter_j));
		difference_j += fabs(p->counter_j - p->integral_j);
	}
	/* A cause fits if it explains nearly all of the difference. */
	if (c.miss_j > 0.15 * difference_j)
		c.miss_j = INFINITY;
	return c;
}

static void diagnose(const struct gpw_counter_pairs *pairs, struct gpw_buffer *text,
		     const char **hint)
{
	double *scratch = calloc(pairs->n + 1, sizeof *scratch);

	if (!scratch) {
		text->failed = true;
		return;
	}

	struct cause scale = fit(pairs, false, scratch);
	struct cause span = fit(pairs, true, scratch);
	/* Where both fit, a wrong unit must fit every GPU closely; and no span is off tenfold. */
	bool may_be_span = isfinite(span.miss_j) && span.miss_j <= 2 * scale.miss_j + 1 &&
			   scale.value > 0.1 && scale.value < 10;
	bool may_be_scale =
		isfinite(scale.miss_j) &&
		(!may_be_span || (scale.miss_j <= 2 * span.miss_j + 1 && scale.worst < 0.02));

	free(scratch);
	if (may_be_span) {
		gpw_buffer_printf(text,
				  ": about %.0f s of idle power on each GPU, as if the snapshots "
				  "span %s time than the log",
				  fabs(span.value), span.value > 0 ? "more" : "less");
		*hint = "take the snapshots right at the log's start and end; a difference in span "
			"does not touch the window's energy";
	}
	if (may_be_scale && pairs->n > 1)
		gpw_buffer_printf(text, "%s the counter is scaled by about %.3g on every GPU",
				  may_be_span ? "; or else" : ":", scale.value);
	if (may_be_scale && !may_be_span && pairs->n > 1)
		*hint = "check the counter's unit: some models report it wrongly, and the window's "
			"energy does not use it unless --method counter";
}

bool gpw_counter_disagrees(const struct gpw_counter_pair *p)
{
	double difference_j = fabs(p->counter_j - p->integral_j);

	return difference_j > GPW_COUNTER_TOLERANCE * p->counter_j && difference_j > p->slack_j;
}

void gpw_check_counters(const struct gpw_counter_pairs *pairs, struct gpw_findings *findings)
{
	struct gpw_buffer cause = { 0 };
	const char *hint = NULL;

	diagnose(pairs, &cause, &hint);
	findings->failed |= cause.failed;
	gpw_each (p, pairs) {
		struct gpw_site site = p->site;

		if (p->counter_j < 0) {
			gpw_findings_add(findings, GPW_CODE_energy_counter_went_backward, site,
					 "GPU %s's energy counter fell by %.0f J: it was reset, or "
					 "one reading is stale",
					 site.gpu, -p->counter_j);
			continue;
		}
		site.joules = p->counter_j - p->integral_j;
		if (p->counter_j == 0 && p->integral_j > 0) {
			site.hint = "check that the two readings are not copies; a stuck counter "
				    "confirms nothing";
			gpw_findings_add(findings, GPW_CODE_energy_counter_disagrees, site,
					 "GPU %s's energy counter is stuck, while its power adds "
					 "up to %.0f J",
					 site.gpu, p->integral_j);
		} else if (gpw_counter_disagrees(p)) {
			site.hint = hint;
			gpw_findings_add(findings, GPW_CODE_energy_counter_disagrees, site,
					 "GPU %s's energy counter rose by %.0f J and its power "
					 "adds up to %.0f J%s",
					 site.gpu, p->counter_j, p->integral_j,
					 gpw_buffer_text(&cause));
		}
	}
	gpw_buffer_free(&cause);
}

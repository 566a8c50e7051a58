/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "energy/estimation.h"

#include <math.h>

#include "energy/regression.h"

/*
 * A sensor smooths power, and its stamps may be a second off. Shorter rows would hold changes of
 * the mix that it never showed, which pulls every part's watts toward the mean.
 */
#define LEAST_ROW_INTERVALS 3
#define LEAST_ROW_NS (3 * GPW_NS_PER_S)

/*
 * What is left of that pull shrinks with a row's length, and no resampling shows it. A second fit,
 * to rows that are joined by threes, does: it has a third of the pull.
 */
#define ROWS_JOINED 3
#define PULL_PER_DIFFERENCE (ROWS_JOINED / (ROWS_JOINED - 1.0))

#define ROWS_PER_BLOCK 3
#define LEAST_BLOCKS 6
#define MOST_BLOCKS 40
#define ROWS_PER_PART 6
#define MOST_PARTS 32
#define WIDEST_INTERVAL 0.10

enum column {
	IDLE, /* the sweep's first account */
	POOL, /* the parts that have no column of their own */
	/*
	 * The rise in power over the row. A curve that lags by t seconds lacks t times that in
	 * energy, so one fit serves for instant readings, means of the last interval and early
	 * stamps.
	 */
	RISE,
	FIRST_PART,
	MOST_COLUMNS = FIRST_PART + MOST_PARTS,
};

/* Idle, other, and each part that has a column. */
#define MOST_SUMS (2 + MOST_PARTS)

struct row {
	double x[MOST_COLUMNS], joules;
};

struct model {
	struct gpw_regression *regression, *joined;
	size_t parts, columns, blocks;
	struct gpw_interval span;
	uint32_t *column_of_part;
};

static size_t row_end(const struct gpw_series *curve, size_t first)
{
	size_t last = gpw_series_find(curve, curve->v[first].t_ns + LEAST_ROW_NS);

	return GPW_MIN(GPW_MAX(last, first + LEAST_ROW_INTERVALS), curve->n - 1);
}

/* GPUs of one job move together, so more of them do not count as more rows. */
static void size_model(struct model *m, const struct gpw_timelines *timelines, size_t parts)
{
	size_t most_rows = 0;

	m->span = (struct gpw_interval){ INT64_MAX, 0 };
	gpw_each (t, timelines) {
		size_t rows = 0;

		for (size_t i = 0; i + 1 < t->curve.n; i = row_end(&t->curve, i))
			rows++;
		most_rows = GPW_MAX(most_rows, rows);
		m->span.start_ns = GPW_MIN(m->span.start_ns, gpw_timeline_span(t).start_ns);
		m->span.end_ns = GPW_MAX(m->span.end_ns, gpw_timeline_span(t).end_ns);
	}
	m->blocks = GPW_MIN(most_rows / ROWS_PER_BLOCK, MOST_BLOCKS);
	m->parts = GPW_MIN(GPW_MIN(most_rows / ROWS_PER_PART, MOST_PARTS), parts);
	m->columns = FIRST_PART + m->parts;
}

/* A block is a span of time on all GPUs. */
static size_t block_at(const struct model *m, int64_t t_ns)
{
	int64_t block_ns = (m->span.end_ns - m->span.start_ns) / (int64_t)m->blocks + 1;

	return (size_t)((t_ns - m->span.start_ns) / block_ns);
}

static void extend_row(struct row *row, const struct gpw_usage *accounts, double rise_w)
{
	for (size_t i = 0; i < MOST_COLUMNS; i++) {
		row->x[i] += accounts[i].seconds;
		row->joules += accounts[i].joules;
	}
	row->x[RISE] += rise_w;
}

static bool add_rows(struct model *m, struct gpw_timeline *t)
{
	struct gpw_usage accounts[MOST_COLUMNS];
	struct gpw_sweep sweep = {
		.timeline = t,
		.account_of_part = m->column_of_part,
		.accounts = accounts,
	};
	struct row joined = { 0 };
	bool ok = true;

	for (size_t rows = 1; ok && sweep.point + 1 < t->curve.n; rows++) {
		const struct gpw_point *first = &t->curve.v[sweep.point];
		size_t last = row_end(&t->curve, sweep.point);
		size_t block = block_at(m, first->t_ns);
		struct row row = { 0 };

		memset(accounts, 0, sizeof accounts);
		ok = gpw_sweep_to(&sweep, last);
		extend_row(&row, accounts, t->curve.v[last].w - first->w);
		extend_row(&joined, accounts, row.x[RISE]);
		gpw_regression_add(m->regression, block, row.x, row.joules);
		if (rows % ROWS_JOINED == 0 || last + 1 == t->curve.n) {
			gpw_regression_add(m->joined, block, joined.x, joined.joules);
			joined = (struct row){ 0 };
		}
	}
	free(sweep.running.v);
	return ok;
}

static size_t column_of_rank(const struct model *m, size_t rank)
{
	return rank < m->parts ? FIRST_PART + rank : POOL;
}

static void give_if_tight(struct gpw_share *share, double joules, double half_width_j)
{
	if (joules > 0 && half_width_j <= WIDEST_INTERVAL * joules) {
		share->estimated_j = joules;
		share->low_j = joules - half_width_j;
		share->high_j = joules + half_width_j;
	}
}

/* A coefficient is watts, so a share's energy is the sum weighted by its seconds. */
static bool estimate(const struct model *m, struct gpw_ranking *r)
{
	double weights[MOST_SUMS * MOST_COLUMNS] = { 0 };
	double joules[MOST_SUMS];
	double joined_j[MOST_SUMS];
	double half_width_j[MOST_SUMS];
	size_t idle = m->parts;
	size_t other = idle + 1;

	for (size_t i = 0; i < m->parts; i++)
		weights[i * m->columns + FIRST_PART + i] = r->parts[i].busy_s;
	weights[idle * m->columns + IDLE] = r->idle.busy_s;
	/* The pool's watts hold for the whole of it, and not for what is left of it. */
	for (size_t i = r->listed; r->listed <= m->parts && i < r->count; i++)
		weights[other * m->columns + column_of_rank(m, i)] += r->parts[i].busy_s;
	gpw_regression_estimate(m->regression, weights, other + 1, joules);
	gpw_regression_estimate(m->joined, weights, other + 1, joined_j);
	if (!gpw_regression_bound(m->regression, weights, other + 1, joules, half_width_j))
		return false;
	for (size_t i = 0; i <= other; i++) {
		struct gpw_share *share = i == other  ? &r->other
					  : i == idle ? &r->idle
						      : &r->parts[i];
		double pull_j = PULL_PER_DIFFERENCE * fabs(joules[i] - joined_j[i]);

		give_if_tight(share, joules[i], half_width_j[i] + pull_j);
	}
	return true;
}

bool gpw_estimate_shares(struct gpw_timelines *timelines, struct gpw_ranking *ranking)
{
	struct model m = { 0 };

	size_model(&m, timelines, ranking->count);
	if (m.blocks < LEAST_BLOCKS || !m.parts)
		return true;
	m.regression = gpw_regression_new(m.columns, m.blocks);
	m.joined = gpw_regression_new(m.columns, m.blocks);
	m.column_of_part = calloc(ranking->part_limit, sizeof *m.column_of_part);

	bool ok = m.regression && m.joined && m.column_of_part;

	for (size_t i = 0; ok && i < ranking->count; i++)
		m.column_of_part[ranking->parts[i].part] = (uint32_t)column_of_rank(&m, i);
	for (size_t i = 0; ok && i < timelines->n; i++)
		ok = add_rows(&m, &timelines->v[i]);
	ok = ok && estimate(&m, ranking);
	gpw_regression_free(m.regression);
	gpw_regression_free(m.joined);
	free(m.column_of_part);
	return ok;
}

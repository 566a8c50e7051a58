/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds where a device's rows go back in time and cover it again with other readings. */
#include "store/overlap.h"

/* Ten shuffled rows fall in order once in millions of times. */
#define LONG_RUN_ROWS 10
/* Fewer are rows that swapped places. */
#define LEAST_SHARED_ROWS 2

static void reverse(struct gpw_reading *rows, size_t count)
{
	for (size_t i = 0; i < count / 2; i++) {
		struct gpw_reading row = rows[i];

		rows[i] = rows[count - 1 - i];
		rows[count - 1 - i] = row;
	}
}

/* A spreadsheet may have sorted a log newest first; its runs are turned round, to be compared
 * alike. */
static bool end_run(struct gpw_run_tracker *t, const struct gpw_readings *kept)
{
	bool done = true;

	if (t->length >= LONG_RUN_ROWS && t->first < kept->n) {
		if (t->direction < 0)
			reverse(kept->v + t->first, kept->n - t->first);
		done = gpw_append(
			&t->long_runs,
			((struct gpw_ordered_run){ t->first, kept->n, kept->v[t->first].t_ns }));
	}
	t->first = kept->n;
	t->length = 0;
	t->direction = 0;
	return done;
}

bool gpw_run_tracker_step(struct gpw_run_tracker *t, const struct gpw_readings *kept, int64_t t_ns)
{
	int direction = t->length ? GPW_COMPARE(t_ns, t->previous_ns) : 0;
	bool done = true;

	if (direction * t->direction < 0)
		done = end_run(t, kept);
	else if (direction)
		t->direction = direction;

	t->went_back |= direction < 0;
	t->previous_ns = t_ns;
	t->length++;
	return done;
}

static struct gpw_readings rows_of(const struct gpw_readings *kept,
				   const struct gpw_ordered_run *run)
{
	return (struct gpw_readings){ kept->v + run->first, run->end - run->first, 0 };
}

static int64_t last_ns(const struct gpw_readings *rows)
{
	return rows->v[rows->n - 1].t_ns;
}

static bool has_reading(const struct gpw_readings *rows, const struct gpw_reading *like)
{
	struct gpw_readings same =
		gpw_readings_within(rows, (struct gpw_interval){ like->t_ns, like->t_ns });

	for (size_t i = 0; i < same.n && i < 100; i++)
		if (same.v[i].flaw || same.v[i].w == like->w)
			return true;
	return false;
}

/* A log that was appended twice repeats its readings, and loses nothing by being averaged. */
static void mark(const struct gpw_readings *a, const struct gpw_readings *b)
{
	struct gpw_interval shared = { b->v[0].t_ns, GPW_MIN(last_ns(a), last_ns(b)) };
	struct gpw_readings of_a = gpw_readings_within(a, shared);
	struct gpw_readings of_b = gpw_readings_within(b, shared);
	/* The later run in the file is the one to cite. */
	const struct gpw_readings *earlier = a->v < b->v ? &of_a : &of_b;
	const struct gpw_readings *later = a->v < b->v ? &of_b : &of_a;

	if (of_a.n < LEAST_SHARED_ROWS || of_b.n < LEAST_SHARED_ROWS)
		return;
	gpw_each (r, later)
		if (!r->flaw && !has_reading(earlier, r))
			r->overlaps = true;
}

static int by_start(const void *left, const void *right)
{
	const struct gpw_ordered_run *a = left;
	const struct gpw_ordered_run *b = right;

	return a->start_ns != b->start_ns ? GPW_COMPARE(a->start_ns, b->start_ns)
					  : GPW_COMPARE(a->first, b->first);
}

bool gpw_run_tracker_finish(struct gpw_run_tracker *t, struct gpw_readings *kept)
{
	bool done = end_run(t, kept);
	struct gpw_readings furthest = { 0 };

	gpw_sort(&t->long_runs, by_start);
	gpw_each (run, &t->long_runs) {
		struct gpw_readings rows = rows_of(kept, run);

		if (furthest.n)
			mark(&furthest, &rows);
		if (!furthest.n || last_ns(&rows) > last_ns(&furthest))
			furthest = rows;
	}
	free(t->long_runs.v);
	*t = (struct gpw_run_tracker){ .went_back = t->went_back };
	return done;
}

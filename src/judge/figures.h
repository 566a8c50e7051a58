/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * The one table of figures. The judge, the result's JSON, the aggregate, the summary, the page's
 * table, the CSV, the feeds and the comparison all read it, so a new figure is one row.
 */
#ifndef GPW_JUDGE_FIGURES_H
#define GPW_JUDGE_FIGURES_H

#include <stdbool.h>
#include <stddef.h>

#include "device/kind.h"

/* Where a figure stands in the result. */
enum gpw_figure_home {
	GPW_IN_METRICS,
	GPW_IN_RESULT,
	GPW_IN_WINDOW,
	GPW_IN_UNCERTAINTY,  /* tables for people show these as a share of the energy */
	GPW_DERIVED,	     /* nowhere: reports work it out from the window */
	GPW_HIGHEST_OF_GPUS, /* of their `path` in per_gpu_health */
	GPW_MEAN_OF_GPUS,
	GPW_AS_TEXT, /* no number: the CSV has the result's `path` here */
};

/* The devices that a total is over. */
enum gpw_scope {
	GPW_OF_ALL, /* the GPUs, or in a run that has only meters, those */
	GPW_OF_PREFILL,
	GPW_OF_DECODE,
	GPW_OF_KIND, /* plus an enum gpw_kind */
	GPW_SCOPE_COUNT = GPW_OF_KIND + GPW_KIND_COUNT,
};

/* What is taken of a total. "Each" is the total's, divided by the number of its devices. */
enum gpw_measure {
	GPW_NO_MEASURE,
	GPW_ENERGY_J,
	GPW_J_PER_QUERY,
	GPW_J_PER_INPUT_TOKEN,
	GPW_J_PER_OUTPUT_TOKEN,
	GPW_J_PER_TOKEN,
	GPW_J_PER_WORK,
	GPW_WORK_PER_J,
	GPW_MEAN_W,
	GPW_MEAN_EACH_W,
	GPW_P75_W,
	GPW_P75_EACH_W,
	GPW_P90_W,
	GPW_P90_EACH_W,
};

/* The outputs that show some of the figures, each in an order of its own. */
enum gpw_view {
	GPW_VIEW_METRICS, /* the result's "metrics", in PowerX's order */
	GPW_VIEW_SUMMARY,
	GPW_VIEW_PAGE,
	GPW_VIEW_BENCHMARK,
	GPW_VIEW_COUNT,
};

struct gpw_figure {
	const char *key, *help;
	enum gpw_figure_home home;
	const char *path;
	enum gpw_scope of;
	enum gpw_measure measure;
	struct {
		unsigned place;	     /* from 1; 0 if that view leaves it out */
		const char *heading; /* in the benchmark feed, its unit */
	} in[GPW_VIEW_COUNT];
	int decimals;		  /* in the summary; negative for so many significant digits */
	const char *inverse_unit; /* for --bigger-is-better; NULL if it has no inverse */
	bool more_is_better;
	bool is_of_work; /* its unit holds the result's work_unit */
};

/* In the order of the CSV's columns, so a new one goes last. Ends with a NULL key. */
extern const struct gpw_figure gpw_figures[];

/* NULL if there is none of that key, or at that place. A view's places have no gaps. */
const struct gpw_figure *gpw_figure_named(const char *key);
const struct gpw_figure *gpw_figure_at(enum gpw_view view, unsigned place);

/* Declares figure, a pointer to each of a view's figures in turn. */
/* NOLINTBEGIN(bugprone-macro-parentheses): figure is a declarator. */
#define gpw_each_figure(figure, view)                                            \
	for (const struct gpw_figure *figure = gpw_figure_at(view, 1); (figure); \
	     (figure) = gpw_figure_at(view, (figure)->in[view].place + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

/* True for energy, whole or for each unit of work: the product of power and time. */
static inline bool gpw_measure_is_energy(enum gpw_measure measure)
{
	return measure >= GPW_ENERGY_J && measure <= GPW_J_PER_WORK;
}

#endif

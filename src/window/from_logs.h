/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Windows that come from the logs themselves. */
#ifndef GPW_WINDOW_FROM_LOGS_H
#define GPW_WINDOW_FROM_LOGS_H

#include "store/store.h"
#include "window/plan.h"

/*
 * Places --window whole or active, or adds the spans of --window stretches to the plan; or says in
 * the window's findings why it cannot.
 */
void gpw_window_place_by_logs(struct gpw_plan *plan, struct gpw_window *w,
			      const struct gpw_store *store);

#endif

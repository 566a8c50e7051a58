/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Windows that come from the logs themselves. */
#ifndef GPW_RUN_WINDOW_TELEMETRY_H
#define GPW_RUN_WINDOW_TELEMETRY_H

#include "run/store.h"
#include "run/window.h"

/* Places --window whole or --window active, or says in the window's findings why it cannot. */
void gpw_window_place_by_logs(struct gpw_window *w, const struct gpw_store *store);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Whether a benchmark result's own labels agree with those of a path. */
#ifndef GPW_RUN_LABELS_H
#define GPW_RUN_LABELS_H

#include "window/window.h"

/*
 * Makes own->labels those of the result. 1: it was read. 0: it cannot be. Fails only for lack of
 * memory. `own` starts zeroed; free it even after a failure.
 */
GPW_MUST_USE int gpw_labels_read(struct gpw_window *own, struct gpw_file result,
				 const struct gpw_options *options, struct gpw_error *err);

/* The value under this key or an alias of it, such as conc for concurrency; or NULL. */
const char *gpw_labels_find(const struct gpw_label *labels, size_t count, const char *key);

/* Adds a text, without a slash, that is the same for values that agree. */
void gpw_label_put_normal(struct gpw_buffer *out, const char *value);

/* Puts the window in doubt if its result contradicts the run's labels, from number `first` on. */
GPW_MUST_USE int gpw_labels_check(struct gpw_window *w, size_t first,
				  const struct gpw_options *options, struct gpw_error *err);

#endif

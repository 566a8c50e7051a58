/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Gives each run of --match the files that the options' patterns find for it. */
#ifndef GPW_RUN_PAIRING_H
#define GPW_RUN_PAIRING_H

#include "discover/walk.h"

struct gpw_pairing;

/* Parses the options' patterns. *out is NULL if there is none, and so nothing to pair. */
GPW_MUST_USE int gpw_pairing_open(struct gpw_pairing **out, const struct gpw_options *options,
				  struct gpw_mounts *mounts, struct gpw_error *err);
void gpw_pairing_close(struct gpw_pairing *p);

/*
 * Adds paths, labels and doubts to `matched`, which has the labels of the run's path. The paths may
 * lead through archives, and have no tree yet. 1: done. 0: it cannot be paired, as err tells.
 */
GPW_MUST_USE int gpw_pairing_choose(struct gpw_pairing *p, const struct gpw_found_run *run,
				    struct gpw_matched *matched, struct gpw_error *err);

/* Once every run has chosen: adds a doubt if another has this one's result too. */
GPW_MUST_USE int gpw_pairing_check_shared(struct gpw_pairing *p, const char *name,
					  struct gpw_matched *matched, struct gpw_error *err);

#endif

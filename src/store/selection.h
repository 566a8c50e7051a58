/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Which GPUs --gpus names. */
#ifndef GPW_STORE_SELECTION_H
#define GPW_STORE_SELECTION_H

#include "base/error.h"
#include "base/names.h"

/* A zeroed selection takes every GPU. */
struct gpw_selection {
	bool active; /* the busy ones, whichever they are */
	struct gpw_names named;
	bool *matched; /* for each name, whether some device answered to it */
};

/* list may be NULL. Free the selection even after a failure. */
GPW_MUST_USE int gpw_selection_parse(struct gpw_selection *s, const char *list,
				     struct gpw_error *err);
void gpw_selection_free(struct gpw_selection *s);

/* True if the list has this name, which is then marked as matched. */
bool gpw_selection_match(struct gpw_selection *s, const char *name);

#endif

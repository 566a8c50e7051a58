/* SPDX-License-Identifier: GPL-3.0-or-later */
/* GPUs that a variable such as HIP_VISIBLE_DEVICES hid from the recorded command. */
#ifndef GPW_JUDGE_HIDDEN_H
#define GPW_JUDGE_HIDDEN_H

#include "store/store.h"

/* Reads the command.json beside each of power-record's logs, and adds to the store's findings. */
GPW_MUST_USE int gpw_hidden_gpus_check(struct gpw_store *store, const struct gpw_files *logs,
				       struct gpw_error *err);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The file of --roles: which GPUs do prefill, and which decode. */
#ifndef GPW_STORE_ROLES_H
#define GPW_STORE_ROLES_H

#include "store/store.h"

/* Gives the loaded store's devices their roles. A row that matches none is a finding. */
GPW_MUST_USE int gpw_roles_assign(struct gpw_store *store, struct gpw_error *err);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Figures of any unit of work, for people. */
#ifndef GPW_WRITE_WORK_H
#define GPW_WRITE_WORK_H

#include "base/pool.h"
#include "judge/figures.h"

/* Such as "1.856 pJ per FLOP" for GPW_J_PER_WORK, and "538.8 GFLOP/J" for GPW_WORK_PER_J. */
const char *gpw_work_text(struct gpw_pool *pool, enum gpw_measure measure, double value,
			  const char *unit);

#endif

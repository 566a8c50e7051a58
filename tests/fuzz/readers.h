/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the two public readers promise about any input. */
#ifndef GPW_TESTS_FUZZ_READERS_H
#define GPW_TESTS_FUZZ_READERS_H

#include <gpw/options.h>

#include "support.h"

/* options may be NULL. */
void check_as_log(struct gpw_span bytes, const struct gpw_options *options);
void check_as_trace(struct gpw_span bytes);

#endif

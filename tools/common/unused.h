/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Warnings for options that can have no effect. They change no exit status, and -q hides them. */
#ifndef GPW_TOOLS_COMMON_UNUSED_H
#define GPW_TOOLS_COMMON_UNUSED_H

#include "common/cli.h"

/* For each value that a later, different one replaces. */
void cli_warn_of_replaced(const struct cli *cli);

/* Call it after the work, which shows what the inputs held. */
void cli_warn_of_unused(const struct cli *cli);

#endif

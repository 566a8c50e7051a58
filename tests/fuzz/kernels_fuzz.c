/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Traces in CSV and JSON, through the kernel reader. */
#include "readers.h"

void fuzz(struct gpw_span bytes)
{
	check_as_trace(bytes);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Findings as GitHub Actions' workflow commands, which annotate a file's line. */
#ifndef GPW_WRITE_ANNOTATIONS_H
#define GPW_WRITE_ANNOTATIONS_H

#include "base/findings.h"

void gpw_put_annotations(struct gpw_buffer *out, const struct gpw_findings *findings);

#endif

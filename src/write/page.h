/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * Text for people, in a terminal or as Markdown. Everything that goes through here stays text:
 * control characters and Markdown's own are made harmless.
 */
#ifndef GPW_WRITE_PAGE_H
#define GPW_WRITE_PAGE_H

#include "write/digest.h"

enum gpw_markup {
	GPW_PLAIN,
	GPW_COLOURED,
	GPW_MARKDOWN,
};

enum gpw_tone {
	GPW_TONE_GOOD,
	GPW_TONE_DOUBT,
	GPW_TONE_BAD,
	GPW_TONE_STRONG,
};

struct gpw_page {
	struct gpw_buffer *out;
	enum gpw_markup markup;
};

void gpw_page_text(const struct gpw_page *page, const char *text);
void gpw_page_printf(const struct gpw_page *page, const char *format, ...) GPW_PRINTF(2, 3);
void gpw_page_stress(const struct gpw_page *page, enum gpw_tone tone, const char *text);

/* Errors, then warnings, then notes; each as file:line, what it means, and what to do. */
void gpw_page_findings(const struct gpw_page *page, const struct gpw_findings *findings);
/* The same for several runs. False if it stopped, so that page->out stays within most_bytes. */
bool gpw_page_digest(const struct gpw_page *page, const struct gpw_digest *d, size_t most_bytes);

#endif

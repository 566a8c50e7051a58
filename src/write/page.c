/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes text and findings for people, escaped for a terminal or Markdown. */
#include "write/page.h"

#include <inttypes.h>
#include <math.h>

/* A cluster may have another finding for each of a thousand GPUs; the JSON has them all. */
#define MOST_ITEMS_OF_A_CODE 16 /* for each run */
/* More than an item, two hints and the closing line can take. */
#define ITEM_BYTES 32768
#define MOST_RUNS_NAMED 10

/* An underscore between letters starts no emphasis, and a code is easier to find unescaped. */
static bool needs_escape(const char *text, size_t i)
{
	if (text[i] == '_')
		return !i || !(gpw_is_letter(text[i - 1]) || gpw_is_digit(text[i - 1])) ||
		       !(gpw_is_letter(text[i + 1]) || gpw_is_digit(text[i + 1]));
	return strchr("\\`*[]|~#!$@", text[i]) != NULL;
}

void gpw_page_text(const struct gpw_page *page, const char *text)
{
	struct gpw_buffer safe = { 0 };

	gpw_buffer_add_printable(page->markup == GPW_MARKDOWN ? &safe : page->out,
				 gpw_span_of(text));
	for (size_t i = 0; i < safe.n; i++) {
		char c = safe.p[i];

		if (c == '<' || c == '>' || c == '&') {
			gpw_buffer_puts(page->out, c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;");
			continue;
		}
		if (needs_escape(safe.p, i))
			gpw_buffer_putc(page->out, '\\');
		gpw_buffer_putc(page->out, c);
	}
	page->out->failed |= safe.failed;
	gpw_buffer_free(&safe);
}

void gpw_page_printf(const struct gpw_page *page, const char *format, ...)
{
	struct gpw_buffer text = { 0 };
	va_list args;

	va_start(args, format);
	gpw_buffer_vprintf(&text, format, args);
	va_end(args);
	gpw_page_text(page, gpw_buffer_text(&text));
	page->out->failed |= text.failed;
	gpw_buffer_free(&text);
}

void gpw_page_stress(const struct gpw_page *page, enum gpw_tone tone, const char *text)
{
	static const char *const colours[] = { "\033[1;32m", "\033[1;33m", "\033[1;31m",
					       "\033[1m" };
	const char *const opening[] = { "", colours[tone], "**" };
	const char *const closing[] = { "", "\033[0m", "**" };

	gpw_buffer_puts(page->out, opening[page->markup]);
	gpw_page_text(page, text);
	gpw_buffer_puts(page->out, closing[page->markup]);
}

static void put_stake(const struct gpw_page *page, const struct gpw_digest_item *item)
{
	if (isnan(item->most_j))
		return;
	gpw_page_printf(page, " (%.*f", item->least_j < 10, item->least_j);
	if (round(item->most_j) > round(item->least_j))
		gpw_page_printf(page, " to %.*f", item->most_j < 10, item->most_j);
	gpw_page_printf(page, " J at stake%s%s)", item->gpus.n > 1 ? " together" : "",
			item->runs.n > 1 ? " in a run" : "");
}

static void put_runs(const struct gpw_page *page, const struct gpw_strings *runs, size_t of_runs)
{
	if (!runs->n || of_runs == 1)
		return;
	if (runs->n == of_runs) {
		gpw_page_printf(page, ". In all %zu runs", of_runs);
		return;
	}
	gpw_page_printf(page, ". In %zu run%s", runs->n, gpw_plural(runs->n));
	for (size_t i = 0; i < GPW_MIN(runs->n, MOST_RUNS_NAMED); i++)
		gpw_page_printf(page, "%s%.160s", i ? ", " : ": ", runs->v[i]);
	if (runs->n > MOST_RUNS_NAMED)
		gpw_page_printf(page, " and %zu more", runs->n - MOST_RUNS_NAMED);
}

static void put_item(const struct gpw_page *page, const struct gpw_digest *d,
		     const struct gpw_digest_item *item)
{
	struct gpw_buffer text = { 0 };

	if (item->source) {
		gpw_buffer_printf(&text, "%.1000s", item->source);
		if (item->line)
			gpw_buffer_printf(&text, ":%" PRIu64, item->line);
		gpw_buffer_puts(&text, item->has_other_sources ? ", and other files: " : ": ");
	}
	gpw_digest_put_message(&text, item);
	gpw_buffer_puts(page->out, page->markup == GPW_MARKDOWN ? "- " : "  ");
	gpw_page_text(page, gpw_buffer_text(&text));
	put_stake(page, item);
	put_runs(page, &item->runs, d->run_count);
	gpw_buffer_putc(page->out, '\n');
	page->out->failed |= text.failed;
	gpw_buffer_free(&text);
}

static void put_hint(const struct gpw_page *page, const char *hint)
{
	gpw_buffer_puts(page->out,
			page->markup == GPW_MARKDOWN ? "- *What to do:* " : "  What to do: ");
	gpw_page_printf(page, "%.1000s", hint);
	gpw_buffer_putc(page->out, '\n');
}

static bool is_alike(const struct gpw_digest_item *a, const struct gpw_digest_item *b)
{
	return a->severity == b->severity && strcmp(a->code, b->code) == 0;
}

/* The items like `first`, from it on. A hint is given once for all that share it. */
static void put_group(const struct gpw_page *page, const struct gpw_digest *d,
		      const struct gpw_digest_item *first, size_t most_bytes)
{
	static const enum gpw_tone tones[] = { GPW_TONE_STRONG, GPW_TONE_DOUBT, GPW_TONE_BAD };
	const char *hint = first->hint;
	size_t count = 0;
	size_t left_out = 0;

	gpw_buffer_putc(page->out, '\n');
	gpw_page_stress(page, tones[first->severity], gpw_severity_name(first->severity));
	gpw_page_printf(page, " %.80s", first->code);
	gpw_buffer_puts(page->out, page->markup == GPW_MARKDOWN ? "\n\n" : "\n");
	for (const struct gpw_digest_item *item = first; item < d->items.v + d->items.n; item++) {
		if (!is_alike(item, first))
			continue;
		if (count++ >= MOST_ITEMS_OF_A_CODE * d->run_count ||
		    (item != first && page->out->n + ITEM_BYTES > most_bytes)) {
			left_out++;
			continue;
		}
		if (strcmp(item->hint, hint) != 0)
			put_hint(page, hint);
		hint = item->hint;
		put_item(page, d, item);
	}
	if (left_out)
		gpw_buffer_printf(page->out, "%s and %zu more, which the JSON results list\n",
				  page->markup == GPW_MARKDOWN ? "-" : " ", left_out);
	put_hint(page, hint);
}

bool gpw_page_digest(const struct gpw_page *page, const struct gpw_digest *d, size_t most_bytes)
{
	page->out->failed |= d->pool.failed;
	for (int severity = GPW_ERROR; severity >= GPW_NOTE && !d->pool.failed; severity--) {
		const struct gpw_digest_item *shown[GPW_CODE_COUNT];
		size_t count = 0;

		gpw_each (item, &d->items) {
			size_t start = page->out->n;
			size_t i = 0;

			while (i < count && !is_alike(shown[i], item))
				i++;
			if (i < count || (int)item->severity != severity)
				continue;
			put_group(page, d, item, most_bytes);
			/* Stored results may have more codes than this release. */
			if (page->out->n > most_bytes || count == GPW_COUNT(shown)) {
				gpw_buffer_cut(page->out, start);
				return false;
			}
			shown[count++] = item;
		}
	}
	return true;
}

void gpw_page_findings(const struct gpw_page *page, const struct gpw_findings *findings)
{
	struct gpw_digest digest = { 0 };

	gpw_digest_add_run(&digest, NULL, findings->list.v, findings->list.n);
	gpw_page_digest(page, &digest, SIZE_MAX);
	gpw_digest_free(&digest);
}

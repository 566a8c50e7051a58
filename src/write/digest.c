/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Joins alike findings by their messages, which is all that a stored result has of them. */
#include "write/digest.h"

#include <math.h>

#include "base/number.h"

/* Control characters, which a message has lost before it becomes a pattern. */
#define GPU_MARK '\1'
#define AMOUNT_MARK '\2'
#define LINE_MARK '\3'

#define MOST_MESSAGE_BYTES 1000
#define MOST_LIST_BYTES 200
/* Amounts within one step of this ratio are near enough to share a range. */
#define NEAR_RATIO 1.2

static const char *const nouns[] = { "GPU", "device" };

static bool is_in_word(char c)
{
	return gpw_is_letter(c) || gpw_is_digit(c);
}

/* The length of "GPU 3" at the start of the text, or 0. */
static size_t mention_length(const char *text, const char *noun, const char *id)
{
	size_t n = strlen(noun);

	if (strcspn(text, " ") != n || !text[n] ||
	    !gpw_span_is((struct gpw_span){ text, n }, noun) ||
	    strncmp(text + n + 1, id, strlen(id)) != 0)
		return 0;
	n += 1 + strlen(id);
	return is_in_word(text[n]) ? 0 : n;
}

static bool names_line(const char *message, const char *at)
{
	return at - message >= 5 && strncmp(at - 5, "line ", 5) == 0;
}

/* Only a number with a unit is an amount. Any other may be a name, and names have no range. */
static size_t amount_length(const char *message, const char *at)
{
	static const char *const units[] = { " W",   " J",     " s ",	  " s,",  "%",
					     " row", " stamp", " sample", " gap", " of " };
	size_t length = strspn(at, "0123456789.");

	if (!gpw_is_digit(*at) || (at > message && !strchr(" (", at[-1])) ||
	    (at - message >= 4 && strncmp(at - 4, "GPU ", 4) == 0))
		return 0;
	if (strcmp(at + length, " s") == 0 || names_line(message, at))
		return length;
	for (size_t i = 0; i < GPW_COUNT(units); i++)
		if (strncmp(at + length, units[i], strlen(units[i])) == 0)
			return length;
	return 0;
}

static const char *printable(struct gpw_pool *pool, const char *message)
{
	struct gpw_buffer text = { 0 };
	size_t length = strlen(message);

	if (length > MOST_MESSAGE_BYTES)
		length = gpw_utf8_cut(message, MOST_MESSAGE_BYTES);
	gpw_buffer_add_printable(&text, (struct gpw_span){ message, length });
	return gpw_pool_take(pool, &text);
}

static void take_apart(struct gpw_pool *pool, struct gpw_digest_item *item,
		       const struct gpw_finding *f)
{
	const char *message = printable(pool, f->message);
	struct gpw_buffer pattern = { 0 };
	size_t amounts = 0;

	for (const char *at = message; *at;) {
		size_t length = 0;

		for (size_t i = 0; f->gpu && !item->noun && i < GPW_COUNT(nouns); i++)
			if ((length = mention_length(at, nouns[i], f->gpu)))
				item->noun = nouns[i];
		if (length) {
			gpw_buffer_putc(&pattern, GPU_MARK);
		} else if (amounts < GPW_DIGEST_MOST_AMOUNTS &&
			   (length = amount_length(message, at))) {
			item->amounts[amounts++] =
				(struct gpw_amount_range){ { at, length }, { at, length } };
			gpw_buffer_putc(&pattern,
					names_line(message, at) ? LINE_MARK : AMOUNT_MARK);
		} else {
			gpw_buffer_putc(&pattern, *at);
		}
		at += GPW_MAX(length, 1);
	}
	item->pattern = gpw_pool_take(pool, &pattern);
}

static bool is_less(struct gpw_span left, struct gpw_span right)
{
	double a;
	double b;

	return gpw_parse_double(left, &a) && gpw_parse_double(right, &b) && a < b;
}

static const char *next_amount(const char *at)
{
	return strpbrk(at, (const char[]){ AMOUNT_MARK, LINE_MARK, 0 });
}

/* A line has no range: it stays the first finding's, as the place before the message does. */
static void widen_amounts(struct gpw_digest_item *into, const struct gpw_digest_item *from)
{
	size_t i = 0;

	for (const char *at = from->pattern; (at = next_amount(at)); at++, i++) {
		if (*at == LINE_MARK)
			continue;
		if (is_less(from->amounts[i].low, into->amounts[i].low))
			into->amounts[i].low = from->amounts[i].low;
		if (is_less(into->amounts[i].high, from->amounts[i].high))
			into->amounts[i].high = from->amounts[i].high;
	}
}

/*
 * Two wide ranges would hide which value goes with which. So only a message's first amount may
 * range freely, on one side of the second, and not where the message points at a line.
 */
static void add_amounts_to_key(struct gpw_buffer *key, const struct gpw_digest_item *item)
{
	bool points_at_line = strchr(item->pattern, LINE_MARK) || strstr(item->pattern, " here");
	size_t i = 0;

	gpw_buffer_printf(key, "\n%d", is_less(item->amounts[0].low, item->amounts[1].low));
	for (const char *at = item->pattern; (at = next_amount(at)); at++, i++) {
		double amount;

		if (*at == AMOUNT_MARK && (i || points_at_line) &&
		    gpw_parse_double(item->amounts[i].low, &amount))
			gpw_buffer_printf(key, " %.0f", log(amount) / log(NEAR_RATIO));
	}
}

/* The item that is like this one, which is copied in if there is none. NULL: no memory. */
static struct gpw_digest_item *find_alike(struct gpw_digest *d, const struct gpw_digest_item *item)
{
	struct gpw_buffer key = { 0 };

	gpw_buffer_printf(&key, "%d %s\n%s\n%s\n%s", (int)item->severity, item->code,
			  item->noun ? item->noun : "", item->pattern, item->hint);
	add_amounts_to_key(&key, item);
	gpw_each (id, &item->gpus)
		gpw_buffer_printf(&key, "\n%s", *id);

	size_t number = key.failed || d->pool.failed
				? GPW_NO_NAME
				: gpw_names_add(&d->keys, gpw_buffer_span(&key));

	gpw_buffer_free(&key);
	if (number == GPW_NO_NAME || (number == d->items.n && !gpw_append(&d->items, *item))) {
		d->pool.failed = true;
		return NULL;
	}
	widen_amounts(&d->items.v[number], item);
	return &d->items.v[number];
}

/* `pool` outlives the digest of one run. */
static void add_finding(struct gpw_digest *of_run, struct gpw_pool *pool,
			const struct gpw_finding *f)
{
	struct gpw_digest_item own = { .code = f->code,
				       .hint = f->hint,
				       .severity = f->severity,
				       .source = f->source,
				       .line = f->line,
				       .most_j = NAN };

	take_apart(pool, &own, f);

	struct gpw_digest_item *item = find_alike(of_run, &own);

	if (!item)
		return;
	if (f->gpu)
		pool->failed |= !gpw_append(&item->gpus, f->gpu);
	if (isfinite(f->joules_at_stake))
		item->most_j = (isnan(item->most_j) ? 0 : item->most_j) + f->joules_at_stake;
	item->least_j = item->most_j;
	item->has_other_sources |=
		f->source && item->source && strcmp(f->source, item->source) != 0;
}

static int by_id(const void *left, const void *right)
{
	return gpw_natural_order(*(const char *const *)left, *(const char *const *)right);
}

/* Runs share an item only if the same GPUs have the finding, so that it is true of each run. */
static void merge(struct gpw_digest *d, const char *run, struct gpw_digest_item *of_run)
{
	gpw_sort(&of_run->gpus, by_id);

	struct gpw_digest_item *item = find_alike(d, of_run);

	if (!item)
		return;
	if (item->gpus.v == of_run->gpus.v)
		of_run->gpus = (struct gpw_strings){ 0 };
	item->has_other_sources |= of_run->has_other_sources;
	item->least_j = fmin(item->least_j, of_run->least_j);
	item->most_j = fmax(item->most_j, of_run->most_j);
	if (run)
		d->pool.failed |= !gpw_append(&item->runs, run);
}

void gpw_digest_add_run(struct gpw_digest *d, const char *run, const struct gpw_finding *findings,
			size_t count)
{
	struct gpw_digest of_run = { 0 };

	for (size_t i = 0; i < count; i++)
		add_finding(&of_run, &d->pool, &findings[i]);
	d->pool.failed |= of_run.pool.failed;
	gpw_each (item, &of_run.items)
		merge(d, run, item);
	d->run_count++;
	gpw_digest_free(&of_run);
}

void gpw_digest_free(struct gpw_digest *d)
{
	gpw_each (item, &d->items) {
		free(item->gpus.v);
		free(item->runs.v);
	}
	free(d->items.v);
	gpw_names_free(&d->keys);
	gpw_pool_free(&d->pool);
	*d = (struct gpw_digest){ 0 };
}

/* Where the number that ends an id starts. */
static size_t number_start(const char *id)
{
	size_t at = strlen(id);

	while (at && gpw_is_digit(id[at - 1]))
		at--;
	return at;
}

/* As 4 follows 3, and node:4 follows node:3. */
static bool follows(const char *id, const char *before)
{
	size_t at = number_start(id);
	int64_t number;
	int64_t number_before;

	return at == number_start(before) && strncmp(id, before, at) == 0 &&
	       gpw_parse_int64(gpw_span_of(id + at), &number) &&
	       gpw_parse_int64(gpw_span_of(before + at), &number_before) &&
	       number - 1 == number_before;
}

static void put_ids(struct gpw_buffer *out, const struct gpw_strings *ids)
{
	size_t start = out->n;
	size_t i = 0;

	for (; i < ids->n && out->n - start < MOST_LIST_BYTES; i++) {
		size_t first = i;

		while (i + 1 < ids->n && follows(ids->v[i + 1], ids->v[i]))
			i++;
		gpw_buffer_printf(out, "%s%.100s", first ? ", " : "", ids->v[first]);
		if (i > first)
			gpw_buffer_printf(out, "-%s", ids->v[i] + number_start(ids->v[i]));
	}
	if (i < ids->n)
		gpw_buffer_printf(out, " and %zu more", ids->n - i);
}

static void put_amount(struct gpw_buffer *out, const struct gpw_amount_range *range)
{
	gpw_buffer_add(out, range->low);
	if (is_less(range->low, range->high)) {
		gpw_buffer_puts(out, " to ");
		gpw_buffer_add(out, range->high);
	}
}

static void put_line(struct gpw_buffer *out, const struct gpw_amount_range *line,
		     const struct gpw_digest_item *item)
{
	gpw_buffer_add(out, line->low);
	if (item->gpus.n > 1 || item->runs.n > 1)
		gpw_buffer_puts(out, " for the first");
}

/* "Each" stands where the GPU stood, so the message keeps its grammar, and its amounts their sense.
 */
void gpw_digest_put_message(struct gpw_buffer *out, const struct gpw_digest_item *item)
{
	const struct gpw_amount_range *amount = item->amounts;

	if (item->gpus.n > 1) {
		gpw_buffer_printf(out, "%ss ", item->noun ? item->noun : nouns[0]);
		put_ids(out, &item->gpus);
		gpw_buffer_puts(out, ": ");
	}
	for (const char *at = item->pattern; *at; at++)
		if (*at == AMOUNT_MARK)
			put_amount(out, amount++);
		else if (*at == LINE_MARK)
			put_line(out, amount++, item);
		else if (*at != GPU_MARK)
			gpw_buffer_putc(out, *at);
		else if (item->gpus.n == 1)
			gpw_buffer_printf(out, "%s %s", item->noun, item->gpus.v[0]);
		else
			gpw_buffer_puts(out, at[1] == '\'' ? "each one" : "each");
}

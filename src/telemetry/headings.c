/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "telemetry/prefix.h"

#define MOST_WORDS 3
#define LEAST_RETURNS 4
/* A loop over hosts takes a tick or two from each, where a phase of a run lasts longer. */
#define MOST_TICKS_A_TURN 2
/* Of the words for phases and for machines. */
#define SHORTEST_KNOWN_WORD 3
#define PHASE_WORDS                                                                                \
	"start stop begin end done finish warm bench step phase batch iter run epoch round trial " \
	"test idle load sampl tick"

static bool is_frame(char c)
{
	return c && strchr(" \t=-#*<>[]:.", c);
}

/* The node1 of "==> node1 <==". */
static struct gpw_span unframe(struct gpw_span s)
{
	while (s.n && is_frame(s.p[0]))
		s = gpw_span_from(s, 1);
	while (s.n && is_frame(s.p[s.n - 1]))
		s.n--;
	return s;
}

/* As "node12", "Checking node 12" and "host: alpha" do, and "Server ready" does not. */
static bool names_machine(struct gpw_span text)
{
	if (gpw_span_holds_any(text, "host: host= hostname: hostname= node: node="))
		return true;
	return gpw_is_digit(text.p[text.n - 1]) &&
	       gpw_span_has_word(text, "node host server machine", gpw_span_of(""));
}

static enum gpw_likeness likeness_of(struct gpw_span text, size_t words)
{
	size_t letters = 0;

	/* A file of short lines would spend most of its time in searches that cannot succeed. */
	for (size_t i = 0; i < text.n; i++)
		letters += gpw_is_letter(text.p[i]);
	if (letters < SHORTEST_KNOWN_WORD)
		return words == 1 ? GPW_LIKE_A_NAME : GPW_LIKE_ANY_TEXT;
	if (names_machine(text) && (words == 1 || !gpw_span_holds_any(text, PHASE_WORDS)))
		return GPW_LIKE_A_MACHINE;
	return words == 1 && !gpw_span_holds_any(text, PHASE_WORDS) ? GPW_LIKE_A_NAME
								    : GPW_LIKE_ANY_TEXT;
}

/* "GPU 1" above the rows of GPU 1 tells nothing that they do not. */
static bool names_own_gpu(const struct gpw_log *log, const struct gpw_heading *h)
{
	return log->gpu.n &&
	       gpw_span_equal(gpw_device_in_name(gpw_span_of(h->text)), gpw_buffer_span(&log->gpu));
}

static bool came_before(const struct gpw_headings *h)
{
	for (size_t i = 0; i < GPW_MIN(h->count, GPW_HEADINGS_KEPT); i++)
		if (h->earlier[i] == h->open.hash)
			return true;
	return false;
}

static bool may_be_of_hosts(const struct gpw_log *log, struct gpw_headings *h)
{
	uint64_t devices = GPW_MAX(GPW_MAX(log->watch.devices, log->roster.members.n), 1);
	enum gpw_likeness likeness = GPW_MIN(h->open.likeness, h->last.likeness);
	bool is_renamed = strcmp(h->open.text, h->last.text) != 0;

	h->returns += came_before(h) && log->info->rows - h->rows <= MOST_TICKS_A_TURN * devices;
	/* Without times, nothing else would show that two stretches are of the same time. */
	return (h->returns >= LEAST_RETURNS && h->returns * 2 > h->count) ||
	       (is_renamed &&
		likeness >= (log->counts_from_zero ? GPW_LIKE_A_NAME : GPW_LIKE_A_MACHINE));
}

/* Ends the samples under the open heading. */
static void close_heading(struct gpw_log *log)
{
	struct gpw_headings *h = &log->headings;
	const char *const *columns = log->info->columns;

	if (!h->open.line || log->info->rows == h->rows)
		return;
	if (h->count && h->open.hash != h->last.hash && !columns[GPW_FIELD_HOST] &&
	    !columns[GPW_FIELD_UUID] && !gpw_prefix_has_hosts(log) &&
	    !names_own_gpu(log, &h->open) && may_be_of_hosts(log, h))
		gpw_findings_add(
			&log->info->findings, GPW_CODE_shared_device_id,
			(struct gpw_site){ .source = log->info->source,
					   .line = h->open.line,
					   .hint = "give each host a file of its own, or put its "
						   "name before each line; if they are no hosts, "
						   "give --accept shared_device_id" },
			"lines such as '%s' and '%s' may name hosts, whose samples were read as "
			"one host's",
			h->last.text, h->open.text);
	h->earlier[h->count++ % GPW_HEADINGS_KEPT] = h->open.hash;
	h->last = h->open;
	h->open = (struct gpw_heading){ 0 };
}

void gpw_headings_add(struct gpw_log *log, const struct gpw_line *line)
{
	struct gpw_heading *open = &log->headings.open;
	struct gpw_span text = unframe(line->text);
	struct gpw_span rest = text;
	size_t words = 0;

	if (!text.n || text.n >= sizeof open->text || !line->ended)
		return;
	for (struct gpw_span word; gpw_span_next_word(&rest, &word);)
		words++;
	if (words > MOST_WORDS)
		return;
	close_heading(log);

	enum gpw_likeness likeness = likeness_of(text, words);

	log->headings.rows = log->info->rows;
	open->hash += gpw_span_hash(text);
	if (open->line && likeness < open->likeness)
		return;
	open->line = line->number;
	open->likeness = likeness;
	gpw_copy_bytes(open->text, text.p, text.n);
	open->text[text.n] = '\0';
}

void gpw_headings_account(struct gpw_log *log)
{
	/* A form may make its last samples only after a closing message. */
	if (log->sample.line > log->headings.open.line)
		close_heading(log);
}

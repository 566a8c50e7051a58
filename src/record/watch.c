/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The event loop: signals, the command's end, and the sampler's rows, death and silence. */
#include <poll.h>

#include "record/recorder.h"

#define MOST_ANSWER_BYTES ((size_t)16 << 20)
#define LEAST_BACKOFF_NS (100 * GPW_NS_PER_MS)
#define MOST_BACKOFF_NS (30 * GPW_NS_PER_S)
#define MOST_RESTARTS_TOLD 5

void gpw_recorder_warn(const struct gpw_recorder *r, const char *format, ...)
{
	struct gpw_error trouble;
	va_list args;

	va_start(args, format);
	gpw_error_vset(&trouble, GPW_E_IO, NULL, 0, format, args);
	va_end(args);
	r->request->warn(r->request->context, &trouble);
}

static int64_t hung_at_ns(const struct gpw_recorder *r)
{
	return gpw_deadline_in(r->request->start_timeout_ns + 2 * r->request->interval_ns);
}

int gpw_sampler_launch(struct gpw_recorder *r, struct gpw_error *err)
{
	/* Half a row and the start of the next would read as a plausible one. */
	gpw_buffer_cut(&r->log.pending, 0);
	r->sampler.launched_ns = gpw_clock_ns(CLOCK_REALTIME);
	r->sampler.heard_ns = 0;
	r->sampler.due_ns = hung_at_ns(r);
	return gpw_helper_start(&r->sampler.helper, r->sampler.command, err);
}

void gpw_sampler_stop(struct gpw_recorder *r)
{
	r->sampler.accepted = false;
	gpw_helper_stop(&r->sampler.helper);
}

static void lose_sampler(struct gpw_recorder *r, const char *how)
{
	struct gpw_sampler *s = &r->sampler;

	s->status = gpw_helper_stop(&s->helper);
	if (!s->accepted)
		return;
	if (s->heard_ns && s->gap_count < GPW_MOST_GAPS_NOTED)
		s->gaps[s->gap_count++] = (struct gpw_gap){ .from_ns = s->heard_ns };
	/* One that fails at once, again and again, must not take the command's processors. */
	if (!s->backoff_ns || s->heard_ns - s->launched_ns > r->request->interval_ns)
		s->backoff_ns = LEAST_BACKOFF_NS;
	else
		s->backoff_ns = GPW_MIN(2 * s->backoff_ns, MOST_BACKOFF_NS);
	s->due_ns = gpw_deadline_in(s->backoff_ns);
	if (s->restarts < MOST_RESTARTS_TOLD)
		gpw_recorder_warn(r, "the sampler %s%s%s; restarting it, with a gap in the log",
				  how, *s->helper.last_words ? ": " : "", s->helper.last_words);
}

static void note_rows(struct gpw_recorder *r)
{
	struct gpw_sampler *s = &r->sampler;

	s->heard_ns = gpw_clock_ns(CLOCK_REALTIME);
	s->due_ns = hung_at_ns(r);
	if (s->gap_count && !s->gaps[s->gap_count - 1].to_ns)
		s->gaps[s->gap_count - 1].to_ns = s->heard_ns;
}

static void copy_rows(struct gpw_recorder *r)
{
	struct gpw_sampler *s = &r->sampler;
	bool alive = gpw_helper_read(&s->helper, &r->log.pending);
	struct gpw_error trouble;

	if (gpw_logfile_write(&r->log, &s->helper, &trouble) < 0) {
		r->request->warn(r->request->context, &trouble);
		gpw_sampler_stop(r);
		return;
	}
	if (r->log.lines.n)
		note_rows(r);
	if (!alive)
		lose_sampler(r, "ended");
}

static void revive_sampler(struct gpw_recorder *r)
{
	struct gpw_error trouble;

	if (r->sampler.helper.keeper) {
		lose_sampler(r, "fell silent");
		return;
	}
	r->sampler.restarts++;
	if (gpw_sampler_launch(r, &trouble) < 0)
		r->request->warn(r->request->context, &trouble);
}

static nfds_t add_helper(struct pollfd *fds, nfds_t count, const struct gpw_helper *h)
{
	if (h && h->keeper) {
		fds[count++] = (struct pollfd){ .fd = h->out_fd, .events = POLLIN };
		fds[count++] = (struct pollfd){ .fd = h->err_fd, .events = POLLIN };
	}
	return count;
}

void gpw_recorder_watch(struct gpw_recorder *r, const struct gpw_helper *other, int64_t deadline_ns)
{
	struct gpw_sampler *s = &r->sampler;
	struct pollfd fds[5] = { { .fd = r->command.signal_fd, .events = POLLIN } };
	nfds_t count = add_helper(fds, add_helper(fds, 1, &s->helper), other);

	poll(fds, count,
	     gpw_deadline_left_ms(s->accepted ? GPW_MIN(deadline_ns, s->due_ns) : deadline_ns));
	gpw_command_attend(&r->command);
	/* A job's cancellation ends the sampler too, and that is no news. */
	if (r->command.cancelled_by)
		s->accepted = false;
	if (s->helper.keeper)
		copy_rows(r);
	if (s->accepted && gpw_deadline_passed(s->due_ns))
		revive_sampler(r);
}

int gpw_recorder_ask(struct gpw_recorder *r, const char *command, struct gpw_buffer *answer)
{
	int64_t deadline_ns = gpw_deadline_in(r->request->start_timeout_ns);
	struct gpw_helper helper;
	struct gpw_error ignored;
	bool running = true;

	gpw_buffer_cut(answer, 0);
	if (gpw_helper_start(&helper, command, &ignored) < 0)
		return 0;
	while (running && !r->command.cancelled_by && !gpw_deadline_passed(deadline_ns) &&
	       answer->n < MOST_ANSWER_BYTES) {
		gpw_recorder_watch(r, &helper, deadline_ns);
		running = gpw_helper_read(&helper, answer);
	}

	int status = gpw_helper_stop(&helper);

	return running ? -1 : status == 0 && answer->n;
}

static bool keep_watching(void *context, int64_t until_ns)
{
	struct gpw_recorder *r = context;
	bool more_may_come = r->sampler.accepted || r->sampler.helper.keeper;

	/* What a sampler wrote before its end is still to be read. */
	if (!more_may_come && until_ns)
		return false;
	gpw_recorder_watch(r, NULL, until_ns);
	return !r->command.cancelled_by;
}

int gpw_recorder_await(struct gpw_recorder *r, struct gpw_coverage *c, struct gpw_error *err)
{
	c->idle = keep_watching;
	c->context = r;
	return gpw_coverage_await(c, r->log.path, &gpw_default_options, err);
}

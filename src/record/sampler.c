/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The vendors' command lines, and the search for one that gives readings. */
#include <inttypes.h>

#include "base/number.h"
#include "record/recorder.h"

/* After this many the driver is at fault and not the flags, and the command has waited enough. */
#define MOST_HANGS 2
/* At a short interval five rounds pass before a slow GPU has woken. */
#define PATIENCE_NS (3 * GPW_NS_PER_S)

/* A word of these needs no quotes in a shell. */
#define PLAIN_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789/.:_-"

static const struct vendor {
	const char *program;
	const char *samplers[6];       /* newest first; the period and the GPUs follow */
	const char *later_samplers[6]; /* in their place, unless the program is known to be older */
	const char *identities[3];     /* the fullest first */
	const char *identity_file;
	const char *uuids; /* where the fullest identity lacks them */
	const char *counter;
	const char *period_flag;
	int64_t period_unit_ns;
	const char *gpus_flag, *gpus_separator;
} vendors[] = {
	{
		.program = "amd-smi",
		.samplers = { "metric -p -c -t -u -E --csv", "metric -p -c -t -u --csv",
			      "metric -p --csv", "monitor -p -u -m -v --csv", "monitor -p --csv" },
		/* From tool 26.2 on, metric prints exactly 255 W as N/A. */
		.later_samplers = { "monitor -p -t -u -m -v --csv", "monitor -p --csv",
				    "metric -p -c -t -u -E --csv", "metric -p -c -t -u --csv",
				    "metric -p --csv" },
		.identities = { "static --json", "list --json" },
		.identity_file = GPW_LOG_STEM "_identity.json",
		.uuids = "list --json",
		.counter = "metric -E --csv",
		.period_flag = "-w",
		.period_unit_ns = GPW_NS_PER_S,
		.gpus_flag = " -g ",
		.gpus_separator = " ",
	},
	{
		.program = "nvidia-smi",
		.samplers = { "--query-gpu=timestamp,index,power.draw,temperature.gpu,clocks."
			      "current.sm,utilization.gpu,utilization.memory,memory.used "
			      "--format=csv",
			      "--query-gpu=timestamp,index,power.draw --format=csv" },
		.identities = { "--query-gpu=index,uuid,pci.bus_id,name,power.limit --format=csv" },
		.identity_file = GPW_LOG_STEM "_identity.csv",
		.period_flag = "-lms",
		.period_unit_ns = GPW_NS_PER_MS,
		.gpus_flag = " -i ",
		.gpus_separator = ",",
	},
};

struct search {
	struct gpw_recorder *recorder;
	int hangs;
	bool is_hopeless;
	struct gpw_buffer why;	   /* the last failure of each program */
	size_t earlier_bytes;	   /* of that, the part about earlier programs */
	struct gpw_error conflict; /* with another recorder of this host */
};

static void explain_failure(struct search *search, const struct gpw_coverage *c,
			    const char *reading_error)
{
	const struct gpw_sampler *s = &search->recorder->sampler;
	struct gpw_buffer *why = &search->why;

	gpw_buffer_cut(why, search->earlier_bytes);
	gpw_buffer_printf(why, "%s'%s' ", why->n ? ", and " : "", s->command);
	if (reading_error) {
		gpw_buffer_printf(why, "wrote a log that cannot be read (%s)", reading_error);
	} else if (gpw_coverage_has_begun(c)) {
		gpw_buffer_puts(why, "runs, but ");
		gpw_coverage_explain(why, c);
	} else if (!s->helper.keeper) {
		gpw_buffer_printf(why, "ended with status %d", s->status);
	} else {
		gpw_buffer_printf(why, "gave no usable power reading%s",
				  c->timed_out ? " within --start-timeout" : "");
	}
	if (*s->helper.last_words)
		gpw_buffer_printf(why, " (%s)", s->helper.last_words);
}

static void accept_sampler(struct gpw_recorder *r, const struct gpw_coverage *c, bool all_gpus)
{
	struct gpw_buffer text = { 0 };

	r->sampler.accepted = true;
	r->sampler.has_mute_gpus = !all_gpus;
	gpw_each (gpu, &c->gpus)
		r->sampled_gpus += gpu->newest_ns > 0;
	if (!r->sampler.helper.keeper)
		r->sampler.due_ns = 0;
	if (all_gpus)
		return;
	gpw_coverage_explain(&text, c);
	gpw_recorder_warn(r, "%s; %s", gpw_buffer_text(&text),
			  r->gpus.list.n ? "check it with the vendor's tool"
					 : "name the GPUs in use with --gpus");
	gpw_buffer_free(&text);
}

/* The boards of the identity that was just saved, as far as --gpus takes them. */
static bool expect_gpus(struct gpw_recorder *r, struct gpw_coverage *c)
{
	struct gpw_identity identity = gpw_devices_load(r);
	bool done = true;

	gpw_each (d, &identity.devices)
		if (!d->secondary && !d->second_die &&
		    (!r->gpus.list.n ||
		     gpw_names_find(&r->gpus, gpw_span_of(d->gpu)) != GPW_NO_NAME))
			done &= gpw_coverage_expect(c, d->gpu);
	gpw_identity_free(&identity);
	return done;
}

static bool try_sampler(struct search *search, const char *command)
{
	struct gpw_recorder *r = search->recorder;
	struct gpw_coverage c = {
		.deadline_ns =
			gpw_deadline_in(r->request->start_timeout_ns + r->request->interval_ns),
		.first_rounds = true,
		.patience_ns = gpw_deadline_in(PATIENCE_NS),
	};
	struct gpw_error err;
	int rc = -1;

	r->sampler.command = command;
	if (!expect_gpus(r, &c))
		rc = gpw_fail_memory(&err);
	else if (gpw_logfile_reset(&r->log, &err) == 0 && gpw_sampler_launch(r, &err) == 0)
		rc = gpw_recorder_await(r, &c, &err);

	bool is_usable =
		rc >= 0 && gpw_coverage_has_begun(&c) && (rc > 0 || !r->request->require_power);

	if (is_usable && gpw_record_check_alone(r, &c.names, &search->conflict) == 0) {
		accept_sampler(r, &c, rc > 0);
	} else {
		explain_failure(search, &c, rc < 0 ? err.text : NULL);
		/* Other flags would find the same GPU silent. */
		search->is_hopeless = r->log.is_broken || gpw_coverage_has_begun(&c);
		search->hangs += c.timed_out && !c.rounds;
		gpw_sampler_stop(r);
	}
	gpw_coverage_free(&c);
	return r->sampler.accepted;
}

static const char *gpus_words(struct gpw_recorder *r, const struct vendor *v)
{
	struct gpw_buffer words = { 0 };

	gpw_each (gpu, &r->gpus.list)
		gpw_buffer_printf(&words, "%s%s", words.n ? v->gpus_separator : v->gpus_flag,
				  gpu->text);
	return gpw_pool_take(&r->pool, &words);
}

static bool save_identity(struct gpw_recorder *r, const struct vendor *v)
{
	struct gpw_buffer answer = { 0 };
	int rc = 0;

	for (const char *const *words = v->identities; *words && rc == 0; words++)
		rc = gpw_recorder_ask(r, gpw_pool_printf(&r->pool, "%s %s", v->program, *words),
				      &answer);
	if (rc > 0)
		gpw_devices_save(r, v->identity_file, &answer);
	gpw_buffer_free(&answer);
	return rc > 0;
}

static void save_uuids(struct gpw_recorder *r, const struct vendor *v)
{
	struct gpw_buffer answer = { 0 };

	if (v->uuids &&
	    gpw_recorder_ask(r, gpw_pool_printf(&r->pool, "%s %s", v->program, v->uuids), &answer) >
		    0)
		gpw_devices_save_uuids(r, &answer);
	gpw_buffer_free(&answer);
}

/* False if --gpus names one that this vendor lacks, which `why` then says. */
static bool choose_gpus(struct search *search, const struct vendor *v)
{
	struct gpw_error unknown;

	if (gpw_devices_choose(search->recorder, &unknown) == 0)
		return true;
	gpw_buffer_printf(&search->why, "%s'%s %s' %s", search->why.n ? ", and " : "", v->program,
			  v->identities[0], unknown.text);
	return false;
}

/* By "AMDSMI Tool: 25.3.0+ede62f2 | ...". */
static bool is_before_26_2(struct gpw_recorder *r, const struct vendor *v)
{
	struct gpw_buffer answer = { 0 };
	bool is_older = false;

	if (gpw_recorder_ask(r, gpw_pool_printf(&r->pool, "%s version", v->program), &answer) > 0) {
		const char *number = strstr(gpw_buffer_text(&answer), "Tool: ");

		is_older = number && gpw_is_digit(number[6]) &&
			   gpw_natural_order(number + 6, "26.2") < 0;
	}
	gpw_buffer_free(&answer);
	return is_older;
}

static bool try_vendor(struct search *search, const struct vendor *v)
{
	struct gpw_recorder *r = search->recorder;
	int64_t period = GPW_MAX(r->request->interval_ns / v->period_unit_ns, 1);
	/* It comes first because it tells partitions, which have no readings, from GPUs. */
	bool answers = save_identity(r, v);
	bool is_later = v->later_samplers[0] && !(answers && is_before_26_2(r, v));
	bool has_gpus = choose_gpus(search, v);
	const char *gpus = gpus_words(r, v);

	search->hangs = 0;
	search->earlier_bytes = search->why.n;
	for (const char *const *words = is_later ? v->later_samplers : v->samplers;
	     has_gpus && *words && search->hangs < MOST_HANGS && !search->is_hopeless &&
	     !r->command.cancelled_by;
	     words++) {
		if (!try_sampler(search,
				 gpw_pool_printf(&r->pool, "%s %s %s %" PRId64 "%s", v->program,
						 *words, v->period_flag, period, gpus)))
			continue;
		if (answers)
			save_uuids(r, v);
		if (v->counter)
			r->sampler.counter_command =
				gpw_pool_printf(&r->pool, "%s %s%s", v->program, v->counter, gpus);
		return true;
	}
	gpw_record_remove(r, v->identity_file);
	return false;
}

static void add_word(struct gpw_buffer *command, const char *before, const char *word)
{
	bool is_plain = *word && !word[strspn(word, PLAIN_LETTERS)];
	const char *quote = is_plain ? "" : "'";

	gpw_buffer_printf(command, "%s%s", before, quote);
	for (; *word; word++)
		if (*word == '\'')
			gpw_buffer_puts(command, "'\\''");
		else
			gpw_buffer_putc(command, *word);
	gpw_buffer_puts(command, quote);
}

/* Most containers have the driver's files, and no vendor's tool. */
static bool try_own_sampler(struct search *search)
{
	struct gpw_recorder *r = search->recorder;
	const struct gpw_record_request *q = r->request;
	struct gpw_buffer command = { 0 };

	add_word(&command, "", q->own_sampler);
	add_word(&command, " --sysfs ", q->sysfs);
	if (q->has_interval) {
		gpw_buffer_puts(&command, " --interval ");
		gpw_put_scaled(&command, q->interval_ns, 9);
	}
	gpw_each (gpu, &q->gpus->list)
		add_word(&command, " --gpus ", gpw_devices_plain_name(r, gpu->text));
	gpw_names_free(&r->gpus);
	search->earlier_bytes = search->why.n;
	if (!try_sampler(search, gpw_pool_take(&r->pool, &command)))
		return false;
	/* The samples do not repeat what it said of a table that it does not trust. */
	if (*r->sampler.helper.last_words)
		gpw_recorder_warn(r, "%s", r->sampler.helper.last_words);
	return true;
}

int gpw_sampler_find(struct gpw_recorder *r, struct gpw_error *err)
{
	struct search search = { .recorder = r };
	const char *given = r->request->sampler;
	bool found = given && try_sampler(&search, given);

	r->log.rows_only = !given;
	for (size_t i = 0; !given && !found && !search.is_hopeless && i < GPW_COUNT(vendors); i++)
		found = gpw_is_on_path(vendors[i].program) && try_vendor(&search, &vendors[i]);
	bool has_vendor = search.why.n;

	if (!given && !found && !search.is_hopeless && !r->command.cancelled_by)
		found = try_own_sampler(&search);
	if (search.conflict.status)
		*err = search.conflict;
	else if (!found && r->log.is_broken)
		gpw_error_set(err, GPW_E_IO, r->log.path, 0,
			      "the log cannot be written; free some space, or give another folder");
	else if (!found)
		gpw_error_set(err, GPW_E_IO, NULL, 0,
			      "%s%s; run it by hand to see why, or give another --sampler",
			      has_vendor ? "" : "neither amd-smi nor nvidia-smi is on PATH, and ",
			      gpw_buffer_text(&search.why));
	gpw_buffer_free(&search.why);
	return found ? 0 : -1;
}

/* Copies the table with one more column. Notices before its header are left out. */
static void stamp_table(struct gpw_buffer *out, struct gpw_span table, int64_t time_ns)
{
	for (struct gpw_span line; gpw_span_next_item(&table, '\n', &line);) {
		bool is_header = !out->n && gpw_span_starts_nocase(line, "gpu,") &&
				 gpw_span_holds_nocase(line, "energy_consumption");

		if (!is_header && !(out->n && line.n && gpw_is_digit(line.p[0])))
			continue;
		line.n -= line.p[line.n - 1] == '\r';
		gpw_buffer_add(out, line);
		gpw_buffer_puts(out, is_header ? ",timestamp" : ",");
		if (!is_header)
			gpw_put_scaled(out, time_ns, 9);
		gpw_buffer_putc(out, '\n');
	}
}

void gpw_sampler_snapshot(struct gpw_recorder *r, const char *name)
{
	int64_t before_ns = gpw_clock_ns(CLOCK_REALTIME);
	struct gpw_buffer answer = { 0 };
	struct gpw_buffer table = { 0 };

	if (r->sampler.counter_command &&
	    gpw_recorder_ask(r, r->sampler.counter_command, &answer) > 0)
		stamp_table(&table, gpw_buffer_span(&answer),
			    before_ns + (gpw_clock_ns(CLOCK_REALTIME) - before_ns) / 2);
	if (table.n)
		gpw_record_save(r, name, &table);
	else
		r->sampler.counter_command = NULL;
	gpw_buffer_free(&answer);
	gpw_buffer_free(&table);
}

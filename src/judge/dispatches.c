/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Keeps a few numbers for each process and queue of a trace, in memory that the kernels do not add
 * to. */
#include "judge/dispatches.h"

#include <inttypes.h>

#include "base/instant.h"
#include "base/number.h"

/* Kernels of other queues that straddle the window's edges leave a few ids out. */
#define MOST_LOST_SHARE 0.01
/* A queue may overlap the end of one kernel with the next few. */
#define MANY_KERNELS 10
#define MOST_MOMENTS 4096

struct gpw_traced_process {
	const char *source;
	int64_t least_id, most_id;
	uint64_t count;
};

struct gpw_traced_queue {
	/* Of its longest kernel. */
	int64_t start_ns, end_ns;
	const char *source;
	uint64_t line;

	/* The middle of every so many kernels, which stands for that many. */
	GPW_ARRAY(int64_t) moments_ns;
	uint64_t count, every;
};

static void add_to_key(struct gpw_buffer *key, const char *text)
{
	gpw_buffer_puts(key, text);
	gpw_buffer_putc(key, '\n');
}

/* NULL: out of memory. */
static struct gpw_traced_process *process_of(struct gpw_dispatches *d, const struct gpw_kernel *k)
{
	gpw_buffer_cut(&d->key, 0);
	add_to_key(&d->key, k->source);
	add_to_key(&d->key, k->host);
	add_to_key(&d->key, k->pid);

	size_t number = gpw_names_add(&d->process_keys, gpw_buffer_span(&d->key));

	if (number == GPW_NO_NAME ||
	    (number == d->processes.n &&
	     !gpw_append(&d->processes,
			 ((struct gpw_traced_process){ gpw_pool_copy(&d->pool, k->source),
						       INT64_MAX, 0, 0 }))))
		return NULL;
	return &d->processes.v[number];
}

/* For the process whose key was just made. */
static struct gpw_traced_queue *queue_of(struct gpw_dispatches *d, const struct gpw_kernel *k,
					 const char *source)
{
	add_to_key(&d->key, k->agent);
	add_to_key(&d->key, k->gpu);
	add_to_key(&d->key, k->queue);

	size_t number = gpw_names_add(&d->queue_keys, gpw_buffer_span(&d->key));

	if (number == GPW_NO_NAME ||
	    (number == d->queues.n &&
	     !gpw_append(&d->queues, ((struct gpw_traced_queue){ .source = source, .every = 1 }))))
		return NULL;
	return &d->queues.v[number];
}

static bool add_to_queue(struct gpw_traced_queue *q, const struct gpw_kernel *k)
{
	if (k->end_ns - k->start_ns > q->end_ns - q->start_ns) {
		q->start_ns = k->start_ns;
		q->end_ns = k->end_ns;
		q->line = k->line;
	}
	if (q->count++ % q->every)
		return true;
	if (q->moments_ns.n == MOST_MOMENTS) {
		q->moments_ns.n /= 2;
		q->every *= 2;
		for (size_t i = 0; i < q->moments_ns.n; i++)
			q->moments_ns.v[i] = q->moments_ns.v[2 * i];
	}
	return gpw_append(&q->moments_ns, k->start_ns + (k->end_ns - k->start_ns) / 2);
}

bool gpw_dispatches_add(struct gpw_dispatches *d, const struct gpw_kernel *kernel)
{
	struct gpw_traced_process *p = process_of(d, kernel);
	int64_t id;

	if (!p)
		return false;
	/* Some versions of the profiler write 0 for every dispatch. */
	if (gpw_parse_int64(gpw_span_of(kernel->dispatch), &id) && id > 0) {
		p->least_id = GPW_MIN(p->least_id, id);
		p->most_id = GPW_MAX(p->most_id, id);
		p->count++;
	}
	if (!*kernel->queue)
		return true;

	struct gpw_traced_queue *q = queue_of(d, kernel, p->source);

	return q && add_to_queue(q, kernel) && !d->key.failed && !d->pool.failed;
}

void gpw_dispatches_free(struct gpw_dispatches *d)
{
	gpw_each (q, &d->queues)
		free(q->moments_ns.v);
	free(d->queues.v);
	free(d->processes.v);
	gpw_names_free(&d->process_keys);
	gpw_names_free(&d->queue_keys);
	gpw_buffer_free(&d->key);
	gpw_pool_free(&d->pool);
}

uint64_t gpw_dispatches_lost(const struct gpw_dispatches *d, const char **source)
{
	uint64_t lost = 0;

	gpw_each (p, &d->processes) {
		uint64_t ids = p->count ? (uint64_t)(p->most_id - p->least_id) + 1 : 0;

		if ((double)p->count >= (1 - MOST_LOST_SHARE) * (double)ids)
			continue;
		if (!lost)
			*source = p->source;
		lost += ids - p->count;
	}
	return lost;
}

bool gpw_dispatches_check_times(const struct gpw_dispatches *d, struct gpw_findings *findings)
{
	bool found = false;

	gpw_each (q, &d->queues) {
		uint64_t within = 0;

		gpw_each (t_ns, &q->moments_ns)
			within += *t_ns > q->start_ns && *t_ns < q->end_ns;
		/* One of them may be the long kernel's own. */
		if (!within || (within - 1) * q->every < MANY_KERNELS)
			continue;
		found = true;
		gpw_findings_add(findings, GPW_CODE_implausible_kernel_time,
				 (struct gpw_site){ .source = q->source, .line = q->line },
				 "a kernel of %.6g s spans about %" PRIu64
				 " others on its own queue, so one of its times is false",
				 gpw_seconds(q->end_ns - q->start_ns), (within - 1) * q->every);
	}
	return found;
}

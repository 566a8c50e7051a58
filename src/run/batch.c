/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Analyses the runs of a walk on worker threads, and delivers them in the walk's order. */
#include "run/batch.h"

#include "base/thread.h"
#include "powerx/cpu_side.h"
#include "run/matching.h"

/* How far the workers may get ahead of one slow run. It bounds memory and open archives. */
#define SPARE_JOBS 8

struct job {
	struct gpw_found_run run; /* with its own hold on the archive */
	struct gpw_matched matched;
	uint64_t number;
	struct gpw_pool pool;
	struct gpw_error failure;

	struct gpw_buffer text; /* fails whenever the job lacks memory */
	struct gpw_run_tally tally;
	bool done;
};

/* The caller's thread walks, queues and delivers. The workers only analyse. */
struct crew {
	struct gpw_batch *batch;
	uint64_t found, absent;
	struct gpw_error first_absent;
	struct job *ring;
	size_t ring_size;
	uint64_t delivered;
	GPW_ARRAY(pthread_t) threads;

	pthread_mutex_t lock; /* over what follows, and each job's `done` */
	pthread_cond_t job_queued, job_done;
	uint64_t queued, started;
	bool closing;
};

static void count_result(struct gpw_run_tally *tally, const struct gpw_result *r)
{
	bool seen[GPW_ERROR + 1][GPW_CODE_COUNT] = { 0 };

	tally->results++;
	if (!gpw_result_valid(r) || gpw_cpu_side_fails(r))
		tally->invalid++;
	else if (gpw_findings_count(&r->findings, GPW_WARNING))
		tally->warned++;
	gpw_each (f, &r->findings.list)
		for (enum gpw_code code = 0; code < GPW_CODE_COUNT; code++)
			if (!seen[f->severity][code] && strcmp(f->code, gpw_code_name(code)) == 0) {
				seen[f->severity][code] = true;
				tally->with_code[f->severity][code]++;
			}
}

static void add_tally(struct gpw_run_tally *sum, const struct gpw_run_tally *run)
{
	sum->runs++;
	sum->results += run->results;
	sum->invalid += run->invalid;
	sum->warned += run->warned;
	for (size_t severity = 0; severity <= GPW_ERROR; severity++)
		for (size_t code = 0; code < GPW_CODE_COUNT; code++)
			sum->with_code[severity][code] += run->with_code[severity][code];
}

static void put_result(const struct gpw_batch *batch, struct job *job, struct gpw_analysis *a)
{
	a->window.run = job->run.name;
	count_result(&job->tally, &a->result);
	batch->put(batch->context, &job->text, a);
}

static int put_windows(const struct gpw_batch *batch, struct job *job)
{
	const struct gpw_result *result;
	struct gpw_analysis *a;
	struct gpw_file run = { gpw_archive_tree(job->run.archive), job->run.path };
	int rc = gpw_analysis_open_found(&a, run, job->run.matched, batch->options, &job->failure);

	while (rc >= 0 && (rc = gpw_analysis_next(a, &result, &job->failure)) > 0)
		put_result(batch, job, a);
	gpw_analysis_close(a);
	return rc;
}

static enum gpw_code code_of_failure(const struct gpw_found_run *run)
{
	if (run->is_unpaired)
		return GPW_CODE_run_not_paired;
	return run->is_bad_archive ? GPW_CODE_archive_unreadable : GPW_CODE_run_not_analysed;
}

/* With its labels, an invalid run keeps its place in a report. The options hold only patterns. */
static void describe_match(struct gpw_analysis *a, const struct gpw_matched *m)
{
	a->window.labels.v = m->labels.v;
	a->window.labels.n = m->labels.n;
	a->window.result = m->result;
	a->inputs.roles = m->roles;
}

/* A lack of memory is no fault of the run, and would make the output depend on the workers. */
static bool put_failure(const struct gpw_batch *batch, struct job *job)
{
	enum gpw_code code = code_of_failure(&job->run);
	struct gpw_analysis *a = NULL;
	struct gpw_error err;
	bool done = job->failure.status != GPW_E_MEMORY &&
		    gpw_analysis_from_finding(&a, code, &job->failure, batch->options, &err) == 0;

	if (done && batch->match)
		describe_match(a, &job->matched);
	if (done)
		put_result(batch, job, a);
	gpw_analysis_close(a);
	return done;
}

static void do_job(const struct gpw_batch *batch, struct job *job)
{
	if ((job->run.failure || put_windows(batch, job) < 0) && !put_failure(batch, job))
		job->text.failed = true;
}

static struct job *job_at(const struct crew *crew, uint64_t place)
{
	return &crew->ring[place % crew->ring_size];
}

static void *work(void *context)
{
	struct crew *crew = context;

	pthread_mutex_lock(&crew->lock);
	while (!crew->closing) {
		if (crew->started == crew->queued) {
			pthread_cond_wait(&crew->job_queued, &crew->lock);
			continue;
		}

		struct job *job = job_at(crew, crew->started++);

		pthread_mutex_unlock(&crew->lock);
		do_job(crew->batch, job);
		pthread_mutex_lock(&crew->lock);
		job->done = true;
		pthread_cond_signal(&crew->job_done);
	}
	pthread_mutex_unlock(&crew->lock);
	return NULL;
}

static void job_free(struct job *job)
{
	gpw_archive_release(job->run.archive);
	gpw_matched_free(&job->matched);
	gpw_pool_free(&job->pool);
	gpw_buffer_free(&job->text);
	memset(job, 0, sizeof *job);
}

/* The oldest job if it is done. It waits for that while more than `most_left` are undelivered. */
static struct job *next_done(struct crew *crew, size_t most_left)
{
	struct job *job = job_at(crew, crew->delivered);

	pthread_mutex_lock(&crew->lock);
	while (!job->done && crew->queued - crew->delivered > most_left)
		pthread_cond_wait(&crew->job_done, &crew->lock);
	if (!job->done)
		job = NULL;
	pthread_mutex_unlock(&crew->lock);
	return job;
}

static int deliver(struct crew *crew, size_t most_left, struct gpw_error *err)
{
	struct gpw_batch *batch = crew->batch;

	for (struct job *job; (job = next_done(crew, most_left)); crew->delivered++) {
		struct gpw_batch_run run = { job->run.name, job->number, job->run.progress,
					     gpw_buffer_span(&job->text),
					     job->run.failure && !job->run.is_unpaired };

		if (job->text.failed)
			return gpw_fail_memory(err);
		add_tally(&batch->tally, &job->tally);
		if (batch->take(batch->context, &run, err) < 0)
			return -1;
		job_free(job);
	}
	return 0;
}

/* gpw-archives(7) promises this hash: 64-bit FNV-1a, folded because its low bits mix poorly. */
static uint64_t shard_of(const char *name, uint64_t shards)
{
	uint64_t hash = UINT64_C(0xcbf29ce484222325);

	for (; *name; name++)
		hash = (hash ^ (unsigned char)*name) * UINT64_C(0x100000001b3);
	return ((hash >> 32) ^ (hash & UINT32_MAX)) % shards;
}

static bool is_in_shard(void *context, const char *name)
{
	const struct gpw_batch *batch = ((const struct crew *)context)->batch;

	return !batch->shards || shard_of(name, batch->shards) == batch->shard;
}

static int queue(void *context, const struct gpw_found_run *run, struct gpw_error *err)
{
	struct crew *crew = context;
	struct job *job = job_at(crew, crew->queued);

	crew->found++;
	if (run->is_absent && !crew->absent++)
		crew->first_absent = *run->failure;
	if (!is_in_shard(crew, run->name))
		return 0;
	job->number = crew->found;
	job->run = *run;
	job->run.archive = gpw_archive_hold(run->archive);
	job->run.path = gpw_pool_copy(&job->pool, run->path);
	job->run.name = gpw_pool_copy(&job->pool, run->name);
	job->run.root = NULL;
	if (run->matched) {
		job->matched = *run->matched;
		*run->matched = (struct gpw_matched){ 0 };
		job->run.matched = &job->matched;
	}
	if (run->failure) {
		job->failure = *run->failure;
		job->run.failure = &job->failure;
	}
	if (job->pool.failed)
		return gpw_fail_memory(err);
	pthread_mutex_lock(&crew->lock);
	crew->queued++;
	pthread_cond_signal(&crew->job_queued);
	pthread_mutex_unlock(&crew->lock);
	return deliver(crew, crew->ring_size - 1, err);
}

static int crew_start(struct crew *crew, size_t workers, struct gpw_error *err)
{
	crew->ring = calloc(2 * workers + SPARE_JOBS, sizeof *crew->ring);
	if (!crew->ring || !gpw_reserve(&crew->threads, workers))
		return gpw_fail_memory(err);
	crew->ring_size = 2 * workers + SPARE_JOBS;
	while (crew->threads.n < workers &&
	       gpw_thread_start(&crew->threads.v[crew->threads.n], work, crew))
		crew->threads.n++;
	/* Fewer workers give the same output. */
	if (crew->threads.n)
		return 0;
	return gpw_fail(err, GPW_E_MEMORY, NULL, 0,
			"cannot start a thread; free some memory, or raise ulimit -u");
}

static void crew_end(struct crew *crew)
{
	pthread_mutex_lock(&crew->lock);
	crew->closing = true;
	pthread_cond_broadcast(&crew->job_queued);
	pthread_mutex_unlock(&crew->lock);
	gpw_each (thread, &crew->threads)
		pthread_join(*thread, NULL);
	for (size_t i = 0; i < crew->ring_size; i++)
		job_free(&crew->ring[i]);
	free(crew->threads.v);
	free(crew->ring);
}

static int fail_without_runs(const struct gpw_batch *batch, struct gpw_error *err)
{
	const char *source = batch->paths->n == 1 ? batch->paths->v[0] : NULL;

	if (batch->match)
		return gpw_fail(err, GPW_E_MISSING, source, 0,
				"nothing matches '%.700s'; write the whole path from inside the "
				"operand, with a * or {name} for each folder on the way",
				batch->match);
	return gpw_fail(err, GPW_E_MISSING, source, 0,
			"no run was found; name a folder or archive that holds power logs and "
			"benchmark results");
}

int gpw_batch_run(struct gpw_batch *batch, struct gpw_error *err)
{
	struct crew crew = {
		.batch = batch,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.job_queued = PTHREAD_COND_INITIALIZER,
		.job_done = PTHREAD_COND_INITIALIZER,
	};
	int rc = crew_start(&crew, GPW_MAX(batch->workers, 1), err);
	struct gpw_match_request request = { batch->match, batch->paths, batch->options,
					     is_in_shard,  queue,	 &crew };

	if (rc == 0)
		rc = batch->match ? gpw_match_runs(&request, err)
				  : gpw_walk(batch->paths, batch->options, queue, &crew, err);
	if (rc == 0)
		rc = deliver(&crew, 0, err);
	crew_end(&crew);
	/* Dead links alone are no verdict, which a gate might let pass. */
	if (rc == 0 && crew.absent && crew.absent == crew.found)
		return gpw_fail(err, GPW_E_MISSING, crew.first_absent.source, 0,
				"no run was found, and %s", crew.first_absent.text);
	return rc == 0 && !crew.found ? fail_without_runs(batch, err) : rc;
}

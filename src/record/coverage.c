/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "record/coverage.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/limits.h"
#include "record/clock.h"
#include "telemetry/log.h"

#define LOOK_EVERY_NS (50 * GPW_NS_PER_MS)
#define NO_SAMPLE (-1)
/* A GPU that has had no reading in this many rounds is not about to have one. */
#define MOST_FIRST_ROUNDS 5

struct follower {
	struct gpw_stream stream;
	struct gpw_coverage *coverage;
	const char *path;
	int fd;
	bool covered, replaced, ended;
};

static bool is_behind(const struct gpw_coverage *c, const struct gpw_covered_gpu *gpu)
{
	if (!gpu->rows && !gpu->expected)
		return false;
	return gpu->newest_ns == NO_SAMPLE ? !c->excuse_mute : gpu->newest_ns < c->target_ns;
}

static bool is_covered(const struct gpw_coverage *c)
{
	gpw_each (gpu, &c->gpus)
		if (is_behind(c, gpu))
			return false;
	return c->first_rounds ? gpw_coverage_has_begun(c) : c->has_reading;
}

static bool is_usable(const struct gpw_sample *s)
{
	return s->status == GPW_SAMPLE_OK && s->has_time && s->power_w > 0 &&
	       s->power_w <= gpw_kinds[s->kind].max_power_w;
}

/* A damaged row's id may be anything, and a partition never has a reading of its own. */
static bool names_a_gpu(const struct gpw_sample *s)
{
	return s->status != GPW_SAMPLE_SECONDARY && s->status != GPW_SAMPLE_MALFORMED &&
	       s->status != GPW_SAMPLE_TRUNCATED && s->status != GPW_SAMPLE_READ_ERROR;
}

static struct gpw_covered_gpu *gpu_named(struct gpw_coverage *c, struct gpw_span id)
{
	size_t number = gpw_names_add(&c->names, id);

	if (number == GPW_NO_NAME || !gpw_reserve(&c->gpus, number + 1))
		return NULL;
	if (number == c->gpus.n)
		c->gpus.v[c->gpus.n++] = (struct gpw_covered_gpu){ .newest_ns = NO_SAMPLE };
	return &c->gpus.v[number];
}

bool gpw_coverage_expect(struct gpw_coverage *c, const char *id)
{
	struct gpw_covered_gpu *gpu = gpu_named(c, gpw_span_of(id));

	if (gpu)
		gpu->expected = true;
	return gpu != NULL;
}

static int take_sample(struct gpw_coverage *c, const struct gpw_sample *s, struct gpw_buffer *id,
		       struct gpw_error *err)
{
	gpw_buffer_set(id, gpw_span_of(s->host));
	gpw_buffer_puts(id, *s->host ? "/" : "");
	gpw_buffer_puts(id, *s->gpu ? s->gpu : "(no id)");

	struct gpw_covered_gpu *gpu = id->failed ? NULL : gpu_named(c, gpw_buffer_span(id));

	if (!gpu)
		return gpw_fail_memory(err);
	gpu->rows++;
	c->rounds = GPW_MAX(c->rounds, gpu->rows);
	if (is_usable(s)) {
		gpu->newest_ns = GPW_MAX(gpu->newest_ns, s->time_ns);
		c->has_reading = true;
	}
	return 0;
}

static bool idle(const struct gpw_coverage *c, int64_t until_ns)
{
	if (c->idle)
		return c->idle(c->context, until_ns);
	poll(NULL, 0, gpw_deadline_left_ms(until_ns));
	return true;
}

static ssize_t read_more(struct follower *f, char *into, size_t room, struct gpw_error *err)
{
	if (f->fd < 0)
		f->fd = open(f->path, O_RDONLY | O_CLOEXEC);
	if (f->fd < 0)
		return errno == ENOENT ? 0 : gpw_fail_errno(err, f->path, "open it");

	ssize_t n = read(f->fd, into, room);

	return n < 0 ? gpw_fail_errno(err, f->path, "read it") : n;
}

static bool is_replaced(const struct follower *f)
{
	struct stat held;
	struct stat named;

	return f->fd >= 0 && fstat(f->fd, &held) == 0 && stat(f->path, &named) == 0 &&
	       (named.st_dev != held.st_dev || named.st_ino != held.st_ino ||
		held.st_size < lseek(f->fd, 0, SEEK_CUR));
}

/* Coverage is judged only at the file's end, where no GPU can be still to come. */
static ssize_t follow(struct gpw_stream *stream, char *into, size_t room, struct gpw_error *err)
{
	struct follower *f = (struct follower *)stream;
	struct gpw_coverage *c = f->coverage;

	for (int64_t until_ns = 0; !f->ended && idle(c, until_ns);) {
		ssize_t n = read_more(f, into, room, err);

		if (n != 0)
			return n;
		f->covered = is_covered(c);
		c->timed_out = !f->covered && gpw_deadline_passed(c->deadline_ns);
		f->replaced = !c->timed_out && is_replaced(f);
		f->ended = f->covered || c->timed_out || f->replaced ||
			   (c->first_rounds && c->rounds >= MOST_FIRST_ROUNDS &&
			    (!c->has_reading || gpw_deadline_passed(c->patience_ns)));
		until_ns = gpw_deadline_in(LOOK_EVERY_NS);
	}
	f->ended = true;
	return 0;
}

static void stop_following(struct gpw_stream *stream)
{
	const struct follower *f = (struct follower *)stream;

	if (f->fd >= 0)
		close(f->fd);
}

static int follow_file(struct follower *f, const struct gpw_options *options, struct gpw_error *err)
{
	struct gpw_coverage *c = f->coverage;
	struct gpw_log_request request = { .file.path = f->path, .stream = &f->stream };
	struct gpw_log_info info = { 0 };
	struct gpw_buffer id = { 0 };
	const struct gpw_sample *sample;
	struct gpw_log *log;
	int rc = gpw_log_open(&log, &request, options, &info, err);

	while (rc >= 0 && (rc = gpw_log_next(log, &sample, err)) > 0)
		rc = names_a_gpu(sample) ? take_sample(c, sample, &id, err) : 0;
	gpw_log_close(log);
	gpw_log_info_free(&info);
	gpw_buffer_free(&id);
	/* The end was of the wait and not of the log, so what is cut or lacking is no fault. */
	if (rc < 0 && !(f->ended && (err->status == GPW_E_FORMAT || err->status == GPW_E_DAMAGED)))
		return -1;
	/* A reader that looks ahead gives its last samples only after the end. */
	return f->covered || ((c->timed_out || f->replaced) && is_covered(c));
}

static void forget_rows(struct gpw_coverage *c)
{
	gpw_each (gpu, &c->gpus) {
		gpu->newest_ns = NO_SAMPLE;
		gpu->rows = 0;
	}
	c->rounds = 0;
	c->has_reading = false;
}

int gpw_coverage_await(struct gpw_coverage *c, const char *path, const struct gpw_options *options,
		       struct gpw_error *err)
{
	for (;;) {
		struct follower f = { { follow, stop_following }, c, path, .fd = -1 };
		int rc = follow_file(&f, options, err);

		if (rc != 0 || !f.replaced)
			return rc;
		forget_rows(c);
	}
}

void gpw_coverage_explain(struct gpw_buffer *out, const struct gpw_coverage *c)
{
	size_t behind = 0;
	size_t written = 0;

	gpw_each (gpu, &c->gpus)
		behind += is_behind(c, gpu);
	if (!behind) {
		gpw_buffer_puts(out, "no GPU has a usable sample");
		return;
	}
	gpw_buffer_puts(out, behind > 1 ? "GPUs " : "GPU ");
	for (size_t i = 0; i < c->gpus.n; i++)
		if (is_behind(c, &c->gpus.v[i]))
			gpw_buffer_printf(out, "%s%s", written++ ? ", " : "",
					  gpw_names_text(&c->names, i));
	gpw_buffer_printf(out, " %s no usable sample", behind > 1 ? "have" : "has");
}

void gpw_coverage_free(struct gpw_coverage *c)
{
	gpw_names_free(&c->names);
	free(c->gpus.v);
}

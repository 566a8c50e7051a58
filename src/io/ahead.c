/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "io/ahead.h"

#include "base/thread.h"

#define SLOTS 6
/* A filter needs room for a whole character, so its blocks may be a little short. */
#define FILTER_SLACK_BYTES 4

struct slot {
	struct gpw_block block;
	int rc; /* what follows its bytes: 1 more of them, 0 the end, -1 the error */
	struct gpw_error err;
	bool ready;
};

struct gpw_ahead {
	struct gpw_stream *stream;
	off_t position; /* of block 0 in a regular file, whose blocks any thread can read; or -1 */
	off_t bytes_given;
	const struct gpw_csv_scanner *scanner;
	char *memory;
	pthread_t helper;
	struct gpw_recurring readers_own, helpers_own;

	/* The lock guards what follows, and each slot's `ready`. Block n lies in slot n % SLOTS. */
	pthread_mutex_t lock;
	pthread_cond_t has_room, has_block;
	uint64_t claimed, taken;
	struct gpw_picks picks;
	bool done; /* no more blocks are wanted, or to be had */
	struct slot slots[SLOTS];
};

static void fill(const struct gpw_ahead *a, struct slot *slot, uint64_t number,
		 const struct gpw_picks *picks)
{
	struct gpw_block *b = &slot->block;
	size_t enough = GPW_BLOCK_BYTES - (a->position < 0 ? FILTER_SLACK_BYTES : 0);
	ssize_t n = 1;

	for (b->n = 0; b->n < enough; b->n += (size_t)n) {
		char *into = b->bytes + b->n;
		size_t room = GPW_BLOCK_BYTES - b->n;

		n = a->position < 0
			    ? a->stream->read(a->stream, into, room, &slot->err)
			    : gpw_stream_read_at(a->stream, into, room,
						 a->position +
							 (off_t)(number * GPW_BLOCK_BYTES + b->n),
						 &slot->err);
		if (n <= 0)
			break;
	}
	slot->rc = n > 0 ? 1 : (int)n;

	const char *lf = picks->delimiter ? memchr(b->bytes, '\n', b->n) : NULL;

	b->index.count = 0;
	if (lf)
		gpw_line_index_build(
			&b->index, a->scanner,
			(struct gpw_span){ lf + 1, (size_t)(b->bytes + b->n - lf) - 1 }, picks);
}

/* The reader may still be using the last two blocks that it took. */
static uint64_t free_slots(const struct gpw_ahead *a)
{
	return SLOTS - 2 - (a->claimed - a->taken);
}

/* Called with the lock held, which it lets go meanwhile. */
static void fill_next(struct gpw_ahead *a, struct gpw_recurring *recurring)
{
	uint64_t number = a->claimed++;
	struct slot *slot = &a->slots[number % SLOTS];
	struct gpw_picks picks = a->picks;

	/* Unpacking cannot be shared, so a reader that has caught up does its own scanning. */
	if (a->position < 0 && number < a->taken + 2)
		picks.delimiter = 0;
	pthread_mutex_unlock(&a->lock);
	slot->block.index.recurring = recurring;
	fill(a, slot, number, &picks);
	pthread_mutex_lock(&a->lock);
	slot->ready = true;
	a->done |= slot->rc <= 0;
}

static void *help(void *context)
{
	struct gpw_ahead *a = context;

	pthread_mutex_lock(&a->lock);
	while (!a->done) {
		if (!free_slots(a)) {
			pthread_cond_wait(&a->has_room, &a->lock);
			continue;
		}
		fill_next(a, &a->helpers_own);
		pthread_cond_signal(&a->has_block);
	}
	pthread_mutex_unlock(&a->lock);
	return NULL;
}

static struct slot *take(struct gpw_ahead *a, const struct gpw_picks *picks)
{
	struct slot *slot = &a->slots[a->taken % SLOTS];

	pthread_mutex_lock(&a->lock);
	if (a->picks.serial != picks->serial)
		a->picks = *picks;
	while (!slot->ready) {
		if (a->position >= 0 && !a->done && free_slots(a))
			fill_next(a, &a->readers_own);
		else
			pthread_cond_wait(&a->has_block, &a->lock);
	}
	slot->ready = false;
	a->taken++;

	/* Waking costs as much as a block does, so the helper sleeps until there are several. */
	bool wake = free_slots(a) >= (SLOTS - 2) / 2;

	pthread_mutex_unlock(&a->lock);
	if (wake)
		pthread_cond_signal(&a->has_room);
	return slot;
}

int gpw_ahead_next(struct gpw_ahead *ahead, const struct gpw_picks *picks,
		   const struct gpw_block **block, struct gpw_error *err)
{
	const struct slot *slot = ahead->taken ? &ahead->slots[(ahead->taken - 1) % SLOTS] : NULL;

	if (!slot || slot->rc > 0) {
		slot = take(ahead, picks);
		*block = &slot->block;
		ahead->bytes_given += (off_t)slot->block.n;
		if (slot->block.n)
			return 1;
	}
	if (slot->rc < 0)
		*err = slot->err;
	return slot->rc;
}

static void free_ahead(struct gpw_ahead *a)
{
	for (size_t i = 0; i < SLOTS; i++)
		gpw_line_index_free(&a->slots[i].block.index);
	gpw_recurring_free(&a->readers_own);
	gpw_recurring_free(&a->helpers_own);
	pthread_cond_destroy(&a->has_block);
	pthread_cond_destroy(&a->has_room);
	pthread_mutex_destroy(&a->lock);
	free(a->memory);
	free(a);
}

struct gpw_ahead *gpw_ahead_start(struct gpw_stream *stream, const struct gpw_picks *picks)
{
	const size_t stride = GPW_BLOCK_HEADROOM + GPW_BLOCK_BYTES;
	struct gpw_ahead *a = gpw_has_second_core() ? malloc(sizeof *a) : NULL;

	if (!a)
		return NULL;
	*a = (struct gpw_ahead){
		.stream = stream,
		.position = gpw_stream_position(stream),
		.picks = *picks,
		.readers_own.owner = GPW_OWNED_BY_READER,
		.helpers_own.owner = GPW_OWNED_BY_HELPER,
		.scanner = gpw_csv_scanner(),
		.memory = aligned_alloc(4096, SLOTS * stride),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.has_room = PTHREAD_COND_INITIALIZER,
		.has_block = PTHREAD_COND_INITIALIZER,
	};
	for (size_t i = 0; a->memory && i < SLOTS; i++)
		a->slots[i].block.bytes = a->memory + i * stride + GPW_BLOCK_HEADROOM;
	if (a->memory && gpw_thread_start(&a->helper, help, a))
		return a;
	free_ahead(a);
	return NULL;
}

void gpw_ahead_stop(struct gpw_ahead *ahead)
{
	if (!ahead)
		return;
	pthread_mutex_lock(&ahead->lock);
	ahead->done = true;
	pthread_mutex_unlock(&ahead->lock);
	pthread_cond_signal(&ahead->has_room);
	pthread_join(ahead->helper, NULL);
	if (ahead->position >= 0)
		gpw_stream_move(ahead->stream, ahead->position + ahead->bytes_given);
	free_ahead(ahead);
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Compares the readings of a board's devices with those of the one that speaks for it. */
#include "telemetry/boards.h"

#include <math.h>

#include "base/instant.h"

/* Partitions are read one after another, and the board's sensor moves a little meanwhile. */
#define JITTER_W 2
#define JITTER_SHARE 0.005
#define LEAST_DIFFERENCES 3
#define MOST_MEAN_DIFFERENCE_W 0.1

static void compare(struct gpw_board_device *own, const struct gpw_board_device *speaker,
		    bool must_be_equal, uint64_t line)
{
	double slack_w = must_be_equal ? 0 : fmax(JITTER_W, JITTER_SHARE * speaker->power_w);
	bool differs = fabs(own->power_w - speaker->power_w) > slack_w;

	own->paired++;
	/* Two GPUs that idle agree by nature, so agreement counts only where the reading has moved.
	 */
	own->compared += differs || fabs(speaker->power_w - speaker->before_w) > slack_w;
	if (differs && !own->differed++)
		own->line = line;
}

bool gpw_boards_add(struct gpw_boards *boards, const struct gpw_identity *identity,
		    const struct gpw_identity_device *device, const struct gpw_sample *s)
{
	if (!boards->v && !(boards->v = calloc(identity->devices.n, sizeof *boards->v)))
		return false;

	struct gpw_board_device *own = &boards->v[device - identity->devices.v];
	const struct gpw_board_device *speaker = &boards->v[device->speaker];

	own->line = own->line ? own->line : s->line;
	if (!(s->power_w > 0)) {
		own->blanks++;
		return true;
	}
	own->before_w = own->power_w;
	own->power_w = s->power_w;
	own->time_ns = s->time_ns;
	own->sum_w += s->power_w;
	own->readings++;
	if (device->secondary && speaker->readings &&
	    llabs(s->time_ns - speaker->time_ns) <= GPW_NS_PER_S)
		compare(own, speaker,
			device->board_is_by_uuid && !gpw_is_unique_uuid(gpw_span_of(device->uuid)),
			s->line);
	return true;
}

static bool reads_apart(const struct gpw_board_device *own, const struct gpw_board_device *speaker)
{
	if (own->paired * 2 > own->readings)
		return own->differed >= LEAST_DIFFERENCES && own->differed * 2 > own->compared;
	/* A log that is sorted by GPU has no instants to compare, and only the means are left. */
	return own->readings >= LEAST_DIFFERENCES &&
	       (!speaker->readings ||
		fabs(own->sum_w / (double)own->readings -
		     speaker->sum_w / (double)speaker->readings) > MOST_MEAN_DIFFERENCE_W);
}

static const char *contradiction(const struct gpw_boards *boards,
				 const struct gpw_identity *identity, size_t i,
				 bool second_dies_read)
{
	const struct gpw_identity_device *device = &identity->devices.v[i];
	const struct gpw_board_device *own = &boards->v[i];

	if (device->secondary && reads_apart(own, &boards->v[device->speaker]))
		return "its readings are not its board's";
	if (device->secondary && own->blanks && device->board_is_by_uuid &&
	    !gpw_is_unique_uuid(gpw_span_of(device->uuid)))
		return "only a UUID that may be redacted says so, and it has no readings to show "
		       "it";
	if (!device->secondary && device->second_die && own->blanks && second_dies_read)
		return "second dies have no power, and it or another in its place has";
	return NULL;
}

void gpw_boards_check(const struct gpw_boards *boards, const struct gpw_identity *identity,
		      const char *source, struct gpw_findings *findings)
{
	bool second_dies_read = false;

	for (size_t i = 0; boards->v && i < identity->devices.n; i++)
		second_dies_read |= identity->devices.v[i].second_die && boards->v[i].readings;
	for (size_t i = 0; boards->v && i < identity->devices.n; i++) {
		const char *gpu = identity->devices.v[i].gpu;
		const char *why = contradiction(boards, identity, i, second_dies_read);

		if (why)
			gpw_findings_add(
				findings, GPW_CODE_identity_contradicted,
				(struct gpw_site){ .source = source, .line = boards->v[i].line },
				"device %s is left out as a part of another's board, but %s", gpu,
				why);
	}
}

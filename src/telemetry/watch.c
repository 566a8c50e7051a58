/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds an unread column whose values take turns within one device's rows. */
#include "telemetry/watch.h"

#include "base/names.h"
#include "telemetry/columns.h"

/* Each rest ends at this many times the rows so far, which finds a host that joins late. */
#define REST_FACTOR 8
/* The watched device may have gone for good. */
#define MOST_LOG_ROWS 16384
#define MOST_TURNS (GPW_WATCH_ROWS / 3)
/* A measurement that flickers between two values gets this far once in many thousand times. */
#define LEAST_NUMBER_ROWS 24
#define LEAST_NUMBER_PAIRS 14
#define LEAST_NAME_ROWS 12
#define LEAST_NAME_PAIRS 6

bool gpw_watch_wants(const struct gpw_watch *w, const struct gpw_sample *s)
{
	return s->status == GPW_SAMPLE_OK && s->kind == GPW_KIND_GPU &&
	       (!w->rows || (strcmp(s->gpu, gpw_buffer_text(&w->gpu)) == 0 &&
			     strcmp(s->host, gpw_buffer_text(&w->host)) == 0));
}

/* As the SN of the serial number 1320SN does. Flags are written as 0x4. */
static bool continues_as_name(struct gpw_span cell, size_t digits)
{
	struct gpw_span rest = gpw_span_from(cell, digits);

	return rest.n > 1 && gpw_is_letter(rest.p[0]) && !gpw_span_starts_nocase(cell, "0x") &&
	       !gpw_span_holds_any(rest, ": - + /") && !gpw_span_is_nocase(rest, "rpm") &&
	       !gpw_unit_find(rest, GPW_FIELD_NONE);
}

/* As "45" and "2100 MHz" are, and an address or "0:" is not. */
static bool is_number(struct gpw_span cell)
{
	size_t points = 0;
	size_t n = 0;

	for (; n < cell.n && (gpw_is_digit(cell.p[n]) || cell.p[n] == '.' || cell.p[n] == '-'); n++)
		points += cell.p[n] == '.';
	return (n && points < 2 && cell.p[cell.n - 1] != ':' && !continues_as_name(cell, n)) ||
	       !cell.n || cell.p[0] == '[';
}

/* As node12, 10.0.0.1 and srun's "3:" are, and the P0 of a power state is not. */
static bool is_like_host(struct gpw_span cell)
{
	return !is_number(cell) &&
	       (cell.p[cell.n - 1] == ':' ||
		(cell.n > 4 && gpw_is_digit(cell.p[cell.n - 1]) && !memchr(cell.p, ' ', cell.n) &&
		 !gpw_span_holds_any(cell, "step phase batch layer iter req")));
}

/* As cpu and PSU_1 do. */
static bool names_other_part(struct gpw_span cell)
{
	cell = gpw_span_trim(cell);
	while (cell.n && !gpw_is_letter(cell.p[cell.n - 1]))
		cell.n--;
	for (size_t i = 0; i < cell.n; i++)
		if (!gpw_is_letter(cell.p[i]))
			return false;
	return gpw_span_has_word(cell, GPW_OTHER_DEVICE_WORDS " system", gpw_span_of(""));
}

void gpw_watch_cell(struct gpw_watch *w, size_t column, struct gpw_span cell)
{
	while (w->columns.n <= column && column < GPW_WATCH_COLUMNS && !w->failed)
		w->failed = !gpw_push(&w->columns);
	if (column >= w->columns.n)
		return;
	w->columns.v[column].now = gpw_span_hash(cell);
	w->columns.v[column].has_other_than_hosts |= !is_like_host(cell);
	w->columns.v[column].of_other_part = names_other_part(cell);
	w->columns.v[column].has_number |= is_number(cell);
	w->columns.v[column].has_measurement |= cell.n > 1 || !gpw_starts_with_digit(cell);
}

bool gpw_watch_row(struct gpw_watch *w, const struct gpw_sample *s, uint64_t row)
{
	if (!gpw_watch_wants(w, s))
		return w->rows && row - w->first_row > MOST_LOG_ROWS;
	if (!w->rows) {
		gpw_buffer_set(&w->host, gpw_span_of(s->host));
		gpw_buffer_set(&w->gpu, gpw_span_of(s->gpu));
		w->failed |= w->host.failed || w->gpu.failed;
		w->first_row = row;
	} else if (w->rows == 1) {
		w->line = s->line;
		w->devices = GPW_MAX(w->devices, row - w->first_row);
	}
	gpw_each (column, &w->columns) {
		column->cells[w->rows] = column->now;
		column->rows_of_other_part += column->of_other_part;
	}
	w->time_ns[w->rows++] = s->time_ns;
	return w->rows == GPW_WATCH_ROWS;
}

/* The number of values, or 0 if it is over MOST_TURNS, as for a counter or a fine measurement. */
static size_t count_values(const uint32_t *cells, size_t rows)
{
	uint32_t values[MOST_TURNS];
	size_t count = 0;

	for (size_t i = 0; i < rows; i++) {
		size_t k = 0;

		while (k < count && values[k] != cells[i])
			k++;
		if (k == MOST_TURNS)
			return 0;
		values[k] = cells[i];
		count += k == count;
	}
	return count;
}

/* Samplers with fine stamps share no instant, but keep their order. A name may lose a row or two.
 */
static bool cycles(const struct gpw_watch *w, const struct gpw_watched_column *c, size_t values)
{
	size_t misses = 0;

	for (size_t i = values; i < w->rows; i++)
		misses += c->cells[i] != c->cells[i - values] || c->cells[i] == c->cells[i - 1];
	if (w->rows < 3 * values)
		return false;
	if (c->has_number)
		return w->rows >= LEAST_NUMBER_ROWS && !misses &&
		       (!c->has_measurement || !w->gpu.n);
	return w->rows >= LEAST_NAME_ROWS && misses * 4 <= w->rows - values;
}

/* A rank's or a host's name comes back, where a phase's or a step's does not. */
static bool keeps_returning(const struct gpw_watch *w, const struct gpw_watched_column *c,
			    size_t values)
{
	size_t changes = 0;

	for (size_t i = 1; i < w->rows; i++)
		changes += c->cells[i] != c->cells[i - 1];
	return !c->has_other_than_hosts && changes >= 2 * values;
}

/* Each instant has each value once at most. A fast sampler's measurements repeat, or have more
 * values. */
static bool parts_instants(const struct gpw_watch *w, const struct gpw_watched_column *c,
			   size_t values)
{
	size_t pairs = 0;
	size_t most = 1;

	for (size_t i = 1, first = 0; i < w->rows; i++) {
		if (w->time_ns[i] != w->time_ns[first])
			first = i;
		for (size_t k = first; k < i; k++)
			if (c->cells[k] == c->cells[i])
				return false;
		pairs += i > first;
		most = GPW_MAX(most, i - first + 1);
	}
	return values == most && pairs >= (c->has_number ? LEAST_NUMBER_PAIRS : LEAST_NAME_PAIRS);
}

size_t gpw_watch_other_part(const struct gpw_watch *w)
{
	/* Beside a GPU's id, "cpu" is likelier a setting. */
	for (size_t i = 0; !w->gpu.n && i < w->columns.n; i++)
		if (w->columns.v[i].rows_of_other_part)
			return i;
	return SIZE_MAX;
}

size_t gpw_watch_conclude(struct gpw_watch *w, uint64_t row)
{
	size_t found = SIZE_MAX;

	for (size_t i = 0; found == SIZE_MAX && i < w->columns.n; i++) {
		const struct gpw_watched_column *c = &w->columns.v[i];
		size_t values = count_values(c->cells, w->rows);

		if (values > 1 && (cycles(w, c, values) || keeps_returning(w, c, values) ||
				   parts_instants(w, c, values)))
			found = i;
	}
	w->rows = w->columns.n = 0;
	w->from_row = found == SIZE_MAX ? row * REST_FACTOR : UINT64_MAX;
	return found;
}

void gpw_watch_free(struct gpw_watch *w)
{
	gpw_buffer_free(&w->host);
	gpw_buffer_free(&w->gpu);
	free(w->columns.v);
}

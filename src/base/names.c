/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "base/names.h"

static uint64_t mix(uint64_t state, uint64_t word)
{
	state = (state ^ word) * 0x9e3779b97f4a7c15U;
	return state ^ state >> 29;
}

/* Kernel names run to kilobytes, so four independent lanes take 32 bytes a step. */
static uint32_t hash(struct gpw_span s)
{
	uint64_t lane[4] = { s.n, 1, 2, 3 };
	uint64_t word[4];
	size_t i = 0;

	for (; i + sizeof word <= s.n; i += sizeof word) {
		memcpy(word, s.p + i, sizeof word);
		for (size_t k = 0; k < 4; k++)
			lane[k] = mix(lane[k], word[k]);
	}

	uint64_t state = i ? mix(mix(mix(lane[0], lane[1]), lane[2]), lane[3]) : s.n;
	uint64_t tail = 0;

	for (; i + 8 <= s.n; i += 8) {
		memcpy(word, s.p + i, 8);
		state = mix(state, word[0]);
	}
	for (; i < s.n; i++)
		tail = tail << 8 | (unsigned char)s.p[i];
	return (uint32_t)(mix(mix(state, tail), 0) >> 32);
}

/* The slot that holds the name, or the free one where it belongs. */
static uint32_t *slot_of(const struct gpw_names *names, struct gpw_span name, uint32_t code)
{
	for (size_t i = code;; i++) {
		uint32_t *slot = &names->slots[i & (names->slot_count - 1)];

		if (!*slot)
			return slot;

		const struct gpw_name *held = &names->list.v[*slot - 1];

		if (held->hash == code &&
		    gpw_span_equal(name, (struct gpw_span){ held->text, held->length }))
			return slot;
	}
}

static bool double_slots(struct gpw_names *names)
{
	size_t count = names->slot_count ? names->slot_count * 2 : 32;
	uint32_t *slots = calloc(count, sizeof *slots);

	if (!slots)
		return false;
	free(names->slots);
	names->slots = slots;
	names->slot_count = count;
	for (uint32_t i = 0; i < names->list.n; i++) {
		const struct gpw_name *held = &names->list.v[i];

		*slot_of(names, (struct gpw_span){ held->text, held->length }, held->hash) = i + 1;
	}
	return true;
}

size_t gpw_names_add(struct gpw_names *names, struct gpw_span name)
{
	if (names->list.n * 2 >= names->slot_count && !double_slots(names))
		return GPW_NO_NAME;

	struct gpw_name fresh = { .length = (uint32_t)name.n, .hash = hash(name) };
	uint32_t *slot = slot_of(names, name, fresh.hash);

	if (*slot)
		return *slot - 1;
	if (!gpw_reserve(&names->list, names->list.n + 1))
		return GPW_NO_NAME;
	fresh.text = calloc(name.n + 1, 1);
	if (!fresh.text)
		return GPW_NO_NAME;
	if (name.n)
		memcpy(fresh.text, name.p, name.n);
	names->list.v[names->list.n++] = fresh;
	*slot = (uint32_t)names->list.n;
	return *slot - 1;
}

size_t gpw_names_find(const struct gpw_names *names, struct gpw_span name)
{
	uint32_t slot = names->slots ? *slot_of(names, name, hash(name)) : 0;

	return slot ? slot - 1 : GPW_NO_NAME;
}

const char *gpw_names_intern(struct gpw_names *names, struct gpw_span name)
{
	size_t number = gpw_names_add(names, name);

	return number == GPW_NO_NAME ? NULL : gpw_names_text(names, number);
}

void gpw_names_free(struct gpw_names *names)
{
	gpw_each (name, &names->list)
		free(name->text);
	free(names->list.v);
	free(names->slots);
	*names = (struct gpw_names){ 0 };
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "base/names.h"

/* Both halves of the full product, in which every bit of a and b has a say. */
static uint64_t mix(uint64_t a, uint64_t b)
{
	__extension__ unsigned __int128 product =
		(unsigned __int128)(a ^ 0x9e3779b97f4a7c15U) * (b ^ 0xc2b2ae3d27d4eb4fU);

	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* Up to eight bytes, as a number that tells them from others of that length. */
static uint64_t short_word(struct gpw_span s)
{
	uint32_t half[2] = { 0 };

	if (s.n >= 4) {
		memcpy(&half[0], s.p, 4);
		memcpy(&half[1], s.p + s.n - 4, 4);
	} else if (s.n) {
		half[0] = (uint32_t)(unsigned char)s.p[0] << 8 | (unsigned char)s.p[s.n / 2];
		half[1] = (unsigned char)s.p[s.n - 1];
	}
	return (uint64_t)half[1] << 32 | half[0];
}

static uint64_t mix_16(uint64_t state, const char *p)
{
	return mix(gpw_load_word(p), gpw_load_word(p + 8) ^ state);
}

/* The turn brings the well-mixed high bits down to where the next word goes in. */
static uint64_t stir(uint64_t lane, const char *p)
{
	lane = (lane ^ gpw_load_word(p)) * 0x9e3779b97f4a7c15U;
	return lane << 29 | lane >> 35;
}

/* Kernel names run to kilobytes, so four lanes take 32 bytes a step. The last step may overlap. */
static uint64_t hash_long(struct gpw_span s)
{
	uint64_t lane[4] = { s.n, 1, 2, 3 };
	const char *last = s.p + s.n - 32;

	for (const char *p = s.p; p < last; p += 32) {
		lane[0] = stir(lane[0], p);
		lane[1] = stir(lane[1], p + 8);
		lane[2] = stir(lane[2], p + 16);
		lane[3] = stir(lane[3], p + 24);
	}
	return mix(mix_16(mix(lane[0], lane[1]), last), mix_16(mix(lane[2], lane[3]), last + 16));
}

static inline uint32_t hash(struct gpw_span s)
{
	if (s.n <= 8)
		return (uint32_t)mix(mix(s.n, short_word(s)), 0);
	if (s.n <= 16)
		return (uint32_t)mix(s.n, mix(gpw_load_word(s.p), gpw_load_word(s.p + s.n - 8)));
	return (uint32_t)(s.n <= 32 ? mix(mix_16(s.n, s.p), mix_16(0, s.p + s.n - 16))
				    : hash_long(s));
}

uint32_t gpw_span_hash(struct gpw_span s)
{
	return hash(s);
}

/* The slot that holds the name, or the free one where it belongs. */
static inline uint32_t *slot_of(const struct gpw_names *names, struct gpw_span name, uint32_t code)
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
	/* A table that is mostly empty spares the branch that a collision would make hard to
	 * predict. */
	if (names->list.n * 4 >= names->slot_count && !double_slots(names))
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

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Parses the list of --gpus, and keeps track of the names that matched a device. */
#include "store/selection.h"

#include "base/limits.h"
#include "base/number.h"
#include "device/pci.h"

#define UUID_BYTES 36

static bool parse_range(struct gpw_span item, int64_t *from, int64_t *to)
{
	struct gpw_span first;

	return gpw_span_next_item(&item, '-', &first) && gpw_span_is_digits(first) &&
	       gpw_span_is_digits(item) && gpw_parse_int64(first, from) &&
	       gpw_parse_int64(item, to);
}

/* Such as "0-", "0..3" or "0;1". Any other text may be a device's name, a UUID of digits too. */
static bool is_misspelt_list(struct gpw_span item)
{
	size_t dots = 0;

	for (size_t i = 0; i < item.n; i++) {
		if (!gpw_is_digit(item.p[i]) && !strchr("-;. ", item.p[i]))
			return false;
		dots += item.p[i] == '.';
	}
	if (dots)
		return gpw_span_holds_nocase(item, "..");
	return !gpw_span_is_digits(item) && item.n != UUID_BYTES;
}

static int add_name(struct gpw_selection *s, struct gpw_span item, struct gpw_error *err)
{
	if (gpw_span_is(item, "active"))
		return gpw_fail_usage(err, "--gpus cannot be both active and a list; keep one");
	if (is_misspelt_list(item))
		return gpw_fail_usage(err,
				      "--gpus cannot hold '%.*s'; give a list such as 0,1 or 0-3",
				      GPW_QUOTE(item));
	/* Tools spell an address in either case, and with a domain of no, four or eight digits. */
	const char *slash = memrchr(item.p, '/', item.n);
	struct gpw_span host = { item.p, slash ? (size_t)(slash - item.p) + 1 : 0 };
	struct gpw_buffer name = { 0 };
	char address[GPW_PCI_TEXT_BYTES];

	gpw_pci_format(gpw_pci_parse(gpw_span_from(item, host.n)), address);
	gpw_buffer_add(&name, *address ? host : item);
	gpw_buffer_puts(&name, address);

	bool added = !name.failed && gpw_names_intern(&s->named, gpw_buffer_span(&name));

	gpw_buffer_free(&name);
	return added ? 0 : gpw_fail_memory(err);
}

static int add_item(struct gpw_selection *s, struct gpw_span item, struct gpw_error *err)
{
	struct gpw_buffer number = { 0 };
	int64_t from;
	int64_t to;

	if (!item.n)
		return gpw_fail_usage(
			err, "--gpus has an empty item; give a list such as 0,1 or 0-3, or active");
	if (!parse_range(item, &from, &to))
		return add_name(s, item, err);
	if (from > to || to >= GPW_MAX_DEVICES)
		return gpw_fail_usage(err,
				      "--gpus cannot have the range %.*s; give the lower id first, "
				      "and both under 65536",
				      GPW_QUOTE(item));
	for (; from <= to; from++) {
		gpw_buffer_cut(&number, 0);
		gpw_put_int(&number, from);
		if (number.failed || !gpw_names_intern(&s->named, gpw_buffer_span(&number)))
			break;
	}
	gpw_buffer_free(&number);
	return from <= to ? gpw_fail_memory(err) : 0;
}

int gpw_selection_parse(struct gpw_selection *s, const char *list, struct gpw_error *err)
{
	struct gpw_span rest = gpw_span_of(list);

	s->active = gpw_span_is(rest, "active");
	if (!list || s->active)
		return 0;
	for (struct gpw_span item; gpw_span_next_item(&rest, ',', &item);)
		if (add_item(s, item, err) < 0)
			return -1;
	s->matched = calloc(s->named.list.n + 1, sizeof *s->matched);
	return s->matched ? 0 : gpw_fail_memory(err);
}

void gpw_selection_free(struct gpw_selection *s)
{
	gpw_names_free(&s->named);
	free(s->matched);
	*s = (struct gpw_selection){ 0 };
}

bool gpw_selection_match(struct gpw_selection *s, const char *name)
{
	size_t number = gpw_names_find(&s->named, gpw_span_of(name));

	if (number != GPW_NO_NAME)
		s->matched[number] = true;
	return number != GPW_NO_NAME;
}

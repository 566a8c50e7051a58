/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "device/identity.h"

#include <math.h>

#include "base/number.h"
#include "device/lag.h"
#include "io/sheet.h"

#define MOST_NOTICE_LINES 32
#define MOST_NOTICE_BYTES 4096

/* In the order of the table in fact_named(). */
enum fact {
	GPU,
	UUID,
	BDF,
	SERIAL,
	CAP,
	MODEL,
	FACT_COUNT
};

/* Only letters and digits count, in any case; `name` is in lower case. */
static bool is_named(struct gpw_span key, struct gpw_span name)
{
	size_t n = 0;

	for (size_t i = 0; i < key.n; i++)
		if ((gpw_is_letter(key.p[i]) || gpw_is_digit(key.p[i])) &&
		    (n == name.n || gpw_lower(key.p[i]) != name.p[n++]))
			return false;
	return n == name.n;
}

static enum fact fact_named(struct gpw_span key)
{
	static const char *const names[FACT_COUNT] = {
		"gpu|index",
		"uuid|gpuuuid",
		"bdf|gpubdf|pcibusid|gpubusid",
		"productserial",
		"socketpowerlimit|powerlimitw|powerlimit",
		"marketname|productname",
	};
	enum fact fact = GPU;

	for (; fact < FACT_COUNT; fact++) {
		struct gpw_span rest = gpw_span_of(names[fact]);

		for (struct gpw_span name; gpw_span_next_item(&rest, '|', &name);)
			if (is_named(key, name))
				return fact;
	}
	return fact;
}

struct gpw_span gpw_plain_gpu_id(struct gpw_span id)
{
	struct gpw_span whole = { id.p, 0 };

	if (id.n <= 2)
		return id;
	if (gpw_span_starts_nocase(id, "card") && gpw_span_is_digits(gpw_span_from(id, 4)))
		return gpw_span_from(id, 4);
	while (whole.n < id.n && gpw_is_digit(id.p[whole.n]))
		whole.n++;

	/* Dataframes and spreadsheets make floats of a column of integers. */
	static const char *const zeros[] = { ".0", ",0", ".00", ",00", "e+00", ".00e+00" };

	for (size_t i = 0; whole.n && i < GPW_COUNT(zeros); i++)
		if (gpw_span_is_nocase(gpw_span_from(id, whole.n), zeros[i]))
			return whole;
	return id;
}

bool gpw_is_known_id(struct gpw_span text)
{
	static const char *const blanks[] = { "n/a", "na", "none", "null", "nan", "unknown", "-" };

	if (!text.n || gpw_is_digit(text.p[0]))
		return text.n > 0;
	for (size_t i = 0; i < GPW_COUNT(blanks); i++)
		if (gpw_span_is_nocase(text, blanks[i]))
			return false;
	return text.p[0] != '[';
}

bool gpw_is_real_uuid(struct gpw_span text)
{
	size_t prefix = gpw_span_starts_nocase(text, "GPU-") ? 4
			: gpw_span_starts_nocase(text, "0x") ? 2
							     : 0;

	/* A short one, such as GPU-0, is a script's own name for the device. */
	if (!gpw_is_known_id(text) || text.n < 16)
		return gpw_is_known_id(text);
	for (size_t i = prefix; i < text.n; i++)
		if (text.p[i] != '0' && text.p[i] != '-' && gpw_lower(text.p[i]) != 'f')
			return true;
	return false;
}

bool gpw_is_unique_uuid(struct gpw_span text)
{
	static const char digits[] = "0123456789abcdef";
	unsigned seen = 0;
	size_t count = 0;

	for (size_t i = 0; i < text.n; i++) {
		const char *digit = memchr(digits, gpw_lower(text.p[i]), sizeof digits - 1);

		count += digit != NULL;
		seen |= digit ? 1U << (digit - digits) : 0;
	}
	return count >= 16 && __builtin_popcount(seen) >= 5;
}

static const char *known(struct gpw_identity *identity, struct gpw_span text)
{
	return gpw_is_known_id(text) ? gpw_pool_span(&identity->pool, text) : NULL;
}

static int add_device(struct gpw_identity *identity, const struct gpw_span facts[FACT_COUNT],
		      const char *path, uint64_t line, struct gpw_error *err)
{
	if (!gpw_is_known_id(facts[GPU]))
		return gpw_fail(err, GPW_E_DAMAGED, path, line,
				"a device has no index, so its samples cannot be found; save the "
				"identity again");

	struct gpw_decimal cap;
	size_t number = gpw_names_add(&identity->by_gpu, gpw_plain_gpu_id(facts[GPU]));

	if (number == GPW_NO_NAME)
		return gpw_fail_memory(err);
	if (number < identity->devices.n) {
		identity->repeats = true;
		return 0;
	}
	if (number == GPW_MAX_DEVICES)
		return gpw_fail(err, GPW_E_LIMIT, path, 0,
				"it lists more devices than the limit of 65,536; check that this "
				"is the right file");

	struct gpw_identity_device device = {
		.gpu = gpw_names_text(&identity->by_gpu, number),
		.uuid = gpw_is_real_uuid(facts[UUID]) ? known(identity, facts[UUID]) : NULL,
		.serial = known(identity, facts[SERIAL]),
		.pci = gpw_pci_parse(facts[BDF]),
		.cap_w = NAN,
		/* The PCI database names the single-die MI210 "Aldebaran/MI200 [Instinct MI210]".
		 */
		.dual_die = gpw_span_holds_any(facts[MODEL], "mi250 mi200") &&
			    !gpw_span_holds_nocase(facts[MODEL], "MI210"),
	};

	identity->averages |= gpw_model_averages(facts[MODEL]);
	gpw_pci_format(device.pci, device.address);
	if (gpw_decimal_scan(facts[CAP], '.', &cap) && cap.digits)
		device.cap_w = gpw_decimal_double(&cap, 0);
	if (identity->pool.failed || !gpw_append(&identity->devices, device))
		return gpw_fail_memory(err);
	return 0;
}

/* The first value under each name wins: ppt0's limit comes before ppt1's. */
static void gather(const cJSON *object, struct gpw_span facts[FACT_COUNT])
{
	gpw_json_each (item, object) {
		struct gpw_span key = gpw_span_of(item->string);
		const cJSON *wrapped = gpw_json_get(item, "value");
		const char *text = gpw_json_scalar(wrapped ? wrapped : item);
		enum fact fact = fact_named(key);

		/* Up to 7.1 the cap goes by the reading's name, under "limit". */
		if (gpw_span_is_nocase(gpw_span_of(object->string), "limit") &&
		    (gpw_span_is_nocase(key, "socket_power") ||
		     gpw_span_is_nocase(key, "current_power")))
			fact = CAP;
		if (!text && cJSON_IsObject(item))
			gather(item, facts);
		else if (fact < FACT_COUNT && !facts[fact].p)
			facts[fact] = gpw_span_of(text);
	}
}

static bool is_device(const cJSON *node)
{
	gpw_json_each (item, node)
		if (fact_named(gpw_span_of(item->string)) == GPU && !item->child)
			return true;
	return false;
}

static int walk(struct gpw_identity *identity, const cJSON *node, const char *path,
		struct gpw_error *err)
{
	if (is_device(node)) {
		struct gpw_span facts[FACT_COUNT] = { 0 };

		gather(node, facts);
		return add_device(identity, facts, path, gpw_json_line(node), err);
	}
	gpw_json_each (item, node)
		if (walk(identity, item, path, err) < 0)
			return -1;
	return 0;
}

struct reading {
	struct gpw_identity *identity;
	const char *path;
};

static int take_document(void *context, const cJSON *root, struct gpw_error *err)
{
	const struct reading *r = context;

	return walk(r->identity, root, r->path, err);
}

/* With the amd_hsmp module, amd-smi 6.1 to 6.4 prints an array of CPUs before that of the GPUs. */
static int read_json(struct gpw_identity *identity, struct gpw_input *in, struct gpw_error *err)
{
	return gpw_json_read_each(in, GPW_JSON_WHOLE, take_document,
				  &(struct reading){ identity, in->name }, err);
}

/* Returns the header's width, or 0 if the line is not a header. */
static size_t bind_header(const struct gpw_row *row, size_t columns[FACT_COUNT + 1])
{
	for (size_t fact = 0; fact < FACT_COUNT; fact++)
		columns[fact] = SIZE_MAX;
	for (size_t i = 0; i < row->width; i++)
		columns[fact_named(gpw_row_cell(row, i))] = i;
	return columns[GPU] == SIZE_MAX ? 0 : row->width;
}

static int read_rows(struct gpw_identity *identity, struct gpw_sheet *sheet, struct gpw_error *err)
{
	const struct gpw_row *row = &sheet->row;
	size_t columns[FACT_COUNT + 1];
	size_t width = 0;
	int rc;

	while ((rc = gpw_sheet_next(sheet, err)) > 0) {
		struct gpw_span facts[FACT_COUNT];

		if (!width) {
			width = bind_header(row, columns);
			if (width)
				gpw_sheet_settle(sheet);
			continue;
		}
		/* The header once more, or a remark. */
		if (fact_named(gpw_row_cell(row, columns[GPU])) == GPU ||
		    (row->width == 1 && width > 1 && !gpw_is_digit(gpw_row_cell(row, 0).p[0])))
			continue;
		if (row->width != width)
			return gpw_fail(err, GPW_E_DAMAGED, sheet->in->name, sheet->line.number,
					"the row has %zu cells under a header of %zu; save the "
					"identity again",
					row->width, width);
		for (size_t fact = 0; fact < FACT_COUNT; fact++)
			facts[fact] = gpw_span_trim(gpw_row_cell(row, columns[fact]));
		if (add_device(identity, facts, sheet->in->name, sheet->line.number, err) < 0)
			return -1;
	}
	return rc;
}

static bool opens_json(struct gpw_span line)
{
	line = gpw_span_trim(line);
	if (!gpw_span_starts_nocase(line, "[") && !gpw_span_starts_nocase(line, "{"))
		return false;
	line = gpw_span_trim(gpw_span_from(line, 1));
	return !line.n || line.p[0] == '{' || line.p[0] == '"';
}

/* 1: the input stands at JSON, past any notice that amd-smi printed before it. */
static int find_json(struct gpw_input *in, struct gpw_error *err)
{
	struct gpw_line line;
	size_t ahead = 0;

	for (unsigned lines = 0; lines < MOST_NOTICE_LINES; lines++) {
		int rc = gpw_input_peek_line(in, ahead, MOST_NOTICE_BYTES, &line, err);

		if (rc <= 0)
			return rc;
		if (opens_json(line.text)) {
			in->at += ahead;
			in->line += lines;
			return 1;
		}
		ahead += line.size;
	}
	return 0;
}

/* The address outranks the UUID, which boards without a serial number have been seen to share. */
static void name_board(const struct gpw_identity_device *device, struct gpw_buffer *key)
{
	gpw_buffer_cut(key, 0);
	if (device->dual_die && device->serial && device->serial[strspn(device->serial, "0")])
		gpw_buffer_printf(key, "serial %s", device->serial);
	else if (device->pci != GPW_PCI_UNKNOWN)
		gpw_put_int(key, gpw_pci_board(device->pci));
	else if (device->uuid)
		gpw_buffer_printf(key, "uuid %s", device->uuid);
	else
		gpw_buffer_printf(key, "gpu %s", device->gpu);
}

static bool precedes(const struct gpw_identity_device *a, const struct gpw_identity_device *b)
{
	return gpw_natural_order(a->gpu, b->gpu) < 0;
}

static int mark_secondaries(struct gpw_identity *identity, struct gpw_error *err)
{
	struct gpw_identity_device **first = calloc(identity->devices.n, sizeof(void *));
	struct gpw_names boards = { 0 };
	struct gpw_buffer key = { 0 };
	bool failed = !first;

	for (size_t i = 0; !failed && i < identity->devices.n; i++) {
		struct gpw_identity_device *device = &identity->devices.v[i];

		name_board(device, &key);

		size_t board = gpw_names_add(&boards, gpw_buffer_span(&key));

		failed = key.failed || board == GPW_NO_NAME;
		if (failed)
			break;
		device->second_die = device->dual_die && i % 2;
		device->secondary = first[board] && precedes(first[board], device);
		if (first[board] && !device->secondary)
			first[board]->secondary = true;
		if (!device->secondary)
			first[board] = device;
		device->speaker = board;
		device->board_is_by_uuid = gpw_span_starts_nocase(gpw_buffer_span(&key), "uuid");
	}
	/* Until here `speaker` is the board's number, since its first device may be listed last. */
	for (size_t i = 0; !failed && i < identity->devices.n; i++) {
		struct gpw_identity_device *device = &identity->devices.v[i];
		struct gpw_identity_device *speaker = first[device->speaker];

		device->speaker = (size_t)(speaker - identity->devices.v);
		device->shares_board |= device != speaker;
		speaker->shares_board |= device != speaker;
	}
	free(first);
	gpw_names_free(&boards);
	gpw_buffer_free(&key);
	return failed ? gpw_fail_memory(err) : 0;
}

int gpw_identity_load(struct gpw_identity *identity, struct gpw_file file, struct gpw_error *err)
{
	/* A header may start with '#', as nvidia-smi dmon's does. */
	struct gpw_sheet sheet = { .keeps_comments = true };
	int rc = gpw_sheet_open(&sheet, file, err) < 0 ? -1 : find_json(sheet.in, err);

	if (rc >= 0)
		rc = rc ? read_json(identity, sheet.in, err) : read_rows(identity, &sheet, err);
	gpw_sheet_close(&sheet);
	if (rc < 0)
		return -1;
	if (!identity->devices.n)
		return gpw_fail(err, GPW_E_FORMAT, file.path, 0,
				"it lists no GPU; save it with amd-smi list --json, or nvidia-smi "
				"--query-gpu=index,uuid,pci.bus_id --format=csv");
	return mark_secondaries(identity, err);
}

void gpw_identity_free(struct gpw_identity *identity)
{
	free(identity->devices.v);
	gpw_names_free(&identity->by_gpu);
	gpw_pool_free(&identity->pool);
	*identity = (struct gpw_identity){ 0 };
}

const struct gpw_identity_device *gpw_identity_find(const struct gpw_identity *identity,
						    struct gpw_span gpu)
{
	size_t number = gpw_names_find(&identity->by_gpu, gpu);

	return number == GPW_NO_NAME ? NULL : &identity->devices.v[number];
}

const char *const gpw_identity_endings[GPW_IDENTITY_ENDINGS] = { "_identity.json", "_devices.json",
								 "_identity.csv" };

const char *gpw_identity_beside(struct gpw_pool *pool, struct gpw_file log)
{
	const char *found = NULL;

	for (size_t i = 0; !found && i < GPW_IDENTITY_ENDINGS; i++)
		found = gpw_file_sibling(pool, log, gpw_identity_endings[i]);
	return found;
}

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From the fields that a form found to a sample: its device, its numbers and its status. */
#include <math.h>

#include "base/number.h"
#include "device/lag.h"
#include "io/csv.h"
#include "telemetry/period.h"
#include "telemetry/prefix.h"
#include "telemetry/quantity.h"
#include "telemetry/stamp.h"

/* No real id is as long; this bounds the memory that a damaged file's ids can take. */
#define MOST_ID_BYTES 255

static const char *const status_names[] = {
	"ok",	    "missing",	 "sentinel",  "secondary",  "no_time",
	"bad_time", "malformed", "truncated", "read_error",
};

const char *gpw_sample_status_name(enum gpw_sample_status status)
{
	return status_names[status];
}

/* Ids repeat from row to row, and are copied only when they change. */
static void replace(struct gpw_buffer *held, struct gpw_span text)
{
	gpw_buffer_cut(held, 0);
	if (text.n == 1 ? gpw_is_digit(text.p[0]) : gpw_span_is_digits(text))
		gpw_buffer_add(held, text);
	else
		gpw_buffer_add_printable(held, gpw_csv_unguard(text));
}

static inline const char *hold(struct gpw_buffer *held, struct gpw_span text)
{
	if (!gpw_span_equal(text, (struct gpw_span){ held->p, held->n }))
		replace(held, text);
	return gpw_buffer_text(held);
}

static inline struct gpw_span id_text(struct gpw_span cell)
{
	cell = gpw_span_trim(cell);
	cell.n = cell.n && gpw_is_known_id(cell) ? GPW_MIN(cell.n, MOST_ID_BYTES) : 0;
	return cell;
}

static struct gpw_span uuid_text(struct gpw_span cell)
{
	cell = id_text(cell);
	cell.n = cell.n && gpw_is_real_uuid(cell) ? cell.n : 0;
	return cell;
}

/* A later release's samples may have a kind that this one must not add to the GPUs unasked. */
static enum gpw_kind stated_kind(struct gpw_log *log, const struct gpw_record *r)
{
	struct gpw_span name = gpw_span_trim(r->cell[GPW_FIELD_KIND]);
	enum gpw_kind kind = gpw_kind_named(name);

	if (r->cell[GPW_FIELD_STATUS].p && !r->damage &&
	    !gpw_span_is_nocase(name, gpw_kinds[kind].name))
		gpw_findings_add(&log->info->findings, GPW_CODE_unlike_device,
				 (struct gpw_site){ .source = log->info->source,
						    .line = r->line,
						    .hint = "remove those rows, or give them a "
							    "kind that gpw-samples(5) lists" },
				 "rows of the unknown kind '%.*s' are counted as a GPU's",
				 GPW_QUOTE(name));
	return kind;
}

/* The address in the row, or the one that stands for its id, or the identity's. */
static const char *address_of(struct gpw_log *log, const struct gpw_record *r)
{
	struct gpw_span id = gpw_buffer_span(&log->gpu);
	int64_t pci = gpw_pci_parse(r->cell[GPW_FIELD_PCI].n ? gpw_span_trim(r->cell[GPW_FIELD_PCI])
							     : id);
	const struct gpw_identity_device *device;

	if (pci != GPW_PCI_UNKNOWN) {
		gpw_pci_format(pci, log->pci);
		return log->pci;
	}
	device = log->sample.kind == GPW_KIND_GPU && log->identity.devices.n
			 ? gpw_identity_find(&log->identity, id)
			 : NULL;
	return device ? device->address : "";
}

/* True if the device is named by its turn in --interleave. */
static bool name_device(struct gpw_log *log, const struct gpw_record *r)
{
	struct gpw_sample *s = &log->sample;
	struct gpw_span host =
		id_text(log->prefix ? gpw_prefix_host(log, r->line, r->cell[GPW_FIELD_HOST])
				    : r->cell[GPW_FIELD_HOST]);
	struct gpw_span uuid = uuid_text(r->cell[GPW_FIELD_UUID]);
	struct gpw_span id = r->cell[GPW_FIELD_GPU].p ? r->cell[GPW_FIELD_GPU] : uuid;
	const struct gpw_count *cycle = &log->options->interleave;

	s->host = hold(&log->host, host.n ? host : gpw_span_of(log->request.host));
	s->uuid = hold(&log->uuid, uuid);
	s->gpu = hold(&log->gpu, gpw_plain_gpu_id(id_text(id)));

	bool by_turn = cycle->given && !log->gpu.n;

	gpw_options_meet(log->options, (by_turn ? GPW_MET_ROW_WITHOUT_GPU : 0U) |
					       (host.n ? 0U : GPW_MET_ROW_WITHOUT_HOST));
	if (by_turn) {
		gpw_put_int(&log->gpu, (int64_t)log->info->rows % cycle->value);
		s->gpu = gpw_buffer_text(&log->gpu);
	}
	s->kind = r->cell[GPW_FIELD_KIND].n ? stated_kind(log, r) : r->kind;
	s->is_meter = s->kind == GPW_KIND_METER;
	s->pci = address_of(log, r);
	return by_turn;
}

/* A row of the samples CSV cites the line that it was made from. */
static void name_origin(struct gpw_log *log, const struct gpw_record *r)
{
	struct gpw_sample *s = &log->sample;
	int64_t line;

	s->source = log->info->source;
	s->line = r->line;
	if (r->cell[GPW_FIELD_SOURCE].n && r->damage == GPW_SAMPLE_OK) {
		s->source = hold(&log->source, r->cell[GPW_FIELD_SOURCE]);
		s->line = gpw_parse_int64(r->cell[GPW_FIELD_LINE], &line) && line > 0
				  ? (uint64_t)line
				  : 0;
	}
}

static inline double side_reading(struct gpw_log *log, const struct gpw_record *r,
				  enum gpw_field field)
{
	double value = NAN;

	if (r->cell[field].n && r->damage == GPW_SAMPLE_OK)
		gpw_quantity_read(log, r->cell[field], field, r->unit[field], &value);
	return value;
}

static double vram_used_mb(struct gpw_log *log, const struct gpw_record *r)
{
	struct gpw_record pair;
	struct gpw_span both = r->cell[GPW_FIELD_VRAM];
	const char *slash = both.n ? memchr(both.p, '/', both.n) : NULL;

	/* The monitor table's "2.9/ 15.9 GB". */
	if (slash && gpw_is_digit(both.p[0])) {
		pair = *r;
		pair.cell[GPW_FIELD_VRAM].n = (size_t)(slash - both.p);
		pair.unit[GPW_FIELD_VRAM] =
			gpw_unit_find(gpw_span_from(both, both.n - 2), GPW_FIELD_VRAM);
		return side_reading(log, &pair, GPW_FIELD_VRAM);
	}

	double used = side_reading(log, r, GPW_FIELD_VRAM);

	/* Flagless amd-smi monitor gives GB under the same names as -v gives MB. */
	if (!r->unit[GPW_FIELD_VRAM] && both.n && gpw_is_digit(both.p[both.n - 1]) &&
	    side_reading(log, r, GPW_FIELD_VRAM_TOTAL) < 500)
		used *= 1024;
	return used;
}

static double sensor_lag_s(struct gpw_log *log, const struct gpw_record *r)
{
	const char *column = log->info->columns[GPW_FIELD_POWER];
	double stated_s;

	if (r->cell[GPW_FIELD_STATUS].p)
		return gpw_parse_double(r->cell[GPW_FIELD_LAG], &stated_s) && stated_s > 0
			       ? stated_s
			       : NAN;
	if (!log->knows_lag)
		log->lag_s = gpw_sensor_lag_s(gpw_span_of(column), log->info->producer,
					      log->identity.averages);
	log->knows_lag = column;
	return log->sample.kind == GPW_KIND_GPU ? log->lag_s : NAN;
}

static void read_side_readings(struct gpw_log *log, const struct gpw_record *r)
{
	struct gpw_sample *s = &log->sample;

	s->energy_j = side_reading(log, r, GPW_FIELD_ENERGY);
	s->power_cap_w = side_reading(log, r, GPW_FIELD_CAP);
	s->gfx_pct = side_reading(log, r, GPW_FIELD_GFX);
	s->mem_pct = side_reading(log, r, GPW_FIELD_MEM);
	s->vram_used_mb = vram_used_mb(log, r);
	s->gfx_clock_mhz = side_reading(log, r, GPW_FIELD_CLOCK);
	s->temp_c = side_reading(log, r, GPW_FIELD_TEMP);
	s->sensor_lag_s = sensor_lag_s(log, r);
}

/* 1 if another device speaks for this one. An identity also gives the cap. */
static int is_secondary(struct gpw_log *log, const struct gpw_record *r, struct gpw_error *err)
{
	const struct gpw_identity_device *device =
		log->sample.kind == GPW_KIND_GPU
			? gpw_identity_find(&log->identity, gpw_buffer_span(&log->gpu))
			: NULL;
	struct gpw_sample *s = &log->sample;
	struct gpw_span power = r->cell[GPW_FIELD_POWER];
	int64_t xcp;

	if (device && isnan(s->power_cap_w))
		s->power_cap_w = device->cap_w;
	if (device && (device->shares_board || device->second_die) &&
	    !gpw_boards_add(&log->boards, &log->identity, device, s))
		return gpw_fail_memory(err);
	if ((device && (device->secondary || (device->second_die && !(s->power_w > 0)))) ||
	    (r->cell[GPW_FIELD_XCP].n && gpw_parse_int64(r->cell[GPW_FIELD_XCP], &xcp) &&
	     xcp > 0) ||
	    (isnan(s->power_w) && gpw_span_holds_nocase(power, "secondary die")))
		return 1;
	return log->request.aliases && log->uuid.n && s->kind == GPW_KIND_GPU
		       ? gpw_aliases_add(log->request.aliases, s, err)
		       : 0;
}

static enum gpw_sample_status stated_status(const struct gpw_record *r)
{
	for (size_t i = 0; r->cell[GPW_FIELD_STATUS].n && i < GPW_COUNT(status_names); i++)
		if (gpw_span_is_nocase(r->cell[GPW_FIELD_STATUS], status_names[i]))
			return (enum gpw_sample_status)i;
	return GPW_SAMPLE_OK;
}

/* Holds the sample against the earlier ones of its device. One under a stale time loses it. */
static int check_device(struct gpw_log *log, const struct gpw_record *r, struct gpw_error *err)
{
	if (!log->gpu.n || (!log->uuid.n && !r->stamp.time_line))
		return 0;

	struct gpw_member *member = gpw_roster_find(&log->roster, &log->sample, err);

	if (!member || gpw_check_uuid(&member->uuid, &log->sample, err) < 0)
		return -1;
	if (r->stamp.time_line && !gpw_member_fits_tick(member, r->stamp.time_line)) {
		log->sample.has_time = false;
		log->sample.time_ns = 0;
	}
	return 0;
}

/* A unit in the cell outranks this one. */
static inline const struct gpw_unit *power_unit(const struct gpw_log *log,
						const struct gpw_record *r)
{
	if (r->unit[GPW_FIELD_POWER] || !log->options->power_unit || r->kind != GPW_KIND_GPU)
		return r->unit[GPW_FIELD_POWER];
	if (gpw_starts_with_digit(r->cell[GPW_FIELD_POWER]) &&
	    !gpw_reading_is_whole(r->cell[GPW_FIELD_POWER]))
		gpw_options_meet(log->options, GPW_MET_BARE_POWER);
	return gpw_unit_option(log->options, GPW_FIELD_POWER);
}

static int judge(struct gpw_log *log, const struct gpw_record *r, struct gpw_error *err)
{
	struct gpw_sample *s = &log->sample;

	s->power_w = NAN;
	s->status = r->damage == GPW_SAMPLE_OK ? stated_status(r) : r->damage;
	if (s->status != GPW_SAMPLE_OK && s->status != GPW_SAMPLE_NO_TIME)
		return 0;

	enum gpw_quantity power = gpw_quantity_read(log, r->cell[GPW_FIELD_POWER], GPW_FIELD_POWER,
						    power_unit(log, r), &s->power_w);
	int secondary = is_secondary(log, r, err);

	if (secondary < 0 || (!secondary && check_device(log, r, err) < 0))
		return -1;
	if (power == GPW_QUANTITY_AMBIGUOUS)
		return gpw_fail(err, GPW_E_AMBIGUOUS, log->info->source, r->line,
				"'%.*s' may have a decimal mark or a thousands separator; give "
				"--decimal-mark point or --decimal-mark comma",
				GPW_QUOTE(r->cell[GPW_FIELD_POWER]));
	if (secondary)
		s->status = GPW_SAMPLE_SECONDARY;
	else if (s->status == GPW_SAMPLE_NO_TIME || r->stamp.when == GPW_WHEN_ABSENT)
		s->status = GPW_SAMPLE_NO_TIME;
	else if (!s->has_time)
		s->status = GPW_SAMPLE_BAD_TIME;
	else if (power != GPW_QUANTITY_NUMBER)
		s->status =
			power == GPW_QUANTITY_SENTINEL ? GPW_SAMPLE_SENTINEL : GPW_SAMPLE_MISSING;
	if (s->status != GPW_SAMPLE_OK && s->status != GPW_SAMPLE_NO_TIME)
		s->power_w = NAN;
	return 0;
}

static int follow_host(struct gpw_log *log, const struct gpw_record *r, struct gpw_error *err)
{
	const struct gpw_sample *s = &log->sample;

	if (!r->damage)
		gpw_prefix_credit(log, r->line);
	if (s->status != GPW_SAMPLE_OK || s->kind != GPW_KIND_GPU)
		return 0;
	if (log->request.aliases)
		gpw_aliases_check_host(log->request.aliases, s, gpw_prefix_machine(log),
				       &log->info->findings);
	if (!r->stamp.is_of_prefix)
		return 0;

	struct gpw_member *member = gpw_roster_find(&log->roster, s, err);

	if (!member)
		return -1;
	gpw_pace_add(&member->pace, r->stamp.printed, true);
	return 0;
}

int gpw_log_emit(struct gpw_log *log, const struct gpw_record *record, struct gpw_error *err)
{
	bool by_turn = name_device(log, record);
	struct gpw_record counted;

	name_origin(log, record);
	if (log->host.failed || log->gpu.failed || log->uuid.failed || log->source.failed)
		return gpw_fail_memory(err);
	if (log->options->period_s > 0) {
		counted = *record;
		record = &counted;
		if (gpw_period_stamp(log, &counted, err) < 0)
			return -1;
	}

	read_side_readings(log, record);
	if (gpw_log_place(log, record, err) < 0 || judge(log, record, err) < 0)
		return -1;
	if ((log->prefix || log->host.n) && follow_host(log, record, err) < 0)
		return -1;
	if (by_turn && gpw_turns_check(&log->turns, log->info->rows, log->options->interleave.value,
				       &log->sample, err) < 0)
		return -1;
	log->info->rows++;
	return 1;
}

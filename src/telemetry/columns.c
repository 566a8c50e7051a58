/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "telemetry/columns.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "base/array.h"

#define KEY_BYTES 80
#define MOST_ID_DIGITS 5

static const char *const devices[] = { "gpu", "card", "device" };

/* clang-format off */
static const struct gpw_unit units[] = {
#define UNIT(field, name, exp10, factor) { name, GPW_FIELD_##field, exp10, factor }
	UNIT(POWER, "w", 0, 1), UNIT(POWER, "watt", 0, 1), UNIT(POWER, "watts", 0, 1),
	UNIT(POWER, "mw", -3, 1), UNIT(POWER, "milliwatt", -3, 1), UNIT(POWER, "milliwatts", -3, 1),
	UNIT(POWER, "uw", -6, 1), UNIT(POWER, "microwatt", -6, 1), UNIT(POWER, "microwatts", -6, 1),
	UNIT(POWER, "kw", 3, 1), UNIT(POWER, "kilowatt", 3, 1), UNIT(POWER, "kilowatts", 3, 1),
	UNIT(ENERGY, "j", 0, 1), UNIT(ENERGY, "joules", 0, 1), UNIT(ENERGY, "kj", 3, 1),
	UNIT(ENERGY, "mj", -3, 1), UNIT(ENERGY, "uj", -6, 1), UNIT(ENERGY, "megajoules", 6, 1),
	UNIT(ENERGY, "wh", 0, 3600), UNIT(ENERGY, "kwh", 3, 3600),
	/* The SMI tools' MB is 2^20 bytes. */
	UNIT(VRAM, "mb", 0, 1), UNIT(VRAM, "mib", 0, 1), UNIT(VRAM, "b", 0, 0x1p-20),
	UNIT(VRAM, "bytes", 0, 0x1p-20), UNIT(VRAM, "gb", 0, 1024), UNIT(VRAM, "gib", 0, 1024),
	UNIT(VRAM, "gigabytes", 9, 0x1p-20),
	UNIT(CLOCK, "mhz", 0, 1), UNIT(CLOCK, "ghz", 3, 1), UNIT(CLOCK, "hz", -6, 1),
	UNIT(TEMP, "c", 0, 1), UNIT(TEMP, "celsius", 0, 1),
	UNIT(GFX, "%", 0, 1), UNIT(GFX, "pct", 0, 1), UNIT(GFX, "percent", 0, 1),
	UNIT(TIME, "s", 9, 1), UNIT(TIME, "sec", 9, 1), UNIT(TIME, "seconds", 9, 1),
	UNIT(TIME, "ms", 6, 1), UNIT(TIME, "us", 3, 1), UNIT(TIME, "ns", 0, 1),
	UNIT(TIME, "secs", 9, 1), UNIT(TIME, "msec", 6, 1), UNIT(TIME, "millis", 6, 1),
	UNIT(TIME, "milliseconds", 6, 1), UNIT(TIME, "usec", 3, 1), UNIT(TIME, "microseconds", 3, 1),
	UNIT(TIME, "nsec", 0, 1), UNIT(TIME, "nanoseconds", 0, 1),
	UNIT(TIME, "min", 9, 60), UNIT(TIME, "mins", 9, 60), UNIT(TIME, "minutes", 9, 60),
	UNIT(TIME, "h", 9, 3600), UNIT(TIME, "hr", 9, 3600), UNIT(TIME, "hrs", 9, 3600),
	UNIT(TIME, "hours", 9, 3600), UNIT(TIME, "days", 9, 86400),
	/* Of columns that are not read, but whose words a plain table must keep together. */
	UNIT(NONE, "mv", 0, 1), UNIT(NONE, "mbs", 0, 1), UNIT(NONE, "gts", 0, 1),
#undef UNIT
};

/* Names are folded as fold() does it. Within a field, earlier outranks later. */
static const struct known {
	enum gpw_field field;
	const char *names;
	const char *producer;
	const char *unit;
} known[] = {
#define FIELD(field, names, producer, unit) { GPW_FIELD_##field, names, producer, unit }
	FIELD(TIME, "timestamp timestampunix timestamputc unixtimestamp unixtime timeunix epoch "
		   "epochtime unixts unixepoch tsunix timestamps datetime timeutc time ts relativetime elapsedtime elapsed t", NULL, NULL),
	FIELD(DATE, "date", NULL, NULL),
	FIELD(HOST, "host hostname hostid hostip nodename node nodeid nodeindex noderank machine "
		   "machinename machineid server servername serverid instanceid instancename "
		   "instance podname pod workerid worker rank", NULL, NULL),
	FIELD(GPU, "gpu gpuindex gpuid gpuidx card cardid device deviceindex index idx "
		  "pcibusid gpubusid bdf pcibus pci pciaddress", NULL, NULL),
	FIELD(UUID, "uuid gpuuuid", NULL, NULL),
	FIELD(XCP, "xcp gpupartitionid", NULL, NULL),

	FIELD(POWER, "socketpower currentpower currentsocketpower averagesocketpower powerusage",
	     "amd-smi", NULL),
	FIELD(POWER, "powerdraw powerdrawinstant powerdrawaverage pwr", "nvidia-smi", NULL),
	FIELD(POWER, "currentsocketgraphicspackagepower averagegraphicspackagepower avgpwr", "rocm-smi", NULL),
	FIELD(POWER, "gpupackagepower amdgpupackagepower", "amd-exporter", NULL),
	FIELD(POWER, "amdpower nvidiapowerusage gpupowerusage", "aiperf", NULL),
	FIELD(POWER, "amdgpupowerusage gpuaveragepackagepower amdgpuaveragepackagepower",
	     "amd-exporter", NULL),
	FIELD(POWER, "dcgmfidevpowerusage dcgmfidevpowerusageinstant powinst", "dcgm", NULL),
	FIELD(POWER, "rocmaveragesocketpower", "omnistat", NULL),
	FIELD(POWER, "power1input power1average", "hwmon", "uw"),
	FIELD(POWER, "gpupower power watts w powertotal totalpower", NULL, NULL),

	FIELD(ENERGY, "totalenergyconsumption accumulatedenergy energy", NULL, NULL),
	FIELD(ENERGY, "energyconsumption amdenergyconsumption nvidiaenergyconsumption", NULL,
	     "megajoules"),
	FIELD(ENERGY, "dcgmfidevtotalenergyconsumption totec", NULL, "mj"),
	FIELD(ENERGY, "gpuenergyconsumed amdgpuenergyconsumed", NULL, "uj"),
	FIELD(CAP, "enforcedpowerlimit powerlimit powercap pwrcap maxpower maxgraphicspackagepower "
		  "powermanagementlimit dcgmfidevenforcedpowerlimit dcgmfidevpowermgmtlimit eplmt pmlmt "
		  "rocmpowercap", NULL, NULL),
	FIELD(CAP, "power1cap", NULL, "uw"),
	FIELD(GFX, "gfxactivity gfxusage gfxutil gfx utilizationgpu gpuuse gpuutilization gpuutil sm "
		  "amdgfxactivity nvidiagpuutilization dcgmfidevgpuutil gputl gpugfxactivity "
		  "amdgpugfxactivity rocmutilizationpercentage", NULL, NULL),
	FIELD(MEM, "umcactivity memusage memutil utilizationmemory memorycopyutilization mem "
		  "amdumcactivity nvidiamemoryutilization dcgmfidevmemcopyutil mcutl gpuumcactivity",
	     NULL, NULL),
	FIELD(VRAM, "usedvram vramused vramusage memoryused fbused fb vramtotalusedmemory "
		   "dcgmfidevfbused fbusd gpuusedvram", NULL, NULL),
	FIELD(VRAM, "gpumemoryused amdmemoryused nvidiamemoryused", NULL, "gigabytes"),
	FIELD(VRAM_TOTAL, "vramtotal", NULL, NULL),
	FIELD(CLOCK, "gfx0clk gfxclk gfxclock gfxcurclk clockscurrentsm clockssm clockscurrentgraphics "
		    "clocksgr smclockfrequency pclk dcgmfidevsmclock smclk rocmsclkclock", NULL, NULL),
	FIELD(TEMP, "hotspot hotspottemperature temperaturehotspot temperaturesensorjunction "
		   "temperaturegpu gputemperature gputemp gput gtemp temperature temp edge "
		   "temperaturesensoredge amdtemperature nvidiatemperature dcgmfidevgputemp tmptr "
		   "gpujunctiontemperature rocmtemperature", NULL, NULL),

	FIELD(STATUS, "status", NULL, NULL),
	FIELD(KIND, "kind", NULL, NULL),
	FIELD(SOURCE, "source", NULL, NULL),
	FIELD(LINE, "line", NULL, NULL),
	FIELD(LAG, "sensorlags", NULL, NULL),
	FIELD(PROCESS, "pid processinfo processlist", NULL, NULL),
	FIELD(STATIC, "slowdownhotspottemperature shutdownhotspottemperature", NULL, NULL),
FIELD(METRIC, "metric metricname field fieldname counter countername measurement sensor "
		     "variable key name", NULL, NULL),
	FIELD(VALUE, "value values val reading metricvalue", NULL, NULL),
	FIELD(UNIT, "unit units", NULL, NULL),
#undef FIELD
};
/* clang-format on */

const char *gpw_field_name(enum gpw_field field)
{
	static const char *const names[GPW_FIELD_COUNT] = {
		"timestamp",	"date",	   "host",	   "gpu",	    "uuid",
		"xcp",		"pci",	   "power_w",	   "energy_j",	    "power_cap_w",
		"gfx_pct",	"mem_pct", "vram_used_mb", "vram_total_mb", "gfx_clock_mhz",
		"temp_c",	"status",  "kind",	   "source",	    "line",
		"sensor_lag_s",
	};

	return names[field];
}

bool gpw_is_summary_label(struct gpw_span cell)
{
	static const char *const labels[] = {
		"total", "totals", "all", "sum", "average", "avg",
		"mean",	 "median", "min", "max", "count",
	};

	for (size_t i = 0; cell.n && gpw_is_letter(cell.p[0]) && i < GPW_COUNT(labels); i++)
		if (gpw_span_is_nocase(cell, labels[i]))
			return true;
	return false;
}

struct key {
	char text[KEY_BYTES];
	size_t n;
};

/* Keeps letters, digits and the signs, in lower case. The micro sign becomes u. */
static inline struct key fold_keeping(struct gpw_span name, const char *signs)
{
	struct key key = { .n = 0 };

	for (size_t i = 0; i < name.n && key.n < KEY_BYTES - 1; i++) {
		char c = name.p[i];

		if (gpw_is_letter(c) || gpw_is_digit(c) || (c && strchr(signs, c)))
			key.text[key.n++] = gpw_lower(c);
		else if (c == '\xb5' || (c == '\xbc' && i && name.p[i - 1] == '\xce'))
			key.text[key.n++] = 'u';
	}
	return key;
}

static struct key fold(struct gpw_span name)
{
	return fold_keeping(name, "%");
}

static struct gpw_span span_of(const struct key *key)
{
	return (struct gpw_span){ key->text, key->n };
}

static bool measures(const struct gpw_unit *unit, enum gpw_field field)
{
	if (field == GPW_FIELD_CAP)
		field = GPW_FIELD_POWER;
	else if (field == GPW_FIELD_MEM)
		field = GPW_FIELD_GFX;
	else if (field == GPW_FIELD_VRAM_TOTAL)
		field = GPW_FIELD_VRAM;
	return field == GPW_FIELD_NONE || unit->field == field;
}

static const struct gpw_unit *unit_named(struct gpw_span folded, enum gpw_field field)
{
	for (size_t i = 0; folded.n && i < GPW_COUNT(units); i++)
		if (units[i].name[0] == folded.p[0] && measures(&units[i], field) &&
		    gpw_span_is(folded, units[i].name))
			return &units[i];
	return NULL;
}

/* Only the letter case tells megajoules from millijoules. No GPU is measured in megawatts. */
static const struct gpw_unit *mind_case(const struct gpw_unit *unit, struct gpw_span text)
{
	if (unit && unit->field == GPW_FIELD_ENERGY && unit->exp10 == -3 &&
	    memmem(text.p, text.n, "MJ", 2))
		return unit_named(gpw_span_of("megajoules"), GPW_FIELD_ENERGY);
	return unit;
}

const struct gpw_unit *gpw_unit_find(struct gpw_span text, enum gpw_field field)
{
	const struct gpw_unit *unit = unit_named(text, field);

	if (unit || !text.n)
		return unit;

	struct key key = fold(text);

	/* After watts, punctuation is a sign of damage. */
	for (size_t i = 0; field == GPW_FIELD_POWER && i < text.n; i++)
		if (!gpw_is_letter(text.p[i]) && (unsigned char)text.p[i] < 0x80)
			return NULL;
	return mind_case(unit_named(span_of(&key), field), text);
}

static bool look_up_whole(struct gpw_span key, struct gpw_meaning *m)
{
	char text[KEY_BYTES];

	/* strstr() is several times as fast as memmem() on so little text. */
	memcpy(text, key.p, key.n);
	text[key.n] = '\0';
	for (size_t i = 0; key.n && i < GPW_COUNT(known); i++) {
		const char *names = known[i].names;

		for (const char *p = names; (p = strstr(p, text)); p++) {
			if ((p > names && p[-1] != ' ') || (p[key.n] && p[key.n] != ' '))
				continue;
			m->field = known[i].field;
			m->rank = (int)i * 1000 + (int)(p - names) + 1;
			m->producer = known[i].producer;
			m->unit = unit_named(gpw_span_of(known[i].unit), m->field);
			m->implies_unit = m->unit != NULL;
			return true;
		}
	}
	return false;
}

static bool look_up(struct gpw_span key, struct gpw_meaning *m)
{
	if (look_up_whole(key, m))
		return true;
	for (size_t i = 0; i < GPW_COUNT(units); i++) {
		if (!gpw_span_ends_nocase(key, units[i].name))
			continue;

		struct gpw_meaning bare = *m;

		struct gpw_span stem = { key.p, key.n - strlen(units[i].name) };

		if (look_up_whole(stem, &bare) && measures(&units[i], bare.field)) {
			*m = bare;
			m->unit = &units[i];
			m->implies_unit = false;
			return true;
		}
	}
	return false;
}

/* Removes the key's first number, with a "gpu" or the like before it. -1 if it has none. */
static long strip_number(struct key *key)
{

	size_t from = strcspn(key->text, "0123456789");
	size_t to = from + strspn(key->text + from, "0123456789");

	if (from == to || to - from > MOST_ID_DIGITS)
		return -1;

	long number = strtol(key->text + from, NULL, 10);

	for (size_t i = 0; i < GPW_COUNT(devices); i++)
		if (gpw_span_ends_nocase((struct gpw_span){ key->text, from }, devices[i]) &&
		    to - from + strlen(devices[i]) < key->n) {
			from -= strlen(devices[i]);
			break;
		}
	memmove(key->text + from, key->text + to, key->n - to + 1);
	key->n -= to - from;
	return number;
}

static bool is_word_edge(char c)
{
	return !gpw_is_letter(c) && (unsigned char)c < 0x80;
}

/* Later letters are likelier a plural or a unit, as in gpus and gpu_w. */
static bool starts_with_device_letter(struct gpw_span s)
{
	return s.n && gpw_lower(s.p[0]) >= 'a' && gpw_lower(s.p[0]) <= 'p' &&
	       (s.n == 1 || (is_word_edge(s.p[1]) && !gpw_is_digit(s.p[1])));
}

struct gpw_span gpw_device_in_name(struct gpw_span name)
{
	for (size_t at = 1; at < name.n; at++) {
		struct gpw_span before = { name.p, at - (strchr("_-. [", name.p[at - 1]) != NULL) };
		struct gpw_span rest = gpw_span_from(name, at);
		size_t n = 0;

		while (n < rest.n && gpw_is_digit(rest.p[n]))
			n++;
		n = n ? n : starts_with_device_letter(rest);
		for (size_t i = 0; n && n <= MOST_ID_DIGITS && i < GPW_COUNT(devices); i++)
			if (gpw_span_ends_nocase(before, devices[i]))
				return (struct gpw_span){ rest.p, n };
	}
	return (struct gpw_span){ 0 };
}

/* Of a name that a pattern fits. The 100 of h100_gpu0 is no GPU's. */
static long device_number(struct gpw_span name)
{
	struct gpw_span id = gpw_device_in_name(name);
	struct key key = fold(id.n ? id : name);

	return id.n && gpw_is_letter(id.p[0]) ? key.text[0] - 'a' : strip_number(&key);
}

static struct gpw_span take_last_word(struct gpw_span *name)
{
	while (name->n && is_word_edge(name->p[name->n - 1]))
		name->n--;

	struct gpw_span whole = *name;

	while (name->n && !is_word_edge(name->p[name->n - 1]))
		name->n--;
	return gpw_span_from(whole, name->n);
}

/* The kW of "rail [kW]", of "power_kw_avg" or of "kW power". */
static const struct gpw_unit *unit_in_name(struct gpw_span name, enum gpw_field field)
{
	const struct gpw_unit *unit = NULL;

	for (bool is_last = name.n && !gpw_is_digit(name.p[name.n - 1]); name.n && !unit;
	     is_last = false) {
		unit = gpw_unit_find(take_last_word(&name), field);
		/* Neither min_time nor time_h100 has a unit. */
		if (unit && field == GPW_FIELD_TIME && unit->factor > 1 && !is_last)
			unit = NULL;
	}
	return unit;
}

/* A piece of a message or of JSON, which a comma has made look like a cell. */
static bool is_prose(struct gpw_span name)
{
	struct gpw_span rest = name;
	size_t words = 0;

	for (struct gpw_span word; gpw_span_next_word(&rest, &word);)
		words++;
	return words > 6 || gpw_span_holds_nocase(name, ": ") || gpw_span_holds_nocase(name, "\":");
}

/* The "per" of tokens_per_watt, which "supercap" and "perf" must not be taken for. */
static bool has_word(struct gpw_span name, const char *word)
{
	while (name.n)
		if (gpw_span_is_nocase(take_last_word(&name), word))
			return true;
	return false;
}

bool gpw_names_other_than_draw(struct gpw_span name)
{
	const char *limits = "limit cap max min manage default tdp budget target headroom thresh "
			     "setpoint";
	const char *states = "viol brake state profile mode throttl";
	const char *other_parts = "module ubb apu cpu mem hbm dram vram psu fan";
	const char *other_measures = "factor percent pct % dbm energy joule hour kwh";
	const char *ratios_and_spreads =
		"perw perkw ratio efficien share frac std varian spread delta";
	struct key folded = fold(name);
	struct gpw_span key = span_of(&folded);

	return gpw_span_holds_any(key, limits) || gpw_span_holds_any(key, states) ||
	       gpw_span_holds_any(key, other_parts) || gpw_span_holds_any(key, other_measures) ||
	       gpw_span_holds_any(key, ratios_and_spreads) || has_word(name, "per") ||
	       gpw_span_holds_any(name, "/w /kw") || unit_in_name(name, GPW_FIELD_ENERGY);
}

bool gpw_group_is_other_than_draw(struct gpw_span name)
{
	/* Word by word, or GPU-bb12 would hold a baseboard's "ubb". */
	while (name.n)
		if (gpw_names_other_than_draw(take_last_word(&name)))
			return true;
	return false;
}

/* The length of the longest of the words that the key starts with. */
static size_t first_word_bytes(struct gpw_span key, const char *words)
{
	struct gpw_span rest = gpw_span_of(words);
	size_t longest = 0;

	for (struct gpw_span word; gpw_span_next_word(&rest, &word);)
		if (word.n > longest && word.n <= key.n && memcmp(key.p, word.p, word.n) == 0)
			longest = word.n;
	return longest;
}

bool gpw_names_only_gpu_power(struct gpw_span name)
{
	const char *words =
		"gpu card device dev board socket package pkg graphics gfx chip accel accelerator "
		"amd nvidia nv nvml rocm smi dcgm fi hwmon sysfs ppt "
		"power pwr watt watts wattage w mw uw kw milliwatts microwatts kilowatts "
		"draw drawn usage use used consumption consumed current curr cur now instant "
		"instantaneous inst average avg mean total "
		"reading value measured actual raw input in metric metrics telemetry monitor log";
	struct key folded = fold(name);
	struct gpw_span key = span_of(&folded);

	for (size_t n; (n = first_word_bytes(key, words));)
		key = gpw_span_from(key, n);
	return !key.n;
}

static void guess(struct gpw_span name, struct gpw_span key, struct gpw_meaning *m)
{
	const struct gpw_unit *unit = unit_in_name(name, GPW_FIELD_POWER);
	bool bracketed = gpw_span_ends_nocase(name, ")") || gpw_span_ends_nocase(name, "]");

	if (gpw_unit_find(take_last_word(&(struct gpw_span){ name.p, name.n }), GPW_FIELD_POWER) ||
	    ((unit || !bracketed) && gpw_span_holds_any(key, "power pwr watt"))) {
		m->unit = unit;
		if (!gpw_names_other_than_draw(name))
			m->guess = GPW_FIELD_POWER;
	} else if (gpw_span_holds_any(key, "time date stamp epoch")) {
		m->guess = GPW_FIELD_TIME;
	}
}

static struct gpw_meaning meaning_by_name(struct gpw_span name)
{
	struct gpw_meaning m = { .field = GPW_FIELD_NONE, .number = -1, .guess = GPW_FIELD_NONE };
	struct key key = fold(name);
	struct key stripped = key;

	if (!look_up(span_of(&key), &m)) {
		long number = strip_number(&stripped);

		if (number >= 0 && look_up(span_of(&stripped), &m))
			m.number = number;
		else if (!is_prose(name))
			guess(name, span_of(&key), &m);
	}
	if (!m.implies_unit)
		m.unit = mind_case(m.unit, name);
	return m;
}

const char *gpw_column_option(const struct gpw_options *options, enum gpw_field field)
{
	switch (field) {
	case GPW_FIELD_TIME:
		return options->time_column;
	case GPW_FIELD_HOST:
		return options->host_column;
	case GPW_FIELD_GPU:
		return options->gpu_column;
	case GPW_FIELD_POWER:
		return options->power_column;
	default:
		return NULL;
	}
}

const struct gpw_unit *gpw_unit_option(const struct gpw_options *options, enum gpw_field field)
{
	bool is_time = field == GPW_FIELD_TIME;
	struct gpw_span rest = gpw_span_of(is_time ? GPW_TIME_UNITS : GPW_POWER_UNITS);
	struct gpw_span name = { 0 };

	for (int place = is_time ? options->time_unit : options->power_unit; place > 0; place--)
		gpw_span_next_item(&rest, '|', &name);
	return gpw_unit_find(name, field);
}

/* GPU* must not take the id, the total or each GPU's temperature. */
static bool fits_glob(struct gpw_span name, const char *glob, const struct gpw_meaning *own)
{
	return fnmatch(fold_keeping(gpw_span_of(glob), "%*?").text, fold(name).text, 0) == 0 &&
	       (own->field == GPW_FIELD_POWER || own->field == GPW_FIELD_NONE ||
		(own->field == GPW_FIELD_GPU && own->number >= 0)) &&
	       !gpw_span_has_word(name, "total sum all", gpw_span_of(glob));
}

/* True if the option names this column, whose meaning is then changed. */
static bool take_named(struct gpw_span name, const char *wanted, enum gpw_field field,
		       struct gpw_meaning *m)
{
	bool is_glob = field == GPW_FIELD_POWER && gpw_is_glob(wanted);
	struct gpw_meaning named = {
		.field = field, .number = -1, .guess = GPW_FIELD_NONE, .is_named = true
	};
	struct key key = fold(name);
	struct key given = fold(gpw_span_of(wanted));

	if (m->field == field) {
		named.unit = m->unit;
		named.implies_unit = m->implies_unit;
		named.producer = m->producer;
	} else if (field == GPW_FIELD_POWER || field == GPW_FIELD_TIME) {
		named.unit = unit_in_name(name, field);
	}

	bool unit_left_off =
		named.unit && !named.implies_unit && key.n == given.n + strlen(named.unit->name);

	if (is_glob ? !fits_glob(name, wanted, m)
		    : !gpw_span_starts_nocase(span_of(&key), given.text) ||
			      (key.n != given.n && !unit_left_off))
		return false;
	/* A name in another script folds to nothing. */
	if (!is_glob && !given.n && !gpw_span_is(name, wanted))
		return false;
	if (is_glob)
		named.number = device_number(name);
	*m = named;
	return true;
}

static bool may_be_sibling(struct gpw_span name, const struct gpw_meaning *m, const char *wanted)
{
	if (m->field == GPW_FIELD_POWER || m->guess == GPW_FIELD_POWER)
		return true;
	return (m->field == GPW_FIELD_NONE || (m->field == GPW_FIELD_GPU && m->number >= 0)) &&
	       (gpw_device_in_name(name).n ||
		gpw_span_alike_but_for_numbers(name, gpw_span_of(wanted)));
}

struct gpw_meaning gpw_column_meaning(struct gpw_span name, const struct gpw_options *options)
{
	struct gpw_meaning m = meaning_by_name(name);

	for (enum gpw_field field = 0; field <= GPW_FIELD_POWER; field++) {
		const char *wanted = gpw_column_option(options, field);

		if (wanted && take_named(name, wanted, field, &m))
			break;
	}
	m.may_be_sibling = options->power_column && !m.is_named &&
			   may_be_sibling(name, &m, options->power_column);
	if (!m.is_named && gpw_column_option(options, m.field))
		m.field = GPW_FIELD_NONE;
	if (gpw_column_option(options, m.guess))
		m.guess = GPW_FIELD_NONE;
	if (m.field == GPW_FIELD_POWER && m.implies_unit && options->power_unit)
		m.unit = NULL;
	return m;
}

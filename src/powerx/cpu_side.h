/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The cpu folder of a DCGM package: the power of Grace's sockets, with a verdict of its own. */
#ifndef GPW_POWERX_CPU_SIDE_H
#define GPW_POWERX_CPU_SIDE_H

#include "device/kind.h"
#include "powerx/package.h"

#define GPW_SOCKETS_PER_HOST 2
#define GPW_CPU_MOST_GAP_S 3.0

/* The first three can be the headline, in this order of preference. The rails ride on Grace's rows.
 */
enum gpw_cpu_sensor {
	GPW_SENSOR_MODULE,
	GPW_SENSOR_GRACE,
	GPW_SENSOR_DCGM,
	GPW_SENSOR_RAIL,
	GPW_SENSOR_SYSIO,
	GPW_SENSOR_COUNT, /* also for none */
};

extern const char *const gpw_cpu_sensor_names[GPW_SENSOR_COUNT];

struct gpw_cpu_series {
	struct gpw_series curve;
	uint64_t first_line, absurd_line; /* the latter has the first absurd reading, or is 0 */
	double max_gap_s, energy_j; /* in the window last judged; NAN where they are not taken */
};

/* A blank value of DCGM's, a reading that no such part could give, or a socket at 0 W. */
static inline bool gpw_cpu_reading_is_absurd(enum gpw_cpu_sensor sensor, double w)
{
	return w > gpw_kinds[GPW_KIND_MODULE].max_power_w || (w <= 0 && sensor < GPW_SENSOR_RAIL);
}

struct gpw_socket {
	const char *host;
	int64_t number;
	uint64_t first_line;
	struct gpw_cpu_series series[GPW_SENSOR_COUNT];
};

struct gpw_cpu_figure {
	const char *key;
	double value;
};

/* What the sockets come to in one window. */
struct gpw_cpu_verdict {
	const char *reasons[8]; /* none if it is valid */
	size_t reason_count;
	enum gpw_cpu_sensor headline;
	struct gpw_cpu_figure figures[9]; /* in PowerX's order; none if there is a reason */
	size_t figure_count;
};

struct gpw_cpu_side {
	const char *samples_path;
	uint64_t rows;
	GPW_ARRAY(struct gpw_socket) sockets; /* by host and number */
	struct gpw_names sources[GPW_SENSOR_COUNT];
	struct gpw_names hosts; /* those that the package expects GPUs on */
	bool is_missing;
	struct gpw_findings faults;	/* of the files */
	struct gpw_cpu_verdict verdict; /* on the window last judged */
};

/* Leaves p->cpu_side NULL if there is no cpu folder, and none is expected. */
GPW_MUST_USE int gpw_cpu_side_load(struct gpw_package *p, struct gpw_error *err);
void gpw_cpu_side_free(struct gpw_cpu_side *cpu);

/* Judges the result's window, once that is bound. Its findings never void the GPUs' figures. */
void gpw_cpu_side_judge(struct gpw_result *r);

/* Adds a reason that comes from outside the cpu folder. The code must outlive the verdict. */
void gpw_cpu_verdict_void(struct gpw_cpu_verdict *verdict, const char *code);

/* NULL if the result has no CPU side. */
static inline const struct gpw_cpu_side *gpw_cpu_side_of(const struct gpw_result *r)
{
	return r->package ? r->package->cpu_side : NULL;
}

/* The source column of the headline's rows, or NULL without a headline. */
const char *gpw_cpu_side_source(const struct gpw_cpu_side *cpu);

/* True if --expected-cpu-source asks for a valid CPU side, and the result's is not. */
bool gpw_cpu_side_fails(const struct gpw_result *r);

#endif

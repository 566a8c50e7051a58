/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the checks look at: the GPUs of one window. Each check adds findings and changes nothing. */
#ifndef GPW_JUDGE_AUDIT_H
#define GPW_JUDGE_AUDIT_H

#include "base/findings.h"
#include "energy/counter.h"
#include "store/store.h"

/* No data-centre GPU idles above this. */
#define GPW_MOST_IDLE_W 350

/* Over the usable rows within the window. NAN where the log does not have it. */
struct gpw_health {
	size_t rows;
	double period_s;
	double mean_w, min_w, max_w;
	double mean_gfx_pct, peak_vram_mb, mean_clock_mhz, peak_temp_c;
	double cap_w, at_cap_s;
};

struct gpw_gpu {
	const char *id, *host;
	double clock_offset_s; /* already added to its times */
	enum gpw_role role;
	enum gpw_kind kind;
	struct gpw_readings band, inside; /* borrowed: the rows near the window, and within it */
	struct gpw_series curve;	  /* the band's usable rows */
	struct gpw_health health;
	bool idle; /* beside busy ones */
	bool left_out;

	bool bracketed;
	enum gpw_code issue;		   /* what is wrong with its coverage, or GPW_CODE_COUNT */
	double max_gap_s, energy_j;	   /* if bracketed */
	struct gpw_counter_change counter; /* zeros unless the log's counter brackets the window */
	bool counter_is_sound; /* its change is the power's, within what the sampling explains */

	const struct gpw_device *device;
};

struct gpw_gpus {
	struct gpw_gpu *v;
	size_t n, cap;
};

struct gpw_audit {
	struct gpw_interval window;
	const struct gpw_gpus *gpus; /* each has a curve */
	const struct gpw_names *sources;
	bool gpus_asked_for; /* by --gpus or by their number */
	struct gpw_findings *findings;
};

/* A site for a finding about a GPU as a whole: its first row in the window. */
struct gpw_site gpw_site_of_gpu(const struct gpw_audit *a, const struct gpw_gpu *gpu);

/* The row behind a point of the GPU's curve. */
const struct gpw_reading *gpw_row_at(const struct gpw_gpu *gpu, int64_t t_ns);

/* The row that stands first in the logs. Either may be NULL. */
const struct gpw_reading *gpw_earlier_row(const struct gpw_reading *a, const struct gpw_reading *b);

/* Makes *out the sum of the GPUs' curves on the window. False: out of memory. */
bool gpw_gpus_total(const struct gpw_gpus *gpus, struct gpw_interval window,
		    struct gpw_series *out);

/* The energy that a sensor which is this late leaves out of the window. */
double gpw_lag_j(const struct gpw_gpu *gpu, struct gpw_interval window, double lag_s);

/* True at 98% of a known cap and above. */
bool gpw_is_at_cap(const struct gpw_reading *row);

void gpw_health_measure(struct gpw_gpu *gpu);

/* Sets `idle`, from the health. */
void gpw_mark_idle(struct gpw_gpus *gpus);

/* Writes the --gpus option that names the GPUs that are not idle. Returns their number. */
size_t gpw_put_active_gpus(struct gpw_buffer *out, const struct gpw_gpus *gpus);

/* If every second GPU never has power, as on MI250s, the hint that leaves those out; else NULL. */
const char *gpw_second_dies_hint(struct gpw_pool *pool, const struct gpw_gpus *gpus);

/* Checks of one GPU. */
void gpw_check_zero_power(const struct gpw_audit *a, const struct gpw_gpu *gpu);
void gpw_check_frozen(const struct gpw_audit *a, const struct gpw_gpu *gpu);
void gpw_check_too_low(const struct gpw_audit *a, const struct gpw_gpu *gpu);
void gpw_check_interleaving(const struct gpw_audit *a, const struct gpw_gpu *gpu);
void gpw_check_far_over_cap(const struct gpw_audit *a, const struct gpw_gpu *gpu);
void gpw_check_cap(const struct gpw_audit *a, const struct gpw_gpu *gpu);
void gpw_check_repeated_stamps(const struct gpw_audit *a, const struct gpw_gpu *gpu);

/* Checks of GPUs against each other. */
void gpw_check_identical(const struct gpw_audit *a);
void gpw_check_ids(const struct gpw_audit *a);
void gpw_check_sums(const struct gpw_audit *a);
void gpw_check_idle(const struct gpw_audit *a);
void gpw_check_outliers(const struct gpw_audit *a);
/* The GPUs are in order of host. */
void gpw_check_skew(const struct gpw_audit *a);

/* A check of the window. */
void gpw_check_sample_count(const struct gpw_audit *a);

/* Runs them all. Lack of memory is remembered in the findings. */
void gpw_audit_run(const struct gpw_audit *a);

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Telemetry of any form as a stream of samples. See libgpw(3) and gpw-samples(5). */
#ifndef GPW_SAMPLES_H
#define GPW_SAMPLES_H

#include <stdbool.h>
#include <stddef.h>

#include <gpw/finding.h>
#include <gpw/options.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The statuses of gpw-samples(5). Later releases may add values at the end, for unusable rows. */
enum gpw_sample_status {
	GPW_SAMPLE_OK,
	GPW_SAMPLE_MISSING,
	GPW_SAMPLE_SENTINEL,
	GPW_SAMPLE_SECONDARY,
	GPW_SAMPLE_NO_TIME,
	GPW_SAMPLE_BAD_TIME,
	GPW_SAMPLE_MALFORMED,
	GPW_SAMPLE_TRUNCATED,
	GPW_SAMPLE_READ_ERROR,
};

/* What a sample is of. Later releases may add values at the end. */
enum gpw_kind {
	GPW_KIND_GPU,
	GPW_KIND_METER,
	GPW_KIND_CPU,
	GPW_KIND_MODULE, /* a CPU and its GPUs on one board */
};

/*
 * A row of gpw-samples(5), lent by the library, which may add members at the end. Absent text is
 * "", and an absent number NAN.
 */
struct gpw_sample {
	enum gpw_sample_status status;
	bool has_time;
	bool is_meter;
	int64_t time_ns; /* since 1970; only if has_time */
	const char *host;
	const char *gpu;
	const char *uuid;
	const char *source;
	uint64_t line;
	double power_w;
	double energy_j;
	double power_cap_w;
	double gfx_pct;
	double mem_pct;
	double vram_used_mb;
	double gfx_clock_mhz;
	double temp_c;
	enum gpw_kind kind;  /* is_meter says whether this is GPW_KIND_METER */
	const char *pci;     /* as 0000:75:00.0 */
	double sensor_lag_s; /* by how much an averaging sensor's power is late */
};

struct gpw_samples;

/*
 * Several paths are several hosts; "-" is standard input. A bad file may not show before
 * gpw_samples_next(). Paths and options must outlive *out.
 */
GPW_MUST_USE int gpw_samples_open(struct gpw_samples **out, const char *const *paths, size_t count,
				  const struct gpw_options *options, struct gpw_error *err);

/*
 * 1: *sample is valid until the next call. 0: the clean end. -1: see err, and only close.
 * Samples come in the log's order. One of status GPW_SAMPLE_READ_ERROR says that the smi-parse
 * which wrote this input failed, so the clean end after it is not that of the raw log.
 */
GPW_MUST_USE int gpw_samples_next(struct gpw_samples *samples, const struct gpw_sample **sample,
				  struct gpw_error *err);

/* A finding about the files read to their end, valid until the next sample; NULL past the last. */
const struct gpw_finding *gpw_samples_finding(const struct gpw_samples *samples, size_t index);

void gpw_samples_close(struct gpw_samples *samples);

#ifdef __cplusplus
}
#endif

#endif

/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The names that a run's files and their keys have, where several parts must agree on them. */
#ifndef GPW_DISCOVER_CONVENTIONS_H
#define GPW_DISCOVER_CONVENTIONS_H

#include "io/path.h"

/* The files that go with a log are named by its stem. */
#define GPW_LOG_STEM "gpu_metrics"
#define GPW_LOG_FILE GPW_LOG_STEM ".csv"

/* power-record's. */
#define GPW_COMMAND_FILE "command.json"
#define GPW_CLOCK_FILE "clock.json"
#define GPW_NODE_FILE "power_node.txt"
#define GPW_ROLES_FILE "roles.csv"

/* A PowerX package's. */
#define GPW_MANIFEST_FILE "manifest.json"
#define GPW_DCGM_SAMPLES_FILE "samples.csv"
#define GPW_NATIVE_FOLDER "native_power"
#define GPW_NATIVE_COLLECTOR "inferencex-native-smi"

static inline bool gpw_native_is_node(const char *path)
{
	return strncmp(gpw_path_name(path), "node-", strlen("node-")) == 0;
}

/* AIPerf's. */
#define GPW_PROFILE_WINDOW_FILE "agentic_power_window.json"
#define GPW_AIPERF_FOLDER "aiperf_artifacts"
#define GPW_AIPERF_SUMMARY_FILE "profile_export_aiperf.json"

/* In a benchmark's result. */
#define GPW_START_KEY "benchmark_start_time_unix"
#define GPW_END_KEY "benchmark_end_time_unix"
#define GPW_ARTIFACTS_KEY "aiperf_artifact_dir"
#define GPW_MLPERF_PREFIX ":::MLLOG"

#endif

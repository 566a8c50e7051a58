/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The rows of the table in codes.h that concern clusters. */
#ifndef GPW_BASE_CODES_CLUSTER_H
#define GPW_BASE_CODES_CLUSTER_H

/* clang-format off */
#define GPW_CLUSTER_CODES(X) \
	X(clock_skew_suspected, WARNING, true, \
	  "synchronise the hosts' clocks, or give --host-offset") \
	X(gpu_without_role, ERROR, false, \
	  "add a row for it to the file of --roles, or leave it out with --gpus") \
	X(role_matches_no_gpu, ERROR, false, \
	  "give every host's log, and name the hosts as the result does, or with --host") \
	X(several_power_packages, ERROR, false, \
	  "remove the one that is not from this run") \
	X(package_roles_unchecked, NOTE, false, \
	  "give --prefill-gpus and --decode-gpus, or --aggregate-gpus, to have them checked") \
	X(native_mixed_aggregate_role_topology, ERROR, false, \
	  "give --aggregate-gpus, or --prefill-gpus and --decode-gpus, and not both") \
	X(native_manifests_missing, ERROR, false, \
	  "check the path, and that the collectors ran") \
	X(native_collector_incomplete, ERROR, false, \
	  "see that collector's log, and run it again") \
	X(native_clock_not_synchronized, ERROR, false, \
	  "have NTP settle on every node before the run") \
	X(native_collection_window_mismatch, ERROR, false, \
	  "start the collectors before the benchmark, and stop them after it") \
	X(native_device_identity_changed, ERROR, false, \
	  "check the node for a GPU that was reset or lost, and run it again") \
	X(native_duplicate_physical_gpu, ERROR, false, \
	  "run one collector on each node") \
	X(native_unknown_device_index, ERROR, false, \
	  "check that the log and the identity are from one node and one run") \
	X(native_node_invalid, ERROR, false, \
	  "copy that node's folder again; node_errors has the detail") \
	X(native_node_topology_mismatch, ERROR, false, \
	  "gather the folder of every node, and of no other run") \
	X(native_run_identity_mismatch, ERROR, false, \
	  "gather the nodes of one job, recorded by one revision of the collector") \
	X(native_role_gpu_count_mismatch, ERROR, false, \
	  "correct --prefill-gpus, --decode-gpus and --aggregate-gpus, or gather every node") \
	X(power_artifacts_missing, ERROR, false, \
	  "check --power-dir, and that the collector ran") \
	X(manifest_missing, ERROR, false, \
	  "copy the package again, after the collector has ended") \
	X(manifest_malformed, ERROR, false, \
	  "copy the package again, after the collector has ended") \
	X(producer_pin_missing, ERROR, false, \
	  "give --expected-producer-sha") \
	X(producer_commit_mismatch, ERROR, false, \
	  "check --expected-producer-sha against the srt-slurm that ran") \
	X(package_recompute_invalid, ERROR, false, \
	  "see failures in the result; copy the package again, or run it again") \
	X(producer_verdict_mismatch, ERROR, false, \
	  "check that no file of the package was changed or lost") \
	X(topology_env_mismatch, ERROR, false, \
	  "correct --prefill-gpus, --decode-gpus and --aggregate-gpus, or the job's layout") \
	X(window_for_result_missing, ERROR, false, \
	  "give a result that this package measured") \
	X(measurement_window_result_missing, ERROR, false, \
	  "check --logs-root, and keep the benchmark's own result there") \
	X(result_content_mismatch, ERROR, false, \
	  "give an unchanged copy of the result that the package measured") \
	X(measurement_window_result_mismatch, ERROR, false, \
	  "check that the package and the result are from one run") \
	X(agentic_aggregate_invalid, ERROR, false, \
	  "write the aggregate first") \
	X(agentic_gpu_topology_invalid, ERROR, false, \
	  "mend the aggregate, or give --prefill-gpus and --decode-gpus") \
	X(formal_benchmark_result_missing, ERROR, false, \
	  "keep the one result that the run wrote when its window ended") \
	X(agentic_result_outside_logs_root, ERROR, false, \
	  "check --result-dir and --logs-root") \
	X(expected_producer_sha_invalid, ERROR, false, \
	  "give --expected-producer-sha the whole hash of the commit")
/* clang-format on */

#endif

#!/bin/bash
# SPDX-License-Identifier: GPL-3.0-or-later
# The emulated tools on PATH write the same bytes as those in $NATIVE_TOOLS.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/../cli/lib.sh"

agree() {
	has "$(command -v "$1")" qemu-aarch64
	run 0 "$NATIVE_TOOLS/$1" "${@:2}"
	[ -s out ]
	mv out native
	run 0 "$@"
	cmp native out
}

test_telemetry() {
	agree smi-parse "$DATA/demo/gpu_metrics.csv"
	agree power-window --curve "$DATA/demo"
	agree power-audit "$DATA/demo"
	agree power-report --format html "$DATA/demo"
}

test_traces() {
	agree trace-normalize --summary "$DATA/demo/kernel_trace.csv"
	agree trace-normalize --ranges "$DATA/traces/rocprofv3"
	agree trace-normalize --ranges "$DATA/traces/results.json"
	agree trace-normalize --ranges "$DATA/traces/torch.json"
}

test_bytes_that_a_signed_char_makes_negative() {
	printf '\xef\xbb\xbftimestamp,host,gpu,power,note\n' >log.csv
	for second in {100..140}; do
		printf '%d,n\xc5\x93ud,0,300,"\xff\xac\xa2\x8a, %064d"\n' "$second" 0
	done >>log.csv
	agree smi-parse log.csv
	agree power-window log.csv --window whole
	near .metrics.total_gpu_energy_j $((300 * 40))
}

run_tests

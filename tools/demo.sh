#!/bin/sh
# Runs the main job on the small run in testdata/demo, with the tools on PATH.
set -eu
cd "$(dirname "$0")/../testdata/demo"

show() {
	printf '\n$ %s\n' "$1"
	sh -c "$1"
}

show 'smi-parse gpu_metrics.csv | power-window --bench-result result.json | grep joules_per'
show 'power-audit gpu_metrics.csv --bench-result result.json'
show 'trace-normalize -q --summary kernel_trace.csv'

# shellcheck shell=bash
# Invented folders of runs.
# shellcheck source=tests/cli/runs.sh
. "$ROOT/tests/cli/runs.sh"

# sweep FOLDER...: makes each a run of RAMPS_J joules.
sweep() {
	local folder
	ramps >ramps.csv
	bench .
	for folder; do
		mkdir -p "$folder"
		cp ramps.csv "$folder/gpu_metrics.csv"
		cp bench.json "$folder/result.json"
	done
	rm ramps.csv bench.json
}

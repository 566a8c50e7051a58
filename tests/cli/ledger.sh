# shellcheck shell=bash
# What the suites of the ledger share. It needs runs.sh.

# doubts CODE...: these are the result's warnings, and it is in doubt.
doubts() {
	warnings "$(printf '%s\n' "$@" | jq -Rsc 'split("\n")[:-1] | sort')"
	json .in_doubt true
}

# clean JOULES
clean() {
	warnings '[]'
	json .in_doubt false
	near .metrics.total_gpu_energy_j "$1"
}

# A folder r with the ramps as node1.csv.
folder() {
	rm -rf r
	mkdir r
	bench .
	cp bench.json r
	ramps >r/node1.csv
}

# other GPUS: a second host's log, of 600 W a GPU on average, which moves unlike the ramps.
other() {
	log "$1" '600 + (t % 2 ? 9 : -9) * (g + 1)'
}

#!/bin/bash
# Times gpw beside other programs on large files, checks that their answers agree, and fails if a
# bound of README.md is broken. PYTHON, JOBS, SCALES and ROUNDS are explained there.
# shellcheck disable=SC2317 # the contenders are called by name
# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

python=${PYTHON:-python3}
rounds=${ROUNDS:-21}
declare -A took_s

# has PEER
has() {
	"$python" -c "import $1" 2>/dev/null
}

# A contender is a function that prints its answer. One that times itself leaves that in own_s.

peer() {
	"$python" "$here/peers.py" "$@" >peer.out
	head -n 1 peer.out >own_s
	tail -n +2 peer.out
}

window() {
	power-window --bench-result result.json --expected-num-gpus 8 "$@"
}

lines() { wc -l "$file"; }
gpw_window() { window "$file"; }
gpw_window_one_core() { taskset -c "$first_core" power-window --bench-result result.json "$file"; }
gpw_pipe() { smi-parse "$file" | window -; }
gpw_gzip() { window "$file.gz"; }
gpw_zstd() { window "$file.zst"; }
gunzip_alone() { gzip -dc "$file.gz" | wc -l; }
unzstd_alone() { zstd -qdc "$file.zst" | wc -l; }
polars_memory_window() { peer polars window "$file" in-memory 1790000010 "$end_s"; }
polars_streaming_window() { peer polars window "$file" streaming 1790000010 "$end_s"; }
duckdb_window() { peer duckdb window "$file" 1790000010 "$end_s"; }

gpw_summary() { trace-normalize -q --summary "$file"; }
gpw_summary_one_core() { taskset -c "$first_core" trace-normalize -q --summary "$file"; }
gpw_json() { gpw_summary; }
polars_memory_summary() { peer polars summary "$file" in-memory; }
polars_streaming_summary() { peer polars summary "$file" streaming; }
duckdb_summary() { peer duckdb summary "$file"; }
duckdb_json() { peer duckdb json "$file"; }

# The quoted lists have commas, so awk counts from the end of the row.
awk_window() {
	awk -F, -v end="$end_s" 'NR > 1 && $1 >= 1790000010 && $1 <= end {
		w = $(NF - 103)
		if ($2 in before_s)
			joules += ($1 - before_s[$2]) * (w + before_w[$2]) / 2
		before_s[$2] = $1
		before_w[$2] = w
	} END { printf "%.1f\n", joules }' "$file"
}

awk_summary() {
	awk -F'"' 'NR > 1 {
		split($7, cell, ",")
		calls[$6]++
		total_ns[$6] += cell[4] - cell[3]
	} END { for (name in calls) printf "%d %.0f\n", calls[name], total_ns[name] }' "$file"
}

# answer CONTENDER: its output, in a form that can be compared.
answer() {
	case $1 in
	gpw_summary* | gpw_json) awk -F, 'NR > 1 { print $(NF - 6), $(NF - 5) }' "$1.out" | sort ;;
	gpw_*) jq 'select(.power_valid).metrics.total_gpu_energy_j' "$1.out" ;;
	*_window) jq . "$1.out" ;;
	*) sort "$1.out" ;;
	esac
}

# run CONTENDER: adds the seconds that it took to CONTENDER.s.
run() {
	local started_s=$EPOCHREALTIME ended_s
	"$1" >"$1.out"
	ended_s=$EPOCHREALTIME
	[ -f own_s ] || jq -n "$ended_s - $started_s" >own_s
	cat own_s >>"$1.s"
	rm own_s
}

# race TITLE CONTENDER...: they take turns, so that a busy moment hits all alike. The first is gpw.
race() {
	local name round runners=()
	echo
	echo "$1: $(($(wc -c <"$file") / 1000000)) MB"
	shift
	for name; do
		case $name in
		polars_* | duckdb_*) has "${name%%_*}" || {
			printf '  %-24s not installed\n' "$name"
			continue
		} ;;
		esac
		runners+=("$name")
		rm -f "$name.s"
	done
	sync "$file"
	for ((round = 0; round < rounds; round++)); do
		for name in "${runners[@]}"; do
			# Who has had twenty seconds is known well enough.
			if ((!round)) || jq -es 'add < 20' "$name.s" >/dev/null; then
				run "$name"
			fi
		done
	done
	[ -n "$(answer "$1")" ]
	for name in "${runners[@]}"; do
		took_s[$name,$scale]=$(quartile 2 "$name.s")
		printf '  %-24s %s %7.2f x gpw\n' "$name" "$(spread "$name.s")" \
			"$(jq -n "${took_s[$name,$scale]} / ${took_s[$1,$scale]}")"
		if [[ $name != lines && $name != *_alone ]]; then
			cmp -s <(answer "$1") <(answer "$name") || bound false "$name has another answer"
		fi
	done
}

# at_most CONTENDER FACTOR OTHER: holds if either did not run.
at_most() {
	local mine_s=${took_s[$1,$scale]:-} other_s=${took_s[$3,$scale]:-}
	[ -z "$mine_s" ] || [ -z "$other_s" ] ||
		bound "$mine_s <= $2 * $other_s" "$1 took more than $2 times as long as $3"
}

# memory MOST_MIB COMMAND...
memory() {
	local most_mib=$1 peak_mib
	shift
	command time -o usage -f %M "$@" >/dev/null
	peak_mib=$(jq '. / 1024' usage)
	printf '  %-24s %8.1f MiB\n' "$1" "$peak_mib"
	bound "$peak_mib < $most_mib" "$1 took too much memory"
}

bench_window() {
	local seconds=$((43200 * scale))
	file=gpu_metrics.csv end_s=$((1790000000 + seconds - 10))
	log "$seconds" -v filtered=1 >"$file"
	result "$seconds" >result.json
	gzip -k "$file"
	zstd -q "$file"
	race "Window energy, $((12 * scale)) hours of 8 GPUs" gpw_window gpw_window_one_core lines \
		polars_memory_window polars_streaming_window duckdb_window awk_window \
		gpw_pipe gpw_gzip gunzip_alone gpw_zstd unzstd_alone
	((scale > 1)) || at_most gpw_window 1/3 polars_memory_window
	((scale > 1)) || at_most gpw_window 1/3 polars_streaming_window
	at_most gpw_pipe 3 gpw_window
	at_most gpw_gzip 1.25 gunzip_alone
	at_most gpw_zstd 1.25 unzstd_alone
	memory $((32 * scale)) power-window --bench-result result.json "$file"
	memory 16 smi-parse "$file"
	rm "$file"*
}

bench_summary() {
	file=kernel_trace.csv
	awk -v kernels=$((1000000 * scale)) -f "$here/trace.awk" >"$file"
	race "Summary, $scale million rocprofv3 rows" gpw_summary gpw_summary_one_core lines \
		polars_memory_summary polars_streaming_summary duckdb_summary awk_summary
	at_most gpw_summary 1/3 polars_memory_summary
	at_most gpw_summary 1/3 polars_streaming_summary
	memory 16 trace-normalize -q --summary "$file"
	rm "$file"
}

bench_json() {
	file=rank0.pt.trace.json
	awk -v kernels=$((100000 * scale)) -v form=torch -f "$here/trace.awk" >"$file"
	race "Summary, $((100 * scale)) thousand torch.profiler events" gpw_json lines duckdb_json
	at_most gpw_json 1 duckdb_json
	memory 16 trace-normalize -q --summary "$file"
	rm "$file"
}

first_core=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)
read -ra scales <<<"${SCALES:-1 10}"
for scale in "${scales[@]}"; do
	for job in ${JOBS:-window summary json}; do
		"bench_$job"
	done
	for name in gpw_window gpw_pipe gpw_summary gpw_json; do
		[ -z "${took_s[$name,$scale]:-}" ] ||
			bound "${took_s[$name,$scale]} / $scale < 1.5 * ${took_s[$name,${scales[0]}]} / ${scales[0]}" \
				"the time of $name grew faster than its input"
	done
done
finish

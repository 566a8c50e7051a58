#!/bin/bash
# Crowded folders, and large files that are no logs. Fails if a bound of README.md is broken.
# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

# measure LABEL STATUS COMMAND...: prints a row, leaves the output in out, and sets median_s.
measure() {
	local label=$1 want=$2 round status started_s
	shift 2
	rm -f took.s
	for ((round = 0; round < ${ROUNDS:-9}; round++)); do
		status=0 started_s=$EPOCHREALTIME
		"$@" >out 2>err || status=$?
		echo "$EPOCHREALTIME $started_s" | awk '{ print $1 - $2 }' >>took.s
		[ "$status" -eq "$want" ] || bound false "$label exited with $status"
	done
	median_s=$(quartile 2 took.s)
	printf '  %-44s %s\n' "$label" "$(spread took.s)"
}

# linear FEW_S WHAT: for the case just measured, which is ten times as large.
linear() {
	bound "$median_s < 15 * $1" "ten times the $2 took more than 15 times as long"
}

# traces COUNT FORM NAME: a file for each process, of 20 kernels each. NAME has a %d.
traces() {
	local i
	rm -rf traces
	mkdir traces
	for ((i = 1; i <= $1; i++)); do
		awk -v kernels=20 -v form="$2" -v later_ms="$i" -f "$here/trace.awk" >"traces/${3/\%d/$i}"
	done
}

bench_traces() {
	local count few_s
	for count in 100 1000; do
		traces "$count" "$1" "$2"
		measure "$count trace files, $1" 0 trace-normalize -q --summary traces
		bound "$(awk -F, 'NR > 1 { n += $(NF - 6) } END { print n }' out) == 20 * $count" \
			'kernels were lost'
		few_s=${few_s:-$median_s}
	done
	linear "$few_s" 'trace files'
}

# links COUNT FOLDER TARGET: links in that folder to as many copies of the target, which lie elsewhere.
links() {
	local i
	rm -rf targets
	mkdir -p targets "$2"
	for ((i = 0; i < $1; i++)); do
		cp -r "$3" "targets/$i-$3"
	done
	ln -s "$work"/targets/* "$2"
}

bench_links() {
	local count few_s
	for count in 250 2500; do
		cp -r run "run-$count"
		links "$count" "run-$count" notes.txt
		measure "$count links in a run" 0 power-window -q "run-$count"
		bound "$(jq '.power_valid and (.in_doubt | not)' out)" 'the links put the run in doubt'
		few_s=${few_s:-$median_s}
	done
	linear "$few_s" 'links in a run'
}

bench_linked_runs() {
	local count few_s
	for count in 250 2500; do
		links "$count" "linked-$count" run
		measure "$count links to runs, --recursive" 0 power-window -q --recursive "linked-$count"
		bound "$(wc -l <out) == $count" 'runs were lost'
		few_s=${few_s:-$median_s}
	done
	linear "$few_s" 'links to runs'
}

# repeat BYTES LINE
repeat() {
	awk -v bytes="$1" -v line="$2" 'BEGIN { for (; bytes > 0; bytes -= length(line) + 1) print line }'
}

mkdir run
awk 'BEGIN {
	print "timestamp,gpu,socket_power"
	for (t = 0; t < 30; t++)
		print 1790000000 + t ",0," 500 + t
}' >run/gpu_metrics.csv
result 30 >run/result.json
echo 'A note on this run.' >notes.txt

echo
echo 'Crowded folders, and files that are no logs'
bench_traces csv %d_kernel_trace.csv
bench_traces torch rank%d.pt.trace.json
bench_links
bench_linked_runs

for line in '' a abc 1,2 'a_w 1'; do
	repeat 10000000 "$line" >short.txt
	measure "10 MB of the line '$line'" 2 smi-parse short.txt
	bound "$median_s < 1" 'it took a second to refuse a file of short lines'
done

repeat 100000000 'message Point { optional int32 x = 1; }' >run/schema.proto
measure '100 MB of text named .proto in a run' 0 power-window -q run
bound "$median_s < 1" 'it took a second to pass over a file named .proto'
finish

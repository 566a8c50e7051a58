#!/bin/bash
# Many workers give what one gives. "make check-threads" runs this under ThreadSanitizer.
# shellcheck source=tests/faults/jobs.sh
. "$(dirname "$0")/jobs.sh"

# More runs than the queue holds, of every kind, some of them sharing an archive.
many_runs() {
	local i
	hosts one/hosts
	mkdir one/{native,dcgm,zoned,cut,large}
	native
	mv LOGS bench.json one/native
	dcgm
	mv LOGS one/dcgm
	cp -r "$DATA/formats/run-1" one/recorded
	log 2 '500 + n' | sed -E 's/^17900000([0-3][0-9]),/2026-09-21 16:14:\1,/; /^179/d' \
		>one/zoned/gpu_metrics.csv
	echo '{"timestamp_timezone": "Europe/Berlin"}' >one/zoned/gpu_metrics_context.json
	ramps | zstd | head -c 200 >one/cut/gpu_metrics.csv.zst
	large_log >one/large/gpu_metrics.csv
	tee one/{zoned,cut,large}/bench.json <bench.json >/dev/null
	mkdir all
	for i in 1 2; do
		cp -r one "all/$i"
		tar -czf "all/$i.tgz" one
		zip -qr "all/$i.zip" one
	done
}

# agree STATUS COMMAND...
agree() {
	run "$@" -j 1
	mv out want
	run "$@" -j 8
	cmp out want
}

test_workers_agree_with_one() {
	local format
	many_runs
	agree 1 power-window --recursive --sha256 all
	same "$(jq -sc 'group_by(.power_valid) | map(length)' out)" '[12,30]'
	for format in text json markdown github; do
		agree 1 power-audit --recursive --format "$format" all
	done
	run 0 power-report --format csv all
	same "$(wc -l <out)" 43
}

test_a_failed_write_ends_the_workers() {
	many_runs
	run 2 power-window --recursive -j 8 all -o /dev/full
	has err 'No space left'
}

run_tests

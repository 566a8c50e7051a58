#!/bin/bash
# The limits of gpw(7), at their full size: at one a tool works, and past it refuses in little
# time and memory. tests/cli has the refusals that are cheap enough for a sanitizer.
# shellcheck source=tests/faults/lib.sh
. "$(dirname "$0")/lib.sh"

MIB=$((1 << 20))
SPAN=(--start $((T0 + 10)) --end $((T0 + 50)))
ON_GPU_0=(--clock-offset-ns "${T0}000000000" --gpu-map '0=0')

# confined STATUS COMMAND...: in 512 MiB, and four times the promised seconds of processor time.
confined() {
	# shellcheck disable=SC2016
	MALLOC_ARENA_MAX=1 run "$1" bash -c 'ulimit -v 524288 -t 20 && exec "$@"' - "${@:2}"
}

# refuses PATTERN COMMAND...
refuses() {
	confined 2 "${@:2}"
	has err "$1"
}

# repeat CHARACTER [COUNT]: without a count, for ever.
repeat() {
	if [ $# -gt 1 ]; then head -c "$2" /dev/zero; else cat /dev/zero; fi | tr '\0' "$1" || true
}

kernel_header() {
	echo Kind,Agent_Id,Queue_Id,Kernel_Name,Start_Timestamp,End_Timestamp
}

# long_line BYTES: a log whose line 50 is padded to that length.
long_line() {
	log 2 500 note 0 >short.csv
	head -n 50 short.csv | head -c -2
	repeat x $(($1 - $(sed -n 50p short.csv | wc -c) + 2))
	echo
	tail -n +51 short.csv
}

test_a_line_of_16_mib() {
	long_line $((16 * MIB)) >log.csv
	run 0 power-window log.csv "${SPAN[@]}"
	json .metrics.total_gpu_energy_j 40000
	long_line $((16 * MIB + 1)) >log.csv
	refuses 'log.csv:50: .*16 MiB' power-window log.csv "${SPAN[@]}"
	refuses 'log.csv:50: .*16 MiB' smi-parse log.csv
}

test_an_endless_line_in_each_kind_of_input() {
	local start option
	ramps >log.csv
	for start in '' $'timestamp,gpu,power\n1,0,"' $'GPU: 0\n    POWER: ' '[{"a": "' '[{"a": ' \
		$'Time,09-21-2026 14:13:20.000,Watts,5,Volts,230\n'; do
		refuses '16 MiB' smi-parse <(printf %s "$start" && repeat 7)
		refuses '16 MiB' power-audit "${SPAN[@]}" <(printf %s "$start" && repeat 7)
	done
	refuses '16 MiB' trace-normalize <(kernel_header && repeat 7)
	refuses '16 MiB' trace-normalize <(printf '{"traceEvents": [{"name": "' && repeat 7)
	for option in --identity --roles; do
		refuses '16 MiB' power-window log.csv "${SPAN[@]}" "$option" <(repeat 7)
	done
	refuses '16 MiB' power-window log.csv --windows <(repeat 7)
	refuses '16 MiB' power-window log.csv --bench-result <(echo :::MLLOG && repeat 7)
	refuses '16 MiB' power-window log.csv --bench-result <(printf '{"a": ' && repeat 7)
	refuses '16 MiB' smi-parse <(repeat 7 $((64 * MIB)) | zstd | gzip)
	dcgm
	repeat 7 $((17 * MIB)) >>"$SAMPLES"
	refuses 'samples.csv:124: .*16 MiB' power-window LOGS/power
	native
	repeat 7 $((17 * MIB)) >>"$NODE/gpu_metrics.csv"
	refuses '16 MiB' power-window --power-dir "$POWER_DIR" --bench-result bench.json
}

# widen COLUMNS: a filter.
widen() {
	awk -F, -v n="$1" '{
		printf "%s", $0
		for (i = NF; i < n; i++)
			printf ",%s", (NR == 1 ? "c" i : 1)
		print ""
	}'
}

test_65536_columns() {
	log 1 500 | sed -n 1,4p >log.csv
	{ kernel_header && echo K,0,1,k,10,30; } >kernels.csv
	printf 'index,uuid\n0,GPU-a\n' >identity.csv
	printf 'name,start,end\nw,%d,%d\n' "$T0" $((T0 + 2)) >windows.csv
	run 0 power-window <(widen 65536 <log.csv) --identity <(widen 65536 <identity.csv) \
		--windows <(widen 65536 <windows.csv)
	json .metrics.total_gpu_energy_j 1000
	run 0 trace-normalize --summary <(widen 65536 <kernels.csv)
	has out '^k,1,20,'
	refuses '65,536' power-window <(widen 65537 <log.csv) --window whole
	refuses '65,536' power-window log.csv --window whole --identity <(widen 65537 <identity.csv)
	refuses '65,536' power-window log.csv --windows <(widen 65537 <windows.csv)
	refuses '65,536' trace-normalize <(widen 65537 <kernels.csv)
}

# devices COUNT FORMAT: two ticks of 500 W. The format takes the time and the device.
devices() {
	awk -v t0="$T0" -v n="$1" -v format="$2" 'BEGIN {
		for (t = t0; t <= t0 + 1; t++)
			for (g = 0; g < n; g++)
				printf format "\n", t, g
	}'
}

test_65536_devices() {
	local format
	{ echo timestamp,gpu,power && devices 65536 %d,%d,500; } >log.csv
	{ echo index,uuid && seq 0 65535 | sed 's/.*/&,GPU-&/'; } >identity.csv
	run 0 power-window -q log.csv --identity identity.csv --window whole
	has out "\"total_gpu_energy_j\": $((65536 * 500))\\.0\\b"
	echo 65536,GPU-65536 >>identity.csv
	refuses '65,536' power-window log.csv --identity identity.csv --window whole
	seq 0 65536 | jq -cs 'map({gpu: ., uuid: "u\(.)"})' >identity.json
	refuses '65,536' smi-parse log.csv --identity identity.json
	echo "$T0,65536,500" >>log.csv
	refuses '65,536' power-window log.csv --window whole
	refuses '65,536' smi-parse --describe log.csv
	for format in '{"timestamp": %d, "gpu": %d, "power_usage": 500}' \
		'timestamp_utc=%d\nGPU: %d\n    POWER: 500 W'; do
		refuses '65,536' power-audit <(devices 65537 "$format") --window whole
	done
	{ kernel_header && seq 65536 | sed 's/.*/K,&,1,k,10,20/'; } >kernels.csv
	run 0 trace-normalize -q --summary kernels.csv
	has out '^k,65536,'
	echo K,0,1,k,10,20 >>kernels.csv
	refuses '65,536' trace-normalize --summary kernels.csv
}

test_65536_devices_in_a_package() {
	dcgm
	cp "$MANIFEST" small.json
	expect() {
		jq -c ".expected_devices |= [range($1) as \$i | .[0] | .hostname = \"h\\(\$i)\"]" \
			small.json >"$MANIFEST"
	}
	expect 65537
	refuses 'manifest.json:1: .*65,536' power-window LOGS/power
	cp small.json "$MANIFEST"
	seq 65535 | sed "s/.*/1,$T0,0,h0,&,v&,500/" >>"$SAMPLES"
	refuses 'samples.csv:.*65,536' power-window LOGS/power
}

# nested DEPTH: a member of an object that lies at depth 1.
nested() {
	printf '"deep": %s%s' "$(repeat '[' $(($1 - 1)))" "$(repeat ']' $(($1 - 1)))"
}

# deepen DEPTH FILE: adds that member at the start of the file's object.
deepen() {
	sed "1s/{/{$(nested "$1"), /" "$2"
}

test_json_256_deep() {
	local command
	ramps >log.csv
	bench .
	cp "$DATA"/traces/{torch.json,results.json,rocprofv3/clock.json} "$DATA/formats/result-1.json" .
	echo "{\"timestamp\": $T0, \"gpu\": 0, \"power_usage\": 5}" >log.json
	echo '{"gpu_data": [{"gpu": 0, "uuid": "a"}]}' >identity.json
	for command in 'smi-parse log.json' 'smi-parse log.csv --identity identity.json' \
		'power-window log.csv --bench-result bench.json' 'power-report result-1.json' \
		'trace-normalize torch.json' 'trace-normalize results.json' \
		'trace-normalize results.json --clock clock.json'; do
		deepen 256 "${command##* }" >deep.json
		# shellcheck disable=SC2086
		run 0 ${command% *} deep.json
		deepen 257 "${command##* }" >deep.json
		# shellcheck disable=SC2086
		refuses 'deep.json:1: .*limit of 256' ${command% *} deep.json
	done
	dcgm
	deepen 257 "$MANIFEST" >deep.json
	mv deep.json "$MANIFEST"
	refuses 'limit of 256' power-window LOGS/power
}

# large_result BYTES: bench.json, with about that many bytes of texts in a list. It comes as
# frames of zstd, which are quick to repeat.
large_result() {
	local i
	printf '{"generated_texts": [[' | zstd
	printf '"%s",\n' "$(repeat x $((8 * MIB - 4)))" | zstd >frame
	for ((i = 0; i < $1; i += 8 * MIB)); do
		cat frame
	done
	{ printf '""]], ' && tail -c +2 bench.json; } | zstd
}

test_a_document_of_1_gib() {
	ramps >log.csv
	bench .
	large_result $((1016 * MIB)) >large.json
	run 0 power-window log.csv --bench-result large.json
	json .metrics.total_gpu_energy_j "$RAMPS_J"
	large_result $((1032 * MIB)) >large.json
	refuses '1 GiB' power-window log.csv --bench-result large.json
	refuses '1 GiB' power-window log.csv --bench-result <(repeat ' ')
	# These keep their lists.
	refuses '96 MiB' power-report large.json
	refuses '96 MiB' power-window log.csv "${SPAN[@]}" --identity large.json
	refuses 'three million' power-report <(echo '{' && yes '"a key of some length": "and its value",')
	truncate -s $((1024 * MIB + 1)) agg.json
	run 1 power-window log.csv --bench-result bench.json --agg-result agg.json --require-power
	has power_validation_bench.json 'limit of 1 GiB'
}

test_a_package_takes_a_result_with_long_lists() {
	dcgm
	{ printf '{"itls": [' && { yes 0, || true; } | head -n 3100000 && printf '0], ' &&
		tail -c +2 LOGS/c8.json; } >bench.json
	cp bench.json LOGS/c8.json
	run 0 power-window --power-dir LOGS/power --bench-result bench.json --prefill-gpus 1 \
		--decode-gpus 1 --expected-producer-sha "$SHA"
	json .metrics.total_gpu_energy_j "$RAMPS_J"
}

# traces_named BYTES: a trace of each form, in which one kernel's name is that long.
traces_named() {
	repeat k "$1" >name
	{ kernel_header && echo "K,0,1,$(<name),10,20"; } >t.csv
	echo "s/\"\\(gemm\\|softmax\\)\"/\"$(<name)\"/; s/'softmax'/'$(<name)'/" >rename.sed
	sed -f rename.sed "$DATA/traces/torch.json" >torch.json
	sed -f rename.sed "$DATA/traces/results.json" >results.json
	rm -f t.db
	sed -f rename.sed "$DATA/traces/rocpd.sql" | sqlite3 t.db
}

test_a_kernel_name_of_1_mib() {
	local trace
	traces_named "$MIB"
	for trace in t.csv torch.json results.json t.db; do
		run 0 trace-normalize "$trace"
		same "$(awk -F, -v n="$MIB" 'length($1) == n' out | wc -l)" 1
	done
	traces_named $((MIB + 1))
	for trace in t.csv torch.json results.json t.db; do
		refuses 'limit of 1 MiB' trace-normalize "$trace"
	done
	sqlite3 t.db "UPDATE rocpd_info_kernel_symbol SET display_name = hex(zeroblob(9 * $MIB))"
	refuses 'limit of 16 MiB' trace-normalize t.db
}

test_a_million_kernel_names() {
	log 1 500 >log.csv
	{ kernel_header && seq 1000000 | sed 's/.*/K,0,1,k&,20000000000,20000000001/'; } >t.csv
	run 0 trace-normalize -q --summary t.csv
	same "$(wc -l <out)" 1000001
	echo K,0,1,last,20000000000,20000000001 >>t.csv
	refuses 't.csv:1000002: .*a million' trace-normalize --summary t.csv
	refuses 't.csv:1000002: .*a million' power-attribute log.csv --trace t.csv "${SPAN[@]}" \
		"${ON_GPU_0[@]}" --by class
}

# Only the first result is waited for: they all come to some gigabytes.
test_a_million_windows() {
	log 1 500 >log.csv
	seq 1000000 | sed 's/.*/w&,2026-09-21 16:13:30,2026-09-21 16:13:32/' >windows.csv
	{ power-window log.csv --windows windows.csv --tz Europe/Berlin || true; } | head -n 1 >out
	json '[.window_name, .metrics.total_gpu_energy_j]' '["w1",1000]'
	echo "last,$T0,$((T0 + 1))" >>windows.csv
	refuses 'windows.csv:1000001: .*a million' power-window log.csv --windows windows.csv \
		--tz Europe/Berlin
}

test_compression_4_deep() {
	ramps | gzip | zstd | gzip | zstd >four
	run 0 power-window four --start "$((T0 + 10)).5" --end "$((T0 + 50)).5"
	json .metrics.total_gpu_energy_j "$RAMPS_J"
	gzip <four >five
	refuses 'more than 4 times' power-window five "${SPAN[@]}"
	refuses 'more than 4 times' trace-normalize five
	refuses 'more than 4 times' power-report five
}

test_an_archive_takes_memory_by_neither_its_size_nor_its_depth() {
	truncate -s $((600 * MIB)) zeros
	touch file{1..200}
	tar -cf - zeros file* --transform "s|^file.*|&/$(repeat d 1900 | sed 's|d|d/|g')x|" | zstd >a.tzst
	confined 1 power-window --recursive a.tzst
	same "$(grep -c 'more than 256 deep' out)" 200
}

run_tests

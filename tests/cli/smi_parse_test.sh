#!/bin/bash
# smi-parse as a command: its output, its options, its failures, and --describe.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

HEADER=timestamp,host,gpu,power_w,status,energy_j,power_cap_w,gfx_pct,mem_pct,vram_used_mb
HEADER+=,gfx_clock_mhz,temp_c,uuid,kind,source,line,sensor_lag_s,pci

# ticks COUNT: two GPUs, at 100 and 200 W and one more each second.
ticks() {
	awk -v ticks="$1" 'BEGIN {
		print "timestamp,gpu,socket_power"
		for (t = 0; t < ticks; t++)
			for (g = 0; g < 2; g++)
				printf "%d,%d,%d\n", 1790000000 + t, g, 100 * (g + 1) + t % 100
	}'
}

test_writes_every_column() {
	printf '%s\n' \
		timestamp,gpu,uuid,gfx_activity,umc_activity,socket_power,power_limit,gfx_0_clk,hotspot,used_vram,total_energy_consumption \
		1790000000.250,3,u-3,97,43,687.50,750,2100,78,171204,400000000.125 >a.csv
	run 0 smi-parse a.csv
	same "$(cat out)" "$HEADER
1790000000.25,,3,687.5,ok,400000000.125,750,97,43,171204,2100,78,u-3,gpu,a.csv,2,,"
	same "$(cat err)" ""
}

test_reads_standard_input() {
	ticks 2 >a.csv
	run 0 smi-parse --columns power_w,source <a.csv
	same "$(xargs <out)" "power_w,source 100,- 200,- 101,- 201,-"
	smi-parse --columns power_w,source - <a.csv | cmp - out
}

test_its_output_reads_back_the_same() {
	{ ticks 3 && printf '%s\n' 1790000003,0,N/A 1790000003,1,65535 soon,0,5 1790000004,0,1,2; } >a.csv
	printf 1790000005,0,1 >>a.csv
	smi-parse a.csv >once.csv
	same "$(cut -d, -f5 once.csv | uniq | xargs)" \
		"status ok missing sentinel bad_time malformed truncated"
	smi-parse once.csv | cmp - once.csv
}

test_samples_of_the_first_release_still_open() {
	run 0 smi-parse "$DATA/formats/samples-1.csv"
	sed 's/,[a-z_]*,[a-z]*$//' out | head -n 10 | cmp - <(head -n 10 "$DATA/formats/samples-1.csv")
	has out '^,,,,read_error,.*,cut.csv.gz,10,,$'
}

test_columns_are_checked() {
	ticks 1 >a.csv
	run 2 smi-parse --columns gpu,watts a.csv
	has err "no column 'watts'.*power_w"
	run 2 smi-parse --columns gpu,gpu a.csv
	has err twice
	run 2 smi-parse --format json a.csv
	has err 'add --describe'
}

test_several_logs_are_several_hosts() {
	mkdir node-1 node-2
	ticks 1 | tee node-1/gpu.csv >node-2/gpu.csv
	run 0 smi-parse --columns host node-1/gpu.csv node-2/gpu.csv
	same "$(xargs <out)" "host node-1 node-1 node-2 node-2"
	run 0 smi-parse --columns host --host a --host b node-1/gpu.csv node-2/gpu.csv
	same "$(xargs <out)" "host a a b b"
	run 2 smi-parse node-1/gpu.csv ./node-1/gpu.csv
	has err 'named twice'
	ticks 0 >node-2/gpu.csv
	run 2 smi-parse node-1/gpu.csv node-2/gpu.csv
	has err 'node-2/gpu.csv: .*no rows'
}

test_text_cannot_become_a_formula() {
	printf '%s\n' timestamp,host,gpu,power '1790000000,"=SUM(1,2)",0,5' >a.csv
	run 0 smi-parse --columns host a.csv
	same "$(tail -n 1 out)" "\"'=SUM(1,2)\""
}

test_a_failure_ends_the_stream_with_read_error() {
	ticks 20000 | gzip | head -c -100 >cut.gz
	run 2 smi-parse cut.gz
	has err '^smi-parse: cut.gz:[0-9]+: .*truncated'
	has out '^1790000000,,0,100,ok'
	same "$(tail -n 1 out | cut -d, -f5,15)" read_error,cut.gz
	run 2 smi-parse absent.csv
	same "$(cut -d, -f5 out | xargs)" "status read_error"
}

test_read_error_survives_any_choice_of_columns() {
	ticks 20000 | gzip | head -c -100 >cut.gz
	run 2 smi-parse --columns timestamp,gpu,power_w cut.gz
	same "$(smi-parse --columns status out | tail -n 1)" read_error
}

test_output_is_whole_or_absent() {
	ticks 20000 | gzip | head -c -100 >cut.gz
	run 2 smi-parse cut.gz -o new.csv
	[ ! -e new.csv ] || fail "a failed run left its file"
	echo old >old.csv
	run 2 smi-parse cut.gz -o old.csv
	same "$(cat old.csv)" old
	ticks 2 >a.csv
	run 0 smi-parse a.csv -o old.csv
	same "$(wc -l <old.csv)" 5
	same "$(find . -name '.gpw*')" ""
	run 2 smi-parse a.csv -o a.csv
	has err 'replace an input'
	# shellcheck disable=SC2094
	run 2 smi-parse -o a.csv <a.csv
	has err 'replace an input'
}

test_a_full_disk_is_a_failure() {
	local status=0
	ticks 20000 >a.csv
	smi-parse a.csv >/dev/full 2>err || status=$?
	same "$status" 2
	has err 'standard output: cannot write'
}

# The writer waits for its first tick to come out, so a buffered row ends in the timeout.
test_a_live_log_is_passed_on_as_it_grows() {
	mkfifo raw samples
	smi-parse --columns gpu,power_w <raw >samples &
	exec 3>raw 4<samples
	ticks 1 >&3
	same "$(timeout 60 head -n 3 <&4 | xargs)" "gpu,power_w 0,100 1,200"
	exec 3>&-
	wait $!
}

test_unusable_input_is_refused_with_its_cause() {
	: >empty
	run 2 smi-parse empty
	has err 'empty: the file is empty'
	echo 'Dear reader, the power of this GPU is a mystery.' >letter
	run 2 smi-parse letter
	has err 'letter:1: .*--header'
	echo ':::MLLOG {"key": "power_begin", "value": "x", "time_ms": 1.5}' >detail
	run 2 smi-parse detail
	run 2 smi-parse .
	has err 'name a file'
	printf '\4"M\30data' >a.lz4
	run 2 smi-parse a.lz4
	has err 'lz4 data; unpack'
}

test_a_large_standard_input_is_left_at_its_end() {
	ticks 60000 >a.csv
	same "$({ smi-parse --describe -o description && wc -c; } <a.csv)" 0
}

test_a_corrupt_stream_fails_at_one_line_however_it_is_read() {
	local packer size
	ticks 90000 >a.csv
	for packer in gzip zstd; do
		$packer <a.csv >packed
		size=$(wc -c <packed)
		head -c 4096 /dev/zero | tr '\0' '\377' |
			dd of=packed bs=1 seek=$((size * 3 / 4)) conv=notrunc status=none
		run 2 smi-parse --columns timestamp,line <packed
		has err "$packer stream is corrupt"
		[ "$(wc -l <out)" -gt 80000 ]
		cat out err >whole
		run 2 smi-parse --columns timestamp,line < <(dd if=packed bs=777 status=none)
		cat out err | cmp - whole
	done
}

test_limits_are_named() {
	{ ticks 1 && head -c 17000000 /dev/zero | tr '\0' 7; } >long.csv
	run 2 smi-parse long.csv
	has err 'long.csv:4: .*16 MiB'
	{ ticks 1 && head -c 70000 /dev/zero | tr '\0' , && echo; } >wide.csv
	run 2 smi-parse wide.csv
	has err 'wide.csv:4: .*65,536'
	head -c 300 /dev/zero | tr '\0' '[' >deep.json
	run 2 smi-parse deep.json
	has err 'deep.json:1: .*256'
}

test_findings_go_to_standard_error() {
	{ ticks 1 && echo 'driver hiccup'; } >a.csv
	run 0 smi-parse a.csv
	has err '^smi-parse: a.csv:4: note: skipped 1 line .*\[lines_skipped\]$'
	run 0 smi-parse -q a.csv
	same "$(cat err)" ""
}

test_describe_counts_everything() {
	printf '%s\n' 'timestamp, index, power.draw [W]' \
		'2026/09/21 23:13:20.000, 10, 100.00 W' '2026/09/21 23:13:20.000, 2, 50.00 W' oops '' \
		'2026/09/21 23:13:21.000, 10, [N/A]' '2026/09/21 23:13:25.000, 10, 300.00 W' |
		gzip >a.gz
	run 0 smi-parse --describe --format json --tz Asia/Seoul a.gz
	json '[.format, .producer, .compression, .timezone, .timezone_source]' \
		'["csv","nvidia-smi","gzip","Asia/Seoul","--tz"]'
	json .columns '{"timestamp":"timestamp","gpu":"index","power_w":"power.draw [W]"}'
	json '[.first_timestamp, .span_s, .rows] == [1790000000, 5, 4]' true
	json .statuses '{"ok":{"count":3,"first_line":2},"missing":{"count":1,"first_line":6}}'
	json '.skipped | map_values(.first_line)' '{"blank":5,"header":1,"text":4}'
	json '[.devices[] | [.gpu, .period_s, .longest_step_s, .max_power_w]] ==
		[["2", null, null, 50], ["10", 2.5, 4, 300]]' true
	run 0 smi-parse --describe --tz Asia/Seoul a.gz
	has out 'span +2026-09-21T14:13:20Z to 2026-09-21T14:13:25Z \(5 s\)'
	has out 'zone +Asia/Seoul \(\+09:00\), from --tz'
	has out 'gpu 10: 3 rows, period 2.5 s, longest step 4 s, 100 to 300 W'
	has out 'text +1, first at line 4'
}

test_describe_gives_a_line_of_json_for_each_of_several_logs() {
	ticks 1 >a.csv
	ticks 3 >b.csv
	run 0 smi-parse --describe --format json a.csv b.csv
	same "$(wc -l <out)" 2
	same "$(jq -r '.source, .rows' out | xargs)" "a.csv 2 b.csv 6"
}

test_help_and_version() {
	run 0 smi-parse --help
	has out '^Examples:'
	has out 'power-column NAME'
	run 0 smi-parse --version
	has out '^smi-parse \(gpw\) [0-9]'
	run 2 smi-parse --nonsense
	has err "'--nonsense' is not an option"
}

test_a_sample_without_a_number_is_no_header() {
	printf '%s\n' timestamp,gpu,power_w,status,kind 1790000000,GPU-a,5,ok,gpu \
		1790000001,GPU-a,,missing,gpu 1790000002,GPU-a,6,ok,gpu >samples.csv
	run 0 smi-parse --columns timestamp,gpu,power_w,status,kind samples.csv
	cmp out samples.csv
}

test_a_header_is_found_after_many_lines_that_name_power() {
	seq -f 'fan_w %g' 5000 >a.csv
	printf '%s\n' timestamp,gpu,power_w 1790000000,0,500 >>a.csv
	run 0 smi-parse --columns power_w,line a.csv
	has out '^500,5002$'
}

run_tests

#!/bin/bash
# Every form of log, as tools write it, as people save it, and as accidents leave it.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/forms.sh
. "$ROOT/tests/cli/forms.sh"

BANNER="'CTRL' + 'C' to stop watching output:"

# --- amd-smi

test_amd_metric_watch_stream() {
	local t header=timestamp,gpu,gfx_activity,vcn_activity,jpeg_activity,ubb_power,socket_power
	header+=,power_management,apu_average_socket_power,hotspot,mem
	{
		echo "$BANNER"
		for t in 0 1; do
			printf '%s\r\n' "$header"
			printf "179000000$t,%d,97,\"[0, 0]\",\"['N/A', 'N/A']\",4000,%d,ENABLED,N/A,78,62\r\n" \
				0 $((500 + 10 * t)) 1 $((1250 + 10 * t))
			echo
		done
	} >log
	reads "$CLEAN"
	same "$(cat err)" ""
	gives line,gfx_pct,mem_pct,temp_c '3,97,,78 4,97,,78 7,97,,78 8,97,,78'
}

test_amd_metric_6_0() {
	table timestamp,gpu,gfx_usage,mm_ip_usage,current_power,power_limit '179000000%d,%d,9,[0, 0],%d,1400'
	reads "$CLEAN"
	gives power_cap_w '1400 1400 1400 1400'
}

test_amd_header_changes_midway() {
	lines timestamp,gpu,socket_power,hotspot 1790000000,0,500,60 1790000000,1,1250,60 \
		timestamp,gpu,hotspot,usage,socket_power 1790000001,0,60,N/A,510 1790000001,1,60,N/A,1260
	reads "$CLEAN"
}

test_amd_log_without_power_keeps_its_other_columns() {
	lines timestamp,gpu,gfx_activity,total_vram,used_vram 1790000000,0,97,196592,291
	gives status,gfx_pct,vram_used_mb missing,97,291
	has err power_column_missing
}

test_amd_one_shot_has_no_time() {
	lines gpu,socket_power 0,133 1,139
	reads ',0,133,no_time ,1,139,no_time'
	lines gpu,total_energy_consumption 0,400000000.125
	gives energy_j 400000000.125
}

test_amd_static_power_is_the_cap() {
	lines gpu,max_power,socket_power,slowdown_hotspot_temperature 0,750,750,100
	gives power_w,power_cap_w ,750
}

test_amd_monitor_csv_with_partitions() {
	lines timestamp,gpu,xcp,power_usage,max_power,gfx,mem,vram_used,vram_total \
		1790000000,0,0,500,750,97,43,2.5,192.0 1790000000,0,1,N/A,N/A,N/A,N/A,N/A,N/A
	reads '0,0,500,ok 0,0,,secondary'
	gives power_cap_w,mem_pct,vram_used_mb '750,43,2560 ,,'
}

test_amd_monitor_process_table() {
	local gpus=timestamp,gpu,xcp,power_usage,gfx,mem
	local processes=timestamp,gpu,name,pid,gtt_mem,cpu_mem,vram_mem,mem_usage,cu_occupancy
	lines $gpus 1790000000,0,0,500,9,9 1790000000,1,0,1250,9,9 '' \
		$processes 1790000000,0,python,4242,1,1,1,1,1 '' \
		$gpus 1790000001,0,0,510,9,9 1790000001,1,0,1260,9,9 '' \
		timestamp,gpu,process_info '1790000001,0,No running processes detected'
	reads "$CLEAN"
	# A filter that keeps only the first header must not turn a pid into watts.
	rewrite awk 'NR == 1 || !/^timestamp/'
	reads "$CLEAN"
}

test_amd_monitor_table() {
	local header=' TIMESTAMP  GPU  XCP  POWER   GPU_T   MEM_T   GFX_CLK   GFX%   MEM%       VRAM_USAGE'
	lines "$BANNER" "$header" \
		'1790000000    0    0  500 W   69 °C     N/A  2100 MHz   97 %   43 %     2.5/ 15.9 GB' \
		'1790000000    1    0 1250 W     N/A     N/A       N/A    N/A    N/A   100.0/192.0 GB' \
		'' 'PROCESS INFO:' ' TIMESTAMP  GPU    NAME    PID  GTT_MEM' \
		'1790000000    0  python   4242   2.0 MB' '' "$header" \
		'1790000001    0    0  510 W    69 C    50 C  2100 MHz   97 %   43 %     2.5/ 15.9 GB' \
		'1790000001    1    0    N/A   69 °C   50 °C  2100 MHz   97 %   43 %     2.5/ 15.9 GB'
	reads '0,0,500,ok 0,1,1250,ok 1,0,510,ok 1,1,,missing'
	gives temp_c,gfx_pct,vram_used_mb '69,97,2560 ,,102400 69,97,2560 69,97,2560'
}

amd_json_records() {
	each '{"timestamp": 179000000%d, "gpu": %d, "limit": {"socket_power": 1400},
		"power": {"socket_power": {"value": %d, "unit": "W"}, "ubb_power": 4000},
		"process_list": [{"process_info": {"name": "a", "mem_usage": 7}}]}\n'
}

test_amd_json_in_every_shape() {
	amd_json_records | jq -s . | head -c -1 >log
	reads "$CLEAN"
	amd_json_records | jq -cs '{gpu_data: .}' >log
	reads "$CLEAN"
	{ echo "$BANNER" && amd_json_records | jq -s '.[:2], .[2:]'; } >log
	reads "$CLEAN"
	amd_json_records | jq -cS . >log
	reads "$CLEAN"
	each '[{"timestamp": 179000000%d, "gpu": %d, "power_usage": %d, "max_power": 1400}]\n' >log
	reads "$CLEAN"
	lines '[{"timestamp": 1790000000, "gpu": 0, "power": {"socket_power": "N/A"}},' \
		'{"timestamp": 1790000001, "gpu": 0}]'
	reads '0,0,,missing 1,0,,missing'
}

test_json_cut_by_a_kill() {
	each '[{"timestamp": 179000000%d, "gpu": %d, "power_usage": %d}]\n' | head -c -4 >log
	reads '0,0,500,ok 0,1,1250,ok 1,0,510,ok 1,1,,truncated'
}

test_json_damaged_midway_is_refused_with_its_line() {
	lines '[{"timestamp": 1790000000, "gpu": 0, "power_usage": 500},' '{"timestamp": 17900[{"gpu": 0}]'
	refused 'log:2: not valid JSON'
}

# zero FROM TO: as a crash does, from the first FROM in the log to just before the next TO.
zero() {
	local text head hole
	text=$(cat log && echo .)
	head=${text%%"$1"*}
	hole=${text:${#head}}
	hole=${hole%%"$2"*}
	head -c ${#hole} /dev/zero | dd of=log bs=1 seek=${#head} conv=notrunc status=none
}

test_a_zeroed_stretch_gives_no_gpu_the_watts_of_another() {
	lines timestamp,gpu,note,power 1790000000,0,a,500 1790000000,1,b,1250 1790000001,0,cX,510 \
		1790000001,1,Yd,1260 1790000002,0,e,520
	zero X Y
	reads '0,0,500,ok 0,1,1250,ok 1,0,,malformed 2,0,520,ok'
	run 1 power-window log --start 1790000000 --end 1790000002 --gpus 0
	has err '^power-window: log:4: error'

	lines timestamp,gpu,note,power 1790000000,0,a,500 1790000001,0,cX,510 '1790000001,1,Yd,1260 W'
	truncate -s -1 log
	zero X Y
	reads '0,0,500,ok 1,0,,truncated'

	lines 2026-09-21T14:13:20Z 'GPU: 0' '    SOCKET_POWER: 500 W' 'GPU: 1' '    FAN: X' \
		'    SOCKET_POWER: 1250 W' 2026-09-21T14:13:21Z 'GPU: 0' '    FAN: Y' \
		'    SOCKET_POWER: 510 W' 'GPU: 1' '    SOCKET_POWER: 1260 W' 2026-09-21T14:13:22Z \
		'GPU: 0' '    SOCKET_POWER: 520 W'
	zero X Y
	reads '0,0,500,ok 0,1,,malformed ,1,,bad_time 2,0,520,ok'

	lines 'Time,09-21-2026 14:13:20.000,Watts,500,Volts,230' \
		'Time,09-21-2026 14:13:21.000,Watts,510,VXolts,230' \
		'Time,09-21-2026 14:13:22.000,Watts,520,VoltsY,230'
	zero X Y
	reads '0,0,500,ok 1,0,,malformed'
}

test_a_zeroed_stretch_makes_no_header_and_hides_no_time() {
	lines timestamp,gpu,noteX,fan,power 1790000000,0,7,8,500 timestamp,gpu,noteY,fan,power
	zero X Y
	refused 'no header'

	lines timestamp,gpu,note,fan,power 1790000000,0,7,8,500 timestamp,gpu,noteX,fan,power \
		1790000001,0,7,8,510 timestamp,gpu,note,fanY,power 1790000002,0,7,8,520
	zero X Y
	reads '0,0,500,ok 2,0,520,ok'

	lines 2026-09-21T14:13:20Z gpu,note,power 0,a,500 1,X,1250 2026-09-21T14:13:21Z gpu,note,power \
		0,Y,510 1,b,1260
	zero X Y
	reads '0,0,500,ok 0,1,,malformed ,1,,bad_time'
}

test_a_stray_quote_turns_no_row_into_text() {
	lines timestamp,gpu,power 1790000000,0,500 '"1790000001,0,510' '  File "cli.py", line 12' \
		1790000002,0,520
	gives status,line 'ok,2 malformed,3 ok,5'
}

test_amd_text_among_other_output() {
	lines timestamp_utc=2026-09-21T14:13:20Z '$ amd-smi static' \
		'GPU: 0' '    RAS:' '        GFX: ENABLED' '    LIMIT:' '        SOCKET_POWER: 750 W' '' \
		'$ amd-smi metric' \
		'GPU: 0' '    POWER:' '        SOCKET_POWER: 500 W' '    TEMPERATURE:' \
		'        HOTSPOT: 41 °C' '        MEM: 35 °C' '' \
		'GPU: 1' '    POWER:' '        CURRENT_POWER: 1250 W' '[command exited with status 124]'
	reads '0,0,500,ok 0,1,1250,ok'
	gives line,temp_c,mem_pct '12,41, 19,,'
}

# --- Other producers

test_nvidia_csv() {
	table 'timestamp, index, power.limit [W], module.power.draw.average [W], power.draw [W]' \
		'2026/09/21 14:13:2%d.000, %d, 1400.00 W, 2000.00 W, %d.00 W'
	reads "$CLEAN"
	has err timezone_assumed
	rewrite sed 's/0 W/0/g'
	reads "$CLEAN"
}

test_nvidia_ids() {
	table 'timestamp, uuid, power.draw [W]' '179000000%d, GPU-%d, %d W'
	gives gpu 'GPU-0 GPU-1 GPU-0 GPU-1'
	table 'timestamp, pci.bus_id, power.draw [W]' '179000000%d, 00000000:0%d:00.0, %d W'
	gives gpu '00000000:00:00.0 00000000:01:00.0 00000000:00:00.0 00000000:01:00.0'
	table 'timestamp, power.draw [W]' '179000000%d, %.0s%d W'
	gives gpu,status ',ok ,ok ,ok ,ok'
	reads "$CLEAN" --interleave 2
}

test_nvidia_dmon() {
	lines '#Date       Time        gpu    pwr  gtemp     sm' '#YYYYMMDD   HH:MM:SS    Idx      W      C      %'
	each ' 20260921   14:13:2%d      %d   %4d     60      -\n' >>log
	reads "$CLEAN"
	lines '# gpu    pwr  gtemp     sm' '# Idx      W      C      %' '    0     70     60      3' \
		'    1      -     60      3'
	reads ',0,70,no_time ,1,,no_time'
}

test_rocm_smi_csv_loop() {
	local header='device,Max Graphics Package Power (W),Average Graphics Package Power (W)'
	header+=',Current Socket Graphics Package Power (W)'
	lines 1790000000 "$header" card0,560.0,500.0,N/A card1,1400.0,N/A,1250.0 '' \
		1790000001 "$header" card0,560.0,510.0,N/A card1,1400.0,N/A,1260.0
	reads "$CLEAN"
}

test_rocm_smi_json_loop() {
	local key='"Average Graphics Package Power (W)"'
	lines "1790000000 {\"card0\": {$key: \"500.0\"}, \"card1\": {$key: \"N/A (Secondary die)\"}, \"system\": {}}"
	reads '0,0,500,ok 0,1,,secondary'
}

test_aiperf_counts_one_gpu_once() {
	local host
	for host in a b; do
		printf '{"timestamp_ns": 1790000000123456789, "hostname": "%s", "gpu_index": 0, ' $host
		echo '"gpu_uuid": "GPU-1", "telemetry_data": {"gpu_power_usage": 53.5, "energy_consumption": 1.5}}'
	done >log
	gives timestamp,host,power_w,status,energy_j \
		'1790000000.123456789,a,53.5,ok,1500000 1790000000.123456789,b,,secondary,1500000'
}

test_mlperf_meter() {
	lines 'Time,09-21-2026 14:13:20.500,Watts,9000.5,Volts,230,Ch1,Watts,4000' \
		'Time,09-21-2026 14:13:21.500,Watts,90Time,09-21-2026 14:13:22.500,Watts,9000,Volts,230'
	printf 'Time,09-21-2026 14:13:23.500,Watts,90' >>log
	reads '0.5,0,9000.5,ok 1.5,0,,malformed 3.5,0,,truncated'
	gives kind 'meter meter meter'
}

# --- Home-made loops

test_gpus_side_by_side() {
	lines Timestamp,gpu,socket_power,gpu,socket_power, 1790000000,0,500,1,1250 1790000001,0,510,1,1260
	reads "$CLEAN"
	lines time,gpu0_power_w,gpu1_power_w 1790000000,500,1250 1790000001,510,1260
	reads "$CLEAN"
}

test_time_before_every_line() {
	lines 1790000000,gpu,socket_power 1790000000,0,500 1790000000,1,1250 1790000000, \
		1790000001,gpu,socket_power 1790000001,0,510 1790000001,1,1260
	reads "$CLEAN"
}

test_time_line_before_each_document() {
	each '2026-09-21T14:13:2%d,000000000+00:00\n[{"gpu": %d, "power": {"socket_power": %d}}]\n' >log
	reads "$CLEAN"
}

test_header_longer_than_the_rows() {
	table timestamp,device,power_watts,power_cap_watts '179000000%d,card%d,%d'
	reads "$CLEAN"
	has err 'log:1: warning: .*header_wider_than_rows'
}

test_a_row_of_words_is_not_a_header() {
	lines timestamp,device,power 1790000000,card0,N/A '1790000000,card1,500 W' 1790000001,card0,error
	reads '0,0,,missing 0,1,500,ok 1,0,,missing'
}

test_no_header() {
	each '2026/09/21 14:13:2%d.000, %d, %d W\n' >log
	refused 'give --header'
	reads "$CLEAN" --header timestamp,index,power.draw
}

test_unknown_time_name() {
	table taken,gpu,power '2026-09-21T14:13:2%dZ,%d,%d'
	reads "$CLEAN"
	has err "log:[12]: .*'taken'.*time_column_guessed"
	table timestamp,gpu,power '2026-09-21T14:13:2%dZ,%d,%d'
	reads "$CLEAN"
	lacks err time_column_guessed
}

test_unknown_power_name() {
	table timestamp,gpu,board_power '179000000%d,%d,%d'
	reads "$CLEAN"
	has err power_column_guessed
	table timestamp,gpu,rail_a_w,rail_b_w '179000000%d,%d,7,%d'
	gives status 'missing missing missing missing'
	reads "$CLEAN" --power-column rail_b_w
	refused "no column 'rail_c_w'" --power-column rail_c_w
}

# --- Damage

test_cells_that_are_no_reading() {
	local cell
	for cell in N/A '[N/A]' '[Not Supported]' '' - nan inf 'ERR 999' '500 V' 5.0.0 0x1F4; do
		lines timestamp,gpu,socket_power "1790000000,0,$cell"
		reads 0,0,,missing
	done
	for cell in 65535 4294967295 18446744073709551615 140737488355328 2147483632; do
		lines timestamp,gpu,socket_power "1790000000,0,$cell"
		reads 0,0,,sentinel
	done
}

test_odd_numbers_are_left_to_the_analysis() {
	lines timestamp,gpu,socket_power 1790000000,0,0 1790000001,0,-5 1790000002,0,99999 1790000003,0,5e2
	reads '0,0,0,ok 1,0,-5,ok 2,0,99999,ok 3,0,500,ok'
}

test_cut_last_row() {
	plain
	rewrite head -c -2
	reads '0,0,500,ok 0,1,1250,ok 1,0,510,ok 1,1,,truncated'
	plain
	printf 17900 >>log
	reads "$CLEAN ,,,truncated"
}

test_last_row_that_is_provably_whole() {
	table timestamp,gpu,socket_power,hotspot '179000000%d,%d,%d,60'
	rewrite head -c -2
	reads "$CLEAN"
	gives temp_c,gpu '60,0 60,1 60,0 ,1'
	table 'timestamp, index, power.draw [W]' '179000000%d, %d, %d W'
	rewrite head -c -1
	reads "$CLEAN"
}

test_glued_and_short_rows() {
	plain
	printf '%s\n' 1790000002,0,51790000002,1,1270 1790000003,0 '1790000004,0,"52' 1790000005,0,520 >>log
	reads "$CLEAN 2,0,,malformed 3,0,,malformed 4,0,,malformed 5,0,520,ok"
}

test_decimal_comma_without_quotes_is_not_a_number() {
	table timestamp,gpu,socket_power '179000000%d,%d,%d,5'
	gives status 'malformed malformed malformed malformed'
}

test_bad_times() {
	plain
	printf '%s\n' later,0,520 ,0,520 17901790000002,0,520 1.79E+09,0,520 1790000003,0,530 >>log
	reads "$CLEAN ,0,,bad_time ,0,,bad_time ,0,,bad_time ,0,,bad_time 3,0,530,ok"
}

test_messages_among_the_rows() {
	plain
	rewrite sed '3a WARNING: GPU timeout, power unavailable\n# a remark\nTraceback (most recent call last):'
	reads "$CLEAN"
	has err 'log:4: note: skipped 3 lines'
}

# --- As people save them

test_compression() {
	local packer
	for packer in gzip 'zstd -q'; do
		plain
		{ head -n 3 log | $packer && tail -n 2 log | $packer; } >packed
		cp packed log
		reads "$CLEAN"
		head -c -3 packed >log
		refused 'stream is truncated'
		{ cat packed && echo 'more bytes'; } >log
		refused 'stream is corrupt'
	done
}

test_encodings() {
	local encoding
	for encoding in UTF-8 UTF-16LE UTF-16BE; do
		plain
		rewrite sed '1s/^/\xef\xbb\xbf/'
		rewrite iconv -f UTF-8 -t $encoding
		reads "$CLEAN"
	done
	plain
	rewrite iconv -f UTF-8 -t UTF-16LE
	rewrite gzip
	reads "$CLEAN"
}

test_line_ends() {
	local end
	for end in '\r\n' '\r' '\r\r\n'; do
		{ printf 'timestamp,gpu,socket_power%b' "$end" && each "179000000%d,%d,%d$end"; } >log
		reads "$CLEAN"
		gives line '2 3 4 5'
	done
}

test_delimiters_and_number_spellings() {
	table 'Timestamp;GPU;Power (W)' '179000000%d;%d;%d,00'
	reads "$CLEAN"
	table $'TIMESTAMP\tGPU\tSOCKET POWER' '179000000%d\t%d\t%d'
	reads "$CLEAN"
	table '"timestamp" , "gpu" , "socket_power"' '"179000000%d" , "%d.0" , "%d"'
	reads "$CLEAN"
	lines timestamp,gpu,power 1790000000,0,500 '1790000000,1,"1,250"' 1790000001,0,510 '1790000001,1,"1,260.0"'
	reads "$CLEAN"
	lines 'timestamp;gpu;power' '1790000000;0;500' '1790000000;1;1.250' '1790000001;0;510,0' '1790000001;1;1 260'
	reads "$CLEAN"
}

test_a_separator_that_could_be_either_is_refused() {
	lines 'timestamp;gpu;power' '1790000000;0;1.250'
	refused "log:2: '1.250' .*--decimal-mark"
	reads 0,0,1250,ok --decimal-mark comma
	reads 0,0,1.25,ok --decimal-mark point
}

test_units() {
	table timestamp,gpu,power_mw '179000000%d,%d,%d000'
	reads "$CLEAN"
	table 'timestamp,gpu,Power [µW]' '179000000%d,%d,%d000000'
	reads "$CLEAN"
	table timestamp,gpu,power '179000000%d,%d,%de-3 kW'
	reads "$CLEAN"
	table $'timestamp,gpu,power\ns,,mW' '179000000%d,%d,%d000'
	reads "$CLEAN"
}

test_spreadsheet_trimmings() {
	table $'Power of run 7,,,\n,,,\n,timestamp,gpu,power\n,-,-,-' '7,179000000%d,%d,%d'
	printf '%s\n' ,,, Total,,2,3520 >>log
	reads "$CLEAN"
}

test_spellings_of_time() {
	local time
	for time in 179000000%d000 179000000%d000000 179000000%d000000000 179000000%d.0 \
		2026-09-21T14:13:2%dZ 2026-09-21T23:13:2%d+09:00 '2026-09-21 14:13:2%d' \
		'9/21/2026 2:13:2%d PM' '21.09.2026 14:13:2%d' 'Mon Sep 21 07:13:2%d PDT 2026' \
		'"Mon, 21 Sep 2026 14:13:2%d +0000"'; do
		table timestamp,gpu,power "$time,%d,%d"
		reads "$CLEAN"
	done
	table date,time,gpu,power '2026-09-21,14:13:2%d,%d,%d'
	reads "$CLEAN"
}

test_day_and_month_that_could_be_either_are_refused() {
	lines timestamp,gpu,power '03/04/2026 00:00:00,0,5'
	refused 'log:2: day and month .*--date-order'
	gives timestamp "$(date -d 2026-04-03 +%s)" --date-order dmy
	gives timestamp "$(date -d 2026-03-04 +%s)" --date-order mdy
	echo '13/04/2026 00:00:00,0,5' >>log
	gives timestamp "$(date -d 2026-04-03 +%s) $(date -d 2026-04-13 +%s)"
}

test_spreadsheet_day_number_is_refused() {
	lines timestamp,gpu,power 46286.5925925926,0,5
	refused 'day number'
}

test_zone_comes_from_flag_then_context_then_process() {
	table timestamp,gpu,power '2026-09-21 23:13:2%d,%d,%d'
	TZ=Asia/Seoul reads "$CLEAN"
	has err 'Asia/Seoul.*timezone_assumed'
	echo '{"timestamp_timezone": "Asia/Seoul"}' >log_context.json
	reads "$CLEAN"
	lacks err timezone_assumed
	echo '{"timestamp_timezone": "Europe/Paris"}' >log_context.json
	reads "$CLEAN" --tz +09:00
	refused "'Mars/Olympus' is not a known time zone" --tz Mars/Olympus
}

test_repeated_hour_is_resolved_by_continuity() {
	local change
	change=$(date -d 2026-11-01T09:00:00Z +%s)
	lines timestamp,gpu,power '2026-11-01 01:59:59,0,5' '2026-11-01 01:00:00,0,5'
	gives timestamp "$((change - 1)) $change" --tz America/Los_Angeles
}

# --- Devices

PARTITIONED='0,0,500,ok 0,1,,secondary 1,0,510,ok 1,1,,secondary'

test_identity_marks_partitions() {
	plain
	echo '[{"gpu": 0, "bdf": "0000:05:00.0"}, {"gpu": 1, "bdf": "0000:05:00.1"}]' >list.json
	reads "$PARTITIONED" --identity list.json
	{ echo 'User is missing the render group' && jq . list.json; } >log_identity.json
	reads "$PARTITIONED"
	echo '[{"gpu": 0, "bdf": "0000:05:00.0"}, {"gpu": 1, "bdf": "0000:06:00.0"}]' >list.json
	reads "$CLEAN" --identity list.json
}

test_identity_after_an_array_of_cpus() {
	plain
	{
		echo '[{"cpu": 0, "smu": {"fw_version": "85.73.0"}}]'
		jq -n '[range(2) | {gpu: ., bus: {bdf: "0000:05:00.\(.)"}}]'
	} >static.json
	reads "$PARTITIONED" --identity static.json
}

test_identity_as_a_spreadsheet_saves_it() {
	plain
	printf '%s\n' '"Index";" PCI Bus Id";"Power Limit [W]"' '0.0;" 00000000:05:00.0";700,5' \
		'1.0;" 00000000:05:00.1";700,5' >id.csv
	reads "$PARTITIONED" --identity id.csv
	gives power_cap_w '700.5 700.5 700.5 700.5' --identity id.csv
}

test_identity_marks_second_dies_and_gives_the_cap() {
	plain
	jq -n '{gpu_data: [range(2) | {gpu: ., asic: {market_name: "AMD Instinct MI250X"},
		bus: {bdf: "0000:0\(.):00.0"}, board: {product_serial: "PCB1"},
		limit: {ppt0: {socket_power_limit: {value: 560, unit: "W"}}}}]}' >static.json
	reads "$PARTITIONED" --identity static.json
	gives power_cap_w '560 560 560 560' --identity static.json
}

test_unusable_identity() {
	plain
	echo 'amd-smi: command not found' >log_identity.json
	reads "$CLEAN"
	has err identity_unusable
	refused 'lists no GPU' --identity log_identity.json
	echo '[{"gpu": 0}, {"gpu": null}]' >list.json
	refused 'list.json:1: a device has no index' --identity list.json
}

test_id_is_the_column_that_cycles() {
	table timestamp,index,gpu,power '179000000%d,%d,NVIDIA H100,%d'
	reads "$CLEAN"
	lines timestamp,index,gpu,power 1790000000,0,97,500 1790000000,1,97,1250 \
		1790000001,0,99,510 1790000001,1,100,1260
	reads "$CLEAN"
	table timestamp,gpu,uuid,power '179000000%d,H100,GPU-a%d,%d'
	gives gpu 'GPU-a0 GPU-a1 GPU-a0 GPU-a1'
	{ echo index,timestamp,gpu,power && each '179000000%d,%d,%d\n' | nl -v0 -w1 -s,; } >log
	reads "$CLEAN"
}

test_uuids_that_contradict_the_ids() {
	table timestamp,gpu,uuid,power '179000000%d,0,GPU-a%d,%d'
	refused 'log:3: .*two UUIDs.*--header'
	table timestamp,gpu,uuid,power '179000000%d,%d,GPU-00000000-0000-0000-0000-000000000000,%d'
	reads "$CLEAN"
	lines timestamp,gpu,uuid,power 179000000{0..9},{0,1},GPU-a,500
	run 0 smi-parse log
	has out secondary
	sed -i '/,1,/s/500$/600/' log
	refused 'share a UUID'
}

test_other_names_for_the_host() {
	local name
	for name in machine server instance node_id pod worker rank; do
		table "timestamp,$name,gpu,power" '179000000%d,n%d,0,%d'
		gives host 'n0 n1 n0 n1'
	done
	has err host_column_guessed
}

test_unit_anywhere_in_a_name_or_in_brackets_below_it() {
	local name
	for name in power_kw_avg 'Power (kW) avg' 'kW power' 'Power kW (avg)' $'power\n[s],[-],[kW]'; do
		table "timestamp,gpu,$name" '179000000%d,%d,%de-3'
		reads "$CLEAN"
	done
}

test_names_that_are_not_the_draw() {
	local name
	for name in power_{tdp,budget,target,headroom,joules,wh,consumption_kWh} {mem,hbm}_power; do
		table "timestamp,gpu,$name" '179000000%d,%d,%d'
		gives status 'missing missing missing missing'
	done
}

test_a_total_of_each_tick_is_no_gpu() {
	plain
	sed -i '3a 1790000000,Total,1750' log
	reads "$CLEAN"
	lines '{"timestamp": 1790000000, "gpu": '{0,'"all"'}', "power": 5}'
	reads 0,0,5,ok
}

test_a_gpu_that_does_not_answer_is_missing() {
	local lost='Unable to determine the device handle for GPU'
	lines 1790000000 '{"card0": {"Average Graphics Package Power (W)": "5"}, "card1": {}}'
	reads '0,0,5,ok 0,1,,missing'
	lines timestamp,index,power.draw 1790000000,0,5 "${lost}1: 0000:3B:00.0: Unknown Error" \
		1790000001,0,5 "${lost}0000:3B:00.0: Unknown Error"
	reads '0,0,5,ok 0,1,,missing 1,0,5,ok 1,,,missing'
}

test_interleave_is_held_against_the_times() {
	lines timestamp,power 179000000{0..9},{500,100}
	run 0 smi-parse --interleave 2 log
	sed -i 4d log
	refused 'log:7: .*a row is lost' --interleave 2
	lines timestamp,power 17900000{10..29}.0{1..4},500
	run 0 smi-parse --interleave 4 log
	refused 'more rows in a tick' --interleave 2
	refused 'span two ticks' --interleave 8
	# Two ticks a second, under whole-second stamps.
	lines timestamp,power 17900000{10..29},{500,100,500,100}
	run 0 smi-parse --interleave 2 log
}

test_comma_in_an_unquoted_time() {
	table timestamp,gpu,power '2026-09-21T14:13:2%d,000000000+00:00,%d,%d'
	reads "$CLEAN"
}

test_first_rows_that_all_fail_are_explained() {
	table timestamp,gpu,power '14:13:2%d,%d,%d'
	run 0 smi-parse log
	has err "'14:13:21'"
	has err times_unreadable
	table timestamp,gpu,power '179000000%d,%d,%d,7'
	run 0 smi-parse log
	has err '3 names and the rows have 4 cells'
	has err rows_wider_than_header
}

test_a_lost_time_line_is_not_inherited() {
	lines 1790000000 gpu,power 0,5 1790000001 gpu,power 0,6 'date: write error' gpu,power 0,7 \
		1790000003 gpu,power 0,8
	reads '0,0,5,ok 1,0,6,ok ,0,,bad_time 3,0,8,ok'
}

test_utf16_keeps_a_character_of_two_units() {
	printf 'timestamp,host,gpu,power_w\n1790000000,n\360\237\224\245,0,142\n' >log.csv
	for encoding in UTF-16LE UTF-16BE; do
		iconv -f UTF-8 -t "$encoding" log.csv >wide.csv
		run 0 smi-parse --columns host,power_w wide.csv
		same "$(tail -n 1 out)" "$(printf 'n\360\237\224\245,142')"
	done
}

run_tests

#!/bin/bash
# Logs of cluster monitoring, and the vendors' text for people.
# shellcheck disable=SC2119,SC2016
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/forms.sh
. "$ROOT/tests/cli/forms.sh"
# shellcheck source=tests/cli/runs.sh
. "$ROOT/tests/cli/runs.sh"

# timed FORMAT: prints it for each of the four samples, with its second, GPU and watts.
timed() {
	# shellcheck disable=SC2059
	printf "$1" 1790000000 0 500 1790000000 1 1250 1790000001 0 510 1790000001 1 1260
}

# ticks HEAD FORMAT: for each second its line, HEAD, and FORMAT for each GPU and its watts.
ticks() {
	# shellcheck disable=SC2059
	printf "%s\n$1$2$2" 1790000000 0 500 1 1250 1790000001 0 510 1 1260
}

test_prometheus_text_with_stamps() {
	timed '%s %s %s\n' | awk '{ labels = "{gpu=\"" $2 "\",Hostname=\"n1\",modelName=\"H \\\"200\\\", }\"}"
		print "DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION" labels, 7000, $1 "000"
		print "DCGM_FI_DEV_POWER_USAGE" labels, $3, $1 "000"; print "go_goroutines", 12, $1 "000" }' >log
	reads "$CLEAN"
	same "$(cat err)" ''
	gives host,energy_j 'n1,7 n1,7 n1,7 n1,7'
	head -n -1 log | head -c -8 >part
	mv part log
	gives status 'ok ok ok truncated'
}

test_prometheus_text_in_a_loop_with_several_names_for_power() {
	local second gpu
	for second in 0 1; do
		echo "179000000$second"
		echo '# TYPE gpu_power_usage gauge'
		printf 'gpu_power_usage{gpu_id="%s",gpu_partition_id="0"} 1\n' 0 1
		printf 'gpu_package_power{gpu_id="%s",gpu_partition_id="0"} %s\n' 0 "5${second}0" 1 "12$((5 + second))0"
		for gpu in 0 1; do echo "gpu_average_package_power{gpu_id=\"$gpu\",gpu_partition_id=\"0\"} 0"; done
		echo 'node_power_watts 9000'
	done >log
	reads "$CLEAN"
}

test_series_of_one_gpu_under_other_labels() {
	timed '%s %s %s\n' | awk '{ for (i = 0; i < 3; i++) print "DCGM_FI_DEV_POWER_USAGE{gpu=\"" $2 "\",GPU_I_ID=\"" i "\"}", $3, $1 }' >log
	reads "$CLEAN"
	timed '%s %s %s\n' | awk '{ for (i = 0; i < 2; i++) print "DCGM_FI_DEV_POWER_USAGE{gpu=\"" $2 "\",ip=\"x" i "\"}", $3 + i, $1 }' >log
	run 0 smi-parse log
	has out doubt:shared_device_id
	run 0 smi-parse --host-column ip log
	lacks out doubt
}

test_a_gpu_whose_power_is_never_served_is_missed() {
	ramps | awk -F, 'NR > 1 { print ($2 ? "DCGM_FI_DEV_GPU_TEMP" : "DCGM_FI_DEV_POWER_USAGE") "{gpu=\"" $2 "\"}", $3, $1 }' >log.csv
	judge 1
	json .reasons '["device_absent_from_window"]'
}

test_a_range_query() {
	jq -n '{status: "success", data: {resultType: "matrix", result: [[0, 500], [1, 1250]] | map(. as [$g, $w] |
		{metric: {__name__: "rocm_average_socket_power_watts", card: "\($g)", instance: "n0:8001"},
		values: [[1790000000, "\($w)"], [1790000001, "\($w + 10)"]]})}}' >whole
	local want='0,0,500,ok 0,1,1250,ok 1,0,510,ok 1,1,1260,ok'
	jq -S . whole >log
	reads "$want"
	jq -c 'del(.data.result[].metric.__name__)' whole >log
	refused "give --power-column 'value'"
	reads "$want" --power-column value
	jq -c '.isPartial = true' whole >log
	run 0 smi-parse log
	has out doubt:unread_lines
	head -c -200 whole >log
	run 2 smi-parse log
}

test_omnistats_export() {
	lines metric,rocm_utilization_percentage,rocm_average_socket_power_watts,rocm_average_socket_power_watts \
		instance,n1,n1,n2 card,0,0,1 timestamp,,, '2026-09-21 14:13:20,99,500.0,1250.0' \
		'2026-09-21 14:13:21,98,510.0,1260.0' '2026-09-21 14:13:22,,,'
	reads "$CLEAN"
	gives host,gfx_pct 'n1,99 n2, n1,98 n2,'
}

test_rows_of_name_and_value() {
	{ echo ts,gpu,metric,value,unit && timed '%s,%s,power,%s000,mW\n' | sed 'p; s/power.*/temp,61,C/'; } >log
	reads "$CLEAN"
	gives temp_c '61 61 61 61'
	sed -i 's/,power,/,rail_w,/' log
	run 0 smi-parse log
	has err "give --power-column 'rail_w'"
	reads "$CLEAN" --power-column rail_w
}

test_dcgmi_dmon() {
	ticks '#Entity  TOTEC  POWER\nID  mJ  W\n' 'GPU %s  7000  %s.000\nGPU-I 3  7000  1.000\n' >log
	reads "$CLEAN"
	gives energy_j '7 7 7 7'
	sed -i '/^179/d' log
	reads "$CLEAN" --period 1
}

test_rocm_smis_tables() {
	ticks '=== Concise Info ===\nGPU  Temp   AvgPwr  SCLK  MCLK  Fan  Perf  PwrCap  VRAM%%  GPU%%\n' \
		'%s  39.0c  %s.0W  800Mhz  1600Mhz  0%%  auto  1400.0W  0%%  97%%\n' >log
	reads "$CLEAN"
	lacks err warning
	gives power_cap_w,gfx_pct '1400,97 1400,97 1400,97 1400,97'
	ticks 'Device  Node  IDs  Temp  Power  Partitions  SCLK  MCLK  Fan  Perf  PwrCap  VRAM%%  GPU%%\n  (DID, GUID)\n' \
		'%s  2  0x74a1,  11110  46.0°C  %s.0W  NPS1, SPX, 0  2100Mhz  900Mhz  0%%  auto  750.0W  40%%  99%%\n' >log
	reads "$CLEAN"
	# The cap must not be taken for a reading that is missing.
	sed -i 's/1260.0W/N\/A/' log
	reads '0,0,500,ok 0,1,1250,ok 1,0,510,ok 1,1,,missing'
}

test_rocm_smis_lines() {
	ticks '=== Power Consumption ===\n' 'GPU[%s]\t\t: Average Graphics Package Power (W): %s.0\n' |
		sed '/^GPU/{p; s/Average/Max/; s/: [0-9.]*$/: 1400.0/}' >log
	reads "$CLEAN"
	sed -i 's/1260.0/N\/A (Secondary die)/' log
	reads '0,0,500,ok 0,1,1250,ok 1,0,510,ok 1,1,,secondary'
}

test_nvidia_smis_query() {
	ticks '==============NVSMI LOG==============\nDriver Version : 570.86.15\nAttached GPUs : 2\n' \
		'GPU 00000000:0%s:00.0\n    GPU Power Readings\n        Average Power Draw : N/A\n        Instantaneous Power Draw : %s.00 W\n    Module Power Readings\n        Power Draw : 2000.00 W\n\n' |
		sed 's/^179000000\(.\)/Timestamp       : Mon Sep 21 14:13:2\1 2026/' >log
	gives timestamp,power_w '1790000000,500 1790000000,1250 1790000001,510 1790000001,1260'
	gives gpu '00000000:00:00.0 00000000:01:00.0 00000000:00:00.0 00000000:01:00.0'
}

test_amd_smi_6_0s_text() {
	timed 'TIMESTAMP: %s\nGPU: %s\nPOWER:\n    CURRENT_POWER: %s W\n    POWER_LIMIT: 750000000 W\nLIMIT:\n    CURRENT_POWER: 1 W\n\n' >log
	reads "$CLEAN"
	gives power_cap_w '750 750 750 750'
}

test_mlperf_trainings_meter() {
	lines ':::MLLOG {"time_ms": 1790000000000, "key": "power_measurement_start", "value": null}' \
		':::MLLOG {"time_ms": 1790000000000, "key": "power_reading", "value": 9000.5}' \
		':::MLLOG {"time_ms": 1790000001000, "key": "conversion_eff", "value": 1}' ':::MLLOG {"time_ms": 17900'
	gives kind,power_w,status 'meter,9000.5,ok meter,,malformed' --tz UTC
}

test_an_exporters_log_beside_a_samplers_is_another_view() {
	mkdir r
	bench .
	cp bench.json r
	ramps | tee r/gpu_metrics.csv | awk -F, 'NR > 1 { print "DCGM_FI_DEV_POWER_USAGE{gpu=\"" $2 "\"}", $3, $1 }' >r/dcgm.prom
	run 0 power-window r
	near .metrics.total_gpu_energy_j "$RAMPS_J"
	json .in_doubt false
}

# answer LABELS: of a range query, with 500 W for ten seconds.
answer() {
	jq -nc "{status: \"success\", data: {resultType: \"matrix\", result: [{metric: {$1}, values: [range(11) | [1790000000 + ., \"500\"]]}]}}"
}

test_an_answer_that_gives_no_samples_is_a_lost_host() {
	mkdir job
	answer '__name__: "DCGM_FI_DEV_POWER_USAGE", gpu: "0", Hostname: "a"' >job/alpha.json
	answer 'gpu: "0", Hostname: "b"' >job/beta.json
	run 0 power-window job --window whole
	finding host_without_log .source '["job/beta.json"]'
	echo '{"status":"error","errorType":"timeout","error":"query timed out"}' >failed
	cat job/alpha.json failed >log
	doubted host_without_log
	cat failed job/alpha.json >log
	doubted host_without_log
}

test_two_uuids_under_one_id_are_refused() {
	lines 1790000000 'DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-a"} 350' 'DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-b"} 350'
	refused 'two UUIDs'
	gives gpu,power_w 'GPU-a,350 GPU-b,350' --gpu-column UUID
	lines 1790000000 'DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-a"} 300' 'gpu_package_power{gpu_id="0",gpu_uuid="b"} 400'
	refused 'two UUIDs'
}

test_two_exporters_of_one_gpu() {
	lines 1790000000 'gpu_package_power{gpu_id="0",instance="n1:5000"} 300' 'rocm_average_socket_power_watts{card="0",instance="n1:8001"} 301'
	doubted logs_may_share_gpus
	sed -i s/n1:8001/n2:8001/ log
	undoubted
	local dcgm='DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-a"} 300' triton='nv_gpu_power_usage{gpu_uuid="GPU-a"} 320'
	lines 1790000000 "$dcgm" "$triton" 1790000001 "$dcgm" "$triton"
	reads '0,0,300,ok 1,0,300,ok'
	lines 1790000000 "$triton" "$dcgm" 1790000001 "$triton" "$dcgm"
	reads '0,0,300,ok 1,0,300,ok'
}

test_two_pods_of_one_gpu_under_times_of_printing() {
	loop 2 'for (k = 0; k < 2; k++) print t ".000" k, "DCGM_FI_DEV_POWER_USAGE{gpu=\"0\",pod=\"p" k "\",Hostname=\"n1\"} 300"'
	reads '0,0,300,ok 1,0,300,ok'
}

test_curls_progress_is_no_sample() {
	loop 20 'print t; print "100  8123    0  8123    0     0  1234k      0 --:--:-- --:--:-- --:--:-- 1234k"
		print "DCGM_FI_DEV_POWER_USAGE{gpu=\"0\"} 300"'
	undoubted
}

test_names_of_hosts_on_lines_of_their_own() {
	local reading='print t; print "GPU[0] : Current Socket Graphics Package Power (W): 300"'
	loop 20 "print i % 2 ? \"alpha\" : \"beta\"; $reading"
	doubted shared_device_id
	loop 20 "if (i % 10 == 0) print \"=== node\" i \" ===\"; $reading"
	doubted shared_device_id
	loop 20 "print \"Sampling\"; print \"tick \" i; $reading; print \"Done\""
	undoubted
	loop 60 "if (i % 5 == 0) print i % 2 ? \"prefill\" : \"Server ready\"; $reading"
	undoubted
	loop 20 'if (i % 10 == 0) print "-----\n" (i ? "alpha" : "beta") "\n-----\n#Entity POWER"; print "GPU 0 300"'
	doubted shared_device_id --period 1
}

test_nvidia_smis_text_by_its_own_key_and_from_two_hosts() {
	lines 'Timestamp : 1790000000' 'GPU 00000000:10:00.0' '    GPU Power Readings' \
		'        Average Power Draw : 300 W' '        Instantaneous Power Draw : 310 W'
	gives power_w 300 --power-column 'Average Power Draw'
	gives power_w 310 --power-column 'Instantaneous Power Draw'
	rewrite awk '{ print "n1: " $0; sub(/310/, "410"); print "n2: " $0 }'
	gives host,power_w 'n1,310 n2,410'
}

test_a_model_with_blanks_in_dcgmis_rows() {
	lines '#Entity DVNAM POWER' ID 'GPU 0 Tesla T4 60.0' 'GPU 0 Tesla T4 61.0GPU 0 Tesla T4 62.0' 'GPU 0 A100 63.0'
	reads '0,0,60,ok 1,0,,malformed 2,0,63,ok' --period 1
}

test_names_and_values_with_a_date_and_a_time() {
	lines date,time,gpu,metric,value 2026-09-21,14:13:20,0,power,500 2026-09-21,14:13:21,0,power,510
	reads '0,0,500,ok 1,0,510,ok' --tz UTC
}

run_tests

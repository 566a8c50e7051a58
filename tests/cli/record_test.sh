#!/bin/bash
# power-record under stand-ins for the vendors' tools, and smi-parse --until-covered.
# shellcheck disable=SC2016 # the recorded commands expand their own variables
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/recorders.sh
. "$(dirname "$0")/recorders.sh"

# has_read_all PID FILE
has_read_all() {
	grep -qs "^pos:.$(wc -c <"$2")$" "/proc/$1/fdinfo/"[3-9]
}

# Leaves a PATH with these stand-ins and the tools that they need, and no real sampler.
only() {
	local tool
	mkdir bin
	for tool in power-record sleep date touch "$@"; do
		ln -s "$(type -P "$tool")" bin
	done
}

test_the_folder_is_ready_for_the_analysis() {
	STANDIN='iso notice daemon' TZ=Asia/Seoul run 0 power-record -d a/run sleep 2
	all_gone
	same "$(cat out err)" ''
	same "$(grep -vn '^2' a/run/gpu_metrics.csv)" $'1:timestamp,gpu,vcn_activity,socket_power,total_energy_consumption\r'
	has a/run/gpu_metrics_energy_end.csv '^1,[0-9]+,[0-9]{10}\.'
	json '.pairs | length' 2 a/run/clock.json
	json '[.exit_status, .sampler_restarts]' '[0,0]' a/run/command.json
	TZ=Asia/Seoul run 0 power-window a/run
	json .window_source '"command"'
	near .metrics.avg_total_gpu_power_w 1000
}

test_the_command_keeps_what_it_was_given() {
	local show='cat; echo "$@" "$TZ" "${PYTHONUNBUFFERED-}"; ls /proc/self/fd; echo e >&2; exit 7'
	export TZ=Asia/Seoul AMD_MONITOR_STOP_TIMEOUT_S=0
	run 7 sh -c "$show" sh --help '' <<<hello
	mv out want
	run 7 power-record -d a sh -c "$show" sh --help '' <<<hello
	cmp out want
	same "$(cat err)" e
	env --ignore-signal=HUP,CHLD --block-signal=USR1 grep '^Sig[BI]' /proc/self/status >want
	run 0 env --ignore-signal=HUP,CHLD --block-signal=USR1 power-record -d b grep '^Sig[BI]' /proc/self/status
	cmp out want
	run 127 power-record -d c ./absent
	has err 'absent: cannot run it'
}

test_older_command_lines_are_tried() {
	STANDIN='rocm6 powerless' run 0 power-record -d run --gpus 1 --stop-timeout 0 true
	json .sampler '"amd-smi monitor -p --csv -w 1 -g 1"' run/command.json
	lacks run/gpu_metrics.csv 'socket_power|N/A|^[0-9]+,0,'
	json length 2 run/gpu_metrics_identity.json
	all_gone
}

test_nvidia_smi_is_found() {
	only nvidia-smi
	PATH=$PWD/bin TZ=Asia/Seoul run 0 power-record -d run --interval 0.2 --trace sleep 1
	has err 'rocprofv3 is not on PATH'
	has calls ' -lms 200$'
	TZ=Asia/Seoul run 0 power-window run
	near .metrics.avg_total_gpu_power_w 500
}

test_late_rows_are_waited_for() {
	STANDIN=late run 0 power-record -d run sleep 0.5
	same "$(cat err)" ''
	run 0 power-window run
}

test_teardown_rows_cover_nothing() {
	STANDIN=teardown run 0 power-record -d run --stop-timeout 2 touch ended
	has err "no usable sample after the command's end"
	has err 'GPUs? (0, )?1 ha'
}

test_a_gpu_without_readings_is_not_waited_for() {
	STANDIN=mute run 0 power-record -d run true
	has err 'GPU 1 has no usable sample; name'
	lacks err "command's end"
}

test_a_sampler_that_dies_or_stalls_is_restarted() {
	local fault
	for fault in crash stall; do
		STANDIN=$fault run 0 power-record -d $fault --interval 0.1 --start-timeout 3 \
			sh -c 'touch trip; while [ -e trip ]; do sleep 0.1; done'
		has err 'the sampler (ended: Segmentation fault|fell silent); restarting'
		json '[.sampler_restarts, (.sampler_gaps[] | .end_time_unix > .start_time_unix)]' '[1,true]' $fault/command.json
		same "$(smi-parse --columns power_w,status $fault/gpu_metrics.csv | sort -u | xargs)" '400,ok 600,ok power_w,status'
		same "$(grep -c timestamp $fault/gpu_metrics.csv)" 1
		all_gone
	done
}

test_telemetry_never_fails_the_command() {
	STANDIN=broken run 3 power-record -d broken sh -c 'exit 3'
	has broken/gpu_metrics.skipped 'status 1 \(AttributeError'
	run 1 power-audit broken
	has out AttributeError
	STANDIN=hung run 0 power-record -d hung --start-timeout 0.2 --interval 0.1 true
	has hung/gpu_metrics.skipped 'within --start-timeout'
	all_gone
	touch file
	run 0 power-record -d file/run true
	has err 'without recording'
	only
	PATH=$PWD/bin run 0 power-record -d none touch ran
	has none/gpu_metrics.skipped 'neither amd-smi nor nvidia-smi'
	rm ran
	PATH=$PWD/bin run 2 power-record -d required --require-power touch ran
	[ ! -e ran ]
}

test_a_full_disk_leaves_whole_rows() {
	local sampler='echo timestamp,gpu,power_w; while sleep 0.02; do echo "$(date +%s.%N),0,500"; done'
	(limit_file_size 1 && run 5 power-record -d run --sampler "$sampler" \
		sh -c 'until grep -q "cannot write" err; do sleep 0.1; done; exit 5')
	same "$(tail -c 5 run/gpu_metrics.csv)" ,500
}

test_a_gpu_that_comes_late_is_waited_for() {
	STANDIN=tardy run 0 power-record -d run cp run/gpu_metrics.csv at_start
	has at_start '^[0-9]+,1,.*,600'
}

test_a_silent_gpu_refuses_a_strict_start_and_blocks_no_retry() {
	STANDIN=mute run 2 power-record -d run --require-power touch ran
	has err 'GPU 1 has no usable sample'
	same "$(grep -c -e ' -w ' calls)" 1
	[ ! -e ran ]
	run 0 power-record -d run --require-power touch ran
	[ ! -e run/gpu_metrics.skipped ]
}

test_a_sampler_that_prints_only_errors_is_restarted() {
	STANDIN=errors run 0 power-record -d run --interval 0.1 --start-timeout 3 \
		sh -c 'touch trip; while [ -e trip ]; do sleep 0.1; done; sleep 0.5'
	has err 'fell silent: Driver not loaded'
	lacks run/gpu_metrics.csv 'error|Driver'
	json .sampler_restarts 1 run/command.json
}

test_a_full_folder_is_not_blamed_on_the_sampler() {
	(limit_file_size 0 && exec power-record -d run --sampler 'echo timestamp,gpu,power; exec sleep 60' echo ran) 2>&1 | cat >err
	has err 'the log cannot be written'
	has err '^ran$'
	lacks err 'by hand'
}

test_an_earlier_run_is_kept() {
	mkdir run
	echo old >run/gpu_metrics.csv.gz
	run 2 power-record -d run touch ran
	has err 'an earlier run'
	same "$(echo run/* ran*)" 'run/gpu_metrics.csv.gz ran*'
}

test_a_signal_is_passed_on_and_skips_the_wait() {
	local status=0
	STANDIN=teardown power-record -d run --stop-timeout 600 \
		sh -c 'trap "exit 9" TERM; touch ended; while sleep 0.1; do :; done' &
	await test -e ended
	SECONDS=0
	kill $!
	wait $! || status=$?
	same "$status" 9
	[ "$SECONDS" -lt 20 ]
	json .exit_status 9 run/command.json
	all_gone
}

test_a_signal_before_the_start_runs_nothing() {
	local status=0
	STANDIN=hung power-record -d run touch ran &
	await test -s pids
	kill $!
	wait $! || status=$?
	same "$status" 143
	[ ! -e ran ]
	await all_gone
}

test_a_killed_recorder_leaves_a_log_and_no_process() {
	STANDIN=daemon power-record -d run sh -c 'echo $$ >>pids; exec sleep 600' &
	await test -e run/command.json
	kill -KILL $!
	await all_gone
	json .command_end_time_unix null run/command.json
	same "$(smi-parse --columns status run/gpu_metrics.csv | sort -u | xargs)" 'ok status'
	same "$(find run ! -type f)" run
}

test_a_trace_is_ready_for_attribution() {
	run 0 power-record -d run --trace sleep 1
	has calls '^--kernel-trace --marker-trace'
	run 0 power-attribute --by kernel run
	has out gemm
}

test_nodes_record_side_by_side() {
	local node
	export SLURM_STEP_ID=0
	for node in a:prefill b:decode c:decode; do
		SLURMD_NODENAME=${node%:*} power-record -d run --role "${node#*:}" sleep 2 &
	done
	SLURMD_NODENAME=a SLURM_LOCALID=1 run 0 power-record -d run --role prefill true
	wait
	same "$(sort run/roles.csv | xargs)" 'a,,prefill b,,decode c,,decode host,gpus,role'
	run 0 power-window run
	json '.per_gpu_role | [length, .["a/0"], .["c/1"]]' '[6,"prefill","decode"]'
}

test_usage_errors_run_nothing() {
	local options
	for options in '--interval 0' '--stop-timeout x' '--gpus active' '--gpus 0;ls' '--role x' '-o x' \
		'--gpus 0 --sampler x'; do
		# shellcheck disable=SC2086
		run 2 power-record -d run $options touch ran
	done
	run 2 power-record touch ran
	run 2 power-record -d run
	same "$(echo *)" 'err out'
}

test_until_covered_follows_a_growing_log() {
	smi-parse --until-covered 2026-09-21T14:13:21.5 --timeout 60 log.csv &
	sleep 0.2
	printf '%s\n' timestamp,gpu,power_w 1790000001,{0,1},500 1790000002,0,500 1790000002,1,0 >log.csv
	printf 1790000003,1,5 >>log.csv
	run 1 smi-parse --until-covered 1790000001.5 --timeout 0.3 log.csv
	has err 'GPU 1 has no usable sample'
	kill -0 $!
	echo 00 >>log.csv
	wait $!
	run 1 smi-parse --until-covered 1790000001 --timeout 0 absent.csv
	run 2 smi-parse --until-covered soon log.csv
	run 2 smi-parse --until-covered 1790000001 -
	run 2 smi-parse --timeout 1 log.csv
}

test_until_covered_follows_a_log_that_is_replaced() {
	local how
	printf '%s\n' timestamp,gpu,power_w 1790000005,0,500 >new.csv
	for how in 'cp --remove-destination' cp; do
		printf '%s\n' timestamp,index,temp,power_w 1790000001,{0,1},40,500 >log.csv
		smi-parse --until-covered 1790000004 --timeout 20 log.csv &
		await has_read_all $! log.csv
		$how new.csv log.csv
		wait $!
	done
}

test_an_amd_smi_that_blanks_255_watts_is_asked_to_monitor() {
	STANDIN=later run 0 power-record -d run sleep 2
	json .sampler '"amd-smi monitor -p -t -u -m -v --csv -w 1"' run/command.json
	run 0 power-window run
	near .metrics.avg_total_gpu_power_w 1000
}

run_tests

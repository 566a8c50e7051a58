#!/bin/bash
# power-record in a benchmark's scripts: start and stop, a reused workspace, shared hosts.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/recorders.sh
. "$(dirname "$0")/recorders.sh"

HOST=$(uname -n)

# is_free FOLDER: no recorder lives there.
is_free() {
	[ ! -e "$1/.recorder" ] || flock -n "$1/.recorder" true
}

# A substitution returns only when nobody holds its pipe any more.
test_start_and_stop_bracket_what_lies_between() {
	local said from to
	said=$(STANDIN=late power-record --start -d run 2>&1 7>&1)
	same "$said" ''
	from=$EPOCHREALTIME
	sleep 3
	to=$EPOCHREALTIME
	run 0 power-record --stop -d run --require-power
	same "$(cat out err)" ''
	all_gone
	same "$(find run -name '.*')" ''
	has run/gpu_metrics_energy_end.csv '^1,'
	json "[$from - .command_start_time_unix, .command_end_time_unix - $to] | map(. > 0 and . < 2)" '[true,true]' run/command.json
	run 0 power-window run
	json '[.window_source, .in_doubt]' '["command",false]'
	run 0 power-window run --method counter
	json '.metrics.avg_total_gpu_power_w | . > 600 and . < 1400' true
	run 0 power-window run
	near .metrics.avg_total_gpu_power_w 1000
}

test_neither_call_fails_a_script_unless_power_is_required() {
	run 0 power-record --stop -d run
	has err 'run: .*nothing is being recorded'
	run 2 power-record --stop -d run --require-power
	STANDIN=broken run 0 power-record --start -d run
	has err AttributeError
	has run/gpu_metrics.skipped AttributeError
	STANDIN=broken run 2 power-record --start -d run --require-power
	run 0 power-record --stop -d run
	run 0 power-record --start -d /dev/null/run
	run 2 power-record --start --stop -d run
	run 2 power-record --start -d run true
	run 2 power-record --start --trace -d run
}

test_stop_tells_what_the_recorder_met() {
	STANDIN=teardown power-record --start -d run
	touch trip
	await grep -q restarting run/.recorder
	touch ended
	run 2 power-record --stop -d run --stop-timeout 1 --require-power
	has err 'the sampler ended'
	# On a busy machine the restarted sampler may be too late for GPU 0 as well.
	has err '1 ha(s|ve) no usable sample'
	all_gone
}

test_a_recorder_that_is_never_stopped_ends() {
	power-record --start -d run --max-duration 0.3
	await is_free run
	all_gone
	run 2 power-record --stop -d run --require-power
	has err 'ended at --max-duration'
	run 1 power-window run
	has err 'has no end'
	power-record --start -d gone
	rm -r gone
	await all_gone
	[ ! -e gone ]
}

test_a_killed_recorder_is_told_from_a_live_one() {
	mkdir run
	printf '%s\t\tdetached\n' "$HOST" >run/.recorder
	run 2 power-record --stop -d run --require-power
	has err 'ended before this call'
	same "$(ls -A run)" ''
}

test_an_earlier_run_never_passes_for_one_that_was_not_recorded() {
	power-record -d run sleep 3
	cp run/gpu_metrics.csv first
	run 0 power-record --start -d run
	has err 'give --rotate'
	run 0 power-record --stop -d run
	cmp first run/gpu_metrics.csv
	run 0 power-window run
	json .in_doubt true
	echo kept >run/bench.log
	touch run/trace_12_kernel_trace.csv
	find run -type f ! -name 'bench.log' ! -name 'later*' -printf '%P\n' | sort >recorded
	power-record --rotate -d run sleep 3
	find run/.earlier/1 -type f -printf '%P\n' | sort | cmp - recorded
	cmp first run/.earlier/1/gpu_metrics.csv
	has run/bench.log kept
	for folder in run run/.earlier/1; do
		run 0 power-window "$folder" --window command
		json '[.in_doubt, .observed_gpu_count]' '[false,2]'
	done
	run 0 power-window --recursive run

	same "$(wc -l <out)" 1
}

test_rotation_stops_a_leftover_and_spares_a_running_command() {
	export AMD_MONITOR_STOP_TIMEOUT_S=0
	power-record --start -d run
	run 0 power-record --start -d run
	[ ! -e run/later_run.skipped ]
	run 0 power-record --start --rotate -d run --require-power
	has err 'was stopped'
	power-record --stop -d run --require-power
	all_gone
	power-record --rotate -d run sh -c 'touch began; until [ -e done ]; do sleep 0.1; done' &
	await test -e began
	run 2 power-record --rotate -d run true
	has err 'still being recorded'
	touch 'done'
	wait
	same "$(ls run/.earlier)" $'1\n2'
}

# on NODE JOB ARGUMENT...
on() {
	SLURM_STEP_ID=${STEP:-0} SLURMD_NODENAME=$1 SLURM_JOB_ID=$2 power-record -d run --rotate --stop-timeout 0 "${@:3}"
}

test_the_first_host_moves_the_whole_earlier_job_and_no_peer() {
	on a 1 --role prefill true
	on b 1 --role decode true
	[ ! -e run/.earlier ]
	on a 2 --role prefill --start
	on c 2 --role decode true
	on a 2 --stop
	same "$(cd run && echo * .earlier/*/*)" 'a c roles.csv .earlier/1/a .earlier/1/b .earlier/1/roles.csv'
	same "$(cat run/roles.csv)" $'host,gpus,role\na,,prefill\nc,,decode'
}

test_two_roles_share_a_host() {
	power-record --start -d run --role prefill --gpus 0000:05:00.0 &
	power-record --start -d run --role decode --gpus 15:00.0
	wait
	sleep 3
	run 0 power-record --stop -d run --require-power
	all_gone
	run 0 power-window run
	json '[.in_doubt, .metrics.prefill_avg_power_w, .metrics.decode_avg_power_w]' '[false,400,600]'
}

test_two_roles_may_not_share_a_gpu() {
	power-record --start -d run --role prefill
	run 0 power-record -d run --role decode --gpus 1 sleep 1
	has err 'GPU 1 is being recorded here for prefill'
	power-record --stop -d run --role decode -q
	! is_free "run/$HOST" || fail 'another role was stopped'
	power-record --stop -d run --role prefill
	run 1 power-window run
}

test_a_render_node_names_its_gpu() {
	mkdir -p sys/class/drm/renderD136 sys/devices/0000:15:00.0
	ln -s ../../../devices/0000:15:00.0 sys/class/drm/renderD136/device
	run 0 power-record -d run --sysfs sys --gpus /dev/dri/renderD136 --stop-timeout 0 true
	json '.sampler | endswith(" -g 1")' true run/command.json
	run 2 power-record -d none --gpus 0000:25:00.0 --require-power true
	has err 'lists no GPU at 0000:25:00.0'
}

test_gpus_that_the_command_cannot_see_are_pointed_out() {
	HIP_VISIBLE_DEVICES=1 ROCR_VISIBLE_DEVICES=0,1 run 0 power-record -d run sleep 3
	has err 'HIP_VISIBLE_DEVICES leaves 1 of the 2'
	json .visible_devices '{"ROCR_VISIBLE_DEVICES":"0,1","HIP_VISIBLE_DEVICES":"1"}' run/command.json
	run 1 power-window run --fail-on warning
	has err 'command.json:[0-9]+: warning.*hidden_gpus_included'
	run 0 power-window run/gpu_metrics.csv --window whole
	json .in_doubt true
	run 0 power-window run --gpus 00000000:15:00.0
	lacks err hidden_gpus_included
	near .metrics.avg_total_gpu_power_w 600
	CUDA_VISIBLE_DEVICES=1 run 0 power-record -d one --gpus 1 --stop-timeout 0 true
	same "$(cat err)" ''
}

test_what_is_published_has_uuids_and_no_serial_numbers() {
	power-record -d run --no-serials --stop-timeout 0 true
	! grep -rE 'SN770|": 88' run || fail 'a serial number was stored'
	json '.[1] | [.asic.asic_serial, .board.product_serial]' \
		"[\"N/A\",\"sha256:$(printf SN7701 | sha256sum | cut -c -16)\"]" run/gpu_metrics_identity.json
	json '[.gpu_data[] | [.gpu, .uuid]]' '[[0,"u0"],[1,"u1"]]' run/gpu_metrics_devices.json
	same "$(cat run/power_node.txt)" "$HOST"
}

test_an_address_selects_in_every_place() {
	awk 'BEGIN { print "timestamp, index, pci.bus_id, power.draw [W]"
		for (t = 0; t < 2000; t++) for (g = 0; g < 2; g++)
			printf "%d, %d, 00000000:%dB:00.0, %d W\n", 1790000000 + t, g, g, 300 + 100 * g + t % 2 }' >own.csv
	cut -d, -f1,2,4 own.csv >bare.csv
	cut -d, -f1,3,4 own.csv >named.csv
	echo '[{"gpu": 0, "bdf": "0000:0b:00.0"}, {"gpu": 1, "bdf": "0000:1b:00.0"}]' >id.json
	smi-parse bare.csv --identity id.json >samples.csv
	same "$(tail -n 2 samples.csv | cut -d, -f18 | xargs)" '0000:0b:00.0 0000:1b:00.0'
	local log
	awk -F ', ' 'NR > 1 { printf "DCGM_FI_DEV_POWER_USAGE{gpu=\"%d\",pci_bus_id=\"%s\"} %d %d000\n", $2, $3, $4, $1 }' own.csv >scraped.txt
	for log in scraped.txt own.csv named.csv samples.csv 'bare.csv --identity=id.json'; do
		# shellcheck disable=SC2086
		run 0 power-window $log --window whole --gpus 1B:00.0
		near .metrics.avg_total_gpu_power_w 400.5
	done
	run 1 power-window bare.csv --window whole --gpus 1b:00.0
	has err 'needs --identity'
	printf ',0000:0b:00.0,prefill\n,1,decode\n' >roles.csv
	run 0 power-window own.csv --window whole --roles roles.csv
	near .metrics.prefill_avg_power_w 300.5
}

test_a_cancelled_job_of_two_roles_is_moved_whole() {
	export AMD_MONITOR_STOP_TIMEOUT_S=0
	for _ in cancelled again; do
		power-record --start --rotate -d run --role prefill --gpus 0 --require-power
		power-record --start --rotate -d run --role decode --gpus 1 --require-power
	done
	power-record --stop -d run --require-power
	await all_gone
	same "$(cd run && echo */ .earlier/*/*/)" "$(cd run && echo "$HOST"*/ .earlier/1/"$HOST"*/)"
	same "$(find run -name gpu_metrics.csv | wc -l) $(ls run/.earlier)" '4 1'
}

test_a_new_host_moves_what_another_job_left_running() {
	on a 1 --start
	on b 2 --start --require-power
	on b 2 --stop
	await all_gone
	same "$(cd run && echo * .earlier/*/*)" 'b .earlier/1/a'
}

test_a_host_that_recorded_nothing_is_missed() {
	on a 1 --start
	on b 1 --stop
	on a 1 --stop
	on a 1 --stop
	run 1 power-window run --window whole
	has err 'b/gpu_metrics.skipped.*no recording of this host'
	on a 2 true
	same "$(cd run && echo * .earlier/*/*)" 'a .earlier/1/a .earlier/1/b'
}

test_a_sweep_may_grow_and_its_folders_be_made_beforehand() {
	mkdir -p run/a run/b
	on a 1 true
	[ ! -e run/.earlier ]
	STEP=1 on b 1 true
	STEP=1 on a 1 true
	same "$(cd run && echo */clock.json .earlier/*/*)" 'a/clock.json b/clock.json .earlier/1/a'
}

test_two_workers_of_one_role_share_a_host() {
	power-record --start --rotate -d run --role decode --gpus 0
	power-record --start --rotate -d run --role decode --gpus 1
	sleep 3
	power-record --stop -d run --role decode --gpus 1 --require-power
	power-record --stop -d run --role decode --gpus 0 --require-power
	run 0 power-window run --window whole
	near .metrics.avg_total_gpu_power_w 1000
}

test_a_workspace_keeps_what_is_not_the_recording() {
	export AMD_MONITOR_STOP_TIMEOUT_S=0
	touch gpu_metrics_plot.py roles.csv trace_2024_notes.csv
	power-record --start -d other
	for _ in first again; do
		power-record --start --rotate -d . --require-power
		power-record --stop -d . --require-power
	done
	! is_free other || fail 'another recording was stopped'
	power-record --stop -d other --require-power
	ls gpu_metrics_plot.py roles.csv trace_2024_notes.csv
	same "$(ls .earlier)" 1
}

test_a_span_or_a_result_of_an_earlier_job_is_in_doubt() {
	power-record --start -d run
	sleep 2
	power-record --start -d run
	sleep 1
	power-record --stop -d run
	run 0 power-window run
	json .in_doubt true
	has err 'called again'
	run 0 power-window run --window whole
	json .in_doubt false
	jq '{duration: (.command_end_time_unix - .command_start_time_unix), completed: 1,
		total_input_tokens: 1, total_output_tokens: 1}' run/command.json >run/result.json
	run 0 power-window run
	lacks err result_predates_recording
	touch -d '1 minute ago' run/result.json
	run 0 power-window run
	has err 'result.json.*result_predates_recording'
}

test_a_stop_during_the_start_is_heard() {
	STANDIN=late power-record --start -d run &
	await test -e run/.recorder
	timeout 60 power-record --stop -d run --stop-timeout 0
	wait
	await all_gone
}

test_a_role_or_a_host_of_a_like_name_is_missed_too() {
	on a-2 1 --role prefill --start
	on a-2 1 --role prefill --stop
	on a 1 --stop
	on a-2 1 --role decode --stop
	same "$(echo run/*/*.skipped)" 'run/a-2-decode/gpu_metrics.skipped run/a/gpu_metrics.skipped'
}

run_tests

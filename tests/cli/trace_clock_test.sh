#!/usr/bin/env bash
# How trace-normalize finds the wall clock, and which GPU an agent is.
# shellcheck source=tests/cli/trace_lib.sh
. "$(dirname "$0")/trace_lib.sh"

test_without_a_clock_times_stay_as_they_are() {
	kernel_trace "k 10 20" >t.csv
	run 0 trace-normalize t.csv
	same "$(starts) $(clocks)" "10 boottime"
	has err 'clock-offset-ns.*clock_unknown'
}

test_each_host_takes_the_nearest_clock() {
	mkdir -p run/a run/b
	kernel_trace "k 10 20" | tee run/a/7_kernel_trace.csv >run/b/7_kernel_trace.csv
	clock_json a "1790000000000000000 0" >run/clock.json
	clock_json b.example "1790000000000000005 1" >run/b/clock.json
	run 0 trace-normalize run
	same "$(starts)" "1790000000000000010 1790000000000000014"
	lacks err warning
	rm run/b/clock.json
	run 0 trace-normalize run
	has err "host a's.*clock_from_elsewhere"
}

test_an_option_overrides_the_clock_beside_the_trace() {
	run 0 trace-normalize "$TRACES/rocprofv3" --clock <(clock_json n "1780000000000000000 5000000000000")
	same "$(starts | cut -d' ' -f1)" 1780000000000001000
}

test_a_step_between_pairs_is_reported() {
	kernel_trace "k 10 20" >t.csv
	clock_json n "1790000000000000000 0" "1790000060000000900 60000000000" >clock.json
	run 0 trace-normalize t.csv
	lacks err warning
	clock_json n "1790000000000000000 0" "1790000062500000000 60000000000" >clock.json
	run 0 trace-normalize t.csv
	has err 'by 2.500000 s.*clock_pairs_disagree'
}

test_a_clock_of_another_boot_is_suspected() {
	kernel_trace "k 10 20" >t.csv
	clock_json n "1790000000000000000 86400000000000" >clock.json
	run 0 trace-normalize t.csv
	has err '86400 s away.*clock_from_elsewhere'
}

test_bad_clocks_are_refused() {
	kernel_trace "k 10 20" >t.csv
	echo '{"pairs": [{"realtime_ns": 1790000000000000000}]}' >c.json
	run 2 trace-normalize t.csv --clock c.json
	has err 'c.json:1: .*boottime_ns'
	run 2 trace-normalize t.csv --clock t.csv
	run 2 trace-normalize t.csv --clock absent
	run 2 trace-normalize t.csv --clock c.json --clock-offset-ns 1
	run 2 trace-normalize t.csv --clock-offset-ns -11
	run 2 trace-normalize t.csv --clock-offset-ns 1.5
}

# Agents 2, 3 and 4 are on buses 75, 05 and 65.
test_gpus_are_ranked_by_address() {
	run 0 trace-normalize "$TRACES/rocprofv3"
	same "$(gpus)" "2 2 2 0"
	has err gpu_ranked_by_pci
	has err 'nothing from GPU 1;'
}

# By their addresses, agents 2, 3 and 4 are GPUs 0, 1 and 2.
test_gpus_that_ran_nothing_are_named() {
	printf '%s\n' Node_Id,Logical_Node_Id,Agent_Type,Location_Id,Domain \
		0,0,CPU,0,0 1,1,CPU,0,0 2,2,GPU,256,0 3,3,GPU,512,0 4,4,GPU,768,0 >trace_agent_info.csv
	kernel_trace "k 10 20 Agent 3" >trace.csv
	run 0 trace-normalize trace.csv
	same "$(gpus)" 1
	has err 'nothing from GPUs 0, 2;.*gpus_without_kernels'
	kernel_trace "k 10 20 Agent "{2,3,4} >trace.csv
	run 0 trace-normalize trace.csv
	same "$(gpus)" "0 1 2"
	lacks err gpus_without_kernels
}

test_the_identity_decides() {
	cp -r "$TRACES/rocprofv3" run
	echo '[{"gpu": 6, "bdf": "0000:75:00.0", "uuid": "a"}]' >id.json
	run 0 trace-normalize run --identity id.json
	same "$(gpus)" "6 6 6 "
	has err '0000:05:00.0.*gpu_not_in_identity'
	mv id.json run/gpu_metrics_identity.json
	run 0 trace-normalize run
	same "$(gpus)" "6 6 6 "
}

test_the_map_overrides_by_agent_or_address() {
	run 0 trace-normalize "$TRACES/rocprofv3" --gpu-map 'Agent 2=7,05:00.0=4'
	same "$(gpus)" "7 7 7 4"
	lacks err gpu_map_unused
	run 0 trace-normalize "$TRACES/rocprofv3" --gpu-map 2=7,33=4
	has err '33=4.*gpu_map_unused'
	for map in 2 2= =1 2=x 2=1,2=3 2=1=3; do
		run 2 trace-normalize "$TRACES/rocprofv3" --gpu-map $map
		has err gpu-map
	done
}

test_an_index_alone_gives_no_gpu() {
	kernel_trace "k 10 20 GPU 0" >t.csv
	run 0 trace-normalize t.csv
	same "$(gpus)" ""
	has err 'gpu-map.*gpu_unknown'
	run 0 trace-normalize t.csv --gpu-map 0=4
	same "$(gpus)" 4
}

test_each_spelling_of_an_agent_has_its_own_meaning() {
	printf '%s\n' Node_Id,Logical_Node_Id,Agent_Type,Location_Id,Domain \
		0,0,CPU,0,0 2,1,GPU,512,0 5,2,GPU,256,0 >trace_agent_info.csv
	kernel_trace "k 10 20 2" "k 10 20 Agent 1" "k 10 20 Agent 5" "k 10 20 GPU 1" >trace.csv
	run 0 trace-normalize trace.csv
	same "$(gpus)" "1 1 0 0"
	has err 'only some of the host.s GPUs.*gpu_rank_in_doubt'
	lacks err 'KFD node'
	kernel_trace "k 10 20 Agent 2" >trace.csv
	run 0 trace-normalize trace.csv
	same "$(gpus)" 0
	has err 'KFD node.*agent_index_assumed'
	echo 6,3,GP >>trace_agent_info.csv
	run 2 trace-normalize trace.csv
	has err 'agent_info.csv:5: .*cut'
}

test_a_clock_without_a_name_cannot_serve_two_hosts() {
	mkdir a b
	kernel_trace "k 10 20" >a/7_kernel_trace.csv
	kernel_trace "k 30 40" >b/8_kernel_trace.csv
	clock_json "" "1790000000000000000 0" >clock.json
	run 0 trace-normalize .
	has err 'hosts a and b .*clock_from_elsewhere'
	cp clock.json b
	run 0 trace-normalize .
	lacks err warning
}

test_a_clock_read_at_the_end_of_a_long_run_is_its_own() {
	kernel_trace "k 10 20" "k 7200000000000 7200000000010" >t.csv
	clock_json n "1790000000000000000 7201000000000" >clock.json
	run 0 trace-normalize t.csv
	lacks err warning
}

# By rank, agent 3 would be GPU 0.
test_a_rank_does_not_share_a_gpu_with_the_map() {
	run 0 trace-normalize "$TRACES/rocprofv3" --gpu-map 2=00
	same "$(gpus)" "0 0 0 "
	has err gpu_unknown
}

run_tests

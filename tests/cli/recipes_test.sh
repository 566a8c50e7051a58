#!/bin/bash
# The commands of gpw-guide(7) and gpw-pipelines(7), as they are printed, and the GitHub Action's script.
# shellcheck disable=SC2016 # the stand-ins expand their own variables
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/runs.sh
. "$(dirname "$0")/runs.sh"
# shellcheck source=tests/cli/recorders.sh
. "$(dirname "$0")/recorders.sh"

export GITHUB_STEP_SUMMARY=summary GITHUB_OUTPUT=outputs

# recipe HEADING [N]: saves the nth display under it as the script "recipe".
recipe() {
	awk -v heading=".Ss $1" -v want="${2:-1}" '
		/^\.S[sh]/ { under = $0 == heading }
		/^\.Ed/ { inside = 0 }
		inside { sub(/\\e$/, "\\"); print }
		under && /^\.Bd/ { inside = ++n == want }' "$ROOT"/man/gpw-{guide,pipelines}.7 >recipe
	[ -s recipe ]
}

# stand_in NAME SCRIPT
stand_in() {
	mkdir -p bin
	printf '#!/bin/bash\n%s\n' "$2" >"bin/$1"
	chmod +x "bin/$1"
	PATH=$PWD/bin:$PATH
}

# A client that runs for 3 s, and prints its result. The stand-in GPUs draw 1000 W.
CLIENT='from=$EPOCHREALTIME; sleep 3; jq -n "{benchmark_start_time_unix: $from,
	benchmark_end_time_unix: ($from + 3), duration: 3, completed: 1, total_input_tokens: 10,
	total_output_tokens: 1500, max_concurrency: ${1:-1}}"'

test_inferencex() {
	recipe InferenceX
	stand_in client "$CLIENT"
	echo 'start_gpu_monitor; client >c1.json; stop_gpu_monitor; echo {} >agg_c1.json; aggregate_power c1 2' >>recipe
	for step in "" 0; do
		SLURM_STEP_ID=$step run 0 bash -e recipe
		json '[.power_valid, .joules_per_output_token, .power_audit.source]' '[1,2,"power_validation_c1.json"]' agg_c1.json
	done
	all_gone
	STANDIN=broken run 0 bash -e recipe
	json '[.power_valid, .power_invalid_reasons]' '[0,["telemetry_file_missing"]]' agg_c1.json
}

test_gpu_goblin() {
	export OUT_DIR=goblin STEPS=10 GOBLIN_GPU_ID=1 USER_SCRIPT=train.py
	mkdir goblin
	log 4 'g == 1 && t > 10 && t <= 50 ? 700 : 130' | sed 1s/socket_power/power_usage/ >goblin/amd_smi.csv
	echo '{"metadata": {"tokens_per_sec": 1, "n_steps": 10}}' >goblin/torch_profile.json
	printf 'Kernel_Name,Start_Timestamp,End_Timestamp\ngemm,100,400\n' >goblin/trace.csv
	touch goblin/amd_smi.err
	recipe 'GPU Goblin'
	run 0 bash -e recipe
	has out '^VALID, BUT IN DOUBT: .* on 1 GPU, 2\.(79|80). kJ per step'
	log 4 97 | sed 1s/socket_power/gfx/ >goblin/amd_smi.csv
	run 1 bash -e recipe
	has out power_column_missing
	rm -r goblin
	stand_in python 'sleep 3'
	recipe 'GPU Goblin' 2
	run 0 bash -e recipe
	run 0 power-window goblin
	near .metrics.avg_total_gpu_power_w 600
}

test_atom() {
	stand_in client "$CLIENT"
	printf '#!/bin/sh\nfor c in 4 8; do client $c >results/pd-atom-m-1p1d-isl1-osl1-conc$c-1.json; done\n' >sweep.sh
	chmod +x sweep.sh
	recipe ATOM
	run 0 bash -e recipe
	has summary '2 valid'
	json '[.[] | select(.unit | test("output")) | .value]' '[0.5,0.5]' energy.json
}

test_vllm_on_buildkite() {
	stand_in vllm "sleep 3; echo '{\"duration\": 3, \"completed\": 1, \"total_input_tokens\": 10,
		\"total_output_tokens\": 1500}' >run/vllm-infqps.json"
	stand_in buildkite-agent 'cat >annotation'
	recipe 'vLLM on Buildkite'
	# The stand-in's constant watts are rightly warned of.
	sed -i 's/ --fail-on warning//' recipe
	MODEL=m run 0 bash -e recipe
	has out '^VALID.* 2\.[0-9]* J per output token'
	has annotation 'J/output token|per output token'
}

# a_run FOLDER WATTS [FILTER...]
a_run() {
	mkdir -p "$1"
	(cd "$1" && bench . && log 2 "$2 + n" | "${@:3}" >gpu_metrics.csv)
}

# action STATUS [VARIABLE=VALUE...]
action() {
	rm -f summary outputs
	run "$1" env GPW_RUNS=runs "${@:2}" "$ROOT/tools/action/run.sh"
}

test_the_action_passes_each_input_through_the_environment() {
	local yml=$ROOT/tools/action/action.yml
	sed -n '/^inputs:/,/^outputs:/s/^  \([a-z-]*\):$/\1/p' "$yml" | sort >inputs
	sed -n 's/^ *\(GPW_[A-Z_]*\): \${{ inputs\.\([a-z-]*\) }}$/\1 \2/p' "$yml" >passed
	cut -d ' ' -f 2 passed | sort | diff - inputs
	same "$(grep -c 'inputs\.' "$yml")" "$(wc -l <inputs)"
	grep -oE 'GPW_[A-Z_]+' "$ROOT/tools/action/run.sh" | sort -u | diff - <(cut -d ' ' -f 1 passed | sort)
	recipe 'GitHub Actions'
	sed -n '/^- if/q; s/^    \([a-z-]*\):.*/\1/p' recipe | sort | comm -23 - inputs >unknown
	same "$(cat unknown)" ''
}

test_the_action_reports_and_gates() {
	local i
	for i in 1 2 3; do
		a_run "runs/$i" "$((600 + i))" cat
		a_run "lower/$i" "$((500 + i))" cat
	done
	action 0
	has summary '3 valid'
	has gpw-report/energy.html '<svg'
	same "$(cat outputs)" $'page=gpw-report/energy.html\nfeed=gpw-report/benchmark.json'
	action 0 GPW_RUNS=lower GPW_BASE=runs
	action 1 GPW_BASE=lower
	has out '^::error title=gpw::The energy regressed'
	has summary REGRESSION
	action 0 GPW_BASE=lower GPW_COMPARE_OPTIONS=$'--margin\n 50\n'
	action 0 GPW_BASE=lower/1
	has out '^::warning title=gpw::The runs cannot tell'
	action 2 GPW_BASE=absent
	has summary '3 valid'
	action 1 GPW_OPTIONS=--expected-num-gpus=8
	has outputs '^feed=$'
	action 0 GPW_OPTIONS=--expected-num-gpus=8 GPW_FAIL_ON=never
	action 2 GPW_FAIL_ON=often
	action 2 GPW_RUNS=absent
	touch runs/1/node2.skipped
	action 1
	action 0 GPW_FAIL_ON=error
}

test_the_action_shows_the_worst_and_counts_the_rest() {
	local i
	for i in $(seq 12); do
		a_run "runs/$i" "$((500 + 10 * i))" cell 30 0 N/A
	done
	a_run runs/z 500 head -n 40
	action 1
	grep '^::error' out >errors
	same "$(wc -l <errors)" 10
	has errors 'runs/z/.*benchmark_window_not_bracketed'
	has errors 'runs/12/'
	lacks errors 'runs/1/'
	tail -n 1 errors >last
	has last '::5 more of this severity are left out'
}

test_the_actions_inputs_stay_text() {
	local name=$'-$(touch pwned) `touch pwned`;\n::error::x'
	a_run "./$name/r" 500 cell 30 0 N/A
	action 1 GPW_RUNS="$name" GPW_OPTIONS='--label=a=$(touch pwned) *' GPW_OUTPUT='$(touch pwned)'
	[ ! -e pwned ]
	[ -s '$(touch pwned)/energy.html' ]
	lacks out '^::error::x'
	action 2 GPW_OUTPUT=$'a\nfeed=b'
}

test_an_array_can_be_throttled() {
	stand_in sbatch 'echo "$@" >asked; exit 1'
	run 2 "$ROOT/tools/gpw-slurm.sh" -w work -n 64 -t 8 power-window runs
	has asked ' --array=0-63%8 '
	run 2 "$ROOT/tools/gpw-slurm.sh" -t 0 power-window runs
	has err 'whole number from 1'
}

# follow STATUS HEADING [N]
follow() {
	recipe "$2" "${3:-1}"
	run "$1" bash -e -o pipefail recipe
}

test_the_guide_measures_a_benchmark() {
	stand_in client "$CLIENT"
	printf '#!/bin/sh\nclient >"$1"\n' >benchmark.sh
	chmod +x benchmark.sh
	follow 0 'Measure a benchmark'
	has out '^VALID.* 3000.0 J'
	has out '^  Error'
	follow 0 'Measure a benchmark' 2
	same "$(cat out)" 2
	has report.html '<svg'
}

# guide_run LOG RESULT WATTS [CONCURRENCY]: four GPUs for 80 s, and 1000 tokens in 60 s of that.
guide_run() {
	mkdir -p "$(dirname "$1")" "$(dirname "$2")"
	awk "BEGIN { srand(1); print \"timestamp,gpu,socket_power\"; for (t = 0; t <= 80; t++) for (g = 0; g < 4; g++) {
		noise = int(rand() * 9); print 1790000000 + t \",\" g \",\" ($3) } }" >"$1"
	jq -n "{benchmark_start_time_unix: 1790000010, benchmark_end_time_unix: 1790000070, duration: 60, completed: 1,
		total_input_tokens: 10, total_output_tokens: 1000, max_concurrency: ${4:-1}}" >"$2"
}

test_the_guide_settles_a_doubtful_run() {
	local task='Understand an invalid or doubtful run'
	guide_run run/gpu_metrics.csv run/result.json 'g > 1 ? 130 + g : t == 30 && !g ? "N/A" : 600 + noise'
	follow 1 "$task"
	has out invalid_power_sample
	follow 0 "$task" 2
	has out '^VALID, BUT IN DOUBT'
	has out idle_gpus_included
	follow 0 "$task" 3
	same "$(grep -o '^VALID.* on . GPUs' out | grep -v DOUBT | grep -o '. GPUs' | xargs)" '2 GPUs 4 GPUs'
}

test_the_guide_reanalyses_an_archive() {
	local c
	for c in 1 2 4; do
		guide_run "runs/$c/gpu_metrics.csv" "runs/$c/result.json" "600 + $c + noise" "$c"
		guide_run "data/750W/smi/c$c.csv" "data/750W/client/r$c.json" "700 + $c + noise" "$c"
		guide_run "data/500W/smi/c$c.csv" "data/500W/client/r$c.json" "348 + $c + noise" "$c"
	done
	tar -czf runs.tar.gz runs
	follow 0 'Reanalyse an archive'
	same "$(jq -sc 'map(.power_valid)' results.jsonl)" '[true,true,true]'
	follow 0 'Reanalyse an archive' 2
	has out '500W.* -(49|50)\.'
}

test_the_guide_gates_a_pull_request() {
	local i
	for i in 1 2 3; do
		guide_run "runs/main/$i/gpu_metrics.csv" "runs/main/$i/result.json" "600 + $i + noise"
		guide_run "runs/branch/$i/gpu_metrics.csv" "runs/branch/$i/result.json" "660 + $i + noise"
	done
	follow 1 'Gate a pull request'
	has summary REGRESSION
}

test_the_guide_reads_an_odd_log() {
	awk 'BEGIN { print "when,unit_no,draw"; for (t = 10; t <= 50; t++) for (g = 0; g < 2; g++)
		printf "2026-09-21 23:13:%d,%d,%d\n", t, g, 400000 + 200000 * g + (t % 2 ? 3000 : -3000) * (g + 1) }' >odd.csv
	recipe 'Read an odd log'
	bash recipe >out 2>&1 || true
	has out '--power-column|--time-column|draw'
	follow 0 'Read an odd log' 2
	has out '^VALID.* 40000.0 J in 40 s on 2 GPUs'
	has samples.csv '^1789999990,'
}

run_tests

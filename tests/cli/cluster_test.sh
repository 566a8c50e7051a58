#!/bin/bash
# Several hosts: their roles and their clocks.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/runs.sh
. "$(dirname "$0")/runs.sh"

# Over the 40 s, host a draws 461 W and 691.5 W, and b 100 W and 200 W.
two_hosts() {
	ramps >a.csv
	log 2 '100 * (g + 1)' >b.csv
	bench .
}

cluster() {
	run "$1" power-window a.csv b.csv --bench-result bench.json "${@:2}"
}

test_roles_split_the_energy() {
	two_hosts
	printf 'a,prefill\nb,decode\n' >roles.csv
	cluster 0 --roles roles.csv
	near .metrics.prefill_gpu_energy_j "$RAMPS_J"
	near .metrics.prefill_avg_power_w 576.25
	near .metrics.prefill_joules_per_input_token 11.525
	near .metrics.decode_gpu_energy_j 12000
	near .metrics.decode_avg_power_w 150
	near .metrics.decode_joules_per_output_token 12
	json '.per_gpu_role["b/1"]' '"decode"'
	run 0 power-audit a.csv b.csv --bench-result bench.json --roles roles.csv
	has out 'Decode +12000.0 J'
	echo '{}' >agg.json
	cluster 0 --roles roles.csv --agg-result agg.json
	near .decode_gpu_energy_j 12000 agg.json
	cluster 0 --agg-result agg.json
	lacks agg.json decode
}

test_roles_by_gpu_with_or_without_a_header() {
	local rows
	two_hosts
	for rows in 'host,gpus,role\na,"0,1",prefill\nb,0,prefill\nb,1,decode' \
		'a,0-1,prefill\nb,0,prefill\nb,1,decode' 'a,0,1,prefill\nb,0,agg\nb,1,Decode' \
		'role,host,gpu\nprefill,a,\nprefill,b,0\ndecode,b,1'; do
		printf '%b\n' "$rows" >roles.csv
		cluster 0 --roles roles.csv
		near .metrics.decode_gpu_energy_j 8000
	done
}

test_roles_must_fit_the_logs() {
	two_hosts
	printf 'a,prefill\nb,0,decode\n' >roles.csv
	cluster 1 --roles roles.csv
	finding gpu_without_role '[.gpu, .joules_at_stake]' '[["b/1",8000]]'
	cluster 0 --roles roles.csv --gpus a/0,a/1,b/0
	printf 'a,prefill\nb,decode\nc,decode\n' >roles.csv
	cluster 1 --roles roles.csv
	finding role_matches_no_gpu .line '[3]'
	printf 'a,prefill\nb,0-2,decode\n' >roles.csv
	cluster 1 --roles roles.csv
	finding role_matches_no_gpu .line '[2]'
}

test_a_bad_roles_file_is_refused_at_its_line() {
	local row
	two_hosts
	for row in b,cooking a,0,decode b,3-1,decode decode; do
		printf 'a,prefill\n%s\n' "$row" >roles.csv
		cluster 2 --roles roles.csv
		has err roles.csv:2:
	done
	cluster 2 --roles absent.csv
}

test_gpus_are_peers_only_within_a_role() {
	log 4 '600 + n' >a.csv
	log 1 '150 + n / 10' >b.csv
	bench .
	cluster 0
	warnings '["idle_gpus_included"]'
	printf 'a,prefill\nb,decode\n' >roles.csv
	cluster 0 --roles roles.csv
	warnings '[]'
	log 1 '400 + n' >b.csv
	cluster 0
	warnings '["outlier_gpu"]'
	cluster 0 --roles roles.csv
	warnings '[]'
}

test_an_offset_moves_one_hosts_times() {
	two_hosts
	log 1 '400 + 2 * t' >b.csv
	cluster 0 --host-offset b=-2.5
	near '.per_gpu_energy_j["b/0"]' $((466 * 40))
	near '.per_gpu_energy_j["a/0"]' $((461 * 40))
	json .rules.host_offsets '["b=-2.5"]'
	cluster 2 --host-offset c=1
	has err "'c', which no log has"
	cluster 2 --host-offset b=soon
}

# host SEED LATE_S WATTS: 300 s of one GPU. WATTS is in t and job, a load that all hosts share.
host() {
	awk -v t0="$T0" -v seed="$1" -v late="$2" "BEGIN {
		print \"timestamp,gpu,socket_power\"
		for (t = -30; t <= 330; t++) {
			shared = (shared + 7) * 16807 % 2147483647
			seed = (seed + 7) * 16807 % 2147483647
			if (shared % 6 == 0) job = shared % 300
			if (seed % 6 == 0) own = seed % 300
			print t0 + t + late \",0,\" 400 + ($3) + seed % 17
		}
	}"
}

skew() {
	run 0 power-window ./?.csv --start "$T0" --end $((T0 + 300)) "$@"
}

test_a_skewed_clock_is_suspected_and_the_hint_mends_it() {
	host 1 0 job >a.csv
	host 2 7 job >b.csv
	skew
	finding clock_skew_suspected '.hint | split(" ") | last' '["b=-7"]'
	skew --host-offset b=-3
	finding clock_skew_suspected '.hint | split(" ") | last' '["b=-7"]'
	skew --host-offset b=-7
	warnings '[]'
}

test_the_host_that_is_alone_gets_the_blame() {
	host 1 -12 job >a.csv
	host 2 0 job >b.csv
	host 3 0 job >c.csv
	skew
	finding clock_skew_suspected '.hint | split(" ") | last' '["a=12"]'
}

test_other_loads_raise_no_suspicion_of_skew() {
	local watts
	for watts in 0 own '(t + 40) % 20 < 10 ? 0 : 300' '200 * sin(t / 9)' 't > 100 ? 300 : 0' t; do
		host 1 0 "$watts" >a.csv
		host 2 7 "$watts" >b.csv
		skew
		finding clock_skew_suspected .gpu '[]'
	done
	host 1 0 job >a.csv
	host 2 1 job >b.csv
	skew
	warnings '[]'
}

run_tests

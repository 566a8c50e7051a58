#!/bin/bash
# power-sample, on stand-ins for sysfs and NVML, and as the recorder's last resort.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/recorders.sh
. "$(dirname "$0")/recorders.sh"
# shellcheck source=tests/cli/sysfs.sh
. "$(dirname "$0")/sysfs.sh"

sample() {
	run 0 power-sample --sysfs sys --count 1 "$@"
}

# cells NAME...: those columns of out, a row to a word.
cells() {
	awk -F, -v names="$*" 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; n = split(names, name, " "); next }
		{ for (i = 1; i <= n; i++) printf "%s%s", (i > 1 ? "," : NR > 2 ? " " : ""), $(at[name[i]]) }' out
}

test_each_revision_gives_power_and_the_counter() {
	local revision
	for revision in 3 4 5 6 7 8 9; do
		card "${revision}5" "$revision" 255 $((revision * 1000000))
		sample --gpus "${revision}5:00.0"
		same "$(cells gpu power_w energy_j gfx_pct gfx_clock_mhz temp_c power_cap_w pci)" \
			"$((revision - 3)),255,${revision}000000,77,2100,,1400,0000:${revision}5:00.0"
		same "$(cat err)" ''
	done
	sample --gpus 0 --gpus 5-6
	same "$(cells gpu sensor_lag_s)" '0,1.6 5, 6,'
	has out '^timestamp,.*,pci$'
	smi-parse out --columns gpu,energy_j,sensor_lag_s | has - '^0,3000000,1.6$'
}

test_a_table_that_cannot_be_trusted_gives_way_to_hwmon() {
	local spoil
	for spoil in '3 1 10' '2 1 2' '0 2 100' '0 2 400' '10 2 900' '10 2 65535'; do
		card 05 5 480
		# shellcheck disable=SC2086
		poke "$CARD/gpu_metrics" $spoil
		sample --count 2 --interval 0.001
		same "$(cells power_w energy_j gfx_pct)" '480,, 480,,'
		same "$(grep -c 'no energy counter' err)" 1
	done
}

test_a_counter_of_32_bits_is_left_out() {
	card 05 3 36 60000
	mv "$HWMON/power1_input" "$HWMON/power1_average"
	sample
	same "$(cells power_w energy_j)" 36,
}

test_a_second_die_is_spoken_for_and_a_dead_card_is_not() {
	card 05 3 0 0
	sample
	same "$(cells status power_w)" ok,0
	echo 0x740c >"$CARD/device"
	rm "$HWMON/power1_input"
	sample
	same "$(cells status power_w)" secondary,
}

test_boards_that_share_an_id_get_none() {
	local pair
	for pair in 05:5e0c41d277aa4c11 15:5e0c41d277aa4c11 25:9f0c41d277aa4c11 35:0000000000000000; do
		card "${pair%:*}" 5 400
		echo "${pair#*:}" >"$CARD/unique_id"
	done
	sample
	same "$(cells gpu uuid)" '0, 1, 2,GPU-9f0c41d277aa4c11 3,'
}

test_a_failed_read_is_a_missing_row_and_the_next_may_work() {
	card 05 5 480
	power-sample --sysfs sys --interval 0.02 >live 2>err &
	await grep -q ,ok, live
	mv "$HWMON/power1_input" away
	await grep -q ,missing, live
	echo 481000000 >away
	table "$CARD/gpu_metrics" 5 481 9000000
	mv away "$HWMON/power1_input"
	await grep -q ,481,ok, live
	kill $!
	lacks live ',0,(ok|missing)'
	has err 'GPU 0 gives no power'
}

# A sleep of one interval after each tick would never give a shorter step. On a grid, the step
# after a tick that came late is shorter.
test_ticks_keep_to_one_grid() {
	card 05 5 480
	sample --count 40 --interval 0.02
	same "$(wc -l <out)" 41
	awk -F, 'NR == 2 { first = $1 } NR > 2 { shorter += $1 - last < 0.02 } { last = $1 }
		END { exit !(shorter && last - first > 0.7) }' out
}

# zone FOLDER NAME MICROJOULES
zone() {
	mkdir -p "sys/class/powercap/$1"
	echo "$2" >"sys/class/powercap/$1/name"
	echo "$3" >"sys/class/powercap/$1/energy_uj"
	echo 65000000000 >"sys/class/powercap/$1/max_energy_range_uj"
}

# counter_goes_to MICROJOULES PATTERN
counter_goes_to() {
	echo "$1" >next
	mv next sys/class/powercap/intel-rapl:0/energy_uj
	await grep -Eq "$2" out
}

test_rapl_wraps_and_never_gives_zero_watts() {
	card 05 5 480
	zone intel-rapl:0 package-0 64998000000
	zone intel-rapl:0:0 core 1
	zone intel-rapl-mmio:0 package-0 1
	zone intel-rapl:1 psys 1
	power-sample --sysfs sys --cpu --interval 0.05 >out &
	await grep -q ,cpu, out
	counter_goes_to 3000000 'package-0,[0-9.]+,ok,5,'
	counter_goes_to 2000000 ,cpu,
	await sh -c 'grep ,cpu, out | tail -n 1 | grep -q ,missing,0,'
	kill $!
	same "$(cut -d, -f3 out | sort -u | xargs)" '0 gpu package-0'
	same "$(grep -c 'package-0,[0-9]' out)" 1
}

test_a_counter_that_cannot_be_read_says_so() {
	card 05 5 480
	zone intel-rapl:0 package-0 1
	chmod 0 sys/class/powercap/intel-rapl:0/energy_uj
	local as_user=()
	[ "$(id -u)" -ne 0 ] || as_user=(setpriv --bounding-set '-dac_override,-dac_read_search')
	run 0 "${as_user[@]}" power-sample --sysfs sys --cpu --count 2 --interval 0.01
	has err 'energy_uj: only root may read'
	same "$(cells status power_w)" 'ok,480 missing, ok,480 missing,'
}

test_graces_meters_are_kinds_of_their_own() {
	local i=0 meter
	card 05 5 480
	for meter in Module:700 Grace:90 CPU:60 SysIO:5; do
		mkdir -p "sys/class/hwmon/hwmon$((++i))/device"
		echo "${meter%:*} Power Socket 0" >"sys/class/hwmon/hwmon$i/device/power1_oem_info"
		echo "${meter#*:}000000" >"sys/class/hwmon/hwmon$i/device/power1_average"
	done
	power-record -d run --interval 0.1 --sampler 'power-sample --sysfs sys --cpu' sleep 1
	run 0 power-window run
	json '[.in_doubt, (.metrics | .avg_total_gpu_power_w, .avg_total_cpu_power_w, .avg_total_module_power_w)]' '[false,480,90,700]'
}

test_nvml_gives_instant_power_in_pci_order() {
	read -ra cc <<<"${CC:-cc}"
	"${cc[@]}" -shared -fPIC -o libnvidia-ml.so.1 "$ROOT/tests/cli/nvml_standin.c"
	card 55 5 480
	LD_LIBRARY_PATH=. sample
	same "$(cells gpu power_w energy_j sensor_lag_s pci)" \
		'0,300.5,,0.5,0000:1b:00.0 1,480,9000000,,0000:55:00.0 2,650.25,5000000000.123,,0000:9b:00.0'
	LOST=1 LD_LIBRARY_PATH=. sample
	same "$(cells status)" 'ok ok missing'
	has err 'cannot open its GPU 1'
}

test_misuse_is_refused() {
	mkdir sys
	run 2 power-sample --sysfs sys
	has err 'no GPU was found'
	card 05 5 480
	local words
	for words in '--gpus 1' '--gpus active' '--count 0' '--interval 0' log.csv '-o log.csv'; do
		# shellcheck disable=SC2086
		run 2 power-sample --sysfs sys --count 1 $words
		same "$(cat out)" ''
	done
	run 2 sh -c 'power-sample --sysfs sys >/dev/full'
	sample --cpu
	has err 'no CPU has'
}

test_the_recorder_falls_back_to_it() {
	card 05 5 480
	card 15 10 300
	mv sys "it's here"
	STANDIN=broken run 0 power-record -d run --sysfs "it's here" --gpus 15:00.0 --require-power sleep 1
	has err 'unknown revision'
	run 0 power-window run
	json '[.in_doubt, .metrics.avg_total_gpu_power_w, .per_gpu_health["1"].period_s < 0.5]' '[false,300,true]'
}

test_an_integrated_gpu_does_not_pass_for_cards_that_cannot_be_read() {
	card 05 5 4
	mkdir -p sys/bus/pci/drivers/nvidia/0000:01:00.0
	sample
	same "$(cells pci status)" '0000:01:00.0,missing 0000:05:00.0,ok'
	has err "NVIDIA's GPUs are not sampled"
	sample --count 5
	mv out log.csv
	run 1 power-window log.csv --window whole
}

run_tests

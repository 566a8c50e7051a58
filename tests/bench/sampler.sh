#!/bin/bash
# What power-sample costs. Fails if a bound of README.md is broken.
# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/sysfs.sh
. "$here/../cli/sysfs.sh"

# measure TICKS: sets share_pct and peak_kib.
measure() {
	local wall_s user_s system_s
	command time -o usage -f '%e %U %S %M' power-sample --sysfs sys --interval 0.01 --count "$1" >out
	[ "$(grep -c ,ok, out)" -eq $((8 * $1)) ]
	read -r wall_s user_s system_s peak_kib <usage
	share_pct=$(jq -n "100 * ($user_s + $system_s) / $wall_s")
	printf 'power-sample, 8 GPUs at 100 Hz for %5.1f s: %.2f%% of a core, %d KiB\n' "$wall_s" "$share_pct" "$peak_kib"
}

for bus in 0 1 2 3 4 5 6 7; do
	card "${bus}5" 8 700
done
measure 200
short_kib=$peak_kib
measure 2000
bound "$share_pct < 2" 'power-sample took 2% of a core'
bound "$peak_kib < $short_kib + 512" "power-sample's memory grew"
finish

#!/bin/bash
# Time and memory over many runs, and over many GPUs. Fails if a bound of README.md is broken.
# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

# sweep COUNT: hard links to one run.
sweep() {
	local i
	mkdir "runs-$1"
	for ((i = 0; i < $1; i++)); do
		cp -rl run "runs-$1/$i"
	done
}

# measure LABEL LINES ARGUMENT...: prints a row, and sets cpu_s and peak_kib.
measure() {
	local label=$1 lines=$2 wall_s user_s system_s
	shift 2
	command time -o usage -f '%e %U %S %M' power-window -q --recursive "$@" >out
	[ "$(wc -l <out)" -eq "$lines" ]
	read -r wall_s user_s system_s peak_kib <usage
	cpu_s=$(jq -n "$user_s + $system_s")
	printf '%-32s %7.2f %7.2f %9.1f\n' "$label" "$wall_s" "$cpu_s" "$(jq -n "$peak_kib / 1024")"
}

mkdir run cluster
log 600 >run/gpu_metrics.csv
result 600 >run/result.json
echo "One run's log has $(wc -c <run/gpu_metrics.csv) bytes."
printf '%-32s %7s %7s %9s\n' '' 'wall s' 'CPU s' 'peak MiB'

sweep 100
sweep 1000
measure '100 runs' 100 runs-100
few_s=$cpu_s few_kib=$peak_kib
measure '1,000 runs' 1000 runs-1000
bound "$cpu_s < 15 * $few_s" 'ten times the runs took more than 15 times as long'
bound "$peak_kib < $few_kib + 2048" 'memory grew with the number of runs'
measure '1,000 runs, -j 2' 1000 -j 2 runs-1000
tar --hard-dereference -cf - runs-100 | zstd -q >runs.tar.zst
measure '100 runs in a tar.zst' 100 runs.tar.zst

result 3600 >cluster/result.json
for ((node = 0; node < 128; node++)); do
	mkdir "cluster/node-$node"
	awk -v seed=$((node + 1)) 'BEGIN {
		print "timestamp,gpu,socket_power,gfx_activity"
		for (t = 0; t < 3600; t++)
			for (gpu = 0; gpu < 8; gpu++) {
				seed = seed * 16807 % 2147483647
				printf "%d,%d,%d,%d\n", 1790000000 + t, gpu, 1000 + seed % 97, 95 + seed % 5
			}
	}' >"cluster/node-$node/gpu_metrics.csv"
done
measure '1,024 GPUs for an hour' 1 cluster
bound "$(jq .observed_gpu_count out) == 1024" 'GPUs were lost'
bound "$peak_kib < 256 * 1024" 'the cluster took more than 256 MiB'
finish

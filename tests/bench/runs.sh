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

# A paper's archive, and the same runs in folders. Logs are hard links; each result is its own file.
log 51 >short.csv
echo "A short run's log has $(wc -c <short.csv) bytes."
short_result=$(result 51 | jq -c .)
serial=0
for setup in MI300X_750W MI325X_750W MI325X_1000W; do
	mkdir -p "paper/$setup"/{smi,client}
	for name in {128,256,512,1024,2048,4096}-{128,256,512,1024,2048}-{1..16}; do
		IFS=- read -r isl osl concurrency <<<"$name"
		serial=$((serial + 1))
		mkdir -p "folders/$setup/$name"
		ln short.csv "paper/$setup/smi/0412_$name.csv"
		ln short.csv "folders/$setup/$name/gpu_metrics.csv"
		echo "${short_result%\}}, \"isl\": $isl, \"osl\": $osl, \"max_concurrency\": $concurrency}" |
			tee "paper/$setup/client/out_$serial.json" >"folders/$setup/$name/result.json"
	done
done
measure '1,440 short runs in folders' 1440 folders
folders_s=$cpu_s
measure '1,440 paired by label' 1440 --match '{setup}/smi/*_{isl}-{osl}-{concurrency}.csv' \
	--bench-result '{setup}/client/*.json' paper
bound "$(jq -s 'all(.power_valid and (.in_doubt | not))' out)" 'a run was not paired'
bound "$cpu_s <= 1.5 * $folders_s" 'pairing by label took more than 1.5 times as long as folders'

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

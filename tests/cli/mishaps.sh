# shellcheck shell=bash
# What can befall a run between the sampler and gpw. A new mishap takes a function and a row.
#
# Left out, because no tool could see it:
# - a host's log that is deleted, or not named on the command line;
# - a log with no reading left in it, or in a packing without a mark, that also loses its name;
# - a log cut after one GPU's or host's rows have passed the window and before the next one's
#   reach it;
# - hosts or GPUs mixed under one id, when stamps are whole seconds and the sampler's period is
#   not, or when they take turns evenly at one level: both look like one faster sampler;
# - wrong readings under the name of the only power column;
# - a second sampler whose readings are no nearer to the first one's than another host's would be.

# Mishaps are applied in the order of the rows, so each knows what shape of file it meets.
#   harm   "none" if the right total must still be published
#   needs  of the run: several hosts, several gpus, a csv form, or steady stamps (one row each)
#   tags   mishaps that share one are not combined: they cannot be, or nothing would show them
# shellcheck disable=SC2034
MISHAPS='
model_as_id         some  csv,gpus,steady   ids
rows_of_sums        some  csv,gpus          ids,rows
rows_of_means       some  csv,gpus          ids,rows
rows_of_cpu         some  csv               rows
rows_named_total    none  csv               rows
sorted_by_gpu       none  csv,gpus          order
extra_column        none  csv               -
second_power        some  csv               columns
ratio_beside_power  some  csv               columns
ratio_for_power     some  csv               columns,name
dropped_column      some  csv               columns,name
repeated_header     none  csv               -
messages            none  csv               -
stale_identity      some  gpus              identity
redacted_identity   some  gpus              identity
cat_of_hosts        some  hosts             join,order
cat_of_forms        some  hosts             join,order
pasted              some  csv,hosts         join
merged_by_time      some  csv,hosts,steady  join
merged_with_ip      some  csv,hosts         join
srun_prefix         some  -                 join
pdsh_prefix         some  -                 join
thread_prefix       some  -                 join
compose_prefix      some  -                 join
after_chatter       some  -                 -
crlf                none  -                 -
bom                 none  -                 -
backup              none  -                 -
exact_copy          none  -                 -
samples_beside      none  -                 -
emptied             some  hosts             cut,name
header_only         some  csv,hosts         cut
headless            some  csv,hosts         cut
cut_mid_row         some  -                 cut,order
error_message       some  hosts             cut,name
skipped_marker      some  hosts             cut,name,pack,move
dead_link           some  hosts             cut,name,pack
thinned_copy        some  -                 -
second_sampler      some  -                 -
file_of_sums        some  gpus              -
meter               some  -                 -
in_gzip             none  -                 pack
in_zstd             none  -                 pack
in_xz               none  -                 pack
in_bzip2            none  -                 pack
in_zip              some  hosts             pack
in_tar              some  hosts             pack
in_7z               some  hosts             pack
in_brotli           some  hosts             pack,name
cut_gzip            some  -                 pack
renamed             some  -                 name
moved_deeper        some  hosts             move
server_log          none  -                 -
script              none  -                 -
latency_table       none  -                 -
image               none  -                 -
empty_stderr        none  -                 -
settings_table      none  -                 -
checkpoint          none  -                 -
'

# A mishap is called with $log, one of the hosts' logs in $logs, and $host, its place there.
# $others holds further logs that a user would name. "pick" and "draw" answer in $REPLY.
declare log host form gpus
declare -a logs others

# rewrite COMMAND...: passes the log through a filter.
rewrite() {
	"$@" <"$log" >scratch
	mv scratch "$log"
}

# edit PROGRAM [NAME=VALUE...]: rewrites a CSV log with awk. Its cells start with time, id, power.
edit() {
	local comma=,
	[ "$form" != nvidia ] || comma=', '
	rewrite awk -F "$comma" -v OFS="$comma" -v gpus="$gpus" "$@"
}

move_to() {
	mv "$log" "$1"
	logs[host]=$1
}

# add_log NAME [NAME=VALUE...]: another view of this host, beside its log.
add_log() {
	others+=("${log%/*}/$1")
	generate "$host" "${@:2}" >"${others[-1]}"
}

# Rows and columns

# shellcheck disable=SC2016
{
	ID_PROGRAM='NR > 1 { $2 = id } 1'
	TICK_PROGRAM='{ print } NR == 1 { next } { sum += $3 } (NR - 1) % gpus == 0 {
		$2 = id; $3 = sprintf("%.2f", base + sum / parts) ($3 ~ /W/ ? " W" : ""); sum = 0; print }'
	COLUMN_PROGRAM='{ cell = NR == 1 ? name : sprintf("%.1f", base + factor * $3 + NR % 7) }
		place == "before" { $3 = cell OFS $3 } place == "instead" { $3 = cell }
		place == "last" { $(NF + 1) = cell } 1'
	DROP_PROGRAM='{ for (i = column; i < NF; i++) $i = $(i + 1); row = $1
		for (i = 2; i < NF; i++) row = row OFS $i; print row }'
}

# row_per_tick ID BASE PARTS: a row of BASE + the GPUs' sum / PARTS.
row_per_tick() {
	edit "$TICK_PROGRAM" id="$1" base="$2" parts="$3"
}

# add_column PLACE NAME BASE FACTOR: of about BASE + FACTOR * the power.
add_column() {
	edit "$COLUMN_PROGRAM" place="$1" name="$2" base="$3" factor="$4"
}

mishap_model_as_id() {
	pick 'AMD Instinct MI300X' 'NVIDIA H100 80GB HBM3' MI355X
	edit "$ID_PROGRAM" id="$REPLY"
}

mishap_rows_of_sums() {
	pick node system gpus -1 "$gpus"
	row_per_tick "$REPLY" 0 1
}

mishap_rows_of_means() {
	pick per_gpu typical "$gpus"
	row_per_tick "$REPLY" 0 "$gpus"
}

mishap_rows_of_cpu() {
	pick cpu cpu0 CPU_0 package-0
	row_per_tick "$REPLY" 150 $((gpus * 9))
}

mishap_rows_named_total() {
	pick total Total all
	row_per_tick "$REPLY" 0 1
}

by_gpu() {
	local header
	IFS= read -r header
	echo "$header"
	sort -s -t, -k2,2
}

mishap_sorted_by_gpu() {
	rewrite by_gpu
}

mishap_extra_column() {
	pick temperature_hotspot gfx_clk vram_used fan_speed
	add_column last "$REPLY" 40 0.05
}

mishap_second_power() {
	local place
	pick before last
	place=$REPLY
	pick power power_w watts gpu_power
	add_column "$place" "$REPLY" 0 0.6
}

mishap_ratio_beside_power() {
	add_column before tokens_per_watt 5 0.02
}

mishap_ratio_for_power() {
	pick tokens_per_watt perf_per_watt power_pct
	add_column instead "$REPLY" 20 0.1
}

mishap_dropped_column() {
	pick 1 2 3
	edit "$DROP_PROGRAM" column="$REPLY"
}

mishap_repeated_header() {
	pick 1 10 45
	edit "NR == 1 { header = \$0 } NR > 2 && (NR - 2) % (gpus * $REPLY) == 0 { print header } 1"
}

mishap_messages() {
	draw 40
	edit "NR == 5 + $REPLY { print \"WARNING: the driver took 2 s to answer\" }
		NR == 50 { print \"Retrying the query\" } 1; END { print \"Terminated\" }"
}

# Side files

# identity FORMAT: each GPU's entry is FORMAT, with its number for every @.
identity() {
	local g entries=
	for ((g = 0; g < gpus; g++)); do
		entries+="${entries:+, }{\"gpu\": $g, ${1//@/$g}}"
	done
	echo "[$entries]" >"${log%.*}_identity.json"
}

# From when the board was split into partitions.
mishap_stale_identity() {
	identity '"bdf": "0000:05:00.@", "uuid": "5@ff74a1-0000-1000-80c3-4e1d2a6b7c90", "partition_id": @'
}

mishap_redacted_identity() {
	pick REDACTED xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx
	identity "\"bdf\": \"0000:@5:00.0\", \"uuid\": \"$REPLY\""
}

# Hosts in one file

# join_logs COMMAND...: its output stands for all the hosts' logs, whose folders go too.
join_logs() {
	local old
	"$@" >scratch
	for old in "${logs[@]}"; do
		rm "$old"
		[ "${old%/*}" = run ] || rm -r "${old%/*}"
	done
	logs=("run/all.${log##*.}")
	mv scratch "${logs[0]}"
}

by_time() {
	head -n 1 "$1"
	tail -q -n +2 "$@" | sort -s -t, -k1,1
}

# labelled FORMAT: the hosts' lines as they would arrive, each after its host's number in FORMAT.
labelled() {
	awk -v label="$1" 'FNR == 1 { n++ } { printf "%d\t" label "%s\n", FNR, n - 1, $0 }' "${logs[@]}" |
		sort -s -n -k1,1 | cut -f 2-
}

another_form() {
	if [ "$form" = amd ]; then pick nvidia jsonl rocm; else REPLY=amd; fi
}

mishap_cat_of_hosts() {
	join_logs cat "${logs[@]}"
}

mishap_cat_of_forms() {
	another_form
	generate "$host" form="$REPLY" >"$log"
	join_logs cat "${logs[@]}"
}

mishap_pasted() {
	pick , $'\t'
	join_logs paste -d "$REPLY" "${logs[@]}"
}

mishap_merged_by_time() {
	join_logs by_time "${logs[@]}"
}

mishap_merged_with_ip() {
	for host in "${!logs[@]}"; do
		log=${logs[host]}
		edit "NF > 1 { \$(NF + 1) = /^[0-9]/ ? \"192.0.2.1$host\" : \"ip\" } 1"
	done
	join_logs by_time "${logs[@]}"
}

mishap_srun_prefix() {
	join_logs labelled '%d: '
}

mishap_pdsh_prefix() {
	join_logs labelled 'node%d: '
}

mishap_thread_prefix() {
	join_logs labelled '[Thread-%d] '
}

mishap_compose_prefix() {
	join_logs labelled '\033[32msampler-%d |\033[0m '
}

# Other systems' habits, and copies

mishap_after_chatter() {
	{ seq 3000 | sed 's/.*/Loading shard & of the model, please wait/' && cat "$log"; } >scratch
	mv scratch "$log"
}

mishap_crlf() {
	rewrite awk -v ORS='\r\n' 1
}

mishap_bom() {
	rewrite awk 'NR == 1 { printf "\357\273\277" } 1'
}

mishap_backup() {
	pick '~' .bak .orig
	cp "$log" "$log$REPLY"
}

mishap_exact_copy() {
	pick ' (copy)' ' - Copy' _copy ' (1)'
	cp "$log" "${log%.*}$REPLY.${log##*.}"
}

# What smi-parse leaves when it fails is kept too, as a user's redirection would keep it.
mishap_samples_beside() {
	smi-parse -q "${logs[@]}" >run/samples.csv 2>/dev/null || [ $? -eq 2 ]
}

# Cuts

mishap_emptied() {
	: >"$log"
}

mishap_header_only() {
	rewrite head -n 1
}

mishap_headless() {
	rewrite tail -n +2
}

mishap_cut_mid_row() {
	draw 90
	rewrite head -c $(($(wc -c <"$log") * (5 + REPLY) / 100))
}

mishap_error_message() {
	pick 'bash: line 1: amd-smi: command not found' 'Failed to initialize NVML: Unknown Error' \
		'srun: error: task 1: Exited with exit code 127'
	echo "$REPLY" >"$log"
}

mishap_skipped_marker() {
	rm "$log"
	echo 'no sampler on this host' >"$log.skipped"
}

mishap_dead_link() {
	ln -sf ../unmounted/disk "$log"
}

# Further logs

mishap_thinned_copy() {
	pick small plot_data "thin_${log##*/}"
	add_log "${REPLY%.*}.${log##*.}" every=2
}

mishap_second_sampler() {
	another_form
	add_log monitor.out form="$REPLY" echo=1
}

mishap_file_of_sums() {
	pick node_power.csv summed.csv
	add_log "$REPLY" form=sum
}

mishap_meter() {
	pick spl.txt wall.txt
	add_log "$REPLY" form=meter
}

# Packings and names

# pack SUFFIX COMMAND...
pack() {
	rewrite "${@:2}"
	move_to "$log.$1"
}

# Noise after a mark stands for a packing that gpw does not read, so no packer need be installed.
opaque() {
	printf '%b' "$1"
	gzip -n | tail -c +11
}

mishap_in_gzip() {
	pack gz gzip -n
}

mishap_in_zstd() {
	pack zst zstd -q
}

mishap_in_xz() {
	pack xz xz -0
}

mishap_in_bzip2() {
	pack bz2 bzip2
}

mishap_in_zip() {
	zip -qj scratch.zip "$log"
	pack zip cat scratch.zip
}

mishap_in_tar() {
	tar -czf scratch.tgz -C "${log%/*}" "${log##*/}"
	pack tar.gz cat scratch.tgz
}

mishap_in_7z() {
	pack 7z opaque '7z\xbc\xaf\x27\x1c\x00\x04'
}

mishap_in_brotli() {
	pack br opaque '\x1b'
}

mishap_cut_gzip() {
	pack gz gzip -n
	log=${logs[host]}
	rewrite head -c $(($(wc -c <"$log") * 2 / 3))
}

mishap_renamed() {
	pick data out.txt slurm-4711.out results.json "${log##*/}".{1,old,bak,tmp}
	move_to "${log%/*}/$REPLY"
}

mishap_moved_deeper() {
	pick logs late/logs from/the/other/host
	mkdir -p "${log%/*}/$REPLY"
	move_to "${log%/*}/$REPLY/${log##*/}"
}

# Clutter

# beside NAME: saves its input in the run's folder, or beside the log.
beside() {
	pick run "${log%/*}"
	cat >"$REPLY/$1"
}

mishap_server_log() {
	awk 'BEGIN { print "Loading the model"; for (t = 20; t < 60; t++)
		printf "INFO 2026-09-21 14:13:%d throughput: %d.5 tokens/s, running: %d reqs\n", t, 900 + t, t % 9
	}' >scratch
	beside server.log <scratch
}

mishap_script() {
	beside launch.sh <<<'#!/bin/sh
nvidia-smi --query-gpu=timestamp,index,power.draw --format=csv -l 1 >gpu_metrics.csv &
./bench --prompts 10'
}

mishap_latency_table() {
	awk 'BEGIN { print "timestamp,request_id,ttft_ms,latency_ms"; for (t = 10; t < 70; t++)
		printf "%d,%d,%d,%d\n", 1790000000 + t, t - 10, 80 + t * 7 % 31, 400 + t * 13 % 97
	}' >scratch
	beside latency.csv <scratch
}

mishap_image() {
	seq 500 | opaque '\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR' >scratch
	pick power.png plot.png
	beside "$REPLY" <scratch
}

mishap_empty_stderr() {
	beside stderr.log </dev/null
}

mishap_settings_table() {
	pick config.csv prompts.csv
	beside "$REPLY" <<<$'name,value\nmodel,llama\nprecision,fp8'
}

mishap_checkpoint() {
	seq 500 | opaque '\x80\x04\x95' >scratch
	pick rank0.pt worker_0.pkl node1.nsys-rep
	beside "$REPLY" <scratch
}

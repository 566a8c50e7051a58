# shellcheck shell=bash
# The tools' main jobs, on small inputs that between them take most paths through the readers.
# shellcheck source=tests/faults/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# Each of these makes its inputs, and hands each job's command to the function named by $1.

parse_jobs() {
	local t
	ramps | head -n 9 | cell 1 1 N/A >a.csv
	printf 'index, uuid\n0, GPU-a\n1, GPU-b\n' >a_identity.csv
	printf '%s\n' 'timestamp, index, power.draw [W]' '2026/09/21 16:13:2'{0,1}'.000, 0, 500.00 W' |
		gzip >b.csv.gz
	echo '{"timestamp_timezone": "Europe/Berlin"}' >b_context.json
	printf '{"timestamp": %d, "gpu": 0, "power": {"socket_power": 500}}\n' "$T0" $((T0 + 1)) |
		zstd >c.json.zst
	printf 'timestamp_utc=%d\nGPU: 0\n    POWER:\n        SOCKET_POWER: 500 W\n' \
		"$T0" $((T0 + 1)) >d.txt
	{ perfetto_head 1 && for t in 0 1; do perfetto_reading $t 0 500; done; } >e.proto
	xz -0 <a.csv >f.csv.xz
	{ head -n 3 a.csv | bzip2 -1 && tail -n +4 a.csv | bzip2 -1; } >g.csv.bz2
	"$1" smi-parse a.csv b.csv.gz c.json.zst d.txt e.proto f.csv.xz g.csv.bz2 -o o/result
	"$1" smi-parse --describe a.csv
}

trace_jobs() {
	sqlite3 t.db <"$DATA/traces/rocpd.sql"
	"$1" trace-normalize --ranges "$DATA/traces/rocprofv3" -o o/result
	"$1" trace-normalize --summary "$DATA/traces/results.json" "$DATA/traces/torch.json"
	"$1" trace-normalize --ranges t.db -o o/result
	ramps >log.csv
	"$1" trace-normalize --format perfetto --power log.csv "$DATA/traces/rocprofv3" -o o/result
}

window_jobs() {
	ramps | cell 20 0 N/A >log.csv
	bench .
	printf 'name,start,end\na,%d,%d\nb,2026-09-21 14:13:50,2026-09-21 14:14:00\n' \
		$((T0 + 5)) $((T0 + 15)) >windows.csv
	"$1" power-window log.csv --windows windows.csv -o o/result
	"$1" power-audit log.csv --bench-result bench.json --max-missing 5 --format json
	"$1" power-window "$DATA/formats/run-1" --sha256
	log 3 'g < 2 && t >= 15 && t < 45 ? 900 + n : 100' >busy.csv
	"$1" power-window busy.csv --window active --gpus active
	{
		echo Kind,Agent_Id,Queue_Id,Kernel_Name,Start_Timestamp,End_Timestamp
		printf 'KERNEL_DISPATCH,2,1,%s,%d000000000,%d000000000\n' gemm 15 20 copy 20 23 gemm 23 45
	} >kernels.csv
	"$1" power-attribute busy.csv --trace kernels.csv --gpu-map 2=0 --window kernels \
		--clock-offset-ns "${T0}000000000" --format json
}

# Past its first MiB, a second thread reads a file.
large_log() {
	log 2 '500 + n' a,b 'sprintf("%8000d", t) "," sprintf("%8000d", g)'
}

large_jobs() {
	large_log >log.csv
	gzip <log.csv >log.gz
	bench .
	"$1" power-window log.csv --bench-result bench.json
	"$1" power-window log.gz --bench-result bench.json
}

# A run whose logs and result go by no known name, so that only their content tells them.
hosts() {
	mkdir -p "$1"
	ramps >"$1/left.csv"
	log 2 '300 + n' | gzip >"$1/right.csv.gz"
	printf 'left.csv,prefill\nright.csv.gz,decode\n' >"$1/roles.csv"
	bench .
	mv bench.json "$1/client.json"
}

folder_jobs() {
	hosts run
	"$1" power-window run
	mkdir -p job/node{1,2} job/aiperf_artifacts/model
	ramps >job/node1/power.csv
	log 2 '300 + n' >job/node2/power.csv
	echo -0700 >job/agentic_power_timezone_offset.txt
	echo '{"start_time": "2026-09-21T07:13:30.5", "end_time": "2026-09-21T07:14:10.5",
		"request_count": 5, "total_isl": 50, "total_osl": 500}' \
		>job/aiperf_artifacts/model/profile_export_aiperf.json
	jq -nc 'range(2) | {metrics: {input_sequence_length: 400, output_sequence_length: 100}}' \
		>job/aiperf_artifacts/model/profile_export.jsonl
	"$1" power-window job
}

package_jobs() {
	native
	mkdir run
	mv LOGS bench.json run
	"$1" power-window run
	dcgm
	"$1" power-window LOGS/power
}

archive_jobs() {
	hosts a
	mv a/client.json a/saved~
	ln -s saved~ a/client.json
	mkdir all
	zip -qr a.zip a
	tar --hard-dereference -czf all/b.tgz a a.zip a/saved~
	"$1" power-window --recursive all -o o/result
}

report_jobs() {
	local name
	bench .
	for name in 1 2 3; do
		log 2 "500 + $name" | power-window -q --bench-result bench.json >>base.json
		log 2 "600 + $name" | power-window -q --bench-result bench.json >>head.json
	done
	"$1" power-compare base.json head.json --format json
	mkdir -p stored/more
	cp base.json stored
	cp head.json stored/more
	: >stored/lost.json
	ln -s gone stored/far
	"$1" power-report stored
	for name in markdown csv benchmark prometheus; do
		"$1" power-report --format "$name" "$DATA/formats/result-1.json" base.json --allow-warnings
	done
	jq -c '.labels.cap = input_filename | .labels.concurrency = "\(input_line_number % 2)"' \
		base.json head.json >caps.json
	"$1" power-compare --by cap --baseline base.json --format html caps.json
	"$1" power-report --format html caps.json
	"$1" power-report --format html "$DATA/demo" -o o/result
}

# The patch of an aggregate, which has the figures of an earlier one.
# shellcheck disable=SC2034
PATCH=(power-window log.csv --bench-result bench.json --agg-result o/result --require-power -q
	--validation-result o/sidecar)

stale_aggregate() {
	ramps >log.csv
	bench .
	mkdir before
	echo '{"model": "m", "power_valid": 1, "total_gpu_energy_j": 5}' >before/result
}

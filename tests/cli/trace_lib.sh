# shellcheck shell=bash
# Helpers for the suites of trace-normalize.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

export TRACES=$DATA/traces

# kernel_trace "NAME START END [AGENT]"...: a rocprofv3 kernel CSV with few columns.
kernel_trace() {
	local row name start end agent
	echo '"Kind","Agent_Id","Queue_Id","Kernel_Name","Start_Timestamp","End_Timestamp","Grid_Size_Z"'
	for row; do
		read -r name start end agent <<<"$row"
		echo "\"KERNEL_DISPATCH\",\"${agent:-Agent 2}\",1,\"$name\",$start,$end,1"
	done
}

# cells N: a column of the kernels CSV in the file out, on one line. The name may hold commas.
cells() {
	awk -F, -v n="$1" 'NR > 1 { printf "%s%s", (NR > 2 ? " " : ""), $(NF - 13 + n) }' out
}

starts() { cells 2; }
durations() { cells 4; }
clocks() { cells 5; }
hosts() { cells 6; }
gpus() { cells 7; }
pids() { cells 11; }

# clock_json HOST "REALTIME BOOTTIME"...
clock_json() {
	local host=$1 pair pairs=
	shift
	for pair; do
		pairs+="${pairs:+,}{\"realtime_ns\": ${pair% *}, \"boottime_ns\": ${pair#* }}"
	done
	echo "{\"host\": \"$host\", \"pairs\": [$pairs]}"
}

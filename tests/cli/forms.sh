# shellcheck shell=bash
# What the suites of the log readers share. 1790000000 is 2026-09-21 14:13:20 UTC.

# Most logs hold these four samples.
# shellcheck disable=SC2034
CLEAN='0,0,500,ok 0,1,1250,ok 1,0,510,ok 1,1,1260,ok'

lines() {
	printf '%s\n' "$@" >log
}

# reads WANT [OPTION...]: the file "log" gives these rows of second,gpu,power,status.
reads() {
	local want=$1
	shift
	run 0 smi-parse --columns timestamp,gpu,power_w,status "$@" log
	same "$(sed '1d; s/^179000000//' out | xargs)" "$want"
}

# gives COLUMNS WANT [OPTION...]
gives() {
	local columns=$1 want=$2
	shift 2
	run 0 smi-parse --columns "$columns" "$@" log
	same "$(sed 1d out | xargs)" "$want"
}

# refused PATTERN [OPTION...]
refused() {
	local pattern=$1
	shift
	run 2 smi-parse "$@" log
	has err "$pattern"
}

# each FORMAT: prints the four samples; the format takes the last digit of the time, a GPU, watts.
each() {
	# shellcheck disable=SC2059
	printf "$1" 0 0 500 0 1 1250 1 0 510 1 1 1260
}

# table HEADER FORMAT
table() {
	{ echo "$1" && each "$2\n"; } >log
}

plain() {
	table timestamp,gpu,socket_power '179000000%d,%d,%d'
}

rewrite() {
	"$@" <log >next
	mv next log
}

# doubted CODE [OPTION...], undoubted [OPTION...]: of the file "log".
doubted() {
	local code=$1
	shift
	run 0 smi-parse "$@" log
	has out "doubt:$code"
}

undoubted() {
	run 0 smi-parse "$@" log
	lacks out doubt:
}

# loop COUNT STATEMENTS: writes "log" by awk, with i from 0 and the time t = 1790000000 + i.
loop() {
	awk "BEGIN { for (i = 0; i < $1; i++) { t = 1790000000 + i; $2 } }" >log
}

# shellcheck shell=bash
# Invented Perfetto traces of power. It needs runs.sh.

# Protocol buffers, as escapes for printf %b.
varint() {
	local n=$1
	for (( ; n > 127; n >>= 7)); do
		printf '\\x%02x' $((n & 127 | 128))
	done
	printf '\\x%02x' "$n"
}

# integer FIELD VALUE; message FIELD ESCAPES; string FIELD TEXT
integer() {
	varint $(($1 << 3))
	varint "$2"
}

message() {
	varint $(($1 << 3 | 2))
	varint $((${#2} / 4))
	printf %s "$2"
}

string() {
	message "$1" "$(printf %s "$2" | od -An -v -tx1 | tr -d '\n' | sed 's/ /\\x/g')"
}

packet() {
	printf %b "$(message 1 "$(integer 10 1)$1")"
}

# The start of a Perfetto trace with GPUS power tracks, of a host that booted 1000 s before T0.
perfetto_head() {
	local g boot wall
	boot=$(message 1 "$(integer 1 6)$(integer 2 1000000000000)")
	wall=$(message 1 "$(integer 1 1)$(integer 2 "${T0}000000000")")
	packet "$(message 6 "$boot$wall")"
	for ((g = 0; g < $1; g++)); do
		packet "$(message 60 "$(integer 1 $((g + 1)))$(string 2 "GPU Power [$g] (S)")$(
			message 8 "$(string 6 watts)")")"
	done
}

# perfetto_reading T G WATTS
perfetto_reading() {
	packet "$(integer 8 $((($1 + 1000) * 1000000000)))$(
		message 11 "$(integer 9 4)$(integer 11 $(($2 + 1)))$(integer 30 "$3")")"
}

# shellcheck shell=bash
# Writes a stand-in for sysfs in ./sys. The tables follow the structures in amdgpu's source.

# little BYTES NUMBER
little() {
	local i
	for ((i = 0; i < $1; i++)); do
		printf '%b' "$(printf '\\x%02x' $((($2 >> 8 * i) & 255)))"
	done
}

# poke FILE OFFSET BYTES NUMBER
poke() {
	little "$3" "$4" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# field ID TYPE BYTES VALUE...: one entry of revision 1.9.
field() {
	local value
	little 8 $(($2 << 20 | $1 << 10 | ($# - 3)))
	for value in "${@:4}"; do
		little "$3" "$value"
	done
}

# table FILE REVISION WATTS JOULES: the GPU is 77% busy at 2100 MHz.
table() {
	local size power=10 energy=24 gfx=12 clock
	case $2 in
	3) size=120 power=22 gfx=16 clock=54 ;;
	4) size=288 clock=240 ;;
	5) size=360 energy=88 clock=312 ;;
	6) size=1664 energy=16 clock=264 ;;
	9)
		{
			little 4 $((1 << 16 | 9 << 24)) && little 4 5
			field 900 0 1 1 2 3 && field 3 4 4 "$3" && field 4 2 2 77
			field 7 6 8 $(($4 << 16)) && field 33 2 2 2100 2000
		} >"$1"
		poke "$1" 0 2 "$(wc -c <"$1")"
		return
		;;
	*) size=2208 clock=296 ;;
	esac
	head -c "$size" /dev/zero | tr '\0' '\377' >"$1"
	poke "$1" 0 4 $((size | 1 << 16 | $2 << 24))
	poke "$1" "$power" 2 "$3"
	poke "$1" "$energy" 8 $(($4 << 16))
	poke "$1" "$gfx" 2 77
	poke "$1" "$clock" 2 2100
}

# card BUS REVISION WATTS [JOULES]: sets CARD and HWMON to its folders.
card() {
	CARD=sys/bus/pci/drivers/amdgpu/0000:$1:00.0
	HWMON=$CARD/hwmon/hwmon3
	mkdir -p "$HWMON"
	echo "${3}000000" >"$HWMON/power1_input"
	echo 1400000000 >"$HWMON/power1_cap"
	table "$CARD/gpu_metrics" "$2" "$3" "${4:-9000000}"
}

#!/bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# run.sh FUZZER CORPUS SECONDS: runs one fuzzer. Its log and its findings go beside it.
set -eu

fuzzer=$1 corpus=$2 seconds=$3
name=${fuzzer##*/}
here=$(dirname "$0")

# ASan's own 256 MiB of freed memory would leave the parser only half of its limit.
export ASAN_OPTIONS=quarantine_size_mb=32 UBSAN_OPTIONS=print_stacktrace=1

mkdir -p "$corpus"
if "$fuzzer" -max_total_time="$seconds" -timeout=20 -rss_limit_mb=512 -max_len=4096 \
	-dict="$here/$name.dict" -artifact_prefix="$fuzzer-" \
	"$corpus" "$here/seeds/$name" >"$fuzzer.log" 2>&1; then
	echo "$name: $(grep -a DONE "$fuzzer.log")"
else
	grep -av '^#[0-9]' "$fuzzer.log" | tail -n 60
	echo "$name: failed; see $fuzzer.log" >&2
	exit 1
fi

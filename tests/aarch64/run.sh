#!/bin/bash
# SPDX-License-Identifier: GPL-3.0-or-later
# run.sh BUILD SUITE...: runs a cross build's unit tests, and the suites with its tools, under qemu.
set -euo pipefail

build=$(realpath "$1")
shift
shims=$(mktemp -d)
trap 'rm -rf "$shims"' EXIT
for program in "$build"/bin/* "$build"/tests/*_test; do
	printf '#!/bin/bash\nexec qemu-aarch64 -L %q %q "$@"\n' "$build/sysroot" "$program" \
		>"$shims/${program##*/}"
done
chmod +x "$shims"/*
PATH=$shims:$PATH tests/run.sh "$shims"/*_test "$@"

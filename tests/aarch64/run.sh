#!/bin/bash
# SPDX-License-Identifier: GPL-3.0-or-later
# run.sh BUILD SUITE...: runs suites with a cross build's tools and test programs under qemu.
set -euo pipefail

build=$(realpath "$1")
shift
shims=$(mktemp -d)
trap 'rm -rf "$shims"' EXIT

# Prints the path of a script that runs the program.
shim() {
	printf '#!/bin/bash\nexec qemu-aarch64 -L %q %q "$@"\n' "$build/sysroot" "$(realpath "$1")" \
		>"$shims/${1##*/}"
	chmod +x "$shims/${1##*/}"
	echo "$shims/${1##*/}"
}

for tool in "$build"/bin/*; do
	shim "$tool" >/dev/null
done
suites=()
for suite in "$@"; do
	[[ $suite == *.sh ]] || suite=$(shim "$suite")
	suites+=("$suite")
done
PATH=$shims:$PATH tests/run.sh "${suites[@]}"

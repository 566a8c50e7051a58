#!/bin/bash
# SPDX-License-Identifier: GPL-3.0-or-later
# dist.sh VERSION DIR: writes the source tarball, of the files as they are now.
set -euo pipefail
export LC_ALL=C
# shellcheck source=tools/package/lib.sh
. tools/package/lib.sh

name=gpw-$1
tarball=$2/$name.tar.gz

list_sources() {
	if is_checkout; then
		git ls-files -z
	else
		find Makefile README.md LICENSE .ci .clang-* .gitattributes .gitignore \
			include man src testdata tests tools ! -type d -print0
	fi
}

mkdir -p "$2"
trap 'rm -f "$tarball.part"' EXIT
list_sources | sort -z |
	tar --create --format=ustar --null --files-from=- --transform="s|^|$name/|S" \
		--hard-dereference --mtime="@$(source_date)" --owner=0 --group=0 --numeric-owner \
		--mode=u=rwX,go=rX |
	gzip -9n >"$tarball.part"
mv "$tarball.part" "$tarball"
echo "$tarball"

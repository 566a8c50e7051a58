#!/bin/bash
# SPDX-License-Identifier: GPL-3.0-or-later
# cjson.sh DIR: builds libcjson.a there, from the source package of the installed libcjson-dev, or
# from the folder that CJSON_SOURCE names. apt gets a state of its own, so this needs no root.
set -euo pipefail

folder=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

own_apt() {
	apt-get -qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$work/sources" \
		-o Dir::State::Lists="$work/lists" -o Dir::Cache="$work" \
		-o APT::Sandbox::User="$(id -un)" "$@"
}

# Most systems list no sources of source packages, so those of binary ones are turned into such.
fetch() {
	local list
	mkdir -p "$work/sources" "$work/lists/partial" "$work/cjson"
	for list in /etc/apt/sources.list /etc/apt/sources.list.d/*.{list,sources}; do
		[ ! -r "$list" ] || sed -E 's/^(deb(-src)?)[[:blank:]]/deb-src /; s/^Types:.*/Types: deb-src/' \
			"$list" >"$work/sources/${list##*/}"
	done
	# A third party's source may have no source packages.
	own_apt update >"$work/update.log" 2>&1 || true
	(cd "$work" && own_apt source --download-only cjson >/dev/null) || {
		cat "$work/update.log"
		echo "cjson: apt has no source of cJSON; unpack one, and set CJSON_SOURCE to its folder"
		exit 1
	} >&2
	dpkg-source --no-check -x "$work"/cjson_*.dsc "$work/cjson/source" >/dev/null
	CJSON_SOURCE=$work/cjson/source
}

[ -n "${CJSON_SOURCE:-}" ] || fetch
read -ra cc <<<"${CC:-cc}"
mkdir -p "$folder"
cp "$CJSON_SOURCE/LICENSE" "$folder"
(cd "$CJSON_SOURCE" && "${cc[@]}" -O2 -c cJSON.c -o "$work/cJSON.o")
"${AR:-ar}" rcsD "$work/libcjson.a" "$work/cJSON.o"
mv "$work/libcjson.a" "$folder"

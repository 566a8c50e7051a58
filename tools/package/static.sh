#!/bin/bash
# SPDX-License-Identifier: GPL-3.0-or-later
# static.sh VERSION DIR BUILD: packs the static tools in BUILD, with the manual and the licences.
set -euo pipefail
export LC_ALL=C
umask 022
# shellcheck source=tools/package/lib.sh
. tools/package/lib.sh

read -ra cc <<<"${CC:-cc}"
build=$3
name=gpw-$1-static-$("${cc[@]}" -dumpmachine | cut -d - -f 1)
tarball=$2/$name.tar.gz
work=$(mktemp -d)
trap 'rm -rf "$work" "$tarball.part"' EXIT
licences=$work/$name/share/licenses

# The packages whose code the linker put in. Their versions say where to find its source.
linked_packages() {
	local flag archive
	for flag in $LDLIBS -lc -lgcc; do
		archive=$("${cc[@]}" -print-file-name="lib${flag#-l}.a")
		[[ $flag = -lcjson ]] || dpkg-query --search "*/${archive##*/}" | cut -d : -f 1
	done | sort -u | grep -v -e -cross -e ^lib32 -e ^libx32
}

"${MAKE:-make}" -s --no-print-directory install-tools DESTDIR="$work" prefix="/$name" \
	PROGRAMS="$(echo "$build"/static/*)"
install -D -m 644 -t "$work/$name" README.md LICENSE
install -D -m 644 "$build/cjson/LICENSE" "$licences/cjson"
packages=$(linked_packages)
for package in $packages; do
	install -m 644 "/usr/share/doc/$package/copyright" "$licences/$package"
done
cp -rL /usr/share/common-licenses "$licences"
{
	# shellcheck disable=SC1091
	echo "The tools hold code of these packages of $(. /etc/os-release && echo "$PRETTY_NAME")."
	echo "'apt-get source NAME=VERSION' fetches each one's source."
	echo
	# shellcheck disable=SC2016,SC2086
	dpkg-query -W -f '${source:Package}=${source:Version}\n' $packages libcjson-dev | sort -u
} >"$licences/README"

mkdir -p "$2"
tar --create --format=ustar --sort=name --mtime="@$(source_date)" --owner=0 --group=0 \
	--numeric-owner --mode=u=rwX,go=rX -C "$work" "$name" | gzip -9n >"$tarball.part"
mv "$tarball.part" "$tarball"
echo "$tarball"

#!/bin/bash
# SPDX-License-Identifier: GPL-3.0-or-later
# deb.sh VERSION DIR: writes gpw-tools, libgpw1 and libgpw-dev, for the system that it runs on.
# Debian's own package "gpw" is a password generator, hence the names.
set -euo pipefail
export LC_ALL=C
umask 022
# shellcheck source=tools/package/lib.sh
. tools/package/lib.sh

version=$1 folder=$2
# Whoever builds a package answers for it.
maintainer="${DEBFULLNAME:-$(id -un)} <${DEBEMAIL:-$(id -un)@localhost}>"
architecture=$(dpkg --print-architecture)
multiarch=$(dpkg-architecture -q DEB_HOST_MULTIARCH)
SOURCE_DATE_EPOCH=$(source_date)
export SOURCE_DATE_EPOCH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# stage PACKAGE TARGET
stage() {
	local root=$work/debian/$1 doc=$work/debian/$1/usr/share/doc/$1
	"${MAKE:-make}" -s --no-print-directory "$2" DESTDIR="$root" prefix=/usr \
		libdir="/usr/lib/$multiarch"
	mkdir -p "$root/DEBIAN" "$doc"
	cp tools/package/copyright "$doc"
	chmod 644 "$doc/copyright"
	printf 'gpw (%s) unstable; urgency=medium\n\n  * Version %s.\n\n -- %s  %s\n' "$version" \
		"$version" "$maintainer" "$(date -uR -d "@$SOURCE_DATE_EPOCH")" >"$doc/changelog"
	gzip -9n "$doc/changelog"
	[ ! -d "$root/usr/share/man" ] || gzip -9n "$root"/usr/share/man/*/*
}

# dpkg-shlibdeps wants to stand in a source package.
shared_library_packages() (
	cd "$work"
	: >debian/control
	dpkg-shlibdeps -O "$@" | sed 's/^shlibs:Depends=//'
)

# The owners of the libraries that a pkg-config file names.
development_packages() {
	sed -n 's/^Libs://p' "$1" | tr ' ' '\n' |
		sed -n "/^-lgpw$/d; s|^-l\(.*\)|*/$multiarch/lib\1.so|p" |
		xargs dpkg-query --search | cut -d : -f 1 | sort -u | paste -s -d , | sed 's/,/, /g'
}

# pack PACKAGE: the rest of its control file is on standard input.
pack() {
	local root=$work/debian/$1 package=${1}_${version}_$architecture.deb
	{
		printf '%s: %s\n' Package "$1" Source gpw Version "$version" \
			Architecture "$architecture" Maintainer "$maintainer" Priority optional \
			Installed-Size "$(du -sk --apparent-size "$root/usr" | cut -f 1)"
		cat
	} >"$root/DEBIAN/control"
	(cd "$root" && find usr -type f | sort | xargs md5sum >DEBIAN/md5sums)
	dpkg-deb --root-owner-group -Zgzip --build "$root" "$work/$package" >/dev/null
	mv "$work/$package" "$folder"
	echo "$folder/$package"
}

mkdir -p "$folder"

stage gpw-tools install-tools
mapfile -t programs < <(find "$work/debian/gpw-tools/usr/bin" -type f ! -name gpw-slurm)
strip --remove-section=.comment "${programs[@]}"
depends=$(shared_library_packages "${programs[@]}")
# Zones are read from tzdata's files. Beside Slurm, gpw-slurm needs only essential packages.
pack gpw-tools <<END
Section: science
Depends: $depends, tzdata
Suggests: bash-completion, jq, slurm-client
Description: energy of a GPU benchmark run, with a verdict
 gpw turns amd-smi and nvidia-smi telemetry, and kernel traces, into joules
 and joules per token. It traces every doubt to its line in the log.
 .
 This package has the command-line tools and their manual.
END

stage libgpw1 install-shared
library=$work/debian/libgpw1/usr/lib/$multiarch/libgpw.so.1
strip --strip-unneeded --remove-section=.comment "$library"
depends=$(shared_library_packages "$library")
echo 'activate-noawait ldconfig' >"$work/debian/libgpw1/DEBIAN/triggers"
echo "libgpw 1 libgpw1 (>= $version)" >"$work/debian/libgpw1/DEBIAN/shlibs"
pack libgpw1 <<END
Section: libs
Depends: $depends, tzdata
Description: energy of a GPU benchmark run - shared library
 gpw turns amd-smi and nvidia-smi telemetry, and kernel traces, into joules
 and joules per token. It traces every doubt to its line in the log.
 .
 This package has the shared library.
END

stage libgpw-dev install-library
libdir=$work/debian/libgpw-dev/usr/lib/$multiarch
strip --strip-debug --remove-section=.comment --enable-deterministic-archives "$libdir/libgpw.a"
depends=$(development_packages "$libdir/pkgconfig/gpw.pc")
pack libgpw-dev <<END
Section: libdevel
Depends: $depends, tzdata
Suggests: gpw-tools, pkgconf
Description: energy of a GPU benchmark run - C library
 gpw turns amd-smi and nvidia-smi telemetry, and kernel traces, into joules
 and joules per token. It traces every doubt to its line in the log.
 .
 This package has the static library and its headers.
END

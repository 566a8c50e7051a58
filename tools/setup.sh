#!/bin/sh
# Installs the packages that the build and "make check" need and that are missing.
# With an argument, also those of the make target for that. --libraries only lists the libraries.
set -eu

libraries='libc6-dev libcsv-dev libcjson-dev libgsl-dev libcmocka-dev zlib1g-dev libzstd-dev
liblzma-dev libbz2-dev libsqlite3-dev libarchive-dev nettle-dev libunistring-dev'
packages="gcc make $libraries sqlite3 jq gzip zstd xz-utils bzip2 zip tzdata"

case "$*" in
'') ;;
lint) packages="$packages clang-format clang-tidy cppcheck shellcheck mandoc" ;;
bench) packages="$packages time" ;;
fuzz) packages="$packages clang libclang-rt-dev" ;;
slurm) packages="$packages slurm-wlm munge" ;;
browser) packages="$packages chromium poppler-utils" ;;
deb | static) packages="$packages dpkg-dev" ;;
install) packages="$packages dpkg-dev g++ pkgconf python3" ;;
aarch64) packages="$packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user" ;;
--libraries)
	echo "$libraries"
	exit
	;;
*)
	echo "usage: $0 [lint|bench|fuzz|slurm|browser|deb|static|install|aarch64|--libraries]" >&2
	exit 2
	;;
esac

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
	echo "setup: this is not Debian or Ubuntu, so nothing is installed. gpw needs what they call:"
	echo "$packages"
	exit 0
fi

set --
for package in $packages; do
	dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q ' ok installed$' ||
		set -- "$@" "$package"
done
[ $# -gt 0 ] || exit 0

if [ "$(id -u)" -eq 0 ]; then
	as_root='env'
elif command -v sudo >/dev/null; then
	as_root='sudo env'
else
	echo "setup: packages are missing, and there is no sudo; as root, run: apt-get install $*" >&2
	exit 1
fi

echo "setup: installing $*"
# One unreachable source fails the update, though the others may hold every package.
$as_root apt-get update -qq || echo "setup: apt-get update failed; trying the lists at hand" >&2
$as_root DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@"

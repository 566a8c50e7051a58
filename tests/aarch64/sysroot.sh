#!/bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# sysroot.sh DIR ARCHITECTURE PACKAGE...
# Unpacks another architecture's packages, and all that they need, in DIR. It uses the host's apt
# sources with a state of its own, so it needs no root and leaves the host's packages as they are.
set -eu

root=$1 architecture=$2
shift 2
state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
mkdir -p "$state/lists/partial" "$state/archives/partial"
: >"$state/status"

own_apt() {
	apt-get -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" \
		-o Dir::State="$state" -o Dir::State::status="$state/status" \
		-o Dir::Cache="$state" -o APT::Sandbox::User="$(id -un)" "$@"
}

own_apt update || echo "sysroot: apt-get update failed; trying the lists at hand" >&2
own_apt install -y --download-only --no-install-recommends "$@"
mkdir "$state/root"
for package in "$state"/archives/*.deb; do
	dpkg-deb -x "$package" "$state/root"
done
# An absolute link would lead out, to the host's files.
find "$state/root" -type l -lname '/*' | while read -r link; do
	ln -sfnr "$state/root$(readlink "$link")" "$link"
done
mkdir -p "$(dirname "$root")"
rm -rf "$root"
mv "$state/root" "$root"

# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# Sourced by the scripts that make packages, at the top of the tree.

# A tarball that was unpacked within another project's repository is no checkout.
is_checkout() {
	[ -e .git ] && git rev-parse --quiet --verify HEAD >/dev/null 2>&1
}

# The time of every file in a package, so that the same sources give the same bytes.
source_date() {
	if [ -n "${SOURCE_DATE_EPOCH:-}" ]; then
		echo "$SOURCE_DATE_EPOCH"
	elif is_checkout; then
		git log -1 --no-show-signature --format=%ct
	else
		stat -c %Y Makefile
	fi
}

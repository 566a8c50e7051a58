#!/bin/sh
# Fails if a file includes a header of a later stage. The order is that of the table of folders in
# README.md of the source tree given, so that page cannot fall behind the code.
set -eu
cd "${1:-src}"

awk '
FILENAME == "README.md" {
	if (match($0, /^\| `[a-z]+\/`/))
		rank[substr($0, 4, RLENGTH - 5)] = ++folders
	next
}
FNR == 1 {
	split(FILENAME, own, "/")
	if (!(own[1] in rank))
		complain(FILENAME ": README.md does not list the folder " own[1])
}
/^#include "[a-z]+\// {
	split($2, used, /["\/]/)
	if (!(used[2] in rank) || rank[used[2]] > rank[own[1]])
		complain(FILENAME ":" FNR ": " own[1] " may not use " used[2] ", which comes after it")
}
function complain(text) {
	print text >"/dev/stderr"
	failed = 1
}
END { exit failed }
' README.md [a-z]*/*.[ch]

#!/bin/bash
# table.sh OBJECT_FOLDER SOURCE...: prints the line and branch coverage of the sources, by folder.
# A branch is one way out of a condition, and is covered if it was taken at least once.
set -euo pipefail
export LC_ALL=C

objects=$1
shift
sources=("${@/#/$objects/}")

# gcov merges the copies of a header's inline functions, since it gets all objects in one call.
"${GCOV:-gcov}" --stdout --branch-probabilities --branch-counts "${sources[@]/%.c/.o}" | awk -F: '
	function add(kind, key, covered) {
		if (!((kind, key) in seen)) {
			seen[kind, key] = 0
			all[kind, folder]++
			all[kind, "total"]++
		}
		if (covered && !seen[kind, key]++) {
			hit[kind, folder]++
			hit[kind, "total"]++
		}
	}
	function cells(kind, name,    h, n) {
		h = hit[kind, name]
		n = all[kind, name]
		return sprintf("%13s %7s", (h + 0) "/" (n + 0), n ? sprintf("%.1f%%", 100 * h / n) : "-")
	}
	function row(name) {
		return sprintf("%-20s %s %s", name, cells("line", name), cells("branch", name))
	}

	# A source starts with "-: 0:Source:PATH". An absolute path is a header of the system.
	$2 + 0 == 0 && $3 == "Source" {
		file = $4
		split(file, part, "/")
		folder = part[1] == "src" ? part[1] "/" part[2] : part[1]
		next
	}
	folder == "" { next }
	# "COUNT: LINE:TEXT", where COUNT is "#####" if the line never ran, and "-" if it has no code.
	/^ *([0-9]+\*?|#####|=====): *[0-9]+:/ {
		line = $2 + 0
		folders[folder]
		add("line", file ":" line, $1 + 0 > 0)
	}
	# "branch N taken COUNT" or "branch N never executed", under its line.
	/^branch / {
		split($0, word, " ")
		add("branch", file ":" line ":" word[2], word[3] == "taken" && word[4] > 0)
	}

	END {
		if (!hit["line", "total"]) {
			print "table.sh: no line was counted; run \"make coverage\"" >"/dev/stderr"
			exit 1
		}
		printf "%-20s %21s %21s\n", "folder", "lines", "branches"
		fflush()
		for (name in folders)
			print row(name) | "sort"
		close("sort")
		print row("total")
	}'

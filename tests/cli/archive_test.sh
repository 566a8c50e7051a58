#!/bin/bash
# --recursive over folders and archives, with -j and --shard.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/sweeps.sh
. "$ROOT/tests/cli/sweeps.sh"

# each_result FILTER WANT: the filter's value for each line of out, joined by blanks.
each_result() {
	same "$(jq -r "$1" out | paste -s -d ' ')" "$2"
}

all_have_the_ramps_energy() {
	same "$(jq -s -c 'map(.metrics.total_gpu_energy_j) | unique' out)" "[$RAMPS_J]"
}

# overwrite FILE OFFSET: with standard input.
overwrite() {
	dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

offset_of() {
	grep -abo -- "$2" "$1" | sed -n "${3:-1}s/:.*//p"
}

is_unreadable() {
	run 1 power-window --recursive "$1"
	each_result '.reasons[]' archive_unreadable
}

test_runs_come_in_path_order_under_their_relative_paths() {
	sweep all/{b,a-b,a/z,a/c,.hidden}
	run 0 power-window --recursive ./all/
	each_result .run 'a/c a/z a-b b'
	all_have_the_ramps_energy
	same "$(cat err)" 'power-window: 4 runs: 4 valid, 0 invalid'
	run 0 power-window --recursive -q all/b
	each_result .run .
	[ ! -s err ]
}

test_several_roots_keep_their_paths_and_count_once() {
	sweep one/a two/a
	run 0 power-window --recursive two one one/a two
	each_result .run 'one/a two/a'
}

test_a_nodes_folder_is_part_of_its_run() {
	sweep all/a
	mkdir all/a/node-{0,1}
	cp all/a/gpu_metrics.csv all/a/node-0
	log 2 '100 + 2 * t + g' >all/a/node-1/gpu_metrics.csv
	rm all/a/gpu_metrics.csv
	run 0 power-window --recursive all
	each_result '.run, .observed_gpu_count' 'a 4'
}

test_a_bad_run_stops_nothing() {
	sweep all/{a,b,c,d}
	cp all/b/result.json all/b/again.json
	rm all/c/gpu_metrics.csv
	run 1 power-window --recursive all
	each_result .power_valid 'true false false true'
	each_result 'select(.run == "b") | .reasons[]' run_not_analysed
	has out 'overlap'
	has err '4 runs: 2 valid, 2 invalid'
	run 0 power-window --recursive --best-effort all
}

test_the_workers_change_no_byte() {
	sweep all/r{1..60}
	echo >all/r9/gpu_metrics.csv
	tar -czf all/r3.tgz -C all r1 r2 r9
	run 1 power-window --recursive all
	mv out one
	same "$(wc -l <one)" 63
	run 1 power-window --recursive -j 7 all
	cmp out one
}

test_shards_part_the_runs_and_merge_by_number() {
	sweep all/r{1..30}
	power-window --recursive -q all >whole
	for i in 0 1 2; do
		power-window --recursive -q --numbered --shard $i/3 all >shard$i
		[ -s shard$i ]
	done
	sort -m -s -n -k 1,1 shard? | cut -f 2- | cmp - whole
}

# FNV-1a's published value for "a" is af63dc4c 8601ec8c.
test_the_hash_of_the_shards_stays() {
	local shard=$(((0xaf63dc4c ^ 0x8601ec8c) % 1000))
	sweep all/a
	run 0 power-window --recursive --shard $shard/1000 all
	each_result .run a
	run 0 power-window --recursive --shard $((shard + 1))/1000 all
	[ ! -s out ]
}

test_links_neither_loop_nor_double_a_run() {
	sweep all/{a,b} all/.store/c outside/d beside
	ln -s .. all/a/up
	ln -s ../.. all/b/top
	ln -s b all/latest
	ln -s .store/c all/c
	ln -s ../outside all/out
	ln -s ../outside all/out-again
	ln -s ../all outside/back
	ln -s self all/self
	mkfifo all/pipe.zip
	run 0 power-window --recursive all
	each_result .run 'a b c out/d'
}

test_a_dead_link_is_named() {
	local root
	sweep all/{a,b}
	echo text | tee all/README.md >all/server.log
	ln -s b all/latest
	ln -s /moved/all/b/ all/latest-good
	ln -s /gone/notes.md all/notes.md
	ln -s ../.. all/up
	tar -cf all.tar all
	rm all/up
	run 0 power-window --recursive all all.tar
	same "$(wc -l <out)" 4
	ln -s /no/such/disk all/far
	tar -cf all.tar all
	for root in all all.tar; do
		run 1 power-window --recursive $root
		each_result '.reasons[]' run_not_analysed
		has out 'link to /no/such/disk'
	done
	rm -r all/{a,b}
	run 2 power-window --recursive all
	has err 'all/far: no run was found, and this is a link'
}

test_a_link_in_an_archive_to_a_hidden_run_is_named() {
	sweep all/{a,.store/b}
	ln -s .store/b all/b
	tar -cf all.tar -C all .
	run 1 power-window --recursive all.tar
	each_result '.run, .power_valid' 'a true b false'
}

test_a_piece_of_an_archive_is_named() {
	sweep all/a b
	tar -cf all/b.tar.bak b
	sha256sum all/b.tar.bak >all/b.tar.sha256
	head -c 3000 all/b.tar.bak >all/b.tar.part
	run 1 power-window --recursive all
	each_result '.run, .power_valid' 'a true b.tar.part false'
}

test_every_kind_of_archive_reads_as_its_folder() {
	sweep all/{b,a,é}
	gzip all/b/gpu_metrics.csv
	tar -cf s.tar -C all é b a
	tar --format=pax -czf s.tar.gz -C all .
	zstd -q s.tar
	xz -k s.tar
	bzip2 -k s.tar
	(cd all && zip -qr ../s.zip .)
	cp s.zip nameless
	for archive in s.tar s.tar.gz s.tar.zst s.tar.xz s.tar.bz2 s.zip nameless; do
		run 0 power-window --recursive --sha256 $archive
		each_result .run 'a b é'
		all_have_the_ramps_energy
		has out "\"$archive/a/gpu_metrics.csv\""
		has out "$(sha256sum <all/b/gpu_metrics.csv.gz | cut -c -64)"
	done
	run 0 power-window --recursive - <s.tar.gz
	each_result .run 'a b é'
}

test_xz_and_bzip2_work_wherever_gzip_does() {
	sweep all/{a,b} c
	printf 'index, uuid\n0, GPU-a\n1, GPU-b\n' | tee all/{a,b}/gpu_metrics_identity.csv >/dev/null
	xz all/a/*
	bzip2 all/b/*
	tar -cJf all/c.txz c
	tar -cjf all/d.tbz2 c
	run 0 power-window --recursive all
	each_result .run 'a b c.txz/c d.tbz2/c'
	all_have_the_ramps_energy
	run 0 smi-parse --describe all/{a,b}/gpu_metrics.csv.*
	has out 'a/gpu_metrics_identity.csv.xz'
	has out 'b/gpu_metrics_identity.csv.bz2'
}

test_an_xz_dictionary_is_limited() {
	ramps | xz -0 >log.xz
	# The block's header again, with a dictionary of 1 GiB. gzip ends with the CRC-32 that it needs.
	printf '\2\0\41\1\44\0\0\0' >header
	{ cat header && gzip <header | tail -c 8 | head -c 4; } | overwrite log.xz 12
	run 2 smi-parse log.xz
	has err 'log.xz: .*256 MiB; unpack it first'
}

test_an_archive_of_an_unread_kind_is_named() {
	sweep all/a
	printf '7z\274\257\47\34data' >all/b.7z
	tar -cf - all/a | xz --format=lzma >all/c.tar.lzma
	run 1 power-window --recursive all
	each_result '.run, .power_valid' 'a true b.7z false c.tar.lzma false'
	has out 'lzma data'
}

test_a_member_larger_than_memory_holds_is_read_whole() {
	sweep all/a
	head -c 3000000 /dev/urandom >all/a/noise.png
	{ seq -f '# %g' 50000 && ramps; } >all/a/gpu_metrics.csv
	zip -qr s.zip all
	mkdir spool
	TMPDIR=spool run 0 power-window --recursive --sha256 s.zip
	all_have_the_ramps_energy
	has out "$(sha256sum <all/a/gpu_metrics.csv | cut -c -64)"
	same "$(ls -A spool)" ''
	TMPDIR=absent is_unreadable s.zip
}

test_archives_nest_four_deep() {
	sweep a
	zip -qr 1.zip a
	tar -czf 2.tgz 1.zip
	zip -q 3.zip 2.tgz
	tar -cf 4.tar 3.zip
	tar -cf 5.tar 4.tar
	run 0 power-window --recursive 4.tar
	each_result .run 3.zip/2.tgz/1.zip/a
	is_unreadable 5.tar
	has out 'more than 4 deep'
}

test_a_cut_archive_never_passes_for_a_shorter_one() {
	sweep a b
	tar -cf s.tar a b
	tar -czf s.tgz a b
	zip -qr s.zip a b
	head -c "$(offset_of s.tar b/)" s.tar >between.tar
	head -c 3000 s.tar >within.tar
	head -c -4 s.tgz >cut.tgz
	head -c $(($(offset_of s.zip b/gpu_metrics) - 30)) s.zip >cut.zip
	: >empty.zip
	for archive in between.tar within.tar cut.tgz cut.zip empty.zip; do
		is_unreadable $archive
	done
}

test_a_corrupt_archive_gives_no_figure() {
	sweep a b
	tar -cf zeros.tar a b
	gzip <zeros.tar >crc.tgz
	zip -0qr crc.zip a b
	cp crc.zip directory.zip
	head -c 512 /dev/zero | overwrite zeros.tar "$(offset_of zeros.tar b/)"
	printf 1234 | overwrite crc.tgz $(($(wc -c <crc.tgz) - 8))
	printf 9 | overwrite crc.zip $(($(offset_of crc.zip ,0,440) + 3))
	printf '\5\6' | overwrite directory.zip $(($(offset_of directory.zip $'PK\1\2' 4) + 2))
	for archive in zeros.tar crc.tgz crc.zip directory.zip; do
		is_unreadable $archive
	done
}

test_concatenated_archives_never_pass_for_one_of_them() {
	local pair
	sweep a b
	zip -qr a.zip a
	zip -qr b.zip b
	zip -qr -fz a64.zip a
	zip -qr -fz b64.zip b
	tar -czf a.tgz a
	tar -czf b.tgz b
	head -c -30 b.zip >cut.zip
	for pair in 'a.zip b.zip' 'a64.zip b64.zip' 'a.zip cut.zip' 'cut.zip a.zip' 'a.zip b.tgz' \
		'a.tgz b.tgz' 'a.tgz b.zip'; do
		# shellcheck disable=SC2086
		cat $pair >both.zip
		is_unreadable both.zip
	done
	echo comment | zip -qz a.zip
	head -c 500 /dev/zero >>b.zip
	zip -qr - a | cat >piped.zip
	run 0 power-window --recursive a.zip b.zip a64.zip piped.zip
}

test_a_bad_archive_costs_only_its_line() {
	sweep all/{a,c}
	echo nothing >all/b.zip
	run 1 power-window --recursive all
	each_result '.run, .power_valid' 'a true b.zip false c true'
}

test_members_names_and_links_reach_nothing_outside() {
	sweep a b c d e
	cp a/gpu_metrics.csv real.csv
	ln -f a/gpu_metrics.csv b/gpu_metrics.csv
	ln -sf ../a/gpu_metrics.csv c/gpu_metrics.csv
	ln -sf "$PWD/real.csv" d/gpu_metrics.csv
	ln -sf gpu_metrics.csv e/gpu_metrics.csv
	mkdir in
	tar -cPf in/s.tar --transform 's,^b,../b,S;s,^c,/c,S' a b c d e
	rm -r a b c d e
	touch out err before
	find . | sort >before
	run 1 power-window --recursive in
	each_result '.run, .power_valid' 's.tar/a true s.tar/b true s.tar/c true s.tar/d false s.tar/e false'
	find . | sort | cmp - before
}

test_the_audit_has_a_line_a_run_and_the_commonest_findings() {
	sweep all/{a,b,c,'d*'}
	for folder in b c; do
		ramps | cell 20 0 N/A >all/$folder/gpu_metrics.csv
	done
	ramps | cell 20 0 0 >'all/d*/gpu_metrics.csv'
	run 1 power-audit --recursive all
	has out "^a: VALID: $RAMPS_J.0 J"
	has out '^b: INVALID: invalid_power_sample \(all/b/gpu_metrics.csv:42: '
	has out '^d\*: VALID, BUT IN DOUBT: .*; zero_power_in_window'
	same "$(sed -n 7p out | tr -s ' ')" ' 2 error invalid_power_sample'
	run 1 power-audit --recursive --format markdown all
	has out '^- d\\\*: '
	has out '^\| 2 \| error \| invalid_power_sample \|'
	run 1 power-audit --recursive --format json all
	each_result .run 'a b c d*'
	has err '2 +error +invalid_power_sample'
	rm -r all/{b,c}
	run 0 power-audit --recursive all
	run 1 power-audit --recursive --fail-on warning all
}

test_only_a_terminal_gets_the_bar() {
	sweep all/{a,b}
	TERM=xterm run 0 script -qec 'power-window --recursive all >results' /dev/null
	has out '\[#{15}\.{15}\] 1 run, 0 invalid'
	same "$(wc -l <results)" 2
}

test_what_cannot_run_is_2() {
	local words
	sweep all/a
	mkdir empty
	for words in '' absent empty all/a/result.json 'all -j 0' 'all --shard 2/2' 'all --shard 1' \
		'all --agg-result x' 'all --validation-result x' 'all -o all/a/x' 'all -o /dev/full' \
		'all --bench-result all/a/result.json'; do
		# shellcheck disable=SC2086
		run 2 power-window --recursive $words
		[ ! -s out ]
	done
	run 2 power-window --shard 0/2 all/a
	same "$(ls all/a)" $'gpu_metrics.csv\nresult.json'
}

run_tests

#!/bin/bash
# SPDX-License-Identifier: GPL-3.0-or-later
# What "make install", "make dist", "make deb" and "make static" deliver, used away from the checkout.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/../cli/lib.sh"
# shellcheck source=tools/package/lib.sh
. "$ROOT/tools/package/lib.sh"

# A folder that the caller's make was given must not lead an install out of the test's own.
export MAKEFLAGS=-j2
unset DESTDIR PREFIX prefix exec_prefix datarootdir {bin,lib,include,man,pkgconfig,completion}dir

read -ra cc <<<"${CC:-cc}"
version=$(sed -n 's/^VERSION = //p' "$ROOT/Makefile")

# make_in DIR ARGUMENT...
make_in() {
	local build=build
	[ "$1" != "$ROOT" ] || build=${BUILD:-build}
	run 0 make -s --no-print-directory BUILD="$build" -C "$@"
}

# Two GPUs at 390 and 410 W for 40 s are 32,000 J, which is 4 J for each of 8,000 tokens.
write_run() {
	echo timestamp,gpu,socket_power >gpu_metrics.csv
	for second in {1790000000..1790000050}; do
		printf '%d,0,390\n%d,1,410\n' "$second" "$second"
	done >>gpu_metrics.csv
	echo '{"benchmark_start_time_unix": 1790000005, "benchmark_end_time_unix": 1790000045,
		"duration": 40, "completed": 10, "total_input_tokens": 1000,
		"total_output_tokens": 8000}' >result.json
	printf 'kernel_name,start_ns,end_ns\ngemm,100,400\ngemm,500,600\n' >kernels.csv
}

# run_main_job BINDIR: with nothing else on PATH, so no tool of another install can stand in.
run_main_job() {
	local alone=(env -i "PATH=$1") source name
	write_run
	run 0 "${alone[@]}" /bin/sh -c \
		'smi-parse gpu_metrics.csv | power-window --bench-result result.json'
	json '[.power_valid, .metrics.total_gpu_energy_j, .metrics.joules_per_output_token]' \
		'[true,32000,4]'
	mv out window.json
	run 0 "${alone[@]}" power-audit gpu_metrics.csv --bench-result result.json --tz Asia/Seoul
	has out '^VALID.* 32000'
	run 0 "${alone[@]}" power-report --format html window.json
	has out '<style>'
	run 0 "${alone[@]}" trace-normalize --summary kernels.csv
	has out '^gemm,2,400,200,'
	for source in "$ROOT"/tools/*.c; do
		name=$(basename "$source" .c)
		run 0 "${alone[@]}" "$name" --version
		same "$(cat out)" "$name (gpw) $version"
	done
	run 0 "$1/gpw-slurm" --help
}

# Sets flags from the one gpw.pc under DIR. A second argument is the DESTDIR that it lies in.
find_flags() {
	local folder text
	folder=$(dirname "$(find "$1" -name gpw.pc)")
	text=$(PKG_CONFIG_LIBDIR=$folder PKG_CONFIG_PATH='' PKG_CONFIG_SYSROOT_DIR=${2:-} \
		pkg-config --cflags --libs gpw)
	# shellcheck disable=SC2162 # pkg-config escapes spaces
	read -a flags <<<"$text"
}

# run_example DIR [DESTDIR]: builds the program in the libgpw(3) under DIR, with that gpw.pc alone.
run_example() {
	gzip -cdf "$(find "$1" -name 'libgpw.3*')" |
		sed -n '/^#include <gpw/,/^\.Ed/{/^\.Ed/d;s/\\e/\\/g;p}' >example.c
	find_flags "$@"
	run 0 "${cc[@]}" -std=c11 -Wall -Wextra -Werror -fPIE -pie -o example example.c \
		-Wl,--trace "${flags[@]}"
	grep -qF "$1" <(grep 'libgpw\.a' out) || fail "another libgpw.a was linked: $(cat out)"
	write_run
	run 0 ./example gpu_metrics.csv result.json
	same "$(cat out)" '32000.0 J'
	run 1 ./example absent.csv result.json
	has err '^absent.csv.*telemetry_file_missing'
}

test_a_staged_install_is_whole_and_uninstall_leaves_nothing() {
	local stage="$PWD/a stage" page tool
	local usr=$stage/usr/local
	mkdir -p "$usr/bin"
	chmod 775 "$usr/bin"
	(umask 077 && make_in "$ROOT" install DESTDIR="$stage" prefix=/usr/local)
	same "$(stat -c %a "$usr/bin")" 775
	same "$(find "$usr"/* ! -perm -444)" ''
	lacks "$usr/lib/pkgconfig/gpw.pc" stage
	for page in "$ROOT"/man/*; do
		cmp "$page" "$usr/share/man/man${page##*.}/${page##*/}"
	done
	for tool in "$usr"/bin/*; do
		[ -s "$usr/share/man/man1/${tool##*/}.1" ]
		# shellcheck disable=SC2016
		run 0 bash -c '. "$1/$2" && complete -p "$2"' - \
			"$usr/share/bash-completion/completions" "${tool##*/}"
	done
	run_main_job "$usr/bin"

	touch "$usr/bin/bystander"
	make_in "$ROOT" uninstall DESTDIR="$stage" prefix=/usr/local
	same "$(find "$stage" ! -type d -o -name '*gpw*' | sed 's|.*/||')" bystander
	make_in "$ROOT" uninstall DESTDIR="$stage" prefix=/usr/local
}

test_a_relative_prefix_is_refused() {
	# shellcheck disable=SC2088
	run 2 make -s -C "$ROOT" BUILD="${BUILD:-build}" install DESTDIR="$PWD/stage/" prefix='~/.local'
	has err 'not an absolute path'
	[ ! -e stage ]
}

test_each_folder_can_be_moved() {
	local folders=(DESTDIR="$PWD/stage" prefix=/unused bindir=/b libdir=/l includedir=/i
		mandir=/m pkgconfigdir=/p completiondir=/c)
	make_in "$ROOT" install "${folders[@]}"
	same "$(cd stage && echo *)" 'b c i l m p'
	run_example "$PWD/stage" "$PWD/stage"
	make_in "$ROOT" uninstall "${folders[@]}"
	same "$(find stage ! -type d)" ''
}

test_the_library_keeps_to_its_prefix_and_links_anywhere() {
	local prefix="$PWD/a prefix" header
	make_in "$ROOT" install-library prefix="$prefix"
	run_example "$prefix"
	nm -gP --defined-only "$prefix/lib/libgpw.a" | awk '!/:$/ { print $1 }' >symbols
	has symbols '^gpw_analysis_open$'
	same "$(grep -v '^gpw_' symbols || true)" ''

	for header in "$prefix"/include/gpw/*; do
		echo "#include <gpw/${header##*/}>" | tee -a all.cc >alone.c
		run 0 "${cc[@]}" -std=c11 -Wall -Wextra -Wpedantic -Werror -fsyntax-only \
			-I"$prefix/include" alone.c
		run 0 "${CXX:-g++}" -x c++ -std=c++11 -Wall -Wextra -Wpedantic -Werror \
			-fsyntax-only -I"$prefix/include" alone.c
	done
	# A C++ shared object that uses every function shows that each is there, with C linkage.
	grep -ohE '\bgpw_[a-z_]+\(' "$prefix"/include/gpw/* | sort -u |
		sed 's/\(.*\)(/auto use_\1 = \1;/' >>all.cc
	has all.cc use_gpw_kernels_next
	run 0 "${CXX:-g++}" -shared -fPIC -Wl,-z,defs -o all.so all.cc "${flags[@]}"
	nm -DP --defined-only all.so >symbols
	lacks symbols '^gpw_'
}

test_the_shared_library_exports_the_api_alone_and_serves_python() {
	make_in "$ROOT" install-shared prefix="$PWD"
	objdump -p lib/libgpw.so.1 >headers
	has headers 'SONAME +libgpw\.so\.1$'
	grep -ohE '\bgpw_[a-z_]+\(' "$ROOT"/include/gpw/* | sed 's/(/@@GPW_1/' | sort -u >promised
	nm -DP --defined-only lib/libgpw.so.1 | awk '$2 != "A" { print $1 }' | sort | diff - promised
	sed -n '/^import json/,/^\.Ed/{/^\.Ed/d;p}' "$ROOT/man/libgpw.3" >example.py
	export LD_LIBRARY_PATH=$PWD/lib
	mkdir run
	(cd run && write_run)
	run 0 python3 example.py run
	same "$(cat out)" '32000.0 J'
	sed -i '30s/390/N\/A/' run/gpu_metrics.csv
	run 1 python3 example.py run
	has err 'does not hold'
	rm run/result.json
	run 1 python3 example.py run
	has err '^no window is given'
}

# jailed TOOL ARGUMENT...: as an ordinary user, in a root that has only the download and a run.
jailed() {
	local command=("/any where/bin/$1" "${@:2}")
	if [ "$(id -u)" -eq 0 ]; then
		"$(PATH=$PATH:/usr/sbin type -P chroot)" --userspec=65534:65534 --groups=65534 root "${command[@]}"
	elif unshare --map-current-user --root=root "${command[0]}" --version >/dev/null 2>&1; then
		unshare --map-current-user --root=root "${command[@]}"
	else
		sudo chroot --userspec="$(id -u):$(id -g)" root "${command[@]}"
	fi
}

# agrees TOOL ARGUMENT...: the static tool prints what the ordinary one does.
agrees() {
	run 0 jailed "$@"
	(cd root && "$ROOT/${BUILD:-build}/bin/$1" "${@:2}") | cmp - out
}

test_the_static_tools_need_nothing_else() {
	local source
	make_in "$ROOT" static DISTDIR="$PWD"
	tar -xf "gpw-$version-static-$(uname -m).tar.gz"
	mkdir -p root/run
	mv "gpw-$version-static-$(uname -m)" 'root/any where'
	(cd root/run && write_run && xz gpu_metrics.csv && iconv -t UTF-16 kernels.csv >../wide.csv)
	tar -C root -caf root/runs.tar.zst run
	chmod -R a+rX root
	chmod 777 root
	agrees power-window run
	json .metrics.total_gpu_energy_j 32000
	agrees smi-parse run/gpu_metrics.csv.xz --tz +09:00
	jailed smi-parse run/gpu_metrics.csv.xz | jailed power-window --bench-result run/result.json -o r.json
	json .metrics.joules_per_output_token 4 root/r.json
	agrees power-audit --recursive -j 2 runs.tar.zst
	agrees power-report --format html run
	agrees trace-normalize --summary wide.csv
	has out '^gemm,2,400,200,'
	for source in "$ROOT"/tools/*.c; do
		agrees "$(basename "$source" .c)" --version
	done
	run 2 jailed power-sample --count 1
	has err 'a static build cannot load NVML'
	run 2 jailed power-window run --tz Asia/Seoul
	has err 'no /usr/share/zoneinfo; give an offset'
	cd 'root/any where' || return
	cmp "$ROOT/man/gpw.7" share/man/man7/gpw.7
	cmp "$ROOT/LICENSE" LICENSE
	has share/licenses/README '^glibc='
	has share/licenses/cjson 'Dave Gamble'
	[ -s share/licenses/libgsl-dev ]
}

test_the_tarball_is_reproducible_even_from_itself() {
	local name=gpw-$version
	make_in "$ROOT" dist DISTDIR="$PWD/first"
	(umask 077 && tar --no-same-permissions -xf "first/$name.tar.gz")
	[ -x "$name/tests/run.sh" ]
	diff -r "$ROOT/testdata" "$name/testdata"
	[ ! -e "$name/build" ]
	[ ! -e "$name/.git" ]
	TZ=Asia/Seoul make_in "$name" dist DISTDIR="$PWD/second"
	cmp "first/$name.tar.gz" "second/$name.tar.gz"
}

# This is the last commit, without what is uncommitted. -O0 only saves time.
test_a_fresh_clone_or_tarball_installs_and_is_needed_no_more() {
	if (cd "$ROOT" && is_checkout); then
		run 0 git clone --quiet "$ROOT" 'a source'
	else
		make_in "$ROOT" dist DISTDIR="$PWD"
		tar -xf "gpw-$version.tar.gz"
		mv "gpw-$version" 'a source'
	fi
	make_in 'a source' install prefix="$PWD/prefix" CFLAGS=-O0
	rm -rf 'a source'
	run_main_job "$PWD/prefix/bin"
	run_example "$PWD/prefix"
}

# depends_on_owner PACKAGE FILE: on the package that holds this library file.
depends_on_owner() {
	local owner
	owner=$(dpkg-query --search "*/$("${cc[@]}" -print-multiarch)/$2" | cut -d : -f 1)
	dpkg-deb --field "$1" Depends >depends
	has depends "(^| )${owner:?}(,| |$)"
}

test_the_packages_run_and_name_what_they_need() {
	local library
	make_in "$ROOT" deb DISTDIR="$PWD"
	dpkg-deb -x gpw-tools_*.deb tools
	dpkg-deb -x libgpw-dev_*.deb dev
	run_main_job "$PWD/tools/usr/bin"
	run_example "$PWD/dev" "$PWD/dev"
	[ -s tools/usr/share/man/man7/gpw.7.gz ]
	same "$(dpkg-deb -c gpw-tools_*.deb | awk '{ print $2 }' | sort -u)" root/root

	objdump -p tools/usr/bin/power-* | awk '$1 == "NEEDED" { print $2 }' | sort -u >needed
	has needed '^libcsv'
	while read -r library; do
		depends_on_owner gpw-tools_*.deb "$library"
	done <needed
	has depends '\btzdata\b'
	dpkg-deb -c libgpw1_*.deb >listed
	has listed '/libgpw\.so\.1$'
	depends_on_owner libgpw1_*.deb libcsv.so.3
	depends_on_owner libgpw-dev_*.deb libcsv.so
	depends_on_owner libgpw-dev_*.deb libzstd.so
	depends_on_owner libgpw-dev_*.deb liblzma.so
	depends_on_owner libgpw-dev_*.deb libbz2.so
}

run_tests

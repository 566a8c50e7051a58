# SPDX-License-Identifier: GPL-3.0-or-later
# Installing and packaging. The folders may hold spaces, so make's word functions never see them.

.PHONY: install install-tools install-library install-shared uninstall absolute-folders
.PHONY: dist deb static

# With -D, and never -d, which would reset the mode of a folder that is there already.
INSTALL ?= install
INSTALL_PROGRAM ?= $(INSTALL) -m 755
INSTALL_DATA ?= $(INSTALL) -m 644

COMMANDS = $(notdir $(TOOLS)) gpw-slurm
HEADERS = $(wildcard include/gpw/*.h)

# $(call each_page,SECTIONS,COMMAND): the command finds $$page and its installed path, $$target.
each_page = for page in man/*.[$(1)]; do \
	target="$(DESTDIR)$(mandir)/man$${page\#\#*.}/$${page\#man/}"; $(2) || exit; done
install_pages = $(call each_page,$(1),$(INSTALL_DATA) -D "$$page" "$$target")

install: install-tools install-library install-shared

# Some shells leave the ~ of prefix=~/.local alone, which would make a folder of that name here.
install-tools install-library install-shared uninstall: | absolute-folders
absolute-folders:
	@for folder in $(foreach name,bin lib include man pkgconfig completion,"$($(name)dir)"); do \
		case $$folder in /*) ;; *) \
			echo "'$$folder' is not an absolute path; for ~, write \$$HOME" >&2; exit 2;; \
		esac; done

PROGRAMS = $(TOOLS)

# bash-completion looks for a file of the command's name.
install-tools: $(PROGRAMS)
	$(INSTALL_PROGRAM) -D -t "$(DESTDIR)$(bindir)" $(PROGRAMS)
	$(INSTALL) -m 755 tools/gpw-slurm.sh "$(DESTDIR)$(bindir)/gpw-slurm"
	$(INSTALL_DATA) -D tools/completion.bash "$(DESTDIR)$(completiondir)/power-window"
	$(Q)for name in $(filter-out power-window,$(COMMANDS)); do \
		ln -sf power-window "$(DESTDIR)$(completiondir)/$$name" || exit; done
	$(Q)$(call install_pages,157)

space := $() $()
pc_path = $(subst $(space),\$(space),$(1))
pc_folder = $(call pc_path,$(subst $(prefix)/,$${prefix}/,$(1)))

# The library is static, so what it needs is in Libs; and by name, since libcsv has no .pc file.
PC_LINES = 'prefix=$(call pc_path,$(prefix))' \
	   'libdir=$(call pc_folder,$(libdir))' \
	   'includedir=$(call pc_folder,$(includedir))' \
	   '' \
	   'Name: gpw' \
	   'Description: Read GPU power logs and kernel traces, and judge the energy of a run' \
	   'Version: $(VERSION)' \
	   'Cflags: -I$${includedir}' \
	   'Libs: -L$${libdir} -lgpw $(strip $(LDLIBS)) -pthread'

install-library: $(LIBRARY)
	$(INSTALL_DATA) -D -t "$(DESTDIR)$(libdir)" $(LIBRARY)
	$(INSTALL_DATA) -D -t "$(DESTDIR)$(includedir)/gpw" $(HEADERS)
	$(INSTALL_DATA) -D /dev/null "$(DESTDIR)$(pkgconfigdir)/gpw.pc"
	$(Q)printf '%s\n' $(PC_LINES) >"$(DESTDIR)$(pkgconfigdir)/gpw.pc"
	$(Q)$(call install_pages,3)

# Without a libgpw.so beside it, so -lgpw links the static library, and needs no path at run time.
install-shared: $(SHARED_LIBRARY)
	$(INSTALL_DATA) -D -t "$(DESTDIR)$(libdir)" $(SHARED_LIBRARY)

uninstall:
	for name in $(COMMANDS); do \
		rm -f "$(DESTDIR)$(bindir)/$$name" "$(DESTDIR)$(completiondir)/$$name" || exit; done
	rm -f "$(DESTDIR)$(libdir)/libgpw.a" "$(DESTDIR)$(libdir)/$(SONAME)"
	rm -f "$(DESTDIR)$(pkgconfigdir)/gpw.pc"
	$(Q)rm -f $(foreach header,$(HEADERS:include/%=%),"$(DESTDIR)$(includedir)/$(header)")
	$(Q)[ ! -d "$(DESTDIR)$(includedir)/gpw" ] || \
		rmdir --ignore-fail-on-non-empty "$(DESTDIR)$(includedir)/gpw"
	$(Q)$(call each_page,1357,rm -f "$$target")

# Where the tarball and the packages go.
DISTDIR ?= $(BUILD)

dist:
	@tools/package/dist.sh $(VERSION) "$(DISTDIR)"

deb: all
	@tools/setup.sh deb
	@MAKE="$(MAKE)" tools/package/deb.sh $(VERSION) "$(DISTDIR)"

STATIC_TOOLS = $(patsubst tools/%.c,$(BUILD)/static/%,$(TOOL_SOURCES))

# Debian ships no libcjson.a.
$(BUILD)/cjson/libcjson.a:
	@tools/setup.sh static
	@CC="$(CC)" AR="$(AR)" tools/package/cjson.sh $(@D)

# The linker warns of SQLite's dlopen(), which is for extensions, and gpw loads none.
$(BUILD)/static/%: $(BUILD)/obj/tools/%.o $(call objects,$(SHARED_TOOL_SOURCES)) $(LIBRARY) \
		   $(BUILD)/cjson/libcjson.a
	@mkdir -p $(@D)
	$(SAY) LD $@
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -static -s -L$(BUILD)/cjson -o $@ $^ $(LDLIBS)

static: $(STATIC_TOOLS)
	@MAKE="$(MAKE)" CC="$(CC)" LDLIBS="$(LDLIBS)" \
		tools/package/static.sh $(VERSION) "$(DISTDIR)" $(BUILD)

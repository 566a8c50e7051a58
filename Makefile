VERSION = 1.0.0

prefix ?= $(or $(PREFIX),/usr/local)
exec_prefix ?= $(prefix)
bindir ?= $(exec_prefix)/bin
libdir ?= $(exec_prefix)/lib
includedir ?= $(prefix)/include
datarootdir ?= $(prefix)/share
mandir ?= $(datarootdir)/man
pkgconfigdir ?= $(libdir)/pkgconfig
completiondir ?= $(datarootdir)/bash-completion/completions
# Not from the environment, where conda's compilers leave another meaning.
BUILD = build
CFLAGS ?= $(if $(SANITIZE),-O1,-O2) -g

# SANITIZE=address,undefined builds apart from the ordinary objects.
ifneq ($(SANITIZE),)
comma := ,
BUILD := build/$(subst $(comma),-,$(SANITIZE))
override CFLAGS += -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer
endif

WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla -Wcast-qual \
	   -Wwrite-strings -Wstrict-prototypes -Wmissing-prototypes
# Without fused multiply-add, every processor gives the same last digit.
override CFLAGS += -std=c11 -pthread -ffp-contract=off $(WARNINGS) $(WERROR)
override CPPFLAGS += -Iinclude -Isrc -Itools -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
		     -DGPW_VERSION='"$(VERSION)"'
override LDFLAGS += -Wl,--as-needed
override LDLIBS += -lcsv -lcjson -lgsl -lgslcblas -lsqlite3 -larchive -lnettle -lunistring \
		   -lz -lzstd -llzma -lbz2 -lm

LIB_SOURCES = $(sort $(wildcard src/*/*.c))
SHARED_TOOL_SOURCES = $(sort $(wildcard tools/common/*.c))
TOOL_SOURCES = $(sort $(wildcard tools/*.c))
UNIT_SOURCES = $(sort $(wildcard tests/unit/*_test.c))
SOURCES = $(LIB_SOURCES) $(SHARED_TOOL_SOURCES) $(TOOL_SOURCES)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
LIBRARY = $(BUILD)/libgpw.a
SONAME = libgpw.so.1
SHARED_LIBRARY = $(BUILD)/$(SONAME)
TOOLS = $(patsubst tools/%.c,$(BUILD)/bin/%,$(TOOL_SOURCES))
UNITS = $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(UNIT_SOURCES))

.PHONY: all setup demo check check-slurm check-browser bench format clean
.PHONY: lint lint-scripts lint-cppcheck
.SECONDARY:
.DELETE_ON_ERROR:

all: $(TOOLS) $(if $(SANITIZE),,$(SHARED_LIBRARY))

# In "make -j setup check", nothing compiles before the packages are there.
AFTER_SETUP = $(filter setup,$(MAKECMDGOALS))

$(BUILD)/obj/%.o: %.c Makefile | $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(SAY) CC $<
	$(Q)$(CC) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# The assembler embeds these, and the compiler's list of dependencies does not know of them.
$(call objects,src/html/assets.c): $(wildcard src/html/assets/*)

# So the library links into a PIE or a shared object, and adds nothing to what that exports.
$(call objects,$(LIB_SOURCES)): override CFLAGS += -fPIC -fvisibility=hidden

$(LIBRARY): $(call objects,$(LIB_SOURCES))
	$(Q)rm -f $@
	$(Q)$(AR) qcs $@ $^

# The files that define the public functions are compiled again, with those visible.
API_SOURCES = src/base/options.c src/judge/result.c src/run/analysis.c src/telemetry/samples.c \
	      src/trace/kernels.c src/write/result_json.c

$(BUILD)/obj/visible/%.o: src/%.c Makefile | $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(SAY) CC $<
	$(Q)$(CC) $(CPPFLAGS) $(CFLAGS) -fPIC -MMD -MP -c -o $@ $<

$(SHARED_LIBRARY): $(API_SOURCES:src/%.c=$(BUILD)/obj/visible/%.o) $(LIBRARY) tools/package/libgpw.map
	$(SAY) LD $@
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),-z,defs \
		-Wl,--version-script=$(filter %.map,$^) -o $@ $(filter-out %.map,$^) $(LDLIBS)

$(BUILD)/bin/%: $(BUILD)/obj/tools/%.o $(call objects,$(SHARED_TOOL_SOURCES)) $(LIBRARY)
	@mkdir -p $(@D)
	$(SAY) LD $@
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/obj/tests/unit/support.o $(LIBRARY)
	@mkdir -p $(@D)
	$(SAY) LD $@
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lcmocka $(LDLIBS)

# V=1 shows the commands.
Q = $(if $(V),,@)
SAY = @$(if $(V),:,printf '  %-3s %s\n')

setup:
	@tools/setup.sh

WITH_TOOLS = PATH="$(abspath $(BUILD))/bin:$$PATH"

demo: all
	@$(WITH_TOOLS) tools/demo.sh

check: all $(UNITS)
	@$(WITH_TOOLS) tests/run.sh $(UNITS) tests/cli/*_test.sh

check-browser: all
	@tools/setup.sh browser
	@$(WITH_TOOLS) tests/browser/run.sh

check-slurm: all
	@tools/setup.sh slurm
	@$(WITH_TOOLS) TEST_JOBS=1 tests/slurm/cluster.sh tests/run.sh tests/slurm/*_test.sh

bench: all
	@tools/setup.sh bench
	@export $(WITH_TOOLS); status=0; \
		for script in speed runs odd sampler; do tests/bench/$$script.sh || status=1; done; exit $$status

C_FILES = $(shell find include src tools tests -name '*.[ch]' | sort)
SCRIPTS = .ci/run tools/completion.bash $(wildcard tests/standins/*) \
	  $(shell find tools tests -name '*.sh' | sort)
TIDY_STAMPS = $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

$(BUILD)/tidy/%.ok: %.c .clang-tidy $(filter %.h,$(C_FILES))
	@mkdir -p $(@D)
	$(Q)clang-tidy --quiet $< -- $(CPPFLAGS) -std=c11 2>$@.log || { cat $@.log; exit 1; }
	@touch $@

# The slow ones apart and first, so that "make -j" runs them beside the rest.
lint-scripts:
	$(Q)shellcheck --external-sources $(SCRIPTS)

lint-cppcheck:
	$(Q)cppcheck --quiet --error-exitcode=1 --enable=warning,performance,portability \
		--inline-suppr --std=c11 -D__GNUC__ $(CPPFLAGS) $(SOURCES)

lint: lint-scripts lint-cppcheck $(TIDY_STAMPS)
	$(Q)clang-format --dry-run --Werror $(C_FILES)
	$(Q)tools/check-layers.sh
	$(Q)mandoc -T lint -W warning man/*
	@# cmocka's float assertions narrow to float, and pass on NaN.
	$(Q)! grep -rn 'assert_float_' tests/unit

format:
	$(Q)clang-format -i $(C_FILES)

clean:
	rm -rf build

include tools/package/rules.mk

# Kinds of test that need a build of their own keep its rules beside them.
include $(wildcard tests/*/rules.mk)

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d)

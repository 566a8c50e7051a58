# SPDX-License-Identifier: GPL-3.0-or-later
# Each NAME_fuzz.c is linked twice: with replay.c for "make check", and with libFuzzer.

FUZZ_ALL = $(patsubst tests/fuzz/%_fuzz.c,%,$(sort $(wildcard tests/fuzz/*_fuzz.c)))
FUZZ_TARGETS ?= $(FUZZ_ALL)
FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang
FUZZ_CORPUS ?= $(BUILD)/corpus

FUZZ_SHARED = $(call objects,tests/fuzz/support.c tests/fuzz/readers.c) $(LIBRARY)
FUZZ_REPLAYS = $(FUZZ_ALL:%=$(BUILD)/replay/%_fuzz)

$(BUILD)/replay/%: $(call objects,tests/fuzz/%.c tests/fuzz/replay.c) $(FUZZ_SHARED)
	@mkdir -p $(@D)
	$(SAY) LD $@
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

UNITS += $(FUZZ_REPLAYS)
check: $(FUZZ_REPLAYS)

.PHONY: fuzz $(FUZZ_ALL:%=run-fuzzer-%)

fuzz:
	@tools/setup.sh fuzz
	@$(MAKE) --no-print-directory --keep-going CC='$(FUZZ_CC)' BUILD=build/fuzz \
		SANITIZE=address,undefined,fuzzer-no-link $(FUZZ_TARGETS:%=run-fuzzer-%)

$(BUILD)/fuzzers/%: $(call objects,tests/fuzz/%_fuzz.c) $(FUZZ_SHARED)
	@mkdir -p $(@D)
	$(SAY) LD $@
	$(Q)$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(FUZZ_ALL:%=run-fuzzer-%): run-fuzzer-%: $(BUILD)/fuzzers/%
	@tests/fuzz/run.sh $< $(FUZZ_CORPUS)/$* $(FUZZ_SECONDS)

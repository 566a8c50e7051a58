# SPDX-License-Identifier: GPL-3.0-or-later
# Builds for aarch64, where char is unsigned and there is no AVX2, and runs the tests under qemu.
# AARCH64_SUITES=tests/cli/smi_parse_test.sh adds shell suites.

.PHONY: check-aarch64

AARCH64 = build/aarch64
AARCH64_CC ?= aarch64-linux-gnu-gcc
AARCH64_ROOT = $(AARCH64)/sysroot
AARCH64_LIBS = $(AARCH64_ROOT)/usr/lib/aarch64-linux-gnu
for_aarch64 = $(patsubst $(BUILD)/%,$(AARCH64)/%,$(1))

$(AARCH64_ROOT):
	tests/aarch64/sysroot.sh $@ arm64 $$(tools/setup.sh --libraries)

check-aarch64: all | $(AARCH64_ROOT)
	@tools/setup.sh aarch64
	@$(MAKE) --no-print-directory BUILD=$(AARCH64) SANITIZE= WERROR=-Werror \
		CC="$(AARCH64_CC) --sysroot=$(AARCH64_ROOT)" AR=aarch64-linux-gnu-ar \
		LDFLAGS=-L$(AARCH64_LIBS) $(call for_aarch64,$(TOOLS) $(UNITS))
	@NATIVE_TOOLS="$(abspath $(BUILD))/bin" tests/aarch64/run.sh $(AARCH64) \
		$(call for_aarch64,$(UNITS)) tests/aarch64/same_bytes_test.sh $(AARCH64_SUITES)

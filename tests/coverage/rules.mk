# SPDX-License-Identifier: GPL-3.0-or-later
# Runs the suites of "make check" in a build that counts lines and branches, and prints a table.

.PHONY: coverage

COVERAGE = build/coverage
# GCOV must be of the same release as COVERAGE_CC.
COVERAGE_CC ?= gcc
GCOV ?= gcov

# Counts add up from run to run, so the old ones go first. Threads share them, hence "atomic".
coverage:
	@[ ! -d $(COVERAGE) ] || find $(COVERAGE) -name '*.gcda' -delete
	@$(MAKE) --no-print-directory BUILD=$(COVERAGE) SANITIZE= CC='$(COVERAGE_CC)' \
		CFLAGS='-O0 -g --coverage -fprofile-update=atomic' check
	@GCOV='$(GCOV)' tests/coverage/table.sh $(COVERAGE)/obj $(SOURCES)

# The faults, the limits at their full size, and the threads.
.PHONY: check-faults check-threads

FAULT_LIBRARY = $(BUILD)/tests/fault.so

# It stands in front of a sanitizer's runtime, and so is built without one.
$(FAULT_LIBRARY): $(wildcard tests/faults/*.[ch])
	@mkdir -p $(@D)
	$(SAY) LD $@
	$(Q)$(CC) $(CPPFLAGS) $(filter-out -fsanitize=%,$(CFLAGS)) -fPIC -shared $(LDFLAGS) -o $@ \
		$(filter %.c,$^) -ldl

# A sanitizer's time and memory are not the product's, so the limits are measured without one.
FAULT_SUITES = $(filter-out $(if $(SANITIZE),%/limit_test.sh),$(wildcard tests/faults/*_test.sh))

# FAULT_RUNS=0 fails every allocation in turn, and not a sample of them.
check-faults: all $(FAULT_LIBRARY)
	@FAULT_LIBRARY="$(abspath $(FAULT_LIBRARY))" $(WITH_TOOLS) tests/run.sh $(FAULT_SUITES)

THREAD_SUITES = $(BUILD)/tests/ahead_test tests/cli/archive_test.sh tests/cli/window_test.sh tests/faults/workers_test.sh

ifeq ($(SANITIZE),thread)
check-threads: all $(filter $(UNITS),$(THREAD_SUITES))
	@$(WITH_TOOLS) tests/run.sh $(THREAD_SUITES)
else
check-threads:
	@$(MAKE) --no-print-directory SANITIZE=thread $@
endif

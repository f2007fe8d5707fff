# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
# The other C files beside the unit tests are fixtures that any of them may use.
UNIT_FIXTURES := $(patsubst %.c,$(BUILD)/%.o,$(filter-out %_test.c,$(wildcard tests/unit/*.c)))
WORKLOADS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/workload/*.c))

.PHONY: test-programs
test-programs: $(PROGRAM) $(UNIT_TESTS) $(WORKLOADS)

$(BUILD)/tests/unit/%_test: $(BUILD)/tests/unit/%_test.o $(UNIT_FIXTURES) $(LIBRARY)
	$(call announce,LINK)
	$(QUIET)$(CC) $(USER_CFLAGS) $(USER_LDFLAGS) -o $@ $^ $(USER_LIBS) -lcmocka

$(BUILD)/tests/workload/%: tests/workload/%.c
	$(call announce,CC)
	$(QUIET)mkdir -p $(@D)
	$(QUIET)$(CC) -D_GNU_SOURCE -std=gnu11 $(WARNINGS) $(CFLAGS) $(LDFLAGS) -MMD -MP -o $@ $< -pthread

.PHONY: test test-sanitized
# TESTS="FILE..." runs only those.
test: test-programs
	$(QUIET)BUILD=$(BUILD) tests/run $(TESTS)

test-sanitized:
	$(QUIET)$(MAKE) --no-print-directory BUILD=build/sanitized VARIANT_FLAGS='$(SANITIZERS)' test

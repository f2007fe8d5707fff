# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
#   make lint   every check, on what changed since it last passed; FILES="..." narrows it

.PHONY: lint lint-files lint-tree

lint:
	$(QUIET)$(MAKE) --no-print-directory --keep-going --output-sync \
		$(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc)) lint-files

ifeq ($(MAKECMDGOALS),lint-files)

LINT := $(BUILD)/lint
LINT_FILES := $(shell find $(or $(FILES),$(wildcard .ci bpf include tests tools user vmlinux)) \
	-type f -not -path '*/__pycache__/*')
with_interpreter = $(shell awk 'FNR == 1 && /^#!.*$(1)/ { print FILENAME } { nextfile }' \
	$(LINT_FILES) </dev/null)
C_FILES := $(filter %.c %.h,$(LINT_FILES))
SHELL_FILES := $(sort $(filter %.sh %.bash %.bats,$(LINT_FILES)) $(call with_interpreter,[\/ a]sh$$))
PYTHON_FILES := $(sort $(filter %.py,$(LINT_FILES)) $(call with_interpreter,python))
TYPED_FILES := $(filter-out tests/%,$(PYTHON_FILES))
LAYERED_FILES := $(filter-out tests/% tools/%,$(C_FILES))

lint-files: lint-tree $(C_FILES:%=$(LINT)/%.format) $(SHELL_FILES:%=$(LINT)/%.shellcheck) \
	$(patsubst %,$(LINT)/%.tidy,$(filter %.c,$(C_FILES)))

# These take a moment for the whole tree, so they need no stamps.
lint-tree:
	$(QUIET)tools/lint/top-level
	$(QUIET)tools/lint/layers $(LAYERED_FILES) </dev/null
	$(QUIET)! grep -L SPDX-License-Identifier $(C_FILES) $(SHELL_FILES) $(PYTHON_FILES) Makefile | \
		sed 's/$$/: has no SPDX line/' | grep .
	$(if $(PYTHON_FILES),$(QUIET)flake8 $(PYTHON_FILES))
	$(if $(TYPED_FILES),$(QUIET)mypy --strict --scripts-are-modules --no-error-summary \
		--cache-dir $(LINT)/mypy $(TYPED_FILES))

$(LINT)/%.format: % .clang-format
	$(QUIET)clang-format --dry-run --Werror $<
	$(QUIET)mkdir -p $(@D) && touch $@

# Each bats test is a subshell that sets $output, and `load` and `run` hide what sets a variable.
$(LINT)/%.bats.shellcheck: SHELLCHECK_FLAGS = --exclude SC2016,SC2030,SC2031,SC2153,SC2154
$(LINT)/%.shellcheck: % .shellcheckrc
	$(QUIET)shellcheck --format gcc $(SHELLCHECK_FLAGS) $<
	$(QUIET)mkdir -p $(@D) && touch $@

# How far the analyzer follows each function. Its own default, 225000, takes five times as long.
ANALYZER_NODES ?= 40000
TIDY_FLAGS = $(USER_CPPFLAGS) -std=gnu11 $(WARNINGS) -Wno-unknown-warning-option \
	-Wno-format-nonliteral -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES)
$(LINT)/%.bpf.c.tidy: TIDY_FLAGS = $(BPF_CPPFLAGS) $(BPF_CFLAGS)
$(LINT)/%.tidy: % .clang-tidy | $(SKELETONS)
	$(QUIET)mkdir -p $(@D)
	$(QUIET)$(CLANG) $(TIDY_FLAGS) -MM -MP -MT $@ -MF $@.d $<
	$(QUIET)clang-tidy --quiet $< -- $(TIDY_FLAGS) >$@.log 2>&1 || \
		{ grep ': error: ' $@.log; echo "the reasoning is in $@.log"; exit 1; }
	$(QUIET)touch $@

-include $(wildcard $(C_FILES:%=$(LINT)/%.tidy.d))

endif

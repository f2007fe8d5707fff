# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
#   make deps       the Debian packages for building, `make demo` and `make test`
#   make deps-dev   also those for guests, lint, fuzzing, benchmarks and packaging
#
# tools/packages/SUBJECT.txt belongs to both; SUBJECT.dev.txt to the second alone.

ALL_PACKAGE_LISTS := $(wildcard tools/packages/*.txt)

.PHONY: deps deps-dev
deps:
	$(QUIET)tools/install-packages $(filter-out %.dev.txt,$(ALL_PACKAGE_LISTS))

deps-dev:
	$(QUIET)tools/install-packages $(ALL_PACKAGE_LISTS)

# In `make -j deps test`, nothing may be compiled before the compiler is there.
ifneq ($(filter deps deps-dev,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

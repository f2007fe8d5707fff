# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
#   make bench   every script in tools/bench/; BENCH="NAME..." narrows it

BENCH_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tools/bench/programs/*.c))

$(BENCH_PROGRAMS): %: %.o $(LIBRARY)
	$(call announce,LINK)
	$(QUIET)$(CC) $(USER_CFLAGS) $(USER_LDFLAGS) -o $@ $^ $(USER_LIBS)

.PHONY: bench bench-programs
bench-programs: guest-programs $(BENCH_PROGRAMS)

bench: bench-programs
	$(QUIET)BUILD=$(BUILD) tools/bench/lib/run $(BENCH)

-include $(BENCH_PROGRAMS:=.d)

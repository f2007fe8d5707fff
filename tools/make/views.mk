# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

# The assembler reads these, so the compiler does not list them.
$(BUILD)/user/html/page.o: $(wildcard user/html/assets/*)

.PHONY: screenshots
screenshots: $(PROGRAM) $(BUILD)/tests/workload/load
	$(QUIET)BUILD=$(BUILD) tools/screenshots $(BUILD)/screenshots
	$(QUIET)install -D -m 644 $(BUILD)/screenshots/top-neighbor.png docs/images/top.png
	$(QUIET)install -D -m 644 $(BUILD)/screenshots/page-neighbor-charts.png docs/images/page.png

# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

# The assembler reads these, so the compiler does not list them.
$(BUILD)/user/html/page.o: $(wildcard user/html/assets/*)

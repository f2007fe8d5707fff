# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
#   make install       the program, its manual and shell completions; honours PREFIX and DESTDIR
#   make uninstall     removes them again
#   make manual        only generates the man pages and completions, in build/share/
#   make deb           build/bpfsched_VERSION_ARCH.deb
#   make dist          build/bpfsched-VERSION.tar.gz, of the last commit
#   make test-package  both of them and a clone, each in a fresh Debian 12; needs root and a mirror

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
DOCDIR ?= $(PREFIX)/share/doc/bpfsched
BASH_COMPLETION_DIR ?= $(PREFIX)/share/bash-completion/completions
ZSH_COMPLETION_DIR ?= $(PREFIX)/share/zsh/site-functions
RELEASE_DIR ?= build

SHARE := $(BUILD)/share
DOCUMENTS := LICENSE $(wildcard README.md docs/*.*)

.PHONY: manual install uninstall deb deb-of-build dist test-package

manual: $(SHARE)/zsh/_bpfsched

# The file that is written last stands for all of them.
$(SHARE)/zsh/_bpfsched: $(PROGRAM) $(wildcard tools/release/*)
	$(call announce,GEN)
	$(QUIET)rm -rf $(SHARE)
	$(QUIET)tools/release/generate $(PROGRAM) $(SHARE)

install: $(PROGRAM) manual
	install -D -m 755 -t '$(DESTDIR)$(BINDIR)' $(PROGRAM)
	install -D -m 644 -t '$(DESTDIR)$(MANDIR)/man1' $(SHARE)/man/*.1
	install -D -m 644 -t '$(DESTDIR)$(BASH_COMPLETION_DIR)' $(SHARE)/bash/bpfsched
	install -D -m 644 -t '$(DESTDIR)$(ZSH_COMPLETION_DIR)' $(SHARE)/zsh/_bpfsched
	$(QUIET)for file in $(DOCUMENTS); do \
		install -D -m 644 $$file '$(DESTDIR)$(DOCDIR)'/$$file || exit; \
	done

uninstall:
	rm -f '$(DESTDIR)$(BINDIR)/bpfsched'
	rm -f '$(DESTDIR)$(MANDIR)/man1/bpfsched.1' '$(DESTDIR)$(MANDIR)'/man1/bpfsched-*.1
	rm -f '$(DESTDIR)$(BASH_COMPLETION_DIR)/bpfsched' '$(DESTDIR)$(ZSH_COMPLETION_DIR)/_bpfsched'
	$(QUIET)rm -f $(foreach file,$(DOCUMENTS),'$(DESTDIR)$(DOCDIR)/$(file)')
	$(QUIET)for folder in '$(DESTDIR)$(DOCDIR)/docs' '$(DESTDIR)$(DOCDIR)'; do \
		[ ! -d "$$folder" ] || rmdir --ignore-fail-on-non-empty "$$folder"; \
	done

# A build of its own, with Debian's hardening flags.
deb:
	$(QUIET)flags=$$(DEB_BUILD_MAINT_OPTIONS=hardening=+all dpkg-buildflags --export=sh) || \
		{ echo 'make deb: run `sudo apt-get install dpkg-dev` first' >&2; exit 1; }; \
	eval "$$flags" && $(MAKE) --no-print-directory BUILD=build/deb deb-of-build

deb-of-build: $(PROGRAM) manual
	$(QUIET)rm -rf $(BUILD)/deb-tree
	$(QUIET)$(MAKE) --silent install DESTDIR=$(BUILD)/deb-tree PREFIX=/usr \
		ZSH_COMPLETION_DIR=/usr/share/zsh/vendor-completions
	$(QUIET)mkdir -p '$(RELEASE_DIR)'
	$(QUIET)tools/release/make-deb $(BUILD)/deb-tree $(VERSION) '$(RELEASE_DIR)'

dist:
	$(QUIET)[ -e .git ] || { echo 'make dist: this needs a git checkout' >&2; exit 1; }
	$(QUIET)[ -z "$$(git status --porcelain)" ] || \
		echo 'make dist: changes that are not committed stay out of the archive' >&2
	$(QUIET)mkdir -p '$(RELEASE_DIR)'
	git archive --prefix=bpfsched-$(VERSION)/ -o '$(RELEASE_DIR)/bpfsched-$(VERSION).tar.gz' HEAD

test-package: deb dist
	$(QUIET)VERSION=$(VERSION) RELEASE_DIR='$(RELEASE_DIR)' TEST_TIMEOUT=3600 \
		tests/run $(if $(ONLY),-f '^$(ONLY):') tests/package/debian.bats

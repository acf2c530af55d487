# SPDX-License-Identifier: GPL-2.0-only
# 'make help' lists the targets and variables.

MAKEFLAGS += --no-print-directory --no-builtin-rules

# A copy that scripts/vendor --builtin-only made has no program.
ifeq ($(wildcard perf-lite.c),)
.DEFAULT_GOAL := builtin
else
PERF_LITE_VERSION := $(shell sed -n 's/^.define PERF_LITE_VERSION "\(.*\)"/\1/p' perf-lite.c)
endif

# Only bash expands the tilde in prefix=~/dir.
expand-home = $(patsubst ~/%,$(HOME)/%,$1)

prefix ?= /usr/local
override prefix := $(call expand-home,$(prefix))
override DESTDIR := $(call expand-home,$(DESTDIR))
bindir ?= $(prefix)/bin
libdir ?= $(prefix)/lib
includedir ?= $(prefix)/include
mandir ?= $(prefix)/share/man
docdir ?= $(prefix)/share/doc/perf-lite
completiondir ?= $(prefix)/share/bash-completion/completions

CFLAGS ?= -O2 -g
Q := $(if $(filter 1,$(V)),,@)
say = $(if $(Q),$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,@printf '  %-7s %s\n' '$1' '$2'))

ifneq ($(word 2,$(abspath $(O))),)
$(error make cannot build in a folder whose path has a space: set O= to another)
endif

all:

# Under a kernel's tools/, its makefiles choose the compiler, read O= and build the objects.
ifneq ($(wildcard ../build/Makefile.build),)
include scripts/kernel/engine.mk
else
O_DIR := $(filter-out $(CURDIR),$(abspath $(call expand-home,$(O))))
override OUTPUT := $(or $(O_DIR),build)/
BUILD_OBJECTS := -f scripts/Makefile.build dir=.
default-tool = $(if $(filter default undefined,$(origin $1)),$(eval $1 := $(CROSS_COMPILE)$2))
$(call default-tool,CC,gcc)
$(call default-tool,LD,ld)
$(call default-tool,AR,ar)
endif
OBJCOPY ?= $(CROSS_COMPILE)objcopy
PKG_CONFIG ?= $(CROSS_COMPILE)pkg-config

ifneq ($(and $(CROSS_COMPILE),$(findstring clang,$(CC))),)
override CFLAGS += $(if $(filter --target=%,$(CC) $(CFLAGS)),,--target=$(notdir $(CROSS_COMPILE:%-=%)))
endif

PROGRAM := $(if $(O_DIR),$(OUTPUT))perf-lite

# Each library's name for pkg-config, then its packages on Debian and on Fedora.
LIBRARIES := libelf:libelf-dev:elfutils-libelf-devel libdw:libdw-dev:elfutils-devel \
	libtraceevent:libtraceevent-dev:libtraceevent-devel libzstd:libzstd-dev:libzstd-devel \
	zlib:zlib1g-dev:zlib-devel libdeflate:libdeflate-dev:libdeflate-devel \
	liblzma:liblzma-dev:xz-devel
MODULES := $(foreach library,$(LIBRARIES),$(firstword $(subst :, ,$(library))))

# The kernel's EXTRA_WARNINGS, on top of the usual ones.
WARNINGS := -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers \
	-Wbad-function-cast -Wdeclaration-after-statement -Wformat-security -Wformat-y2k \
	-Winit-self -Wmissing-declarations -Wmissing-prototypes -Wnested-externs \
	-Wold-style-definition -Wpacked -Wredundant-decls -Wshadow -Wstrict-prototypes \
	-Wswitch-default -Wswitch-enum -Wundef -Wwrite-strings -Wno-type-limits $(EXTRA_WARNINGS) \
	$(if $(filter 1,$(WERROR)),-Werror)

# What the code needs stays out of CFLAGS, which belongs to the user.
PL_CPPFLAGS := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -iquote . \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(MODULES) 2>/dev/null))
PL_CFLAGS := $(PL_CPPFLAGS) -pthread -fno-strict-aliasing $(WARNINGS) $(CPPFLAGS) $(CFLAGS)
PL_LIBS := -pthread -Wl,--as-needed -lm \
	$(shell $(PKG_CONFIG) $(if $(filter -static,$(LDFLAGS)),--static) --libs $(MODULES) 2>/dev/null)

# The recipe for a file that changes when its text does, so that nothing outlives its flags.
remember = @mkdir -p $(@D); text='$(subst ',,$1)'; \
	printf '%s\n' "$$text" | cmp -s - $@ || printf '%s\n' "$$text" >$@

all: $(PROGRAM)

# Parts with rules of their own. They may add to all, install, uninstall and clean, and to
# PL_CPPFLAGS, PL_CFLAGS and PL_LIBS.
include $(wildcard util/*/Makefile.include) $(wildcard */Makefile.include)

export CC LD AR Q OUTPUT PL_CFLAGS

$(PROGRAM): $(OUTPUT)perf-lite-in.o $(OUTPUT).link-flags
	$(call say,LINK,$(@F))
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $< $(PL_LIBS)

$(OUTPUT)perf-lite-in.o: $(OUTPUT).flags FORCE
	$(Q)$(MAKE) $(BUILD_OBJECTS)

$(OUTPUT).flags: libraries
	$(call remember,$(CC) $(PL_CFLAGS))

$(OUTPUT).link-flags: FORCE
	$(call remember,$(LDFLAGS) $(PL_LIBS))

libraries:
	@command -v $(PKG_CONFIG) >/dev/null || \
		{ echo '$(PKG_CONFIG) is missing: install pkg-config, or set PKG_CONFIG' >&2; exit 1; }
	@status=0; for library in $(LIBRARIES); do \
		set -- $$(echo $$library | tr : ' '); \
		$(PKG_CONFIG) --exists $$1 && continue; \
		echo "$$1 is missing: install $$2 (Debian, Ubuntu) or $$3 (Fedora)" >&2; \
		status=1; \
	done; exit $$status

# For linking into perf: what cmd_jitinj needs, with no other global name.
builtin: $(OUTPUT)jitinj.o
$(OUTPUT)jitinj.o: $(OUTPUT)perf-lite-in.o
	$(call say,LD,$(@F))
	$(Q)$(LD) -r --gc-sections -u cmd_jitinj -o $@ $(OUTPUT)builtin-jitinj.o \
		$(OUTPUT)util/perf-lite-in.o $(OUTPUT)arch/perf-lite-in.o
	$(Q)$(OBJCOPY) --keep-global-symbol=cmd_jitinj $@

# Stock perf runs perf-jitinj for "perf jitinj", and perf-lite for "perf lite".
install: install-bin
install-bin: $(PROGRAM)
	$(call say,INSTALL,$(DESTDIR)$(bindir)/perf-lite)
	$(Q)install -D -m 755 $(PROGRAM) '$(DESTDIR)$(bindir)/perf-lite'
	$(Q)ln -sf perf-lite '$(DESTDIR)$(bindir)/perf-jitinj'
	$(Q)install -D -m 644 scripts/completion.bash '$(DESTDIR)$(completiondir)/perf-lite'
	$(Q)ln -sf perf-lite '$(DESTDIR)$(completiondir)/perf-jitinj'

uninstall: uninstall-bin
uninstall-bin:
	$(Q)rm -f '$(DESTDIR)$(bindir)'/perf-lite '$(DESTDIR)$(bindir)'/perf-jitinj \
		'$(DESTDIR)$(completiondir)'/perf-lite '$(DESTDIR)$(completiondir)'/perf-jitinj

# A vendored copy has no packaging.
-include scripts/package/package.mk

print-%:
	@echo '$($*)'

# O= may hold other things, such as a kernel's objects: remove ours by name.
OBJECTS = $(patsubst %.c,%.o,$(patsubst %Build,%perf-lite-in.o, \
	$(shell find * -name Build -o -name '*.c'))) jitinj.o

clean:
	$(Q)rm -f $(PROGRAM)
ifeq ($(O_DIR),)
	$(Q)rm -rf build
else ifneq ($(wildcard $(OUTPUT)),)
	$(Q)cd $(OUTPUT) && rm -rf .flags .link-flags $(PACKAGES) \
		$(foreach object,$(OBJECTS),$(object) $(object:.o=.d) $(dir $(object)).$(notdir $(object)).cmd)
endif

define HELP
Targets:
  all                 perf-lite, libjitdump, the JVM agent and, with asciidoctor, the man pages
  install, uninstall  all of it; or install-bin, install-libjitdump, install-jvmti,
                      install-man, install-guides
  check               the tests
  clean$(PROJECT_HELP)
Variables:
  O=DIR V=1 WERROR=1 NO_DEMANGLE=1 NO_JVMTI=1 NO_NCURSES=1 JAVA_HOME
  CC CROSS_COMPILE PKG_CONFIG CPPFLAGS CFLAGS LDFLAGS
  DESTDIR prefix bindir libdir includedir mandir docdir completiondir
endef

help:
	@: $(info $(HELP))

.DELETE_ON_ERROR:
.PHONY: all libraries builtin install install-bin uninstall uninstall-bin clean help FORCE

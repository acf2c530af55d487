# SPDX-License-Identifier: GPL-2.0-only
# make [O=DIR] [V=1] [WERROR=1] [CC=...] [CROSS_COMPILE=...] [CFLAGS=...]

MAKEFLAGS += --no-print-directory --no-builtin-rules

ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
endif
ifeq ($(origin LD),default)
LD := $(CROSS_COMPILE)ld
endif
PKG_CONFIG ?= $(CROSS_COMPILE)pkg-config
CFLAGS ?= -O2 -g

Q := $(if $(filter 1,$(V)),,@)
OUTPUT := $(if $(O),$(abspath $(O)),$(CURDIR)/build)/
PROGRAM := $(if $(O),$(OUTPUT))perf-lite

# Each library's name for pkg-config, then its packages on Debian and on Fedora.
LIBRARIES := libelf:libelf-dev:elfutils-libelf-devel libdw:libdw-dev:elfutils-devel \
	libtraceevent:libtraceevent-dev:libtraceevent-devel libzstd:libzstd-dev:libzstd-devel \
	zlib:zlib1g-dev:zlib-devel
MODULES := $(foreach library,$(LIBRARIES),$(firstword $(subst :, ,$(library))))

# The kernel's EXTRA_WARNINGS, on top of the usual ones.
WARNINGS := -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers \
	-Wbad-function-cast -Wdeclaration-after-statement -Wformat-security -Wformat-y2k \
	-Winit-self -Wmissing-declarations -Wmissing-prototypes -Wnested-externs \
	-Wold-style-definition -Wpacked -Wredundant-decls -Wshadow -Wstrict-prototypes \
	-Wswitch-default -Wswitch-enum -Wundef -Wwrite-strings -Wno-type-limits \
	$(if $(filter 1,$(WERROR)),-Werror)

# What the code needs stays out of CFLAGS, which belongs to the user.
PL_CPPFLAGS := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -iquote . \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(MODULES) 2>/dev/null))
PL_CFLAGS := $(PL_CPPFLAGS) -pthread -fno-strict-aliasing $(WARNINGS) $(CPPFLAGS) $(CFLAGS)
PL_LIBS := -pthread -Wl,--as-needed $(shell $(PKG_CONFIG) --libs $(MODULES) 2>/dev/null)

all: $(PROGRAM)

# Parts with rules of their own. They may add to all, PL_CPPFLAGS, PL_CFLAGS and PL_LIBS.
include $(wildcard util/*/Makefile.include tests/Makefile.include)

export CC LD Q OUTPUT PL_CFLAGS

$(PROGRAM): $(OUTPUT)perf-lite-in.o
	$(if $(Q),@echo '  LINK    $(@F)')
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $< $(PL_LIBS)

$(OUTPUT)perf-lite-in.o: $(OUTPUT).flags FORCE
	$(Q)$(MAKE) -f scripts/Makefile.build dir=.

# Changes when the flags do, so that objects never outlive them.
$(OUTPUT).flags: libraries
	@mkdir -p $(OUTPUT)
	@echo '$(subst ',,$(CC) $(PL_CFLAGS))' | cmp -s - $@ || \
		echo '$(subst ',,$(CC) $(PL_CFLAGS))' >$@

libraries:
	@command -v $(PKG_CONFIG) >/dev/null || \
		{ echo '$(PKG_CONFIG) is missing: install pkg-config' >&2; exit 1; }
	@status=0; for library in $(LIBRARIES); do \
		set -- $$(echo $$library | tr : ' '); \
		$(PKG_CONFIG) --exists $$1 && continue; \
		echo "$$1 is missing: install $$2 (Debian, Ubuntu) or $$3 (Fedora)" >&2; \
		status=1; \
	done; exit $$status

print-%:
	@echo '$($*)'

clean:
	$(Q)rm -f $(PROGRAM)
	$(Q)$(if $(O),find $(OUTPUT) \( -name '*.[od]' -o -name .flags \) -delete,rm -rf build)

.PHONY: all libraries clean FORCE

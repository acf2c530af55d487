# SPDX-License-Identifier: GPL-2.0-only
# Links "perf jitinj" into perf. scripts/vendor --builtin has Makefile.perf include this.

JITINJ_SOURCE := $(srctree)/tools/perf-lite
JITINJ_OUTPUT := $(abspath $(if $(OUTPUT),$(OUTPUT)jitinj,$(JITINJ_SOURCE)/build/builtin))
JITINJ := $(JITINJ_OUTPUT)/jitinj.o

# Not perf's CFLAGS, whose headers would shadow the system's. Injecting demangles nothing, so
# libiberty, which perf's build counts as not distributable, stays out. So does the browser.
JITINJ_CFLAGS := -O2 -g -fPIE $(EXTRA_CFLAGS) -fno-lto -fno-common -ffunction-sections -fdata-sections
JITINJ_SETTINGS := -C $(JITINJ_SOURCE) O=$(JITINJ_OUTPUT) subdir= NO_DEMANGLE=1 NO_NCURSES=1 \
	CFLAGS='$(JITINJ_CFLAGS)' LDFLAGS='$(filter -static,$(LDFLAGS))' PKG_CONFIG='$(PKG_CONFIG)'

$(JITINJ): FORCE
	$(Q)mkdir -p $(@D)
	$(Q)$(MAKE) $(JITINJ_SETTINGS) builtin

$(OUTPUT)perf: $(JITINJ)
$(OUTPUT)perf: private LIBS += $(JITINJ) $(shell MAKEFLAGS= $(MAKE) -s $(JITINJ_SETTINGS) print-PL_LIBS)

clean::
	$(Q)rm -rf $(JITINJ_OUTPUT)

# SPDX-License-Identifier: GPL-2.0-only
# The Makefile includes this when it stands in a kernel's tools/ folder.

override srctree := $(abspath ../..)
export srctree V
KERNEL_TREE := $(srctree)

# The makefile of perf or of the selftests hands down an OUTPUT that is its own.
ifneq ($(origin OUTPUT)$(O),command line)
override undefine OUTPUT
endif
MAKEOVERRIDES := $(filter-out OUTPUT=%,$(MAKEOVERRIDES))

ifeq ($(origin O),command line)
$(shell cd "$(PWD)" && mkdir -p . $(O))
endif
include $(srctree)/tools/scripts/Makefile.include
O_DIR := $(filter-out $(CURDIR),$(abspath $(OUTPUT)))
override OUTPUT := $(or $(O_DIR),$(CURDIR)/build)/

ifneq ($(LLVM),)
OBJCOPY ?= $(LLVM_PREFIX)llvm-objcopy$(LLVM_SUFFIX)
endif

BUILD_OBJECTS = -f $(srctree)/tools/build/Makefile.build dir=. obj=perf-lite CFLAGS='$$(PL_CFLAGS)'

# Without fixdep, a header that an update removes would stop the next build.
libraries: fixdep
fixdep:
	@mkdir -p $(OUTPUT)
	$(Q)$(MAKE) -s -f $(srctree)/tools/build/Makefile.include O= subdir= CFLAGS= LDFLAGS= fixdep

clean: clean-fixdep
clean-fixdep:
	$(Q)rm -f $(OUTPUT)fixdep $(OUTPUT)fixdep*.o $(OUTPUT).fixdep*

.PHONY: fixdep clean-fixdep

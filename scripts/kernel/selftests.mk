# SPDX-License-Identifier: GPL-2.0-only
# perf-lite's unit tests as kselftests. The Makefile that scripts/vendor writes includes this.

PERF_LITE := ../../../perf-lite

TEST_GEN_PROGS := $(basename $(notdir $(wildcard $(PERF_LITE)/tests/unit/*.c)))
OBJECTS = $(abspath $(OUTPUT))/build
EXTRA_CLEAN = $(OBJECTS)
OVERRIDE_TARGETS := 1

include ../lib.mk

$(TEST_GEN_PROGS): $(OUTPUT)/%: unit-tests
	@cp $(OBJECTS)/tests/unit/$* $@

# Without sanitizers: the runner preloads a library, which ASan refuses.
unit-tests:
	@mkdir -p $(OBJECTS)
	@$(MAKE) -C $(PERF_LITE) O=$(OBJECTS) subdir= HARNESS=$(selfdir) CFLAGS='-O2 -g $(USERCFLAGS)' \
		LDFLAGS='$(USERLDFLAGS)' $(addprefix $(OBJECTS)/tests/unit/,$(notdir $(TEST_GEN_PROGS)))

.PHONY: unit-tests

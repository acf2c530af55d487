// SPDX-License-Identifier: GPL-2.0-only
#include "util/runtime/internal.h"

const struct pl_runtime pl_runtime_ruby = {
	.name = "Ruby",
	.comms = PL_PATTERNS("ruby", "ruby[0-9]*"),
	.files = PL_PATTERNS("ruby", "ruby[0-9]*", "libruby*.so*"),
	.advice = "--yjit-perf, which needs Ruby 3.3",
};

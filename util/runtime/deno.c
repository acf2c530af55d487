// SPDX-License-Identifier: GPL-2.0-only
#include "util/runtime/internal.h"

#define FLAGS "--perf-prof,--interpreted-frames-native-stack"

const struct pl_runtime pl_runtime_deno = {
	.name = "deno",
	.comms = PL_PATTERNS("deno"),
	.files = PL_PATTERNS("deno"),
	.advice = "DENO_V8_FLAGS=" FLAGS,
	.settings = PL_SETTINGS({
		.variable = "DENO_V8_FLAGS",
		.value = FLAGS "," PL_V8_MAP_FLAG,
		.separator = ",",
	}),
	.find_obstacle = pl_v8_find_obstacle,
	.outputs = pl_v8_outputs,
	.keeps_frame_pointers = true,
	.mend_stack = pl_v8_mend_stack,
	.split_tier = pl_v8_split_tier,
	.language = &pl_v8_language,
};

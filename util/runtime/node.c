// SPDX-License-Identifier: GPL-2.0-only
#include "util/runtime/internal.h"

/* Without the second flag, all interpreted functions share the frame InterpreterEntryTrampoline. */
#define FLAGS "--perf-prof --interpreted-frames-native-stack"

const struct pl_runtime pl_runtime_node = {
	.name = "node",
	.comms = PL_PATTERNS("node", "nodejs", "node-MainThread"),
	.files = PL_PATTERNS("node", "nodejs", "libnode.so*"),
	.advice = "NODE_OPTIONS='" FLAGS "'",
	.settings = PL_SETTINGS({
		.variable = "NODE_OPTIONS",
		.value = FLAGS " " PL_V8_MAP_FLAG,
		.separator = " ",
	}),
	.find_obstacle = pl_v8_find_obstacle,
	.outputs = pl_v8_outputs,
	.keeps_frame_pointers = true,
	.mend_stack = pl_v8_mend_stack,
	.split_tier = pl_v8_split_tier,
	.language = &pl_v8_language,
};

// SPDX-License-Identifier: GPL-2.0-only
/* The JVM names its code through our agent, in jvmti/: "java.util.Arrays.fill(int[], int) [C2]". */
#include "util/libjitdump/jvm.h"
#include "util/runtime/internal.h"
#include "util/runtime/jvm-agent.h"

static const struct pl_tier_mark tiers[] = {
	{ .text = JVM_MARK_INTERPRETED, .tier = PL_TIER_INTERPRETED },
	{ .text = JVM_MARK_C1, .tier = PL_TIER_BASELINE },
	{ .text = JVM_MARK_C2, .tier = PL_TIER_OPTIMISED },
	{ .text = JVM_MARK_GRAAL, .tier = PL_TIER_OPTIMISED },
	{ .text = JVM_MARK_NATIVE, .tier = PL_TIER_UNKNOWN },
	{}
};

static bool split_tier(struct pl_tiered_name *name)
{
	return pl_take_tier_suffix(name, tiers);
}

static const struct pl_interpreter interpreter = {
	.name = JVM_INTERPRETER,
	.method_below_fp = JVM_METHOD_BELOW_FP,
	.logged_size = JVM_METHOD_LOGGED_SIZE,
};

const struct pl_runtime pl_runtime_jvm = {
	.name = "Java",
	.comms = PL_PATTERNS("java", "javac"),
	.files = PL_PATTERNS("libjvm.so"),
	.advice = "perf-lite record, or with -agentpath:PREFIX/lib/perf-lite/libperf-lite-jvmti.so",
	.settings = PL_SETTINGS({ .variable = "JAVA_TOOL_OPTIONS", .separator = " ",
				  .put_value = pl_jvm_put_options }),
	/* The JVM tells its agent of code from a queue, and of its first classes once it is up. */
	.lateness = 2 * NSEC_PER_SEC,
	.split_tier = split_tier,
	.interpreter = &interpreter,
	.attach = pl_jvm_attach,
	.detach = pl_jvm_detach,
};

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

/* The JVM makes up a class for each lambda, and adds a serial number and an address to its name. */
static void put_without_address(struct pl_buffer *out, const char *text, const char *end)
{
	const char *address = memmem(text, end - text, "0x", strlen("0x"));
	const char *stem = address;

	if (address && address > text && strchr("/.", address[-1])) {
		for (stem--; stem > text && strchr("0123456789$", stem[-1]);)
			stem--;
		pl_put_bytes(out, text, stem - text);
		text = address + strspn(address, "0123456789abcdefx");
	}
	pl_put_bytes(out, text, end - min(text, end));
}

/* The JVM's own perf map puts the type of the result first. */
static bool parse_name(struct pl_source_name *source, struct pl_tiered_name name)
{
	const char *end = name.text + name.length;
	const char *open = memchr(name.text, '(', name.length), *start;

	if (!open || end[-1] != ')' || memchr(name.text, ':', open - name.text))
		return false;
	start = memrchr(name.text, ' ', open - name.text);
	start = start ? start + 1 : name.text;
	if (!memchr(start, '.', open - start))
		return false;
	put_without_address(&source->function, start, end);
	return true;
}

static const struct pl_language language = {
	.parse_name = parse_name,
	.stubs = PL_PATTERNS("StubRoutines*", "I2C/C2I adapters*", "?table stub*", "call_stub"),
	.names_stubs_freely = true,
	.interpreters = PL_PATTERNS(JVM_INTERPRETER),
	.collecting = {
		.symbols = PL_PATTERNS("VM_GC*", "VM_G1*", "VM_Gen*", "VM_Serial*", "VM_Parallel*",
				       "VM_CollectFor*", "ConcurrentGCThread::*"),
		.threads = PL_PATTERNS("GC Thread#*", "G1 *", "ZWorker*", "ZDriver*", "XWorker*",
				       "Shenandoah*"),
	},
	.compiling = {
		.symbols = PL_PATTERNS("CompileBroker::*"),
		.threads = PL_PATTERNS("C1 Compiler*", "C2 Compiler*", "JVMCI*"),
	},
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
	.language = &language,
};

// SPDX-License-Identifier: GPL-2.0-only
/* bun runs JavaScriptCore, whose names look like "JSC-DFG: parse#AbCdEf". */
#include "util/base/hash.h"
#include "util/runtime/internal.h"

static const struct pl_tier_mark javascript_tiers[] = {
	{ .text = "JSC-Baseline:", .tier = PL_TIER_BASELINE },
	{ .text = "JSC-DFG:", .tier = PL_TIER_MIDDLE },
	{ .text = "JSC-FTL:", .tier = PL_TIER_OPTIMISED },
	{}
};

static const struct pl_tier_mark webassembly_tiers[] = {
	{ .text = "JSC-WasmBBQ:", .tier = PL_TIER_BASELINE },
	{ .text = "JSC-WasmOMG:", .tier = PL_TIER_OPTIMISED },
	{}
};

static bool split_tier(struct pl_tiered_name *name)
{
	if (pl_take_tier_prefix(name, javascript_tiers))
		name->tag = "JSC:";
	else if (pl_take_tier_prefix(name, webassembly_tiers))
		name->tag = "JSC-Wasm:";
	else
		return false;
	return true;
}

static bool parse_name(struct pl_source_name *source, struct pl_tiered_name name)
{
	size_t length;

	if (!pl_starts_with(name.tag, "JSC"))
		return false;
	pl_take_prefix(&name, " ");
	length = min(strcspn(name.text, "#"), name.length);
	pl_put_bytes(&source->function, name.text, length);
	/* What follows the '#' is a hash of the function's text. */
	source->column = pl_hash(name.text + length, strcspn(name.text + length, ": "), 0);
	return true;
}

static const struct pl_language language = {
	.parse_name = parse_name,
	/* The kind of code stands before the first colon. A function's name ends in a '#'. */
	.stubs = PL_PATTERNS("JSC-*Thunk:*", "JSC-InlineCache*", "JSC-???OSR*", "JSC-JumpIsland*",
			     "JSC-Yarr*", "JSC-BoundFunction*", "JSC-Uncategorized*"),
	.interpreters = PL_PATTERNS("llint_op_*", "llint_entry", "jsc_llint_*"),
	.collecting.threads = PL_PATTERNS("HeapHelper", "Heap Helper*"),
	.compiling.threads = PL_PATTERNS("JITWorker", "JIT Worklist*"),
};

const struct pl_runtime pl_runtime_bun = {
	.name = "bun",
	.comms = PL_PATTERNS("bun", "bunx"),
	.files = PL_PATTERNS("bun", "bun.exe", "bun-profile"),
	.advice = "BUN_JSC_useJITDump=1",
	.settings = PL_SETTINGS({ .variable = "BUN_JSC_useJITDump", .value = "1" }),
	.outputs = PL_OUTPUTS({ .kind = PL_OUTPUT_DUMP, .name = "jit-*PID[-.]*" }),
	.split_tier = split_tier,
	.language = &language,
};

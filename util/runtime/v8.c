// SPDX-License-Identifier: GPL-2.0-only
/* V8, the engine of node and deno. Its names look like "JS:*parse /srv/app.js:7:15". */
#include <unistd.h>

#include "util/runtime/internal.h"

const struct pl_runtime_output pl_v8_outputs[] = {
	PL_DUMP_OUTPUT(.flags = PL_PATTERNS("--perf-prof", "--perf_prof")),
	PL_MAP_OUTPUT(.flags = PL_PATTERNS("--perf-basic-prof", "--perf_basic_prof")),
	{
		.kind = PL_OUTPUT_LOG,
		.name = "isolate-*-PID-v8.log",
		.signature = "v8-version,",
		.flags = PL_PATTERNS("--prof ", "--prof,", "--log-code", "--log-all", "--log-deopt",
				     "--log-ic", "--log-maps"),
	},
	{}
};

const char *pl_v8_find_obstacle(void)
{
	if (!access(".", W_OK))
		return NULL;
	return "the current folder is not writable, and V8 would print its log among the program's output; record from another folder";
}

/* Up to node 18, the tag of a function says what made V8 compile it. */
static const struct pl_tier_mark function_tags[] = {
	{ .text = "JS:" },
	{ .text = "LazyCompile:" },
	{ .text = "Function:" },
	{ .text = "InterpretedFunction:", .tier = PL_TIER_INTERPRETED },
	{}
};

static const struct pl_tier_mark eval_tag[] = { { .text = "Eval:" }, {} };
static const struct pl_tier_mark script_tag[] = { { .text = "Script:" }, {} };

/*
 * An "o" marks code that was compiled for on-stack replacement, to be entered in the middle of a
 * loop. A prime marks code that is specialised for one closure.
 */
#define WITH_VARIANTS(mark, its_tier)			\
	{ .text = "o" mark "'", .tier = its_tier },	\
	{ .text = "o" mark, .tier = its_tier },		\
	{ .text = mark "'", .tier = its_tier },		\
	{ .text = mark, .tier = its_tier }

static const struct pl_tier_mark javascript_tiers[] = {
	WITH_VARIANTS("~", PL_TIER_INTERPRETED),	/* Ignition */
	WITH_VARIANTS("^", PL_TIER_BASELINE),		/* Sparkplug */
	WITH_VARIANTS("+", PL_TIER_MIDDLE),		/* Maglev */
	WITH_VARIANTS("*", PL_TIER_OPTIMISED),		/* TurboFan */
	{}
};

static const struct pl_tier_mark webassembly_tiers[] = {
	{ .text = "-liftoff", .tier = PL_TIER_BASELINE },
	{ .text = "-turbofan", .tier = PL_TIER_OPTIMISED },
	{}
};

bool pl_v8_split_tier(struct pl_tiered_name *name)
{
	if (pl_take_tier_prefix(name, function_tags))
		name->tag = "JS:";
	else if (pl_take_tier_prefix(name, eval_tag))
		name->tag = "Eval:";
	else if (pl_take_tier_prefix(name, script_tag))
		name->tag = "Script:";
	else
		return pl_take_tier_suffix(name, webassembly_tiers);

	pl_take_tier_prefix(name, javascript_tiers);
	pl_take_tier_suffix(name, webassembly_tiers);
	return true;
}

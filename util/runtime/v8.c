// SPDX-License-Identifier: GPL-2.0-only
/* The names that V8 gives to JavaScript and WebAssembly, such as "JS:*parse /srv/app.js:7:15". */
#include "util/runtime/internal.h"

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

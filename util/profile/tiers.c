// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/profile/tiers.h"

/* V8's "JS:*name". Older versions call a function by one of the other three. */
static const char *const function_tags[] = {
	"JS:", "LazyCompile:", "Function:", "InterpretedFunction:",
};

static const char *const script_tags[] = { "Eval:", "Script:" };

static const struct suffix {
	const char *text;
	enum pl_tier tier;
} suffixes[] = {
	/* .NET */
	{ "[PreJIT]", PL_TIER_BASELINE },
	{ "[ReadyToRun]", PL_TIER_BASELINE },
	{ "[QuickJitted]", PL_TIER_BASELINE },
	{ "[MinOptJitted]", PL_TIER_BASELINE },
	{ "[InstrumentedTier]", PL_TIER_BASELINE },
	{ "[Tier0]", PL_TIER_BASELINE },
	{ "[InstrumentedTierOptimized]", PL_TIER_MIDDLE },
	{ "[Optimized]", PL_TIER_OPTIMISED },
	{ "[OptimizedTier1]", PL_TIER_OPTIMISED },
	{ "[OptimizedTier1OSR]", PL_TIER_OPTIMISED },
	{ "[Tier1]", PL_TIER_OPTIMISED },
	/* V8's WebAssembly */
	{ "-liftoff", PL_TIER_BASELINE },
	{ "-turbofan", PL_TIER_OPTIMISED },
	/* Every name ends in this one. */
	{ "", PL_TIER_UNKNOWN },
};

/* V8's, in the order of the tiers. */
static const char markers[] = "~^+*";

static size_t tag_length(const char *name, const char *const *tags, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		if (pl_starts_with(name, tags[i]))
			return strlen(tags[i]);
	}
	return 0;
}

/* A prime marks code that is specialised for one closure. */
static size_t marker_length(const char *text)
{
	return *text && strchr(markers, *text) ? 1 + (text[1] == '\'') : 0;
}

static const struct suffix *suffix_of(const char *name)
{
	const struct suffix *suffix = suffixes;

	while (!pl_ends_with(name, suffix->text))
		suffix++;
	return suffix;
}

static size_t v8_tag_length(const char *name)
{
	return tag_length(name, function_tags, ARRAY_SIZE(function_tags)) ?:
	       tag_length(name, script_tags, ARRAY_SIZE(script_tags));
}

void pl_put_without_tier(struct pl_buffer *out, const char *name)
{
	size_t tag = v8_tag_length(name);

	if (tag) {
		if (tag_length(name, function_tags, ARRAY_SIZE(function_tags)))
			pl_puts(out, function_tags[0]);
		else
			pl_put_bytes(out, name, tag);
		name += tag + marker_length(name + tag);
	}
	pl_put_bytes(out, name, strlen(name) - strlen(suffix_of(name)->text));
}

enum pl_tier pl_tier_of(const char *name)
{
	enum pl_tier tier = suffix_of(name)->tier;
	size_t tag = v8_tag_length(name);

	if (tier || !tag || !marker_length(name + tag))
		return tier;
	return PL_TIER_INTERPRETED + (strchr(markers, name[tag]) - markers);
}

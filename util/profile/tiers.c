// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/profile/tiers.h"

/* V8's "JS:*name". Older versions call a function by one of the other three. */
static const char *const function_tags[] = {
	"JS:", "LazyCompile:", "Function:", "InterpretedFunction:",
};

static const char *const script_tags[] = { "Eval:", "Script:" };

static const char *const suffixes[] = {
	/* .NET */
	"[PreJIT]", "[ReadyToRun]", "[QuickJitted]", "[MinOptJitted]", "[Optimized]",
	"[OptimizedTier1]", "[OptimizedTier1OSR]", "[InstrumentedTier]",
	"[InstrumentedTierOptimized]", "[Tier0]", "[Tier1]",
	/* V8's WebAssembly */
	"-liftoff", "-turbofan",
};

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
	return *text && strchr("~^+*", *text) ? 1 + (text[1] == '\'') : 0;
}

static size_t suffix_length(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		if (pl_ends_with(name, suffixes[i]))
			return strlen(suffixes[i]);
	}
	return 0;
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
	pl_put_bytes(out, name, strlen(name) - suffix_length(name));
}

struct pl_bytes pl_tier_of(const char *name)
{
	size_t tag = v8_tag_length(name), suffix = suffix_length(name);
	const char *start = name + strlen(name) - suffix;

	if (suffix)
		return (struct pl_bytes){ (const u8 *)start + 1, suffix - 1 - (*start == '[') };
	return (struct pl_bytes){ (const u8 *)name + tag, tag ? marker_length(name + tag) : 0 };
}

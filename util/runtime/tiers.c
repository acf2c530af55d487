// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/runtime/internal.h"

bool pl_take_tier_suffix(struct pl_tiered_name *name, const struct pl_tier_mark *marks)
{
	for (const struct pl_tier_mark *mark = marks; mark->text; mark++) {
		size_t length = strlen(mark->text);

		if (length > name->length ||
		    memcmp(name->text + name->length - length, mark->text, length))
			continue;
		name->length -= length;
		name->tier = mark->tier;
		return true;
	}
	return false;
}

bool pl_take_tier_prefix(struct pl_tiered_name *name, const struct pl_tier_mark *marks)
{
	for (const struct pl_tier_mark *mark = marks; mark->text; mark++) {
		size_t length = strlen(mark->text);

		if (length > name->length || memcmp(name->text, mark->text, length))
			continue;
		name->text += length;
		name->length -= length;
		name->tier = mark->tier;
		return true;
	}
	return false;
}

struct pl_tiered_name pl_split_tier(const char *name)
{
	struct pl_tiered_name parts = { .tag = "", .text = name, .length = strlen(name) };

	pl_for_each_runtime(runtime) {
		if (runtime->split_tier && runtime->split_tier(&parts))
			break;
	}
	return parts;
}

void pl_put_without_tier(struct pl_buffer *out, const char *name)
{
	struct pl_tiered_name parts = pl_split_tier(name);

	pl_puts(out, parts.tag);
	pl_put_bytes(out, parts.text, parts.length);
}

const char *pl_tier_name(enum pl_tier tier)
{
	static const char *const names[] = {
		[PL_TIER_UNKNOWN]	= "unknown",
		[PL_TIER_INTERPRETED]	= "interpreted",
		[PL_TIER_BASELINE]	= "baseline",
		[PL_TIER_MIDDLE]	= "mid-tier",
		[PL_TIER_OPTIMISED]	= "optimised",
	};

	return names[tier];
}

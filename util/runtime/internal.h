/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PL_RUNTIME_INTERNAL_H
#define PL_RUNTIME_INTERNAL_H

#include "util/runtime/runtime.h"

#define PL_RUNTIMES(row)	\
	row(node),		\
	row(deno),		\
	row(bun),		\
	row(jvm),		\
	row(python),		\
	row(dotnet),		\
	row(erlang),		\
	row(julia),		\
	row(php),		\
	row(ruby),		\
	row(qemu)

#define PL_RUNTIME_NAME(name) pl_runtime_##name
extern const struct pl_runtime PL_RUNTIMES(PL_RUNTIME_NAME);

/* These make the lists of a row. */
#define PL_PATTERNS(...) ((const char *const []){ __VA_ARGS__, NULL })
#define PL_SETTINGS(...) ((const struct pl_runtime_setting []){ __VA_ARGS__, {} })
#define PL_OUTPUTS(...)	 ((const struct pl_runtime_output []){ __VA_ARGS__, {} })

#define PL_DUMP_OUTPUT(...) { .kind = PL_OUTPUT_DUMP, .name = "jit-PID.dump", __VA_ARGS__ }
#define PL_MAP_OUTPUT(...)  { .kind = PL_OUTPUT_MAP, .name = "/tmp/perf-PID.map", __VA_ARGS__ }

bool pl_matches_any(const char *const *patterns, const char *text);

/* Text at one end of a name, and the tier that it stands for. A list ends with zeroes. */
struct pl_tier_mark {
	const char *text;
	enum pl_tier tier;
};

/* If the text of @name ends in one of @marks, takes that off, sets the tier and returns true. */
bool pl_take_tier_suffix(struct pl_tiered_name *name, const struct pl_tier_mark *marks);
/* The same for the start of the text. */
bool pl_take_tier_prefix(struct pl_tiered_name *name, const struct pl_tier_mark *marks);
/* If the text of @name ends in @before and a number, takes those off and returns true. */
bool pl_take_last_number(struct pl_tiered_name *name, char before, u32 *number);
/* The same for the @prefix at its start. */
bool pl_take_prefix(struct pl_tiered_name *name, const char *prefix);

/*
 * What node and deno share. V8 buffers 2 MiB of its dump, which Ctrl-C loses, but writes its map
 * line by line. The map therefore names what the dump lacks.
 */
#define PL_V8_MAP_FLAG "--perf-basic-prof"

extern const struct pl_runtime_output pl_v8_outputs[];
extern const struct pl_language pl_v8_language;
const char *pl_v8_find_obstacle(void);
int pl_v8_mend_stack(struct pl_runtime_stack *stack);
bool pl_v8_split_tier(struct pl_tiered_name *name);

#endif

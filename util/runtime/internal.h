/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PL_RUNTIME_INTERNAL_H
#define PL_RUNTIME_INTERNAL_H

#include "util/runtime/runtime.h"

#define PL_RUNTIMES(row)	\
	row(node)		\
	row(deno)		\
	row(bun)		\
	row(jvm)		\
	row(python)		\
	row(dotnet)		\
	row(erlang)		\
	row(julia)		\
	row(php)		\
	row(ruby)		\
	row(qemu)		\
	/* The end of the list. */

#define PL_DECLARE_RUNTIME(name) extern const struct pl_runtime pl_runtime_##name;
PL_RUNTIMES(PL_DECLARE_RUNTIME)

/* These make the lists of a row. */
#define PL_PATTERNS(...) ((const char *const []){ __VA_ARGS__, NULL })
#define PL_SETTINGS(...) ((const struct pl_runtime_setting []){ __VA_ARGS__, {} })

/* Text at one end of a name, and the tier that it stands for. A list ends with zeroes. */
struct pl_tier_mark {
	const char *text;
	enum pl_tier tier;
};

/* If the text of @name ends in one of @marks, takes that off, sets the tier and returns true. */
bool pl_take_tier_suffix(struct pl_tiered_name *name, const struct pl_tier_mark *marks);
/* The same for the start of the text. */
bool pl_take_tier_prefix(struct pl_tiered_name *name, const struct pl_tier_mark *marks);

/* node and deno share V8's names. */
bool pl_v8_split_tier(struct pl_tiered_name *name);

#endif

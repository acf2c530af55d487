// SPDX-License-Identifier: GPL-2.0-only
#include "util/runtime/internal.h"

/* Releases before 24 refuse to start with the flag, so it goes into each later one's variable. */
#define RELEASE(number) \
	{ .variable = "ERL_OTP" #number "_FLAGS", .value = "+JPperf true", .separator = " " }

/* "$lists:foldl/3". What the JIT adds of its own has two colons. */
static bool parse_name(struct pl_source_name *source, struct pl_tiered_name name)
{
	struct pl_tiered_name bare = name;
	u32 arity;

	if (!pl_take_prefix(&name, "$") || !pl_take_last_number(&bare, '/', &arity))
		return false;
	pl_put_bytes(&source->function, name.text, name.length);
	return true;
}

static const struct pl_language language = {
	.parse_name = parse_name,
	.stubs = PL_PATTERNS("$*::*", "$*-CodeInfoPrologue"),
	.collecting.symbols = PL_PATTERNS("erts_garbage_collect*", "garbage_collect*"),
	.compiling.symbols = PL_PATTERNS("beamasm_*", "erts_prepare_loading"),
};

const struct pl_runtime pl_runtime_erlang = {
	.name = "Erlang",
	.comms = PL_PATTERNS("beam.smp"),
	.files = PL_PATTERNS("beam.smp", "beam.frmptr.smp"),
	.advice = "ERL_FLAGS='+JPperf true'",
	.settings = PL_SETTINGS(RELEASE(24), RELEASE(25), RELEASE(26), RELEASE(27), RELEASE(28),
				RELEASE(29), RELEASE(30), RELEASE(31)),
	.outputs = PL_OUTPUTS(PL_DUMP_OUTPUT(.flags = PL_PATTERNS("+JPperf")),
			      PL_MAP_OUTPUT(.flags = PL_PATTERNS("+JPperf"))),
	.language = &language,
};

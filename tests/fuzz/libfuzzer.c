// SPDX-License-Identifier: GPL-2.0-only
/* libFuzzer's way in. $PERF_LITE_FUZZ names the target; paths must be absolute. */
#include "tests/fuzz/fuzz.h"

static const struct fuzz_target *target;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	target = fuzz_start(getenv("PERF_LITE_FUZZ"));
	fuzz_state.one_command = true;
	return 0;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	target->run((struct pl_bytes){ data, size });
	return 0;
}

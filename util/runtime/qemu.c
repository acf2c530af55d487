// SPDX-License-Identifier: GPL-2.0-only
/* QEMU's user-mode emulators name their translations after the guest's functions. */
#include "util/runtime/internal.h"

const struct pl_runtime pl_runtime_qemu = {
	.name = "QEMU",
	.comms = PL_PATTERNS("qemu-*"),
	.files = PL_PATTERNS("qemu-*"),
	.advice = "-jitdump, which needs QEMU 8.0",
	.settings = PL_SETTINGS({ .variable = "QEMU_JITDUMP", .value = "1" }),
	.outputs = PL_OUTPUTS(PL_DUMP_OUTPUT(.flags = PL_PATTERNS("-jitdump"))),
};

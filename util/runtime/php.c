// SPDX-License-Identifier: GPL-2.0-only
#include "util/runtime/internal.h"

const struct pl_runtime pl_runtime_php = {
	.name = "PHP",
	.comms = PL_PATTERNS("php", "php[0-9]*", "php-fpm*", "php-cgi*"),
	.files = PL_PATTERNS("php", "php[0-9]*", "php-fpm*", "php-cgi*", "libphp*.so"),
	.advice = "-d opcache.jit_debug=48",
	/* This only adds names. Whether the JIT runs is still up to the user's own settings. */
	.settings = PL_SETTINGS({
		.variable = "PHP_INI_SCAN_DIR",
		.separator = ":",
		.has_default = true,
		.file = "perf-lite.ini",
		.file_text = "opcache.jit_debug=48\n",
	}),
	.outputs = PL_OUTPUTS(PL_DUMP_OUTPUT(.flags = PL_PATTERNS("jit_debug")),
			      PL_MAP_OUTPUT(.flags = PL_PATTERNS("jit_debug"))),
};

// SPDX-License-Identifier: GPL-2.0-only
#include "util/runtime/internal.h"

const struct pl_runtime pl_runtime_php = {
	.name = "PHP",
	.comms = PL_PATTERNS("php", "php[0-9]*", "php-fpm*", "php-cgi*"),
	.files = PL_PATTERNS("php", "php[0-9]*", "php-fpm*", "php-cgi*", "libphp*.so"),
	.advice = "-d opcache.jit_debug=48",
};

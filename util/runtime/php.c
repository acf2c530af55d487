// SPDX-License-Identifier: GPL-2.0-only
#include "util/runtime/internal.h"

/* "JIT$Cart::total" or, for a trace that starts on line 9, "TRACE-3$Cart::total$9". */
static bool parse_name(struct pl_source_name *source, struct pl_tiered_name name)
{
	u32 line;

	if (pl_take_prefix(&name, "TRACE-")) {
		size_t digits = strspn(name.text, "0123456789");

		name.text += digits;
		name.length -= digits;
		pl_take_last_number(&name, '$', &line);
	} else if (!pl_take_prefix(&name, "JIT")) {
		return false;
	}
	if (!pl_take_prefix(&name, "$") || *name.text == '$')
		return false;
	pl_put_bytes(&source->function, name.text, name.length);
	return true;
}

static const struct pl_language language = {
	.parse_name = parse_name,
	.stubs = PL_PATTERNS("JIT$$*", "jit$$*"),
	.interpreters = PL_PATTERNS("execute_ex"),
	.collecting.symbols = PL_PATTERNS("zend_gc_collect_cycles"),
	.compiling.symbols = PL_PATTERNS("zend_compile*", "compile_file", "zend_jit_trace_hot_*",
					 "zend_jit_script"),
};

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
	.outputs = PL_OUTPUTS(PL_DUMP_OUTPUT(.flags = PL_PATTERNS("jit-debug")),
			      PL_MAP_OUTPUT(.flags = PL_PATTERNS("jit-debug"))),
	.language = &language,
};

// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>

#include "jvmti/hotspot.h"
#include "jvmti/unwind.h"
#include "util/libjitdump/eh-frame.h"
#include "util/libjitdump/file.h"

#define MAX_METHOD_ENTRIES 64

static void describe_interpreter(const struct unwind_ops *ops, struct jitdump_rules *rules,
				 struct jitdump_in code)
{
	struct hotspot_entry entries[MAX_METHOD_ENTRIES];
	size_t nr = hotspot_method_entries(entries, MAX_METHOD_ENTRIES), at = 0;

	for (size_t i = 0; i < nr; i++) {
		size_t start = entries[i].start - code.data, end = entries[i].end - code.data;

		if (start < at || start > end || end > code.size)
			break;
		ops->bytecodes(rules, in_of(code.data, start), at);
		ops->method_entry(rules, in_of(code.data, end), start);
		at = end;
	}
	ops->bytecodes(rules, code, at);
}

void unwind_describe(struct jitdump_function *function, struct jitdump_out *tables,
		     enum code_kind kind, uint32_t frame_size)
{
	JITDUMP_SCOPED_OUT(instructions, 256);
	struct jitdump_rules rules = {
		.machine = JITDUMP_HOST_MACHINE,
		.instructions = &instructions,
	};
	struct jitdump_in code = in_of(function->code, function->size);
	const struct unwind_ops *ops;

	if (rules.machine == EM_X86_64)
		ops = &unwind_x86_64;
	else if (rules.machine == EM_AARCH64)
		ops = &unwind_arm64;
	else
		return;

	/* Frameless code keeps the rules that hold after a call. */
	if (kind == CODE_FRAMED && !ops->framed(&rules, code, frame_size))
		return;
	if (kind == CODE_ADAPTERS)
		ops->adapters(&rules, code);
	if (kind == CODE_INTERPRETER)
		describe_interpreter(ops, &rules, code);
	if (jitdump__put_rules(tables, &rules, function->size))
		return;
	function->unwind = tables->data;
	function->unwind_size = tables->size;
	function->unwind_header_size = EH_FRAME_HEADER_SIZE;
}

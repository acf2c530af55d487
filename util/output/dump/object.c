// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/dump/object.h"

#define KERNEL_NAME "[kernel.kallsyms]"

const struct pl_mapping *pl_object_at(const struct pl_timeline *timeline, unsigned int cpumode,
				      s32 pid, u64 addr, struct pl_moment moment)
{
	const struct pl_process *process = NULL;

	if (cpumode == PERF_RECORD_MISC_KERNEL)
		process = &timeline->kernel;
	else if (cpumode == PERF_RECORD_MISC_USER)
		process = pl_timeline_process(timeline, pid, moment, NULL);
	return pl_process_mapping(process, addr, moment, NULL);
}

const char *pl_object_name(const struct pl_mapping *mapping, struct pl_buffer *storage)
{
	/* The record appends the symbol that its page offset is the address of. */
	if (pl_starts_with(mapping->name, KERNEL_NAME))
		return KERNEL_NAME;
	if (mapping->kind != PL_MAPPING_ANON || !mapping->is_executable)
		return mapping->name;
	storage->size = 0;
	pl_puts(storage, "/tmp/perf-");
	pl_put_int(storage, mapping->process->pid, 0);
	pl_puts(storage, ".map");
	return pl_buffer_string(storage);
}

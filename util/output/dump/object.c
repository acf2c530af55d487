// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/dump/object.h"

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

/* Fewer than the timeline counts as anonymous: perf takes a memfd for a file. */
static bool is_nameless(const char *name)
{
	return !strcmp(name, "//anon") || !strcmp(name, "[heap]") ||
	       pl_starts_with(name, "[stack") || pl_starts_with(name, "/dev/zero") ||
	       pl_starts_with(name, "/anon_hugepage") || pl_starts_with(name, "/SYSV");
}

const char *pl_object_name(const struct pl_mapping *mapping, struct pl_buffer *storage)
{
	/* The record appends the symbol that its page offset is the address of. */
	if (pl_starts_with(mapping->name, PL_KERNEL_NAME))
		return PL_KERNEL_NAME;
	if (!mapping->is_executable || !is_nameless(mapping->name))
		return mapping->name;
	storage->size = 0;
	pl_puts(storage, "/tmp/perf-");
	pl_put_int(storage, mapping->process->pid, 0);
	pl_puts(storage, ".map");
	return pl_buffer_string(storage);
}

// SPDX-License-Identifier: GPL-2.0-only
/* Telling a process's own dump or map from one of the same name from another run. */
#include "util/attach/internal.h"

#define NR_PROBES 64

/* Of some functions, how many lie in the process's anonymous code, and how many in nothing. */
static void probe_addresses(const struct pl_jit_owner *owner, size_t *hits, size_t *misses)
{
	const struct pl_jit_source *source = owner->source;
	size_t nr = source->functions.nr;

	/* From the last, since the memory of early ones may be gone before perf attached. */
	for (size_t back = 0; back < nr; back += nr / NR_PROBES + 1) {
		u64 addr = source->functions.at[nr - 1 - back].addr;
		const struct pl_mapping *mapping = pl_process_mapping(owner->process, addr,
								      PL_END_OF_TIME, NULL);
		struct pl_span span = PL_WHOLE_SPAN;
		const struct pl_region *first = pl_layer_first(&owner->process->mappings, addr,
							       &span);

		if (first && mapping->kind != PL_MAPPING_ANON)
			mapping = first->value;
		*hits += mapping && mapping->kind == PL_MAPPING_ANON && mapping->is_executable;
		*misses += !mapping;
	}
}

static bool is_same_file(const struct pl_mapping *marker, const struct stat *info)
{
	/* Overlay and subvolume file systems give the kernel's record another device. */
	return marker && marker->ino && marker->ino == info->st_ino;
}

struct pl_fit pl_jit_fit(const struct pl_timeline *timeline, const struct pl_jit_owner *owner)
{
	struct pl_fit fit = { .is_same_file = is_same_file(owner->marker, &owner->source->stat) };
	const struct pl_process *process = owner->process;
	u64 announced = pl_jit_announced(timeline, owner), first, last;
	struct pl_jit_source on_clock = *owner->source;
	size_t hits = 0, misses = 0;
	bool is_exact;

	if (!on_clock.functions.nr) {
		fit.distance = UINT64_MAX;
		return fit;
	}
	on_clock.clock.kind = pl_jit_clock_kind(timeline, &on_clock, announced);
	is_exact = pl_jit_clock_is_exact(&on_clock);
	first = pl_timeline_jit_time(timeline, &on_clock, on_clock.first_time);
	last = pl_timeline_jit_time(timeline, &on_clock, on_clock.last_time);
	fit.distance = pl_distance(first, announced ?: process->born.time);
	probe_addresses(owner, &hits, &misses);
	fit.has_its_addresses = hits && hits >= misses;

	if (is_exact && last < process->family->born.time)
		fit.objection = "it ends before the process began";
	else if (is_exact && first > process->ended)
		fit.objection = "it begins after the process ended";
	/* The very file, written while the process lived, is right even if mappings were lost. */
	else if (process->has_anon_code && !hits && misses &&
		 !(fit.is_same_file && is_exact && process->ended != UINT64_MAX))
		fit.objection = "its code lies where the process had none";
	return fit;
}

// SPDX-License-Identifier: GPL-2.0-only
/* The features that describe CPUs, caches and memory. */
#include "util/header/fields.h"
#include "util/sample/describe.h"

struct cpu_place {
	s32 core, die, socket;
};

static u32 walk_siblings(struct pl_feature_walk *walk, const char *label)
{
	u32 nr = take32(walk);

	for_each_entry(i, walk, nr)
		pl_say_line(walk, "# sibling %-7s : %s", label, pl_take_string(walk));
	return nr;
}

/* The feature grew twice: by each CPU's core and socket, then by dies. */
void pl_walk_cpu_topology(struct pl_feature_walk *walk)
{
	PL_SCOPED_VEC(struct cpu_place, cpus);
	struct pl_buffer *text = walk->text;
	PL_SCOPED_BUFFER(threads);
	u32 nr_dies = 0;

	walk_siblings(walk, "sockets");
	/* Threads come before dies in the file, and after them in the text. */
	walk->text = text ? &threads : NULL;
	walk_siblings(walk, "threads");
	walk->text = text;

	for_each_entry(i, walk, has_more(walk) ? walk->env->nr_cpus : 0) {
		s32 core = take32(walk), socket = take32(walk);

		walk->no_memory |= pl_vec_push(&cpus, (struct cpu_place){ core, 0, socket });
	}
	if (cpus.nr && has_more(walk)) {
		nr_dies = walk_siblings(walk, "dies");
		pl_vec_for_each(cpu, &cpus)
			cpu->die = take32(walk);
	}

	walk->no_memory |= threads.failed;
	if (text)
		pl_put_bytes(text, threads.data, threads.size);
	if (!cpus.nr)
		pl_say_line(walk, "# Core ID and Socket ID information is not available");
	pl_vec_for_each(cpu, &cpus) {
		pl_say(walk, "# CPU %td: Core ID %d, ", cpu - cpus.at, cpu->core);
		if (nr_dies)
			pl_say(walk, "Die ID %d, ", cpu->die);
		pl_say_line(walk, "Socket ID %d", cpu->socket);
	}
}

void pl_walk_numa_topology(struct pl_feature_walk *walk)
{
	for_each_entry(i, walk, take32(walk)) {
		u32 node = take32(walk);
		u64 total = take64(walk), unused = take64(walk);

		pl_say_line(walk,
			    "# node%u meminfo  : total = %" PRIu64 " kB, free = %" PRIu64 " kB",
			    node, total, unused);
		pl_say_line(walk, "# node%u cpu list : %s", node, pl_take_string(walk));
	}
}

static void walk_memory_node(struct pl_feature_walk *walk, u64 block_size)
{
	PL_SCOPED_BUFFER(text);
	struct pl_range_list blocks = { .out = &text };
	u64 node = take64(walk), nr_bits, nr_blocks = 0;

	take64(walk);	/* the bitmap's size, which the bitmap repeats */
	nr_bits = take64(walk);
	for_each_entry(i, walk, nr_bits / 64 + !!(nr_bits % 64)) {
		for (u64 word = take64(walk); word && walk->text; word &= word - 1) {
			u64 block = 64 * i + __builtin_ctzll(word);

			if (block < nr_bits) {
				pl_range_list_add(&blocks, block, block);
				nr_blocks++;
			}
		}
	}
	pl_range_list_end(&blocks);
	pl_say(walk, "#  %3" PRIu64 " [", node);
	if (is_printing(walk))
		pl_put_size(walk->text, nr_blocks * block_size);
	pl_say_line(walk, "]: %s", pl_buffer_string(&text));
	walk->no_memory |= text.failed;
}

static bool is_first_version(struct pl_feature_walk *walk, u64 version, const char *what)
{
	if (version != 1)
		pl_say_line(walk, "# %s: unknown version %" PRIu64, what, version);
	return version == 1;
}

void pl_walk_memory_topology(struct pl_feature_walk *walk)
{
	u64 block_size, nr;

	if (!is_first_version(walk, take64(walk), "memory nodes"))
		return;
	block_size = take64(walk);
	nr = take64(walk);
	pl_say_line(walk, "# memory nodes (nr %" PRIu64 ", block size 0x%" PRIx64 "):", nr,
		    block_size);
	for_each_entry(i, walk, nr)
		walk_memory_node(walk, block_size);
}

void pl_walk_hybrid_topology(struct pl_feature_walk *walk)
{
	pl_say_line(walk, "# hybrid cpu system:");
	for_each_entry(i, walk, take32(walk)) {
		const char *pmu = pl_take_string(walk), *cpus = pl_take_string(walk);

		pl_say_line(walk, "# %s cpu list : %s", pmu, cpus);
	}
}

void pl_walk_caches(struct pl_feature_walk *walk)
{
	if (!is_first_version(walk, take32(walk), "CPU cache info"))
		return;
	pl_say_line(walk, "# CPU cache info:");
	for_each_entry(i, walk, take32(walk)) {
		const char *type, *size, *cpus;
		u32 level = take32(walk);

		take32(walk);	/* line size */
		take32(walk);	/* sets */
		take32(walk);	/* ways */
		type = pl_take_string(walk);
		size = pl_take_string(walk);
		cpus = pl_take_string(walk);
		pl_say_line(walk, "#  L%d %-15s %8s [%s]", level, type, size, cpus);
	}
}

void pl_walk_cpu_domains(struct pl_feature_walk *walk)
{
	u32 version = take32(walk), most = take32(walk);

	pl_say_line(walk, "# schedstat version : %u", version);
	pl_say_line(walk, "# maximum sched domains : %u", most);
	while (has_more(walk)) {
		u32 cpu = take32(walk);

		for_each_entry(i, walk, take32(walk)) {
			u32 domain = take32(walk);
			const char *name = version >= 17 ? pl_take_string(walk) : "-";
			const char *mask = pl_take_string(walk), *cpus = pl_take_string(walk);

			pl_say_line(walk, "# CPU %u domain %u : name %s, mask %s, cpu list %s", cpu,
				    domain, name, mask, cpus);
		}
	}
}

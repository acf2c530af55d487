// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arm64/spe/info.h"
#include "util/base/text.h"

#define CPU_MAGIC	0x1010101010101010ULL

enum { V1_PMU_TYPE, V1_PER_CPU, V1_WORDS };
enum { HEAD_VERSION, HEAD_SIZE, HEAD_PMU_TYPE, HEAD_NR_CPUS, HEAD_WORDS };
enum {
	CPU_START, CPU_NUMBER, CPU_NR_PARAMS, CPU_MIDR, CPU_PMU_TYPE, CPU_MIN_INTERVAL,
	CPU_EVENT_FILTER, CPU_WORDS,
	CPU_PARAMS = CPU_MIDR,
};

struct label {
	const char *name;
	bool hex;
};

static const struct label head_labels[] = {
	[HEAD_VERSION]	= { .name = "Header version" },
	[HEAD_SIZE]	= { .name = "Header size" },
	[HEAD_PMU_TYPE]	= { .name = "PMU type v2" },
	[HEAD_NR_CPUS]	= { .name = "CPU number" },
	[HEAD_WORDS]	= {},
};

static const struct label cpu_labels[] = {
	[CPU_START]		= { .name = "Magic", .hex = true },
	[CPU_NUMBER]		= { .name = "CPU #" },
	[CPU_NR_PARAMS]		= { .name = "Num of params" },
	[CPU_MIDR]		= { .name = "MIDR", .hex = true },
	[CPU_PMU_TYPE]		= { .name = "PMU Type" },
	[CPU_MIN_INTERVAL]	= { .name = "Min Interval" },
	[CPU_EVENT_FILTER]	= { .name = "Event Filter", .hex = true },
	[CPU_WORDS]		= {},
};

bool pl_spe_info_next_cpu(const struct pl_spe_info *info, struct pl_spe_cpu *cpu)
{
	const struct pl_words *words = &info->words;
	size_t at;
	u64 nr;

	if (!info->nr_cpus)
		return false;
	at = cpu->end ?: pl_word(words, HEAD_SIZE);
	if (at + CPU_MIDR >= words->nr || pl_word(words, at + CPU_START) != CPU_MAGIC)
		return false;
	nr = pl_word(words, at + CPU_NR_PARAMS);
	if (!nr || nr > words->nr - at - CPU_PARAMS)
		return false;
	*cpu = (struct pl_spe_cpu){
		.number = pl_word(words, at + CPU_NUMBER),
		.midr = pl_word(words, at + CPU_MIDR),
		.start = at,
		.end = at + CPU_PARAMS + nr,
	};
	if (at + CPU_EVENT_FILTER < cpu->end)
		cpu->event_filter = pl_word(words, at + CPU_EVENT_FILTER);
	return true;
}

const char *pl_spe_info_parse(struct pl_spe_info *info, struct pl_words words)
{
	struct pl_spe_cpu cpu = {};

	*info = (struct pl_spe_info){ .version = 1, .words = words };
	if (words.nr == V1_WORDS) {
		info->pmu_type = pl_word(&words, V1_PMU_TYPE);
		return NULL;
	}
	if (words.nr < HEAD_WORDS)
		return "the SPE description is too short";
	if (pl_word(&words, HEAD_VERSION) < 2)
		return "the SPE description has an impossible version";
	if (pl_word(&words, HEAD_SIZE) < HEAD_WORDS || pl_word(&words, HEAD_SIZE) > words.nr)
		return "the SPE description has an impossible header size";
	info->version = pl_word(&words, HEAD_VERSION);
	info->pmu_type = pl_word(&words, HEAD_PMU_TYPE);
	info->nr_cpus = pl_word(&words, HEAD_NR_CPUS);
	for (u64 i = 0; i < info->nr_cpus; i++)
		if (!pl_spe_info_next_cpu(info, &cpu))
			return "the SPE description has fewer CPUs than it claims";
	return NULL;
}

static void dump_words(struct pl_buffer *out, const struct pl_words *words, size_t start,
		       size_t end, const struct label *label, int indent)
{
	for (size_t i = start; i < end; i++) {
		pl_printf(out, "%*s%-*s:", indent, "", 21 - indent, label->name ?: "Unknown");
		if (label->hex || !label->name)
			pl_printf(out, "0x%" PRIx64 "\n", pl_word(words, i));
		else
			pl_printf(out, "%" PRId64 "\n", (s64)pl_word(words, i));
		if (label->name)
			label++;
	}
}

/* Version 1 as perf 6.12 prints it; version 2, which that misreads, as its successors do. */
void pl_spe_info_dump(struct pl_buffer *out, const struct pl_spe_info *info)
{
	struct pl_spe_cpu cpu = {};

	if (info->version == 1) {
		pl_printf(out, "  PMU Type           %" PRId64 "\n", (s64)info->pmu_type);
		return;
	}
	dump_words(out, &info->words, 0, pl_word(&info->words, HEAD_SIZE), head_labels, 2);
	while (pl_spe_info_next_cpu(info, &cpu))
		dump_words(out, &info->words, cpu.start, cpu.end, cpu_labels, 4);
}

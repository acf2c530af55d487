// SPDX-License-Identifier: GPL-2.0-only
/* The header as perf's --header shows it. */
#include <time.h>

#include "util/base/text.h"
#include "util/header/embedded.h"
#include "util/header/internal.h"
#include "util/sample/describe.h"

#define RULE "# ========\n"

static __printf(2, 0) void vput_text(struct pl_buffer *out, const char *fmt, va_list args)
{
	PL_SCOPED_BUFFER(raw);

	pl_vprintf(&raw, fmt, args);
	pl_put_safe(out, raw.data, raw.size);
	out->failed |= raw.failed;
}

/* These two format text from the recording, and make it safe for a terminal. */
static __printf(2, 3) void put_text(struct pl_buffer *out, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vput_text(out, fmt, args);
	va_end(args);
}

static __printf(2, 3) void put_line(struct pl_buffer *out, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vput_text(out, fmt, args);
	va_end(args);
	pl_putc(out, '\n');
}

static void put_nr_cpus(const struct pl_header *header, struct pl_buffer *out)
{
	put_line(out, "# nrcpus online : %u", header->env.nr_cpus_online);
	put_line(out, "# nrcpus avail : %u", header->env.nr_cpus_available);
}

static void put_total_memory(const struct pl_header *header, struct pl_buffer *out)
{
	put_line(out, "# total memory : %" PRIu64 " kB", header->env.total_memory_kb);
}

static void put_command_line(const struct pl_header *header, struct pl_buffer *out)
{
	pl_puts(out, "# cmdline : ");
	pl_vec_for_each(word, &header->env.command_line) {
		const char *rest = *word, *quote;

		for (; (quote = strchr(rest, '\'')); rest = quote + 1)
			put_text(out, "%.*s\\'", (int)(quote - rest), rest);
		put_text(out, "%s ", rest);
	}
	pl_putc(out, '\n');
}

static void put_events(const struct pl_header *header, struct pl_buffer *out)
{
	pl_vec_for_each(event, &header->env.events) {
		struct pl_bytes raw = event->raw_attr;
		struct pl_codec codec = pl_decoder(raw.data, raw.size, header->swap);
		struct pl_attr attr;

		put_text(out, "# event : name = %s, ", event->name);
		for (u32 i = 0; i < event->ids.nr; i++)
			pl_printf(out, "%s %" PRIu64, i ? "," : ", id = {",
				  pl_word(&event->ids, i));
		pl_puts(out, event->ids.nr ? " }, " : ", ");
		pl_attr_code(&codec, &attr, raw.size);
		pl_env_put_attr(&header->env, &attr, " = ", out);
		pl_putc(out, '\n');
	}
}

static void put_siblings(const struct pl_strings *lists, const char *label, struct pl_buffer *out)
{
	pl_vec_for_each(cpus, lists)
		put_line(out, "# sibling %-7s : %s", label, *cpus);
}

static void put_cpu_topology(const struct pl_header *header, struct pl_buffer *out)
{
	const struct pl_cpu_topology *topology = &header->env.topology;

	put_siblings(&topology->sockets, "sockets", out);
	put_siblings(&topology->dies, "dies", out);
	put_siblings(&topology->threads, "threads", out);
	if (header->features[HEADER_CPU_TOPOLOGY].damaged)
		return;
	if (!topology->cpus.nr)
		put_line(out, "# Core ID and Socket ID information is not available");
	pl_vec_for_each(cpu, &topology->cpus) {
		pl_printf(out, "# CPU %td: Core ID %d, ", cpu - topology->cpus.at, cpu->core);
		if (topology->dies.nr)
			pl_printf(out, "Die ID %d, ", cpu->die);
		put_line(out, "Socket ID %d", cpu->socket);
	}
}

static void put_numa_topology(const struct pl_header *header, struct pl_buffer *out)
{
	pl_vec_for_each(node, &header->env.numa_nodes) {
		put_line(out, "# node%u meminfo  : total = %" PRIu64 " kB, free = %" PRIu64 " kB",
			 node->node, node->total_kb, node->free_kb);
		put_line(out, "# node%u cpu list : %s", node->node, node->cpus);
	}
}

static void put_pmus(const struct pl_header *header, struct pl_buffer *out)
{
	const struct pl_env *env = &header->env;

	pl_puts(out, "# pmu mappings: ");
	pl_vec_for_each(pmu, &env->pmus)
		put_text(out, "%s%s = %u", pmu == env->pmus.at ? "" : ", ", pmu->name, pmu->type);
	pl_puts(out, env->pmus.nr ? "\n" : "not available\n");
}

static void put_groups(const struct pl_header *header, struct pl_buffer *out)
{
	pl_vec_for_each(event, &header->evlist.events) {
		if ((*event)->nr_members > 1) {
			pl_puts(out, "# group: ");
			pl_put_group(out, &header->evlist, *event);
			pl_putc(out, '\n');
		}
	}
}

static void put_caches(const struct pl_header *header, struct pl_buffer *out)
{
	if (header->env.caches.version != 1) {
		put_line(out, "# CPU cache info: unknown version %u", header->env.caches.version);
		return;
	}
	put_line(out, "# CPU cache info:");
	pl_vec_for_each(cache, &header->env.caches.list)
		put_line(out, "#  L%d %-15s %8s [%s]", cache->level, cache->type, cache->size,
			 cache->cpus);
}

static void put_sample_time(const struct pl_header *header, struct pl_buffer *out)
{
	u64 first = header->env.sample_time.first, last = header->env.sample_time.last;

	put_line(out, "# time of first sample : %" PRIu64 ".%06" PRIu64, first / NSEC_PER_SEC,
		 first % NSEC_PER_SEC / 1000);
	put_line(out, "# time of last sample : %" PRIu64 ".%06" PRIu64, last / NSEC_PER_SEC,
		 last % NSEC_PER_SEC / 1000);
	put_line(out, "# sample duration : %10.3f ms", (double)(last - first) / 1e6);
}

static void put_memory_node(const struct pl_memory_node *node, u64 block_size,
			    struct pl_buffer *out)
{
	PL_SCOPED_BUFFER(text);
	struct pl_range_list blocks = { .out = &text };
	u64 nr_blocks = 0;

	for (u64 i = 0; i < node->blocks.nr; i++) {
		for (u64 word = pl_word(&node->blocks, i); word; word &= word - 1) {
			u64 block = 64 * i + __builtin_ctzll(word);

			if (block < node->nr_bits) {
				pl_range_list_add(&blocks, block, block);
				nr_blocks++;
			}
		}
	}
	pl_range_list_end(&blocks);
	pl_printf(out, "#  %3" PRIu64 " [", node->node);
	pl_put_size(out, nr_blocks * block_size);
	put_line(out, "]: %s", pl_buffer_string(&text));
	out->failed |= text.failed;
}

static void put_memory_topology(const struct pl_header *header, struct pl_buffer *out)
{
	const typeof(header->env.memory) *memory = &header->env.memory;

	if (memory->version != 1) {
		put_line(out, "# memory nodes: unknown version %" PRIu64, memory->version);
		return;
	}
	put_line(out, "# memory nodes (nr %zu, block size 0x%" PRIx64 "):", memory->nodes.nr,
		 memory->block_size);
	pl_vec_for_each(node, &memory->nodes)
		put_memory_node(node, memory->block_size, out);
}

static void put_clock_resolution(const struct pl_header *header, struct pl_buffer *out)
{
	put_line(out, "# clockid frequency: %" PRIu64 " MHz",
		 header->env.clock_resolution_ns * 1000);
}

static void put_dir_format(const struct pl_header *header, struct pl_buffer *out)
{
	put_line(out, "# directory data version : %" PRIu64, header->env.dir_version);
}

static void put_btfs(const struct pl_header *header, struct pl_buffer *out)
{
	pl_vec_for_each(btf, &header->env.btfs)
		put_line(out, "# btf info of id %u", btf->id);
}

static void put_compression(const struct pl_header *header, struct pl_buffer *out)
{
	const typeof(header->env.compression) *compression = &header->env.compression;

	put_line(out, "# compressed : %s, level = %d, ratio = %d",
		 compression->type == PL_COMPRESSION_ZSTD ? "Zstd" : "Unknown", compression->level,
		 compression->ratio);
}

static void put_capabilities(const struct pl_pmu_capabilities *capabilities, struct pl_buffer *out)
{
	put_text(out, "# %s pmu capabilities: ", capabilities->pmu);
	pl_vec_for_each(item, &capabilities->list)
		put_text(out, "%s%s=%s", item == capabilities->list.at ? "" : ", ", item->name,
			 item->value);
	pl_puts(out, capabilities->list.nr ? "\n" : "not available\n");
}

static void put_cpu_capabilities(const struct pl_header *header, struct pl_buffer *out)
{
	put_capabilities(&header->env.cpu_capabilities, out);
}

static void put_pmu_capabilities(const struct pl_header *header, struct pl_buffer *out)
{
	const char *precision = pl_env_capability(&header->env, "cpu", "max_precise");
	bool has_ibs = false;

	pl_vec_for_each(capabilities, &header->env.capabilities)
		put_capabilities(capabilities, out);
	pl_vec_for_each(pmu, &header->env.pmus)
		has_ibs |= !strcmp(pmu->name, "ibs_op");
	if (has_ibs && precision && !strcmp(precision, "0"))
		put_line(out,
			 "# AMD systems uses ibs_op// PMU for some precise events, e.g.: cycles:p, see the 'perf list' man page for further details.");
}

static void put_clock_data(const struct pl_header *header, struct pl_buffer *out)
{
	static const char *const names[] = {
		[CLOCK_REALTIME] = "realtime",
		[CLOCK_MONOTONIC] = "monotonic",
		[CLOCK_MONOTONIC_RAW] = "monotonic_raw",
		[CLOCK_BOOTTIME] = "boottime",
		[CLOCK_TAI] = "tai",
	};
	u64 wall = header->env.clock.wall_ns, reading = header->env.clock.clock_ns;
	u64 micros = wall % NSEC_PER_SEC / 1000;
	u32 id = header->env.clock.clockid;
	const char *name = id < ARRAY_SIZE(names) && names[id] ? names[id] : "(not found)";
	time_t seconds = wall / NSEC_PER_SEC;
	char date[64] = "";
	struct tm local;

	if (header->env.clock.version != 1)
		return;
	if (localtime_r(&seconds, &local))
		strftime(date, sizeof(date), "%F %T", &local);
	put_line(out, "# clockid: %s (%u)", name, id);
	put_line(out,
		 "# reference time: %s.%06" PRIu64 " = %" PRIu64 ".%06" PRIu64 " (TOD) = %" PRIu64
		 ".%09" PRIu64 " (%s)",
		 date, micros, wall / NSEC_PER_SEC, micros, reading / NSEC_PER_SEC,
		 reading % NSEC_PER_SEC, name);
}

static void put_hybrid_topology(const struct pl_header *header, struct pl_buffer *out)
{
	put_line(out, "# hybrid cpu system:");
	pl_vec_for_each(pmu, &header->env.hybrid_pmus)
		put_line(out, "# %s cpu list : %s", pmu->name, pmu->cpus);
}

static void put_cpu_domains(const struct pl_header *header, struct pl_buffer *out)
{
	put_line(out, "# schedstat version : %u", header->env.schedstat.version);
	put_line(out, "# maximum sched domains : %u", header->env.schedstat.max_domains);
	pl_vec_for_each(cpu, &header->env.schedstat.cpus) {
		pl_vec_for_each(domain, &cpu->domains)
			put_line(out, "# CPU %u domain %u : name %s, mask %s, cpu list %s",
				 cpu->cpu,
				 domain->domain, domain->name ?: "-", domain->mask, domain->cpus);
	}
}

static void put_elf_machine(const struct pl_header *header, struct pl_buffer *out)
{
	put_line(out, "# e_machine : %u", header->env.elf_machine);
	put_line(out, "#   e_flags : %u", header->env.elf_flags);
}

static void put_cache_line(const struct pl_header *header, struct pl_buffer *out)
{
	put_line(out, "# cacheline size: %u", header->env.cache_line_size);
}

/* A row has a function, a label for a feature that is one string, or a fixed remark. */
static const struct printer {
	void (*put)(const struct pl_header *header, struct pl_buffer *out);
	const char *label, *remark;
	bool is_list;		/* the entries that precede any damage are worth printing */
	bool is_long;		/* printed only with -I */
} printers[HEADER_FEAT_BITS] = {
	[HEADER_HOSTNAME]	= { .label = "hostname" },
	[HEADER_OSRELEASE]	= { .label = "os release" },
	[HEADER_VERSION]	= { .label = "perf version" },
	[HEADER_ARCH]		= { .label = "arch" },
	[HEADER_NRCPUS]		= { .put = put_nr_cpus },
	[HEADER_CPUDESC]	= { .label = "cpudesc" },
	[HEADER_CPUID]		= { .label = "cpuid" },
	[HEADER_TOTAL_MEM]	= { .put = put_total_memory },
	[HEADER_CMDLINE]	= { .put = put_command_line, .is_list = true },
	[HEADER_EVENT_DESC]	= { .put = put_events, .is_list = true },
	[HEADER_CPU_TOPOLOGY]	= { .put = put_cpu_topology, .is_list = true, .is_long = true },
	[HEADER_NUMA_TOPOLOGY]	= { .put = put_numa_topology, .is_list = true, .is_long = true },
	[HEADER_BRANCH_STACK]	= { .remark = "contains samples with branch stack" },
	[HEADER_PMU_MAPPINGS]	= { .put = put_pmus, .is_list = true },
	[HEADER_GROUP_DESC]	= { .put = put_groups },
	[HEADER_AUXTRACE]	= { .remark = "contains AUX area data (e.g. instruction trace)" },
	[HEADER_STAT]		= { .remark = "contains stat data" },
	[HEADER_CACHE]		= { .put = put_caches, .is_list = true, .is_long = true },
	[HEADER_SAMPLE_TIME]	= { .put = put_sample_time },
	[HEADER_MEM_TOPOLOGY]	= { .put = put_memory_topology, .is_list = true, .is_long = true },
	[HEADER_CLOCKID]	= { .put = put_clock_resolution },
	[HEADER_DIR_FORMAT]	= { .put = put_dir_format },
	[HEADER_BPF_PROG_INFO]	= { .put = pl_put_bpf_programs, .is_list = true },
	[HEADER_BPF_BTF]	= { .put = put_btfs, .is_list = true },
	[HEADER_COMPRESSED]	= { .put = put_compression },
	[HEADER_CPU_PMU_CAPS]	= { .put = put_cpu_capabilities },
	[HEADER_CLOCK_DATA]	= { .put = put_clock_data },
	[HEADER_HYBRID_TOPOLOGY] = { .put = put_hybrid_topology, .is_list = true, .is_long = true },
	[HEADER_PMU_CAPS]	= { .put = put_pmu_capabilities, .is_list = true },
	[HEADER_CPU_DOMAIN_INFO] = { .put = put_cpu_domains, .is_list = true, .is_long = true },
	[HEADER_E_MACHINE]	= { .put = put_elf_machine },
	[HEADER_CLN_SIZE]	= { .put = put_cache_line },
	[HEADER_MEMORY_RANGES]	= { .remark = "contains memory ranges" },
};

static void put_values(const struct pl_header *header, unsigned int id, struct pl_buffer *out)
{
	const struct printer *printer = &printers[id];

	if (printer->put)
		printer->put(header, out);
	else if (printer->label)
		put_line(out, "# %s : %s", printer->label, pl_header_string(header, id));
	else if (printer->remark)
		put_line(out, "# %s", printer->remark);
}

static int put_feature(const struct pl_header *header, unsigned int id, bool full,
		       struct pl_buffer *out, const char *path, struct pl_diag *diag)
{
	const struct pl_feature *feature = &header->features[id];

	if (!pl_feature_name(id) && id != PL_HEADER_EMBEDDED)
		pl_note(diag, "%s: feature %u (%zu bytes) is of an unknown kind, and is not shown",
			path, id, feature->data.size);
	if (printers[id].is_long && !full) {
		pl_printf(out, "# %s info available, use -I to display\n", pl_feature_name(id));
		return 0;
	}
	if (!feature->data.size && !pl_feature_is_flag(id))
		return 0;
	if (!feature->damaged || (printers[id].is_list && feature->decoded_size))
		put_values(header, id, out);
	if (!feature->damaged)
		return 0;
	return pl_fail_damage_at(diag, path, feature->offset + feature->decoded_size,
				 "the %s feature is damaged; copy the file again, or record again",
				 pl_feature_name(id));
}

static void put_front(const struct pl_header *header, const struct pl_file *file,
		      struct pl_buffer *out)
{
	struct pl_extent data = header->is_pipe ? (struct pl_extent){} : header->data;
	char date[32];

	pl_printf(out, RULE "# captured on    : %s", ctime_r(&file->stat.st_mtime, date) ?: "\n");
	pl_printf(out, "# header version : %d\n", !header->is_legacy);
	pl_printf(out, "# data offset    : %" PRIu64 "\n", data.offset);
	pl_printf(out, "# data size      : %" PRIu64 "\n", data.size);
	pl_printf(out, "# feat offset    : %" PRIu64 "\n", data.offset + data.size);
}

/* Of those that perf 6.12 knows. */
static void put_missing(const struct pl_header *header, struct pl_buffer *out)
{
	pl_puts(out, "# missing features: ");
	for (unsigned int id = HEADER_TRACING_DATA; id <= HEADER_PMU_CAPS; id++) {
		if (!pl_header_has(header, id))
			pl_printf(out, "%s ", pl_feature_name(id));
	}
	pl_putc(out, '\n');
}

int pl_header_print(struct pl_header *header, const struct pl_file *file, bool full,
		    struct pl_buffer *out, struct pl_diag *diag)
{
	if (pl_header_name_events(header))
		return -ENOMEM;
	put_front(header, file, out);
	/* perf has closed the block by the time a pipe's features reach it. */
	if (header->is_pipe)
		pl_puts(out, RULE "#\n");
	for (unsigned int id = 0; id < HEADER_FEAT_BITS; id++) {
		int err = 0;

		if (pl_header_has(header, id))
			err = put_feature(header, id, full, out, file->path, diag);
		if (pl_header_note_damage(header, err, diag))
			return -ENOMEM;
	}
	if (!header->is_pipe) {
		put_missing(header, out);
		pl_puts(out, RULE "#\n");
	}
	return pl_buffer_status(out);
}

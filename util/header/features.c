// SPDX-License-Identifier: GPL-2.0-only
/*
 * The layout of each feature, between its bytes and its part of a pl_env.
 *
 * Decoding sets every field of that part, even after damage. So nothing is left that points into
 * the feature's earlier bytes, and decoding no bytes at all clears the part.
 */
#include "util/header/feature-codec.h"
#include "util/header/internal.h"

/* The entries stay where they are, for pl_header_next_build_id(). This only looks for damage. */
static void check_build_ids(struct pl_feature_codec *codec)
{
	struct pl_cursor *in = &codec->wire.in;

	while (has_more(codec)) {
		const u8 *record = pl_get_bytes(in, PL_RECORD_HEADER_SIZE);

		pl_get_bytes(in, (u64)pl_load16(record + 6, in->swap) - PL_RECORD_HEADER_SIZE);
	}
}

static void code_nr_cpus(struct pl_feature_codec *codec)
{
	code_field(codec, codec->env->nr_cpus_available);
	code_field(codec, codec->env->nr_cpus_online);
}

static void code_total_memory(struct pl_feature_codec *codec)
{
	code_field(codec, codec->env->total_memory_kb);
}

static void code_command_line(struct pl_feature_codec *codec)
{
	struct pl_strings *words = &codec->env->command_line;

	if (is_bare_command_line(codec->wire.in))
		code_entries(codec, words, 1, pl_code_string);
	else
		code_list(codec, words, pl_code_string);
}

static void code_event(struct pl_feature_codec *codec, struct pl_event_desc *event, u32 attr_size)
{
	u64 nr_ids;

	pl_code_bytes(&codec->wire, event->raw_attr, attr_size);
	nr_ids = pl_code_count(codec, event->ids.nr, 4);
	pl_code_string(codec, &event->name);
	pl_code_words(&codec->wire, event->ids, nr_ids, 1);
}

static void code_events(struct pl_feature_codec *codec)
{
	typeof(codec->env->events) *events = &codec->env->events;
	u32 attr_size = is_encoding(codec) && events->nr ? events->at[0].raw_attr.size : 0;
	u64 nr = pl_code_count(codec, events->nr, 4);

	code_field(codec, attr_size);
#define code_sized_event(codec, event) code_event(codec, event, attr_size)
	code_entries(codec, events, nr, code_sized_event);
}

static void code_cpu_ids(struct pl_feature_codec *codec, struct pl_cpu_ids *cpu)
{
	code_field(codec, cpu->core);
	code_field(codec, cpu->socket);
}

/* The feature grew twice: by each CPU's core and socket, then by dies. */
static void code_cpu_topology(struct pl_feature_codec *codec)
{
	struct pl_cpu_topology *topology = &codec->env->topology;
	u32 nr_cpus = codec->env->nr_cpus_available;
	bool has_dies;

	code_list(codec, &topology->sockets, pl_code_string);
	code_list(codec, &topology->threads, pl_code_string);
	code_entries(codec, &topology->cpus, has_more(codec) ? nr_cpus : 0, code_cpu_ids);
	has_dies = is_encoding(codec) ? topology->dies.nr : has_more(codec);
	if (!topology->cpus.nr || !has_dies) {
		topology->dies = (struct pl_strings){};
		return;
	}
	code_list(codec, &topology->dies, pl_code_string);
	pl_vec_for_each(cpu, &topology->cpus)
		code_field(codec, cpu->die);
}

static void code_numa_node(struct pl_feature_codec *codec, struct pl_numa_node *node)
{
	code_field(codec, node->node);
	code_field(codec, node->total_kb);
	code_field(codec, node->free_kb);
	pl_code_string(codec, &node->cpus);
}

static void code_numa_topology(struct pl_feature_codec *codec)
{
	code_list(codec, &codec->env->numa_nodes, code_numa_node);
}

static void code_pmu(struct pl_feature_codec *codec, struct pl_pmu *pmu)
{
	code_field(codec, pmu->type);
	pl_code_string(codec, &pmu->name);
}

static int compare_pmus(const void *a, const void *b)
{
	const struct pl_pmu *left = a, *right = b;

	return cmp_int(left->type, right->type) ?: strcmp(left->name, right->name);
}

static void code_pmus(struct pl_feature_codec *codec)
{
	struct pl_env *env = codec->env;

	code_list(codec, &env->pmus, code_pmu);
	if (is_encoding(codec))
		return;
	env->pmus_by_type.nr = 0;
	env->pmus_by_type.at = pl_feature_alloc(codec, env->pmus.nr, sizeof(struct pl_pmu));
	if (!env->pmus_by_type.at)
		return;
	pl_vec_for_each(pmu, &env->pmus)
		env->pmus_by_type.at[env->pmus_by_type.nr++] = *pmu;
	pl_vec_sort(&env->pmus_by_type, compare_pmus);
}

static void code_group(struct pl_feature_codec *codec, struct pl_group *group)
{
	pl_code_string(codec, &group->name);
	code_field(codec, group->leader);
	code_field(codec, group->nr_members);
}

static void code_groups(struct pl_feature_codec *codec)
{
	code_list(codec, &codec->env->groups, code_group);
}

static void code_cache(struct pl_feature_codec *codec, struct pl_cpu_cache *cache)
{
	code_field(codec, cache->level);
	code_field(codec, cache->line_size);
	code_field(codec, cache->sets);
	code_field(codec, cache->ways);
	pl_code_string(codec, &cache->type);
	pl_code_string(codec, &cache->size);
	pl_code_string(codec, &cache->cpus);
}

static void code_caches(struct pl_feature_codec *codec)
{
	typeof(codec->env->caches) *caches = &codec->env->caches;

	code_field(codec, caches->version);
	if (caches->version == 1)
		code_list(codec, &caches->list, code_cache);
	else
		caches->list.nr = 0;
}

static void code_sample_time(struct pl_feature_codec *codec)
{
	code_field(codec, codec->env->sample_time.first);
	code_field(codec, codec->env->sample_time.last);
}

static void code_memory_node(struct pl_feature_codec *codec, struct pl_memory_node *node)
{
	code_field(codec, node->node);
	/* The node gives its bitmap's size, and the bitmap gives it again. */
	code_field(codec, node->nr_bits);
	code_field(codec, node->nr_bits);
	pl_code_words(&codec->wire, node->blocks, node->nr_bits / 64 + !!(node->nr_bits % 64), 1);
}

static void code_memory_topology(struct pl_feature_codec *codec)
{
	typeof(codec->env->memory) *memory = &codec->env->memory;

	code_field(codec, memory->version);
	if (memory->version != 1) {
		memory->nodes.nr = 0;
		return;
	}
	code_field(codec, memory->block_size);
	code_entries(codec, &memory->nodes, pl_code_count(codec, memory->nodes.nr, 8),
		     code_memory_node);
}

static void code_clock_resolution(struct pl_feature_codec *codec)
{
	code_field(codec, codec->env->clock_resolution_ns);
}

static void code_dir_format(struct pl_feature_codec *codec)
{
	code_field(codec, codec->env->dir_version);
}

static void code_bpf_program(struct pl_feature_codec *codec, struct pl_bpf_program *program)
{
	u64 info_size = pl_code_count(codec, program->info.size, 4);
	u64 data_size = pl_code_count(codec, program->data.size, 4);

	code_field(codec, program->arrays);
	pl_code_bytes(&codec->wire, program->info, info_size);
	pl_code_bytes(&codec->wire, program->data, data_size);
}

static void code_bpf_programs(struct pl_feature_codec *codec)
{
	code_list(codec, &codec->env->bpf_programs, code_bpf_program);
}

static void code_btf(struct pl_feature_codec *codec, struct pl_btf *btf)
{
	code_field(codec, btf->id);
	pl_code_blob(codec, &btf->data, 4);
}

static void code_btfs(struct pl_feature_codec *codec)
{
	code_list(codec, &codec->env->btfs, code_btf);
}

static void code_compression(struct pl_feature_codec *codec)
{
	code_field(codec, codec->env->compression.version);
	code_field(codec, codec->env->compression.type);
	code_field(codec, codec->env->compression.level);
	code_field(codec, codec->env->compression.ratio);
	code_field(codec, codec->env->compression.mmap_size);
}

static void code_capability(struct pl_feature_codec *codec, struct pl_pmu_capability *capability)
{
	pl_code_string(codec, &capability->name);
	pl_code_string(codec, &capability->value);
}

static void code_cpu_capabilities(struct pl_feature_codec *codec)
{
	codec->env->cpu_capabilities.pmu = "cpu";
	code_list(codec, &codec->env->cpu_capabilities.list, code_capability);
}

static void code_capabilities_of_pmu(struct pl_feature_codec *codec,
				     struct pl_pmu_capabilities *capabilities)
{
	code_list(codec, &capabilities->list, code_capability);
	pl_code_string(codec, &capabilities->pmu);
}

static void code_pmu_capabilities(struct pl_feature_codec *codec)
{
	code_list(codec, &codec->env->capabilities, code_capabilities_of_pmu);
}

static void code_clock_data(struct pl_feature_codec *codec)
{
	code_field(codec, codec->env->clock.version);
	code_field(codec, codec->env->clock.clockid);
	code_field(codec, codec->env->clock.wall_ns);
	code_field(codec, codec->env->clock.clock_ns);
	if (codec->wire.in.failed)
		codec->env->clock.version = 0;
}

static void code_hybrid_pmu(struct pl_feature_codec *codec, struct pl_hybrid_pmu *pmu)
{
	pl_code_string(codec, &pmu->name);
	pl_code_string(codec, &pmu->cpus);
}

static void code_hybrid_topology(struct pl_feature_codec *codec)
{
	code_list(codec, &codec->env->hybrid_pmus, code_hybrid_pmu);
}

static void code_sched_domain(struct pl_feature_codec *codec, struct pl_sched_domain *domain)
{
	code_field(codec, domain->domain);
	if (codec->env->schedstat.version >= 17)
		pl_code_string(codec, &domain->name);
	pl_code_string(codec, &domain->mask);
	pl_code_string(codec, &domain->cpus);
}

static void code_domains_of_cpu(struct pl_feature_codec *codec, struct pl_cpu_domains *cpu)
{
	code_field(codec, cpu->cpu);
	code_list(codec, &cpu->domains, code_sched_domain);
}

/* No count precedes the CPUs, so they last as long as the feature does. */
static void code_cpu_domains(struct pl_feature_codec *codec)
{
	typeof(codec->env->schedstat) *schedstat = &codec->env->schedstat;

	code_field(codec, schedstat->version);
	code_field(codec, schedstat->max_domains);
	if (is_encoding(codec)) {
		pl_vec_for_each(cpu, &schedstat->cpus)
			code_domains_of_cpu(codec, cpu);
		return;
	}
	schedstat->cpus.nr = 0;
	schedstat->cpus.at = pl_feature_alloc(codec, pl_cursor_left(&codec->wire.in) / 8,
					      sizeof(*schedstat->cpus.at));
	while (schedstat->cpus.at && has_more(codec))
		code_domains_of_cpu(codec, &schedstat->cpus.at[schedstat->cpus.nr++]);
}

static void code_elf_machine(struct pl_feature_codec *codec)
{
	code_field(codec, codec->env->elf_machine);
	code_field(codec, codec->env->elf_flags);
}

static void code_cache_line(struct pl_feature_codec *codec)
{
	code_field(codec, codec->env->cache_line_size);
}

#define LAYOUT(id, function)[HEADER_##id] = { .name = #id, .code = function }
#define STRING(id, field)[HEADER_##id] = { .name = #id, .string = offsetof(struct pl_env, field) }

static const struct layout {
	const char *name;
	void (*code)(struct pl_feature_codec *codec);	/* NULL if it has no part of the env */
	size_t string;		/* the env's field, for a feature that is one string */
} layouts[HEADER_FEAT_BITS] = {
	LAYOUT(TRACING_DATA,	pl_code_tracing_data),
	LAYOUT(BUILD_ID,	check_build_ids),
	STRING(HOSTNAME,	hostname),
	STRING(OSRELEASE,	os_release),
	STRING(VERSION,		version),
	STRING(ARCH,		arch),
	LAYOUT(NRCPUS,		code_nr_cpus),
	STRING(CPUDESC,		cpu_desc),
	STRING(CPUID,		cpuid),
	LAYOUT(TOTAL_MEM,	code_total_memory),
	LAYOUT(CMDLINE,		code_command_line),
	LAYOUT(EVENT_DESC,	code_events),
	LAYOUT(CPU_TOPOLOGY,	code_cpu_topology),
	LAYOUT(NUMA_TOPOLOGY,	code_numa_topology),
	LAYOUT(BRANCH_STACK,	NULL),
	LAYOUT(PMU_MAPPINGS,	code_pmus),
	LAYOUT(GROUP_DESC,	code_groups),
	LAYOUT(AUXTRACE,	NULL),
	LAYOUT(STAT,		NULL),
	LAYOUT(CACHE,		code_caches),
	LAYOUT(SAMPLE_TIME,	code_sample_time),
	LAYOUT(MEM_TOPOLOGY,	code_memory_topology),
	LAYOUT(CLOCKID,		code_clock_resolution),
	LAYOUT(DIR_FORMAT,	code_dir_format),
	LAYOUT(BPF_PROG_INFO,	code_bpf_programs),
	LAYOUT(BPF_BTF,		code_btfs),
	LAYOUT(COMPRESSED,	code_compression),
	LAYOUT(CPU_PMU_CAPS,	code_cpu_capabilities),
	LAYOUT(CLOCK_DATA,	code_clock_data),
	LAYOUT(HYBRID_TOPOLOGY,	code_hybrid_topology),
	LAYOUT(PMU_CAPS,	code_pmu_capabilities),
	LAYOUT(CPU_DOMAIN_INFO,	code_cpu_domains),
	LAYOUT(E_MACHINE,	code_elf_machine),
	LAYOUT(CLN_SIZE,	code_cache_line),
	LAYOUT(MEMORY_RANGES,	NULL),
};

const char *pl_feature_name(unsigned int id)
{
	return layouts[id].name;
}

const char *pl_header_string(const struct pl_header *header, unsigned int id)
{
	if (!layouts[id].string)
		return NULL;
	return *(const char *const *)((const u8 *)&header->env + layouts[id].string);
}

static void code_feature(struct pl_feature_codec *codec, unsigned int id)
{
	if (layouts[id].code)
		layouts[id].code(codec);
	else if (layouts[id].string)
		pl_code_string(codec, (const char **)((u8 *)codec->env + layouts[id].string));
}

int pl_header_decode_feature(struct pl_header *header, unsigned int id)
{
	struct pl_feature *feature = &header->features[id];
	struct pl_feature_codec codec = {
		.wire = pl_header_feature(header, id),
		.env = &header->env,
		.feature = feature,
	};

	pl_vec_for_each(list, &feature->lists)
		free(*list);
	pl_vec_free(&feature->lists);
	code_feature(&codec, id);
	/* Some writers set the bit of a feature that they then leave empty. */
	feature->damaged = feature->data.size && codec.wire.in.failed;
	feature->decoded_size = pl_cursor_offset(&codec.wire.in);
	return codec.no_memory ? -ENOMEM : 0;
}

void pl_header_drop_feature(struct pl_header *header, unsigned int id)
{
	header->features[id].present = false;
	pl_buffer_free(&header->features[id].data);
	/* Decoding no bytes clears the feature's part of the env, and takes no memory. */
	pl_header_decode_feature(header, id);
}

int pl_header_set_feature(struct pl_header *header, unsigned int id, const struct pl_env *values)
{
	struct pl_buffer bytes = { .swap = header->swap };
	struct pl_env copy = *values;
	struct pl_feature_codec codec = { .wire = pl_encoder(&bytes), .env = &copy };

	/* @values may point into the bytes that the feature has now. */
	code_feature(&codec, id);
	if (bytes.failed) {
		pl_buffer_free(&bytes);
		return -ENOMEM;
	}
	pl_header_drop_feature(header, id);
	bytes.swap = header->swap;
	header->features[id].data = bytes;
	header->features[id].present = true;
	return pl_header_decode_feature(header, id);
}

// SPDX-License-Identifier: GPL-2.0-only
/* The table of features, and the layouts of the small ones. */
#include <time.h>

#include "util/header/fields.h"
#include "util/header/layout.h"

static void walk_build_ids(struct pl_feature_walk *walk)
{
	/* Each is a BUILD_ID record: type, misc, size and a body. */
	while (has_more(walk)) {
		take32(walk);
		pl_take(walk, 2);
		pl_take_bytes(walk, pl_take(walk, 2) - PL_RECORD_HEADER_SIZE);
	}
}

static void walk_nr_cpus(struct pl_feature_walk *walk)
{
	u32 available = take32(walk), online = take32(walk);

	if (walk->gathered)
		walk->gathered->nr_cpus = available;
	pl_say_line(walk, "# nrcpus online : %u", online);
	pl_say_line(walk, "# nrcpus avail : %u", available);
}

static void walk_total_memory(struct pl_feature_walk *walk)
{
	pl_say_line(walk, "# total memory : %" PRIu64 " kB", take64(walk));
}

static void walk_command_line(struct pl_feature_walk *walk)
{
	bool is_one_string = pl_take_choice(walk, is_bare_command_line(walk->in));

	pl_say(walk, "# cmdline : ");
	for_each_entry(i, walk, is_one_string ? 1 : take32(walk)) {
		const char *word = pl_take_string(walk), *quote;

		for (; (quote = strchr(word, '\'')); word = quote + 1)
			pl_say(walk, "%.*s\\'", (int)(quote - word), word);
		pl_say(walk, "%s ", word);
	}
	pl_say_line(walk, "%s", "");
}

static void walk_event(struct pl_feature_walk *walk, u32 attr_size)
{
	struct pl_bytes raw = pl_take_bytes(walk, attr_size);
	struct pl_codec codec = pl_decoder(raw.data, raw.size, walk->header->swap);
	u32 nr_ids = take32(walk);
	const char *name = pl_take_string(walk);
	struct pl_attr attr;

	gather(walk, event_names, name);
	pl_say(walk, "# event : name = %s, ", name);
	for_each_entry(i, walk, nr_ids)
		pl_say(walk, "%s %" PRIu64, i ? "," : ", id = {", take64(walk));
	pl_say(walk, "%s, ", nr_ids ? " }" : "");
	pl_attr_code(&codec, &attr, raw.size);
	if (is_printing(walk))
		pl_env_put_attr(walk->env, &attr, " = ", walk->text);
	pl_say_line(walk, "%s", "");
}

static void walk_events(struct pl_feature_walk *walk)
{
	u32 nr = take32(walk), attr_size = take32(walk);

	for_each_entry(i, walk, nr)
		walk_event(walk, attr_size);
}

static void walk_pmus(struct pl_feature_walk *walk)
{
	u32 nr = take32(walk);

	pl_say(walk, "# pmu mappings: ");
	for_each_entry(i, walk, nr) {
		u32 type = take32(walk);
		const char *name = pl_take_string(walk);

		gather(walk, pmus, (struct pl_pmu){ type, name });
		pl_say(walk, "%s%s = %u", i ? ", " : "", name, type);
	}
	pl_say_line(walk, "%s", nr ? "" : "not available");
}

static void walk_groups(struct pl_feature_walk *walk)
{
	const struct pl_evlist *evlist = &walk->header->evlist;

	for_each_entry(i, walk, take32(walk)) {
		const char *name = pl_take_string(walk);
		u32 leader = take32(walk), nr_members = take32(walk);

		gather(walk, groups, (struct pl_group){ name, leader, nr_members });
	}
	pl_vec_for_each(event, &evlist->events) {
		if (is_printing(walk) && (*event)->nr_members > 1) {
			pl_puts(walk->text, "# group: ");
			pl_put_group(walk->text, evlist, *event);
			pl_putc(walk->text, '\n');
		}
	}
}

static void walk_aux_index(struct pl_feature_walk *walk)
{
	/* Counted runs of offsets and sizes; simpleperf leaves the count out. */
	while (has_more(walk))
		take64(walk);
	pl_say_line(walk, "# contains AUX area data (e.g. instruction trace)");
}

static void walk_branch_stack(struct pl_feature_walk *walk)
{
	pl_say_line(walk, "# contains samples with branch stack");
}

static void walk_stat(struct pl_feature_walk *walk)
{
	pl_say_line(walk, "# contains stat data");
}

static void walk_sample_time(struct pl_feature_walk *walk)
{
	u64 first = take64(walk), last = take64(walk);

	pl_say_line(walk, "# time of first sample : %" PRIu64 ".%06" PRIu64, first / NSEC_PER_SEC,
		    first % NSEC_PER_SEC / 1000);
	pl_say_line(walk, "# time of last sample : %" PRIu64 ".%06" PRIu64, last / NSEC_PER_SEC,
		    last % NSEC_PER_SEC / 1000);
	pl_say_line(walk, "# sample duration : %10.3f ms", (double)(last - first) / 1e6);
}

static void walk_clock_resolution(struct pl_feature_walk *walk)
{
	pl_say_line(walk, "# clockid frequency: %" PRIu64 " MHz", take64(walk) * 1000);
}

static void walk_clock_data(struct pl_feature_walk *walk)
{
	static const char *const names[] = {
		[0] = "realtime", [1] = "monotonic", [4] = "monotonic_raw", [7] = "boottime",
		[11] = "tai",
	};
	u32 version = take32(walk), id = take32(walk);
	u64 wall = take64(walk), reading = take64(walk), micros = wall % NSEC_PER_SEC / 1000;
	const char *name = id < ARRAY_SIZE(names) && names[id] ? names[id] : "(not found)";
	time_t seconds = wall / NSEC_PER_SEC;
	char date[64] = "";
	struct tm local;

	if (version != 1 || !is_printing(walk))
		return;
	if (localtime_r(&seconds, &local))
		strftime(date, sizeof(date), "%F %T", &local);
	pl_say_line(walk, "# clockid: %s (%u)", name, id);
	pl_say_line(walk,
		    "# reference time: %s.%06" PRIu64 " = %" PRIu64 ".%06" PRIu64
		    " (TOD) = %" PRIu64 ".%09" PRIu64 " (%s)",
		    date, micros, wall / NSEC_PER_SEC, micros, reading / NSEC_PER_SEC,
		    reading % NSEC_PER_SEC, name);
}

static void walk_directory(struct pl_feature_walk *walk)
{
	pl_say_line(walk, "# directory data version : %" PRIu64, take64(walk));
}

static void walk_compression(struct pl_feature_walk *walk)
{
	enum { VERSION, TYPE, LEVEL, RATIO, MMAP_SIZE, NR_VALUES };
	u32 values[NR_VALUES];

	for (int i = 0; i < NR_VALUES; i++)
		values[i] = take32(walk);
	pl_say_line(walk, "# compressed : %s, level = %d, ratio = %d",
		    values[TYPE] == 1 ? "Zstd" : "Unknown", values[LEVEL], values[RATIO]);
}

/* Without @pmu, the PMU's name follows its capabilities. */
static void walk_capabilities(struct pl_feature_walk *walk, const char *pmu)
{
	PL_SCOPED_VEC(struct pl_pmu_capability, list);

	for_each_entry(i, walk, take32(walk)) {
		const char *name = pl_take_string(walk), *value = pl_take_string(walk);

		walk->no_memory |= pl_vec_push(&list,
					       (struct pl_pmu_capability){ NULL, name, value });
	}
	pmu = pmu ?: pl_take_string(walk);
	pl_say(walk, "# %s pmu capabilities: ", pmu);
	pl_vec_for_each(item, &list) {
		item->pmu = pmu;
		gather(walk, capabilities, *item);
		pl_say(walk, "%s%s=%s", item == list.at ? "" : ", ", item->name, item->value);
	}
	pl_say_line(walk, "%s", list.nr ? "" : "not available");
}

static void walk_cpu_capabilities(struct pl_feature_walk *walk)
{
	walk_capabilities(walk, "cpu");
}

static void walk_pmu_capabilities(struct pl_feature_walk *walk)
{
	const char *precision = pl_env_capability(walk->env, "cpu", "max_precise");
	bool has_ibs = false;

	for_each_entry(i, walk, take32(walk))
		walk_capabilities(walk, NULL);
	pl_vec_for_each(pmu, &walk->env->pmus)
		has_ibs |= !strcmp(pmu->name, "ibs_op");
	if (has_ibs && precision && !strcmp(precision, "0"))
		pl_say_line(walk,
			    "# AMD systems uses ibs_op// PMU for some precise events, e.g.: cycles:p, see the 'perf list' man page for further details.");
}

static void walk_elf_machine(struct pl_feature_walk *walk)
{
	pl_say_line(walk, "# e_machine : %u", take32(walk));
	pl_say_line(walk, "#   e_flags : %u", take32(walk));
}

static void walk_cache_line(struct pl_feature_walk *walk)
{
	pl_say_line(walk, "# cacheline size: %u", take32(walk));
}

static void walk_memory_ranges(struct pl_feature_walk *walk)
{
	pl_say_line(walk, "# contains memory ranges");
}

#define FEATURE(id, ...)[HEADER_##id] = { #id, __VA_ARGS__ }

static const struct feature {
	const char *name;
	void (*walk)(struct pl_feature_walk *walk);
	const char *label;	/* instead, of a feature that is one string */
	bool is_long;		/* printed only with -I */
} features[HEADER_FEAT_BITS] = {
	FEATURE(TRACING_DATA,	 pl_walk_tracing_data),
	FEATURE(BUILD_ID,	 walk_build_ids),
	FEATURE(HOSTNAME,	 .label = "hostname"),
	FEATURE(OSRELEASE,	 .label = "os release"),
	FEATURE(VERSION,	 .label = "perf version"),
	FEATURE(ARCH,		 .label = "arch"),
	FEATURE(NRCPUS,		 walk_nr_cpus),
	FEATURE(CPUDESC,	 .label = "cpudesc"),
	FEATURE(CPUID,		 .label = "cpuid"),
	FEATURE(TOTAL_MEM,	 walk_total_memory),
	FEATURE(CMDLINE,	 walk_command_line),
	FEATURE(EVENT_DESC,	 walk_events),
	FEATURE(CPU_TOPOLOGY,	 pl_walk_cpu_topology, .is_long = true),
	FEATURE(NUMA_TOPOLOGY,	 pl_walk_numa_topology, .is_long = true),
	FEATURE(BRANCH_STACK,	 walk_branch_stack),
	FEATURE(PMU_MAPPINGS,	 walk_pmus),
	FEATURE(GROUP_DESC,	 walk_groups),
	FEATURE(AUXTRACE,	 walk_aux_index),
	FEATURE(STAT,		 walk_stat),
	FEATURE(CACHE,		 pl_walk_caches, .is_long = true),
	FEATURE(SAMPLE_TIME,	 walk_sample_time),
	FEATURE(MEM_TOPOLOGY,	 pl_walk_memory_topology, .is_long = true),
	FEATURE(CLOCKID,	 walk_clock_resolution),
	FEATURE(DIR_FORMAT,	 walk_directory),
	FEATURE(BPF_PROG_INFO,	 pl_walk_bpf_programs),
	FEATURE(BPF_BTF,	 pl_walk_btf),
	FEATURE(COMPRESSED,	 walk_compression),
	FEATURE(CPU_PMU_CAPS,	 walk_cpu_capabilities),
	FEATURE(CLOCK_DATA,	 walk_clock_data),
	FEATURE(HYBRID_TOPOLOGY, pl_walk_hybrid_topology, .is_long = true),
	FEATURE(PMU_CAPS,	 walk_pmu_capabilities),
	FEATURE(CPU_DOMAIN_INFO, pl_walk_cpu_domains, .is_long = true),
	FEATURE(E_MACHINE,	 walk_elf_machine),
	FEATURE(CLN_SIZE,	 walk_cache_line),
	FEATURE(MEMORY_RANGES,	 walk_memory_ranges),
};

const char *pl_feature_name(unsigned int id)
{
	return features[id].name;
}

static int walk_feature(struct pl_feature_walk *walk, unsigned int id)
{
	const struct feature *feature = &features[id];

	walk->in = pl_header_feature(walk->header, id).in;
	/* Some writers set the bit of a feature that they then leave empty. */
	if (pl_take_choice(walk, pl_cursor_left(&walk->in) || pl_feature_is_flag(id))) {
		if (feature->walk)
			feature->walk(walk);
		else if (feature->label)
			pl_say_line(walk, "# %s : %s", feature->label, pl_take_string(walk));
	}
	/* Padding, and what is newer than we are. */
	pl_take_bytes(walk, pl_cursor_left(&walk->in));
	return walk->no_memory ? -ENOMEM : walk->in.failed ? -EBADMSG : 0;
}

int pl_feature_decode(const struct pl_header *header, const struct pl_env *env, unsigned int id,
		      struct pl_fields *fields)
{
	struct pl_feature_walk walk = { .header = header, .env = env, .fields = fields };

	return walk_feature(&walk, id);
}

int pl_feature_encode(const struct pl_header *header, const struct pl_env *env, unsigned int id,
		      struct pl_fields *fields, struct pl_buffer *out)
{
	struct pl_feature_walk walk = {
		.header = header, .env = env, .fields = fields, .out = out
	};
	int err;

	out->swap = header->swap;
	err = walk_feature(&walk, id);
	out->swap = header->swap;
	return err ?: pl_buffer_status(out);
}

int pl_feature_print(const struct pl_header *header, const struct pl_env *env, unsigned int id,
		     bool full, struct pl_buffer *out, const char *path, struct pl_diag *diag)
{
	struct pl_feature_walk walk = { .header = header, .env = env, .text = out };
	int err;

	if (!features[id].name)
		pl_note(diag, "%s: feature %u (%zu bytes) is of an unknown kind, and is not shown",
			path, id, header->features[id].data.size);
	if (features[id].is_long && !full) {
		pl_printf(out, "# %s info available, use -I to display\n", features[id].name);
		return 0;
	}
	err = walk_feature(&walk, id);
	if (err != -EBADMSG)
		return err;
	if (out->size && out->data[out->size - 1] != '\n')
		pl_putc(out, '\n');
	return pl_fail_damage_at(diag, path,
				 header->features[id].offset + pl_cursor_offset(&walk.in),
				 "the %s feature is damaged; copy the file again, or record again",
				 features[id].name);
}

static int compare_pmus(const void *a, const void *b)
{
	const struct pl_pmu *left = a, *right = b;

	return cmp_int(left->type, right->type) ?: strcmp(left->name, right->name);
}

int pl_env_load(struct pl_env *env, const struct pl_header *header)
{
	for (unsigned int id = 0; id < HEADER_FEAT_BITS; id++) {
		struct pl_feature_walk walk = { .header = header, .env = env, .gathered = env };

		if (header->features[id].data.size && walk_feature(&walk, id) == -ENOMEM)
			return -ENOMEM;
	}
	pl_vec_sort(&env->pmus, compare_pmus);
	return 0;
}

void pl_env_free(struct pl_env *env)
{
	pl_vec_free(&env->event_names);
	pl_vec_free(&env->groups);
	pl_vec_free(&env->pmus);
	pl_vec_free(&env->capabilities);
	pl_vec_free(&env->btfs);
	pl_vec_free(&env->tracing.formats);
}

const char *pl_env_pmu_name(const struct pl_env *env, u32 type)
{
	const struct pl_pmu *pmus = env->pmus.at;
	size_t at = pl_bisect(i, env->pmus.nr, pmus[i].type >= type);

	return at < env->pmus.nr && pmus[at].type == type ? pmus[at].name : NULL;
}

const char *pl_env_capability(const struct pl_env *env, const char *pmu, const char *name)
{
	pl_vec_for_each(item, &env->capabilities) {
		if ((!pmu || !strcmp(item->pmu, pmu)) && !strcmp(item->name, name))
			return item->value;
	}
	return NULL;
}

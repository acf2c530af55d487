// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/sample/describe.h"

struct name {
	const char *word, *constant;
};

#define HARDWARE(word, constant) { word, "PERF_COUNT_HW_" #constant }
#define SOFTWARE(word, constant) { word, "PERF_COUNT_SW_" #constant }

static const struct name hardware[] = {
	HARDWARE("cycles", CPU_CYCLES),
	HARDWARE("instructions", INSTRUCTIONS),
	HARDWARE("cache-references", CACHE_REFERENCES),
	HARDWARE("cache-misses", CACHE_MISSES),
	HARDWARE("branches", BRANCH_INSTRUCTIONS),
	HARDWARE("branch-misses", BRANCH_MISSES),
	HARDWARE("bus-cycles", BUS_CYCLES),
	HARDWARE("stalled-cycles-frontend", STALLED_CYCLES_FRONTEND),
	HARDWARE("stalled-cycles-backend", STALLED_CYCLES_BACKEND),
	HARDWARE("ref-cycles", REF_CPU_CYCLES),
};

static const struct name software[] = {
	SOFTWARE("cpu-clock", CPU_CLOCK),
	SOFTWARE("task-clock", TASK_CLOCK),
	SOFTWARE("page-faults", PAGE_FAULTS),
	SOFTWARE("context-switches", CONTEXT_SWITCHES),
	SOFTWARE("cpu-migrations", CPU_MIGRATIONS),
	SOFTWARE("minor-faults", PAGE_FAULTS_MIN),
	SOFTWARE("major-faults", PAGE_FAULTS_MAJ),
	SOFTWARE("alignment-faults", ALIGNMENT_FAULTS),
	SOFTWARE("emulation-faults", EMULATION_FAULTS),
	SOFTWARE("dummy", DUMMY),
	SOFTWARE("bpf-output", BPF_OUTPUT),
	SOFTWARE("cgroup-switches", CGROUP_SWITCHES),
};

/* A cache event's config has a byte each for the cache, the operation and the result. */
static const struct name caches[] = {
	{ "L1-dcache", "L1D" }, { "L1-icache", "L1I" }, { "LLC", "LL" }, { "dTLB", "DTLB" },
	{ "iTLB", "ITLB" }, { "branch", "BPU" }, { "node", "NODE" },
};

static const struct {
	const char *misses, *accesses, *constant;
} cache_operations[] = {
	{ "load-misses", "loads", "READ" },
	{ "store-misses", "stores", "WRITE" },
	{ "prefetch-misses", "prefetches", "PREFETCH" },
};

static void put_cache_name(struct pl_buffer *out, u64 config)
{
	u8 cache = config, operation = config >> 8, missed = config >> 16;

	if (cache >= ARRAY_SIZE(caches))
		pl_puts(out, "unknown-ext-hardware-cache-type");
	else if (operation >= ARRAY_SIZE(cache_operations))
		pl_puts(out, "unknown-ext-hardware-cache-op");
	else if (missed > 1)
		pl_puts(out, "unknown-ext-hardware-cache-result");
	else
		pl_printf(out, "%s-%s", caches[cache].word,
			  missed ? cache_operations[operation].misses :
				   cache_operations[operation].accesses);
}

static const char *unless(const struct pl_attr *attr, enum pl_attr_flag excluded, const char *text)
{
	return pl_attr_has(attr, excluded) ? "" : text;
}

static void put_modifiers(struct pl_buffer *out, const struct pl_attr *attr)
{
	bool some_levels = attr->flags >> PL_ATTR_EXCLUDE_USER & 7;
	unsigned int precision = attr->flags >> PL_ATTR_PRECISE_IP & 3;
	size_t start = out->size;

	pl_putc(out, ':');
	if (some_levels)
		pl_printf(out, "%s%s%s", unless(attr, PL_ATTR_EXCLUDE_KERNEL, "k"),
			  unless(attr, PL_ATTR_EXCLUDE_USER, "u"),
			  unless(attr, PL_ATTR_EXCLUDE_HV, "h"));
	pl_put_fill(out, 'p', precision);
	if (pl_attr_has(attr, PL_ATTR_EXCLUDE_HOST) ||
	    pl_attr_has(attr, PL_ATTR_EXCLUDE_GUEST) == (some_levels || precision))
		pl_printf(out, "%s%s", unless(attr, PL_ATTR_EXCLUDE_HOST, "H"),
			  unless(attr, PL_ATTR_EXCLUDE_GUEST, "G"));
	if (out->size == start + 1)
		out->size = start;
}

void pl_attr_put_name(struct pl_buffer *out, const struct pl_attr *attr)
{
	u64 config = attr->config;

	switch (attr->type) {
	case PERF_TYPE_HARDWARE:
		/* The upper half names one PMU of a hybrid system. */
		pl_printf(out, config >> 32 ? "cpu/%s/" : "%s", (u32)config < ARRAY_SIZE(hardware) ?
			  hardware[(u32)config].word : "unknown-hardware");
		break;
	case PERF_TYPE_SOFTWARE:
		pl_puts(out, config < ARRAY_SIZE(software) ? software[config].word :
							     "unknown-software");
		break;
	case PERF_TYPE_HW_CACHE:
		put_cache_name(out, config);
		break;
	case PERF_TYPE_RAW:
		pl_printf(out, "raw 0x%" PRIx64, config);
		break;
	case PERF_TYPE_BREAKPOINT:
		pl_printf(out, "mem:0x%" PRIx64 ":%s%s%s", attr->config1,
			  attr->bp_type & 1 ? "r" : "", attr->bp_type & 2 ? "w" : "",
			  attr->bp_type & 4 ? "x" : "");
		break;
	case PERF_TYPE_TRACEPOINT:
		pl_puts(out, "unknown tracepoint");
		return;
	default:
		pl_printf(out, "unknown attr type: %d", attr->type);
		return;
	}
	put_modifiers(out, attr);
}

struct lister {
	struct pl_buffer *out;
	const char *equals;
};

static void put_label(const struct lister *lister, const char *name)
{
	pl_printf(lister->out, ", %s%s", name, lister->equals);
}

static void put_number(const struct lister *lister, const char *name, u64 value)
{
	if (value)
		pl_printf(lister->out, ", %s%s%" PRIu64, name, lister->equals, value);
}

static void put_mask(const struct lister *lister, const char *name, u64 value)
{
	if (value)
		pl_printf(lister->out, ", %s%s%#" PRIx64, name, lister->equals, value);
}

/* @names has a word for each bit. @order, if given, lists the bits as perf does. */
static void put_bits(const struct lister *lister, const char *name, u64 value,
		     const char *const *names, size_t nr, const u8 *order)
{
	const char *separator = "";

	if (!value)
		return;
	put_label(lister, name);
	for (size_t i = 0; i < nr; i++) {
		size_t bit = order ? order[i] : i;

		if (value & BIT_ULL(bit)) {
			pl_printf(lister->out, "%s%s", separator, names[bit]);
			separator = "|";
		}
	}
	if (value >> nr)
		pl_printf(lister->out, "%s%#" PRIx64, separator, value >> nr << nr);
}

static void put_type_and_config(const struct lister *lister, const struct pl_attr *attr,
				const struct pl_attr_style *style)
{
	static const char *const types[] = {
		"PERF_TYPE_HARDWARE", "software", "tracepoint", "PERF_TYPE_HW_CACHE", "cpu",
		"breakpoint",
	};
	const char *generic = attr->type < ARRAY_SIZE(types) ? types[attr->type] : NULL;
	const char *type = style->pmu ?: generic;
	u8 cache = attr->config, operation = attr->config >> 8, missed = attr->config >> 16;
	struct pl_buffer *out = lister->out;
	const char *config = NULL;

	pl_printf(out, "type%s%u", lister->equals, attr->type);
	if (type)
		pl_printf(out, " (%s)", type);
	put_number(lister, "size", attr->size);
	pl_printf(out, ", config%s%#" PRIx64, lister->equals, attr->config);

	if (attr->type == PERF_TYPE_HARDWARE && attr->config < ARRAY_SIZE(hardware))
		config = hardware[attr->config].constant;
	if (attr->type == PERF_TYPE_SOFTWARE && attr->config < ARRAY_SIZE(software))
		config = software[attr->config].constant;
	if (attr->type == PERF_TYPE_TRACEPOINT)
		config = style->tracepoint;
	if (config)
		pl_printf(out, " (%s)", config);
	if (attr->type == PERF_TYPE_HW_CACHE && cache < ARRAY_SIZE(caches) &&
	    operation < ARRAY_SIZE(cache_operations) && missed <= 1)
		pl_printf(out,
			  " (PERF_COUNT_HW_CACHE_RESULT_%s | PERF_COUNT_HW_CACHE_OP_%s | PERF_COUNT_HW_CACHE_%s)",
			  missed ? "MISS" : "ACCESS", cache_operations[operation].constant,
			  caches[cache].constant);
}

static void put_flags(const struct lister *lister, u64 flags)
{
	static const char *const names[] = {
		"disabled", "inherit", "pinned", "exclusive", "exclude_user", "exclude_kernel",
		"exclude_hv", "exclude_idle", "mmap", "comm", "freq", "inherit_stat",
		"enable_on_exec", "task", "watermark", "precise_ip", NULL, "mmap_data",
		"sample_id_all", "exclude_host", "exclude_guest", "exclude_callchain_kernel",
		"exclude_callchain_user", "mmap2", "comm_exec", "use_clockid", "context_switch",
		"write_backward", "namespaces", "ksymbol", "bpf_event", "aux_output", "cgroup",
		"text_poke", "build_id", "inherit_thread", "remove_on_exec", "sigtrap",
		"defer_callchain", "defer_output",
	};

	for (size_t bit = 0; bit < ARRAY_SIZE(names); bit++) {
		if (names[bit])
			put_number(lister, names[bit],
				   flags >> bit & (bit == PL_ATTR_PRECISE_IP ? 3 : 1));
	}
}

void pl_attr_put_fields(struct pl_buffer *out, const struct pl_attr *attr,
			const struct pl_attr_style *style)
{
	static const char *const samples[] = {
		"IP", "TID", "TIME", "ADDR", "READ", "CALLCHAIN", "ID", "CPU", "PERIOD",
		"STREAM_ID", "RAW", "BRANCH_STACK", "REGS_USER", "STACK_USER", "WEIGHT", "DATA_SRC",
		"IDENTIFIER", "TRANSACTION", "REGS_INTR", "PHYS_ADDR", "AUX", "CGROUP",
		"DATA_PAGE_SIZE", "CODE_PAGE_SIZE", "WEIGHT_STRUCT",
	};
	static const u8 sample_order[ARRAY_SIZE(samples)] = {
		0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 16, 18, 15, 14, 19, 20, 21, 22, 23,
		24, 17,
	};
	static const char *const reads[] = {
		"TOTAL_TIME_ENABLED", "TOTAL_TIME_RUNNING", "ID", "GROUP", "LOST",
	};
	static const char *const branches[] = {
		"USER", "KERNEL", "HV", "ANY", "ANY_CALL", "ANY_RETURN", "IND_CALL", "ABORT_TX",
		"IN_TX", "NO_TX", "COND", "CALL_STACK", "IND_JUMP", "CALL", "NO_FLAGS", "NO_CYCLES",
		"TYPE_SAVE", "HW_INDEX", "PRIV_SAVE", "COUNTERS",
	};
	const struct lister lister = { out, style->equals };

	put_type_and_config(&lister, attr, style);
	put_number(&lister, "{ sample_period, sample_freq }", attr->sample_period);
	put_bits(&lister, "sample_type", attr->sample_type, samples, ARRAY_SIZE(samples),
		 sample_order);
	put_bits(&lister, "read_format", attr->read_format, reads, ARRAY_SIZE(reads), NULL);
	put_flags(&lister, attr->flags);
	put_number(&lister, "{ wakeup_events, wakeup_watermark }", attr->wakeup_events);
	put_number(&lister, "bp_type", attr->bp_type);
	put_mask(&lister, "{ bp_addr, config1 }", attr->config1);
	put_mask(&lister, "{ bp_len, config2 }", attr->config2);
	put_bits(&lister, "branch_sample_type", attr->branch_sample_type, branches,
		 ARRAY_SIZE(branches), NULL);
	put_mask(&lister, "sample_regs_user", attr->sample_regs_user);
	put_number(&lister, "sample_stack_user", attr->sample_stack_user);
	if (attr->clockid) {
		put_label(&lister, "clockid");
		pl_put_int(out, attr->clockid, 0);
	}
	put_mask(&lister, "sample_regs_intr", attr->sample_regs_intr);
	put_number(&lister, "aux_watermark", attr->aux_watermark);
	put_number(&lister, "sample_max_stack", attr->sample_max_stack);
	put_number(&lister, "aux_sample_size", attr->aux_sample_size);
	put_number(&lister, "sig_data", attr->sig_data);
	put_mask(&lister, "aux_action", attr->aux_action);
	put_mask(&lister, "config3", attr->config3);
	put_mask(&lister, "config4", attr->config4);
}

void pl_put_hex_bytes(struct pl_buffer *out, const u8 *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		pl_put_hex(out, bytes[i], 2, '0');
}

void pl_put_size(struct pl_buffer *out, u64 bytes)
{
	const char *unit = "BKMG";

	for (; bytes >= 2048 && unit[1]; unit++)
		bytes /= 1024;
	pl_put_dec(out, bytes, 0, ' ');
	pl_putc(out, *unit);
}

void pl_range_list_end(struct pl_range_list *list)
{
	if (!list->open)
		return;
	pl_put_int(list->out, list->first, 0);
	if (list->last != list->first)
		pl_printf(list->out, "-%" PRId64, list->last);
}

void pl_range_list_add(struct pl_range_list *list, s64 first, s64 last)
{
	if (!list->open || first != list->last + 1) {
		pl_range_list_end(list);
		if (list->open)
			pl_putc(list->out, ',');
		list->first = first;
	}
	list->last = last;
	list->open = true;
}

const char *pl_branch_type_name(const struct pl_branch_flags *flags)
{
	static const char *const types[] = {
		"", "COND", "UNCOND", "IND", "CALL", "IND_CALL", "RET", "SYSCALL", "SYSRET",
		"COND_CALL", "COND_RET", "ERET", "IRQ", "SERROR", "NO_TX",
	};
	static const char *const newer_types[16] = {
		"FAULT_ALGN", "FAULT_DATA", "FAULT_INST", "ARCH_1", "ARCH_2", "ARCH_3", "ARCH_4",
		"ARCH_5",
	};

	if (flags->type < ARRAY_SIZE(types))
		return types[flags->type];
	return newer_types[flags->new_type] ?: "UNKNOWN";
}

const char *pl_branch_speculation_name(const struct pl_branch_flags *flags)
{
	static const char *const speculation[] = {
		"", "SPEC_WRONG_PATH", "NON_SPEC_CORRECT_PATH", "SPEC_CORRECT_PATH",
	};

	return speculation[flags->speculation];
}

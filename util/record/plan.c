// SPDX-License-Identifier: GPL-2.0-only
#include <sys/utsname.h>

#include "arch/arch.h"
#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/record/plan.h"

#define MIB			(UINT64_C(1) << 20)
/* A busy CPU fills 64 MiB a second with whole stack dumps, and 8 MiB outlast any usual delay. */
#define LARGEST_RING		(16 * MIB)
#define SMALLEST_DUMP_RING	(4 * MIB)
#define ALL_RINGS		(32 * MIB)
#define PLAIN_RING		(2 * MIB)
#define DUMPS_IN_A_RING		16
#define SMALLEST_DUMP		8192

#define PARANOID		"/proc/sys/kernel/perf_event_paranoid"
#define DUMMY_EVENT		"dummy/period=1,name=dummy:u/u"
#define PRECISION_MASK		(3ULL << PL_ATTR_PRECISE_IP)

/* The sizes of the attr up to aux_sample_size and sig_data, which perf 6.1 still reads. */
#define ATTR_SIZE_USUAL		128
#define ATTR_SIZE_CONFIG4	144

static bool is_software(const struct pl_attr *attr, u64 config)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == config;
}

static bool is_cycles(const struct pl_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE && (u32)attr->config == PERF_COUNT_HW_CPU_CYCLES;
}

static bool is_off_cpu_event(const struct pl_record_plan *plan, const struct pl_attr *attr)
{
	return plan->options->off_cpu && is_software(attr, PERF_COUNT_SW_CONTEXT_SWITCHES) &&
	       pl_attr_has(attr, PL_ATTR_CONTEXT_SWITCH);
}

/* The registers that unwinding needs; 0 on a machine whose stacks we cannot unwind. */
static u64 unwinding_registers(void)
{
	const struct pl_arch *arch;
	struct utsname host;
	u64 mask = 0;

	arch = uname(&host) ? NULL : pl_arch_find(host.machine);
	if (!arch || !arch->frame_abi || sizeof(long) != sizeof(u64))
		return 0;
	for (unsigned int i = 0; i < arch->frame_abi->nr_registers; i++)
		mask |= BIT_ULL(arch->frame_abi->perf_numbers[i]);
	return mask;
}

static void set_call_graph(struct pl_attr *attr, const struct pl_call_graph_options *options)
{
	u64 registers = options->method == PL_CALLS_UNWOUND ? unwinding_registers() : 0;

	if (options->method == PL_CALLS_NONE)
		return;
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->sample_max_stack = options->max_stack;
	if (pl_attr_has(attr, PL_ATTR_EXCLUDE_KERNEL))
		attr->flags |= BIT_ULL(PL_ATTR_EXCLUDE_CALLCHAIN_KERNEL);
	if (registers) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr->sample_regs_user = registers;
		attr->sample_stack_user = options->dump_size ?: PL_MAX_STACK_DUMP;
		attr->flags |= BIT_ULL(PL_ATTR_EXCLUDE_CALLCHAIN_USER);
	} else if (options->method == PL_CALLS_LBR) {
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr->branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
					   PERF_SAMPLE_BRANCH_NO_FLAGS |
					   PERF_SAMPLE_BRANCH_NO_CYCLES;
	}
}

static void set_rate(struct pl_attr *attr, const struct pl_record_options *options, u64 highest,
		     struct pl_diag *diag)
{
	bool takes_all = attr->type == PERF_TYPE_TRACEPOINT && !options->frequency;
	u64 wanted;

	if (!attr->sample_period && (options->period || takes_all)) {
		attr->sample_period = options->period ?: 1;
	} else if (!attr->sample_period) {
		attr->sample_period = options->frequency ?: PL_DEFAULT_FREQUENCY;
		attr->flags |= BIT_ULL(PL_ATTR_FREQ);
	}
	wanted = attr->sample_period;
	if (!pl_attr_has(attr, PL_ATTR_FREQ) || wanted <= highest)
		return;
	attr->sample_period = highest;
	if (wanted != PL_HIGHEST_FREQUENCY)
		pl_warn(diag, PL_WARN_RECORD_FALLBACK,
			"sampling at %" PRIu64 " Hz instead of %" PRIu64 ", since kernel.perf_event_max_sample_rate allows no more",
			highest, wanted);
}

/*
 * Children get the runtimes' settings even if they are not sampled. The tracker then follows them
 * alone, since we must know which files they write, and whether they still need ours.
 */
static bool tracks_unsampled(const struct pl_record_options *options)
{
	return !options->inherit && options->jit && !pl_record_attaches(options);
}

static void set_tracking(struct pl_attr *attr, const struct pl_record_options *options)
{
	attr->flags |= BIT_ULL(PL_ATTR_MMAP) | BIT_ULL(PL_ATTR_MMAP2) | BIT_ULL(PL_ATTR_BUILD_ID) |
		       BIT_ULL(PL_ATTR_COMM) | BIT_ULL(PL_ATTR_COMM_EXEC) | BIT_ULL(PL_ATTR_TASK);
	if (options->data_addresses)
		attr->flags |= BIT_ULL(PL_ATTR_MMAP_DATA);
	if (tracks_unsampled(options))
		attr->flags |= BIT_ULL(PL_ATTR_INHERIT);
	else if (options->switch_events && !options->off_cpu)
		attr->flags |= BIT_ULL(PL_ATTR_CONTEXT_SWITCH);
}

/* What all events share, so that their other records all end alike. */
static struct pl_attr common_attr(const struct pl_record_plan *plan)
{
	const struct pl_record_options *options = plan->options;
	struct pl_attr common = {
		.size = ATTR_SIZE_USUAL,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
		.flags = BIT_ULL(PL_ATTR_SAMPLE_ID_ALL) | BIT_ULL(PL_ATTR_USE_CLOCKID) |
			 BIT_ULL(PL_ATTR_WATERMARK),
	};

	if (plan->events.list.nr > 1)
		common.sample_type |= PERF_SAMPLE_IDENTIFIER;
	if (options->sample_cpu)
		common.sample_type |= PERF_SAMPLE_CPU;
	if (options->inherit)
		common.flags |= BIT_ULL(PL_ATTR_INHERIT);
	pl_vec_for_each(event, &plan->events.list) {
		if (event->attr.type == PERF_TYPE_TRACEPOINT)
			common.sample_type |= PERF_SAMPLE_CPU;
		if (event->attr.config3 || event->attr.config4)
			common.size = ATTR_SIZE_CONFIG4;
	}
	return common;
}

static void configure(struct pl_record_plan *plan, struct pl_diag *diag)
{
	u64 highest = pl_sysfs_number("/proc/sys/kernel/perf_event_max_sample_rate", INT32_MAX);
	const struct pl_record_options *options = plan->options;
	struct pl_attr common = common_attr(plan);

	for (u32 i = 0; i < plan->events.list.nr; i++) {
		struct pl_record_event *event = &plan->events.list.at[i];
		struct pl_attr *attr = &event->attr;

		attr->size = common.size;
		attr->sample_type = common.sample_type;
		attr->flags |= common.flags;
		attr->read_format = PERF_FORMAT_ID | PERF_FORMAT_LOST;
		attr->clockid = options->clockid;
		if (event->leader == i)
			attr->flags |= BIT_ULL(PL_ATTR_DISABLED);
		else
			attr->flags &= ~(BIT_ULL(PL_ATTR_PINNED) | BIT_ULL(PL_ATTR_EXCLUSIVE));
		if (event->leader == i && !pl_record_attaches(options) &&
		    (!options->delay_ms || i == plan->tracker))
			attr->flags |= BIT_ULL(PL_ATTR_ENABLE_ON_EXEC);
		if (i == plan->tracker)
			set_tracking(attr, options);
		set_rate(attr, options, highest, diag);
		if (is_software(attr, PERF_COUNT_SW_DUMMY))
			continue;
		/* With this field and a fixed period, a software event would sample every count. */
		if (pl_attr_has(attr, PL_ATTR_FREQ) || attr->sample_period == 1)
			attr->sample_type |= PERF_SAMPLE_PERIOD;
		if (attr->type == PERF_TYPE_TRACEPOINT)
			attr->sample_type |= PERF_SAMPLE_RAW;
		if (options->data_addresses)
			attr->sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC;
		if (event->wants_most_precise)
			attr->flags |= PRECISION_MASK;
		set_call_graph(attr, &options->call_graph);
	}
}

static int choose_events(struct pl_record_plan *plan, struct pl_diag *diag)
{
	const struct pl_record_options *options = plan->options;
	bool switches_apart = options->switch_events && tracks_unsampled(options);
	struct pl_record_events *events = &plan->events;
	int err = 0;

	for (size_t i = 0; !err && i < options->nr_events; i++)
		err = pl_record_events_parse(events, options->events[i], diag);
	if (!options->nr_events)
		err = pl_record_events_parse(events, "cycles", diag);
	if (!err && options->off_cpu)
		err = pl_record_events_parse(events, "cs/period=1,name=context-switches/", diag);
	else if (!err && switches_apart)
		err = pl_record_events_parse(events, DUMMY_EVENT, diag);
	if (err)
		return err;
	if (options->off_cpu || switches_apart)
		pl_vec_last(&events->list)->attr.flags |= BIT_ULL(PL_ATTR_CONTEXT_SWITCH);
	/* Mappings must be seen from the start, and on every kind of core. */
	if (!options->delay_ms && !tracks_unsampled(options) &&
	    (!events->list.at[0].pmu || !events->list.at[0].pmu->cpu_list))
		return 0;
	plan->tracker = events->list.nr;
	return pl_record_events_parse(events, DUMMY_EVENT, diag);
}

static u64 choose_ring_size(const struct pl_record_plan *plan)
{
	u64 size = LARGEST_RING, nr_cpus = 0;

	if (plan->options->ring_size)
		return plan->options->ring_size;
	if (!plan->events.list.at[0].attr.sample_stack_user)
		return PLAIN_RING;
	for (size_t i = 0; i < ARRAY_SIZE(plan->pmus.online.bits); i++)
		nr_cpus += __builtin_popcountll(plan->pmus.online.bits[i]);
	while (size > SMALLEST_DUMP_RING && size * nr_cpus > ALL_RINGS)
		size /= 2;
	return size;
}

int pl_record_plan_make(struct pl_record_plan *plan, const struct pl_record_options *options,
			struct pl_diag *diag)
{
	int err;

	*plan = (struct pl_record_plan){ .options = options, .events.pmus = &plan->pmus };
	err = pl_host_pmus_load(&plan->pmus, options->sysfs, diag);
	err = err ?: choose_events(plan, diag);
	if (err)
		return err;
	configure(plan, diag);
	plan->ring_size = choose_ring_size(plan);
	pl_record_plan_fit_rings(plan, plan->ring_size);
	return 0;
}

void pl_record_plan_free(struct pl_record_plan *plan)
{
	pl_record_events_free(&plan->events);
	pl_host_pmus_free(&plan->pmus);
}

bool pl_record_plan_fit_rings(struct pl_record_plan *plan, u64 size)
{
	u32 watermark = min(size / 8, MIB);
	u64 dump_size = max(size / DUMPS_IN_A_RING, SMALLEST_DUMP);
	bool changed = plan->events.list.at[0].attr.wakeup_events != watermark;

	plan->ring_size = size;
	pl_vec_for_each(event, &plan->events.list) {
		event->attr.wakeup_events = watermark;
		if (!plan->options->call_graph.dump_size)
			event->attr.sample_stack_user = min(event->attr.sample_stack_user,
							    dump_size);
	}
	return changed;
}

static void remove_event(struct pl_record_plan *plan, u32 index)
{
	struct pl_record_event *events = plan->events.list.at, removed = events[index];
	size_t last = plan->events.list.nr - 1;

	memmove(&events[index], &events[index + 1], (last - index) * sizeof(removed));
	events[last] = removed;
	pl_record_events_truncate(&plan->events, last);
	plan->tracker -= plan->tracker > index;
	pl_vec_for_each(event, &plan->events.list)
		event->leader -= event->leader > index;
}

static bool stands_alone(const struct pl_record_plan *plan, u32 index)
{
	const struct pl_record_event *events = plan->events.list.at;

	return events[index].leader == index &&
	       (index + 1 == plan->events.list.nr || events[index + 1].leader != index);
}

static int fall_back_to_clock(struct pl_record_plan *plan, u32 index, struct pl_diag *diag)
{
	struct pl_record_event *event = &plan->events.list.at[index];
	bool is_user_only = pl_attr_has(&event->attr, PL_ATTR_EXCLUDE_KERNEL);

	if (plan->options->nr_events)
		pl_warn(diag, PL_WARN_RECORD_FALLBACK,
			"this machine cannot sample %s, so cpu-clock is recorded instead",
			event->name);
	free(event->name);
	event->name = strdup(is_user_only ? "cpu-clock:u" : "cpu-clock");
	event->attr.type = PERF_TYPE_SOFTWARE;
	event->attr.config = PERF_COUNT_SW_CPU_CLOCK;
	event->attr.flags &= ~PRECISION_MASK;
	event->pmu = NULL;
	if (!event->name)
		return -ENOMEM;
	/* The clock also covers the other kinds of core. */
	for (u32 i = plan->events.list.nr; i--;) {
		const struct pl_record_event *other = &plan->events.list.at[i];

		if (is_cycles(&other->attr) && other->pmu && stands_alone(plan, i))
			remove_event(plan, i);
	}
	return 0;
}

static int leave_out_kernel(struct pl_record_plan *plan, u32 index, struct pl_diag *diag)
{
	struct pl_record_event *event = &plan->events.list.at[index];

	if (is_off_cpu_event(plan, &event->attr)) {
		pl_warn(diag, PL_WARN_OFF_CPU_NO_STACKS,
			"waits are recorded by thread, without stacks, since a switch happens in the kernel and kernel.perf_event_paranoid is %ld; for stacks, run as root or set it to 1",
			pl_sysfs_number(PARANOID, 2));
		/* The event now only brings the records of the switches. */
		event->attr.config = PERF_COUNT_SW_DUMMY;
		free(event->name);
		event->name = strdup("dummy");
		if (!event->name)
			return -ENOMEM;
	}
	event->attr.flags |= BIT_ULL(PL_ATTR_EXCLUDE_KERNEL) | BIT_ULL(PL_ATTR_EXCLUDE_HV);
	if (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
		event->attr.flags |= BIT_ULL(PL_ATTR_EXCLUDE_CALLCHAIN_KERNEL);
	return pl_record_event_add_suffix(event, "u");
}

static int explain_denial(const struct pl_record_plan *plan, const struct pl_record_event *event,
			  s32 tid, struct pl_diag *diag)
{
	bool is_user_only = pl_attr_has(&event->attr, PL_ATTR_EXCLUDE_KERNEL);
	long level = pl_sysfs_number(PARANOID, 2), needed = is_user_only ? 2 : 1;

	if (event->attr.type == PERF_TYPE_TRACEPOINT)
		needed = -1;
	if (level > needed)
		return pl_fail_refused(diag, "this user may not record %s while kernel.perf_event_paranoid is %ld; run as root, or have root run 'sysctl kernel.perf_event_paranoid=%ld'",
				       event->name, level, needed);
	if (pl_record_attaches(plan->options))
		return pl_fail_refused(diag, "this user may not record thread %d, although kernel.perf_event_paranoid is %ld; run as its owner, or as root",
				       tid, level);
	return pl_fail_refused(diag, "perf_event_open() is forbidden here, although kernel.perf_event_paranoid is %ld; in a container, add the capability PERFMON or allow that call in its seccomp profile",
			       level);
}

/* Gives up one of the things that only newer kernels, or only some PMUs, can do. */
static bool drop_extra(struct pl_record_event *event)
{
	struct pl_attr *attr = &event->attr;

	if (event->wants_most_precise && (attr->flags & PRECISION_MASK))
		attr->flags -= BIT_ULL(PL_ATTR_PRECISE_IP);
	else if (attr->read_format & PERF_FORMAT_LOST)
		attr->read_format &= ~PERF_FORMAT_LOST;
	else if (pl_attr_has(attr, PL_ATTR_BUILD_ID))
		attr->flags &= ~BIT_ULL(PL_ATTR_BUILD_ID);
	else if (pl_attr_has(attr, PL_ATTR_EXCLUDE_GUEST))
		attr->flags &= ~BIT_ULL(PL_ATTR_EXCLUDE_GUEST);
	else
		return false;
	return true;
}

int pl_record_plan_relax(struct pl_record_plan *plan, u32 index, s32 tid, int cause,
			 struct pl_diag *diag)
{
	struct pl_record_event *event = &plan->events.list.at[index];
	bool is_imprecise = event->wants_most_precise && (event->attr.flags & PRECISION_MASK);
	bool is_absent = cause == ENOENT || cause == ENODEV || cause == ENXIO ||
			 cause == EOPNOTSUPP;

	if (cause == EACCES || cause == EPERM) {
		if (event->has_levels || event->attr.type == PERF_TYPE_TRACEPOINT ||
		    pl_attr_has(&event->attr, PL_ATTR_EXCLUDE_KERNEL))
			return explain_denial(plan, event, tid, diag);
		return leave_out_kernel(plan, index, diag);
	}
	if ((cause == EINVAL || (is_absent && is_imprecise)) && drop_extra(event))
		return 0;
	if (event->attr.branch_sample_type && (is_absent || cause == EINVAL))
		return pl_fail_refused(diag, "this machine cannot record %s with --call-graph lbr; leave that option out",
				       event->name);
	if (is_absent && is_cycles(&event->attr) && stands_alone(plan, index))
		return fall_back_to_clock(plan, index, diag);
	if (is_absent || cause == EINVAL)
		return pl_fail_refused(diag, "this machine cannot sample %s (%s); -e cpu-clock works everywhere",
				       event->name, strerror(cause));
	if (cause == EMFILE)
		return pl_fail_limit(diag, "each event needs an open file for each thread and CPU, and the limit does not allow so many; raise 'ulimit -n', or choose threads with -t");
	if (cause == EOVERFLOW)
		return pl_fail_refused(diag, "the depth given to --call-graph is more than kernel.perf_event_max_stack allows");
	return pl_fail_io(diag, "cannot open the event %s: %s", event->name, strerror(cause));
}

void pl_put_attr(struct pl_buffer *out, struct pl_attr attr)
{
	struct pl_codec codec = pl_encoder(out);

	pl_attr_code(&codec, &attr, attr.size);
}

// SPDX-License-Identifier: GPL-2.0-only
#include <strings.h>

#include "util/output/script/fields.h"

#define SEPARATORS	", "
#define OTHER_TYPES	(PERF_TYPE_BREAKPOINT + 1)
#define LOCATION	(PL_FIELD_IP | PL_FIELD_SYM | PL_FIELD_SYMOFF | PL_FIELD_DSO)
#define MEMORY		(PL_FIELD_ADDR | PL_FIELD_DATA_SRC | PL_FIELD_WEIGHT | PL_FIELD_INS_LAT | \
			 PL_FIELD_RETIRE_LAT | PL_FIELD_PHYS_ADDR | PL_FIELD_DATA_PAGE_SIZE | \
			 PL_FIELD_CODE_PAGE_SIZE)

#define FIELD(text, id) { .name = (text), .bit = PL_FIELD_##id }
#define RECORDED(text, id, type, how) \
	{ .name = (text), .bit = PL_FIELD_##id, .needs = PERF_SAMPLE_##type, .flag = (how) }

static const struct field {
	const char *name;
	u64 bit;
	u64 needs;		/* any of these sample types */
	const char *flag;	/* of perf record, that gives it */
} fields[] = {
	FIELD("comm", COMM),
	RECORDED("pid", PID, TID, "-s"),
	RECORDED("tid", TID, TID, "-s"),
	RECORDED("cpu", CPU, CPU, "--sample-cpu"),
	FIELD("misc", MISC),
	RECORDED("tod", TOD, TIME, "-T"),
	RECORDED("time", TIME, TIME, "-T"),
	FIELD("period", PERIOD),
	FIELD("event", EVENT),
	FIELD("flags", FLAGS),
	FIELD("trace", TRACE),
	RECORDED("addr", ADDR, ADDR, "-d"),
	RECORDED("data_src", DATA_SRC, DATA_SRC, "-d"),
	RECORDED("weight", WEIGHT, WEIGHT_TYPE, "-W"),
	RECORDED("ins_lat", INS_LAT, WEIGHT_STRUCT, "-W"),
	RECORDED("retire_lat", RETIRE_LAT, WEIGHT_STRUCT, "-W"),
	RECORDED("cgroup", CGROUP, CGROUP, "--all-cgroups"),
	RECORDED("ip", IP, IP, "a sampling event"),
	FIELD("sym", SYM),
	FIELD("symoff", SYMOFF),
	FIELD("dso", DSO),
	FIELD("dsoff", DSOFF),
	FIELD("srcline", SRCLINE),
	RECORDED("iregs", IREGS, REGS_INTR, "--intr-regs"),
	RECORDED("uregs", UREGS, REGS_USER, "--user-regs"),
	FIELD("brstack", BRSTACK),
	FIELD("brstacksym", BRSTACKSYM),
	FIELD("brstackoff", BRSTACKOFF),
	RECORDED("brstackinsn", BRSTACKINSN, BRANCH_STACK, "-b"),
	RECORDED("brstackinsnlen", BRSTACKINSNLEN, BRANCH_STACK, "-b"),
	FIELD("bpf-output", BPF_OUTPUT),
	FIELD("insnlen", INSNLEN),
	FIELD("insn", INSN),
	RECORDED("phys_addr", PHYS_ADDR, PHYS_ADDR, "--phys-data"),
	RECORDED("data_page_size", DATA_PAGE_SIZE, DATA_PAGE_SIZE, "--data-page-size"),
	RECORDED("code_page_size", CODE_PAGE_SIZE, CODE_PAGE_SIZE, "--code-page-size"),
	FIELD("srccode", SRCCODE),
	/* Only the decoders of instruction traces fill these, so perf too prints nothing here. */
	{ .name = "ipc" },
	{ .name = "synth" },
};

static const char *const lacking[] = {
	"brcntr", "brstackdisasm", "callindent", "disasm", "machine_pid", "metric", "vcpu",
};

static const char *const type_names[OTHER_TYPES] = {
	[PERF_TYPE_HARDWARE] = "hw", [PERF_TYPE_SOFTWARE] = "sw", [PERF_TYPE_TRACEPOINT] = "trace",
	[PERF_TYPE_RAW] = "raw", [PERF_TYPE_BREAKPOINT] = "break",
};

static bool is_word(const char *word, const char *text, size_t size)
{
	return word && strlen(word) == size && !strncasecmp(word, text, size);
}

static int find_field(const char *text, size_t size, u64 *bit, struct pl_diag *diag)
{
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		*bit = fields[i].bit;
		if (is_word(fields[i].name, text, size))
			return 0;
	}
	for (size_t i = 0; i < ARRAY_SIZE(lacking); i++) {
		if (is_word(lacking[i], text, size))
			return pl_fail_usage(diag,
					     "perf's field '%s' is not in perf-lite script; use perf for it",
					     lacking[i]);
	}
	return pl_fail_usage(diag, "unknown field '%.*s'; see perf-lite-script(1)", (int)size,
			     text);
}

static int parse_change(struct pl_field_change *change, const char *text, struct pl_diag *diag)
{
	bool adjusts = false;
	size_t size;
	u64 bit;

	*change = (struct pl_field_change){ .replaces = !*text };
	text += strspn(text, SEPARATORS);
	for (; *text; text += size + strspn(text + size, SEPARATORS)) {
		bool removes = *text == '-', is_signed = removes || *text == '+';
		int err;

		text += is_signed;
		size = strcspn(text, SEPARATORS);
		err = find_field(text, size, &bit, diag);
		if (err)
			return err;
		adjusts |= is_signed;
		change->replaces |= !is_signed;
		change->added = removes ? change->added & ~bit : change->added | bit;
		change->removed = removes ? change->removed | bit : change->removed & ~bit;
	}
	if (adjusts && change->replaces)
		return pl_fail_usage(diag, "fields with and without + or - cannot be mixed");
	return 0;
}

static void apply_change(struct pl_field_change *to, const struct pl_field_change *change)
{
	if (change->replaces)
		*to = *change;
	to->added = (to->added & ~change->removed) | change->added;
	to->removed = (to->removed & ~change->added) | change->removed;
}

int pl_fields_parse(struct pl_field_choice *choice, const char *text, struct pl_diag *diag)
{
	const char *colon = strchr(text, ':');
	size_t first = 0, last = OTHER_TYPES;
	struct pl_field_change change;
	int err;

	if (colon) {
		while (first < OTHER_TYPES && !is_word(type_names[first], text, colon - text))
			first++;
		if (first == OTHER_TYPES)
			return pl_fail_usage(diag,
					     "'%.*s' is not one of the event types hw, sw, trace, raw and break",
					     (int)(colon - text), text);
		last = first;
	} else if (!text[strspn(text, SEPARATORS)]) {
		return pl_fail_usage(diag, "no field is named");
	}
	err = parse_change(&change, colon ? colon + 1 : text, diag);
	for (size_t type = first; !err && type <= last; type++)
		apply_change(&choice->by_type[type], &change);
	return err;
}

static const struct pl_field_change *change_for(const struct pl_field_choice *choice,
						const struct pl_event *event)
{
	return &choice->by_type[min(event->attr.type, OTHER_TYPES)];
}

static int refuse_missing(const struct field *field, const struct pl_session *session,
			  struct pl_diag *diag)
{
	const char *path = session->rec.file.path;

	/* perf2bolt always asks for addresses, and goes on without them only after these words. */
	if (field->bit == PL_FIELD_ADDR)
		return pl_fail_refused(diag,
				       "%s: Samples for '%s' event do not have ADDR attribute set. Cannot print 'addr' field. To have it, record with %s",
				       path, session->events.at[0]->name, field->flag);
	return pl_fail_refused(diag, "%s: the samples have no %s to print; record with %s", path,
			       field->name, field->flag);
}

int pl_fields_check(const struct pl_field_choice *choice, const struct pl_session *session,
		    struct pl_diag *diag)
{
	u64 types = pl_session_sample_types(session);
	u64 asked = 0;

	pl_vec_for_each(event, &session->events) {
		u64 all = pl_fields_of(choice, *event, true);
		u64 added = change_for(choice, *event)->added;

		if ((added & PL_FIELD_SYMOFF) && !(all & PL_FIELD_SYM) &&
		    change_for(choice, *event)->replaces)
			return pl_fail_refused(diag, "the field symoff needs sym; add it to -F");
		if ((added & PL_FIELD_SRCLINE) && !(all & PL_FIELD_IP) &&
		    change_for(choice, *event)->replaces)
			return pl_fail_refused(diag, "the field srcline needs ip; add it to -F");
		if ((added & PL_FIELD_SRCCODE) && !(all & PL_FIELD_IP))
			return pl_fail_refused(diag, "the field srccode needs ip; add it to -F");
		asked |= added;
	}
	if ((asked & PL_FIELD_TOD) && !session->rec.header.env.clock.wall_ns)
		return pl_fail_refused(diag,
				       "%s: it does not relate its clock to the time of day, which tod prints; record with -k mono",
				       session->rec.file.path);
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		if ((asked & fields[i].bit) && fields[i].needs && !(types & fields[i].needs))
			return refuse_missing(&fields[i], session, diag);
	}
	return 0;
}

/* The raw data of an off-CPU sample has been taken apart into its other fields. */
static bool has_bpf_output(const struct pl_event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE &&
	       event->attr.config == PERF_COUNT_SW_BPF_OUTPUT &&
	       (event->attr.sample_type & PERF_SAMPLE_RAW) && !event->is_off_cpu;
}

static u64 default_fields(const struct pl_event *event, bool with_chains)
{
	const struct pl_attr *attr = &event->attr;
	u64 all = PL_FIELD_COMM | PL_FIELD_TID | PL_FIELD_CPU | PL_FIELD_TIME | PL_FIELD_EVENT |
		  PL_FIELD_BPF_OUTPUT;

	if (attr->type != PERF_TYPE_TRACEPOINT)
		all |= PL_FIELD_PERIOD | LOCATION | (attr->type == PERF_TYPE_RAW ? MEMORY : 0);
	else if (with_chains && (attr->sample_type & PERF_SAMPLE_CALLCHAIN))
		all |= PL_FIELD_TRACE | LOCATION;
	else
		all |= PL_FIELD_TRACE;
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		if (fields[i].needs && !(attr->sample_type & fields[i].needs))
			all &= ~fields[i].bit;
	}
	return all;
}

u64 pl_fields_of(const struct pl_field_choice *choice, const struct pl_event *event,
		 bool with_chains)
{
	const struct pl_field_change *change = change_for(choice, event);
	u64 all = change->replaces ? 0 : default_fields(event, with_chains);

	if (pl_event_traces_branches(event) && (event->attr.sample_type & PERF_SAMPLE_ADDR) &&
	    !change->replaces && !change->added && !change->removed)
		all |= PL_FIELD_ADDR;
	all = (all | change->added) & ~change->removed;
	if (all & PL_FIELD_DSOFF)
		all |= PL_FIELD_DSO;
	/* Of the forms of a branch stack, the first that is asked for is printed. */
	if (all & PL_FIELD_BRSTACK)
		all &= ~PL_FIELD_BRSTACKSYM;
	if (all & (PL_FIELD_BRSTACK | PL_FIELD_BRSTACKSYM))
		all &= ~PL_FIELD_BRSTACKOFF;
	if (!has_bpf_output(event))
		all &= ~PL_FIELD_BPF_OUTPUT;
	return event->attr.type == PERF_TYPE_TRACEPOINT ? all : all & ~PL_FIELD_TRACE;
}

// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "util/base/text.h"
#include "util/record/event-terms.h"
#include "util/sample/describe.h"

#define NR_HARDWARE_EVENTS	10
#define NR_SOFTWARE_EVENTS	12
#define NR_CACHES		7
#define NR_CACHE_OPERATIONS	3
#define MAX_PRECISION		3

static const struct {
	const char *alias, *name;
} aliases[] = {
	{ "cpu-cycles", "cycles" },
	{ "branch-instructions", "branches" },
	{ "idle-cycles-frontend", "stalled-cycles-frontend" },
	{ "idle-cycles-backend", "stalled-cycles-backend" },
	{ "faults", "page-faults" },
	{ "cs", "context-switches" },
	{ "migrations", "cpu-migrations" },
};

/* The names are written down once, where a recording's events get theirs. */
static bool set_if_named(struct pl_attr *attr, const char *name, u32 type, u64 config)
{
	const struct pl_attr trial = {
		.type = type,
		.config = config,
		.flags = BIT_ULL(PL_ATTR_EXCLUDE_GUEST),
	};
	PL_SCOPED_BUFFER(text);

	pl_attr_put_name(&text, &trial);
	if (!*name || strcasecmp(pl_buffer_string(&text), name))
		return false;
	attr->type = type;
	attr->config = config;
	return true;
}

static bool parse_number(const char *text, int base, u64 *value)
{
	char *end;

	if (!isxdigit((u8)*text))
		return false;
	errno = 0;
	*value = strtoull(text, &end, base);
	return !*end && !errno;
}

static bool parse_raw_code(const char *name, u64 *code)
{
	return name[0] == 'r' && parse_number(name + 1, 16, code);
}

bool pl_attr_set_generic(struct pl_attr *attr, const char *name)
{
	u64 code;

	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++) {
		if (!strcmp(name, aliases[i].alias))
			name = aliases[i].name;
	}
	for (u64 config = 0; config < NR_HARDWARE_EVENTS; config++) {
		if (set_if_named(attr, name, PERF_TYPE_HARDWARE, config))
			return true;
	}
	for (u64 config = 0; config < NR_SOFTWARE_EVENTS; config++) {
		if (set_if_named(attr, name, PERF_TYPE_SOFTWARE, config))
			return true;
	}
	for (u64 cache = 0; cache < NR_CACHES; cache++) {
		for (u64 operation = 0; operation < NR_CACHE_OPERATIONS; operation++) {
			u64 accesses = cache | operation << 8, misses = accesses | 1 << 16;

			if (set_if_named(attr, name, PERF_TYPE_HW_CACHE, accesses) ||
			    set_if_named(attr, name, PERF_TYPE_HW_CACHE, misses))
				return true;
		}
	}
	if (!parse_raw_code(name, &code))
		return false;
	attr->type = PERF_TYPE_RAW;
	attr->config = code;
	return true;
}

void pl_record_event_bind(struct pl_record_event *event, const struct pl_host_pmus *pmus,
			  const struct pl_host_pmu *core)
{
	event->pmu = core;
	if (event->attr.type == PERF_TYPE_RAW)
		event->attr.type = core->type;
	else if (pmus->nr_core_kinds > 1)
		event->attr.config |= (u64)core->type << 32;
}

/* The terms that any event may have. Returns 1, 0 if @term is not among them, or an error. */
static int set_common_term(struct pl_record_event *event, const char *term, u64 value,
			   struct pl_diag *diag)
{
	u64 *field = pl_attr_config_field(&event->attr, term);
	bool is_frequency = !strcmp(term, "freq");

	if (field) {
		*field = value;
		return 1;
	}
	if (!is_frequency && strcmp(term, "period"))
		return 0;
	if (!value || value > INT64_MAX)
		return pl_fail_usage(diag, "'%s' must be a positive number", term);
	event->attr.sample_period = value;
	event->attr.flags &= ~BIT_ULL(PL_ATTR_FREQ);
	event->attr.flags |= is_frequency ? BIT_ULL(PL_ATTR_FREQ) : 0;
	return 1;
}

/* Applies "term=value", or "term" for a value of 1. Returns as set_common_term(). */
static int set_term(struct pl_record_event *event, char *text, struct pl_diag *diag)
{
	const char *term = strsep(&text, "=");
	u64 value = 1;
	int found;

	if (text && !parse_number(text, strncasecmp(text, "0x", 2) ? 10 : 16, &value))
		return pl_fail_usage(diag, "the value of '%s' must be a number, not '%s'", term,
				     text);
	found = set_common_term(event, term, value, diag);
	if (found || !event->pmu)
		return found;
	return pl_host_pmu_set_term(event->pmu, term, value, &event->attr, diag);
}

/* A term may also be an event: one that the PMU names, a raw code, or a generic one. */
static int set_event_term(struct pl_record_event *event, const struct pl_host_pmus *pmus,
			  const char *name, struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(text);
	char *terms = pl_host_pmu_event(event->pmu, name, &text);
	struct pl_attr generic = {};
	u64 code;

	if (terms) {
		while (terms) {
			char *term = strsep(&terms, ",");
			/* A question mark leaves the value to the user. */
			int found = pl_ends_with(term, "=?") ? 1 : set_term(event, term, diag);

			if (found < 0)
				return found;
			if (!found)
				return pl_fail_damage(diag, "%s/events/%s uses the unknown term '%s'; give config=VALUE instead",
						      event->pmu->folder, name, term);
		}
		return 1;
	}
	if (parse_raw_code(name, &code)) {
		event->attr.config = code;
		return 1;
	}
	if (!event->pmu->is_core || !pl_attr_set_generic(&generic, name) ||
	    generic.type == PERF_TYPE_SOFTWARE)
		return 0;
	event->attr.type = generic.type;
	event->attr.config = generic.config;
	pl_record_event_bind(event, pmus, event->pmu);
	return 1;
}

static int refuse_term(const struct pl_record_event *event, const char *term, struct pl_diag *diag)
{
	PL_SCOPED_LISTING(names);
	PL_SCOPED_BUFFER(known);

	if (event->pmu && pl_sysfs_list(&names, "*", "%s/format", event->pmu->folder))
		return -ENOMEM;
	pl_vec_for_each(name, &names)
		pl_printf(&known, "%s, ", *name);
	return pl_fail_usage(diag, "there is no term '%s'; choose from %sconfig, period, freq and name",
			     term, pl_buffer_string(&known));
}

static int set_name(struct pl_record_event *event, const char *name)
{
	size_t length = strlen(name);
	bool is_quoted = length >= 2 && name[0] == '\'' && name[length - 1] == '\'';

	free(event->name);
	event->name = strndup(name + is_quoted, length - 2UL * is_quoted);
	return event->name ? 0 : -ENOMEM;
}

int pl_record_event_set_terms(struct pl_record_event *event, const struct pl_host_pmus *pmus,
			      const char *terms, struct pl_diag *diag)
{
	char *copy __autofree = strdup(terms);
	char *rest = copy;

	if (!copy)
		return -ENOMEM;
	while (rest && *rest) {
		char *term = strsep(&rest, ",");
		bool has_value = strchr(term, '=');
		int found;

		if (pl_starts_with(term, "name=")) {
			if (set_name(event, term + strlen("name=")))
				return -ENOMEM;
			continue;
		}
		found = set_term(event, term, diag);
		if (!found && !has_value && event->pmu)
			found = set_event_term(event, pmus, term, diag);
		if (found < 0)
			return found;
		if (!found)
			return refuse_term(event, term, diag);
	}
	return 0;
}

bool pl_is_event_modifiers(const char *text)
{
	return !text[strspn(text, "ukhIGHpPDeSWbR")];
}

/* Naming any of several places to count in excludes the others. */
static void include_only(struct pl_attr *attr, u64 all, enum pl_attr_flag excluded, bool *is_chosen)
{
	if (!*is_chosen)
		attr->flags |= all;
	*is_chosen = true;
	attr->flags &= ~BIT_ULL(excluded);
}

int pl_record_event_set_modifiers(struct pl_record_event *event, const char *modifiers,
				  struct pl_diag *diag)
{
	const u64 levels = BIT_ULL(PL_ATTR_EXCLUDE_USER) | BIT_ULL(PL_ATTR_EXCLUDE_KERNEL) |
			   BIT_ULL(PL_ATTR_EXCLUDE_HV);
	const u64 machines = BIT_ULL(PL_ATTR_EXCLUDE_HOST) | BIT_ULL(PL_ATTR_EXCLUDE_GUEST);
	struct pl_attr *attr = &event->attr;
	bool has_machines = false;

	for (const char *at = modifiers; *at; at++) {
		switch (*at) {
		case 'u':
			include_only(attr, levels, PL_ATTR_EXCLUDE_USER, &event->has_levels);
			break;
		case 'k':
			include_only(attr, levels, PL_ATTR_EXCLUDE_KERNEL, &event->has_levels);
			break;
		case 'h':
			include_only(attr, levels, PL_ATTR_EXCLUDE_HV, &event->has_levels);
			break;
		case 'H':
			include_only(attr, machines, PL_ATTR_EXCLUDE_HOST, &has_machines);
			break;
		case 'G':
			include_only(attr, machines, PL_ATTR_EXCLUDE_GUEST, &has_machines);
			break;
		case 'I':
			attr->flags |= BIT_ULL(PL_ATTR_EXCLUDE_IDLE);
			break;
		case 'D':
			attr->flags |= BIT_ULL(PL_ATTR_PINNED);
			break;
		case 'e':
			attr->flags |= BIT_ULL(PL_ATTR_EXCLUSIVE);
			break;
		case 'p':
			if ((attr->flags >> PL_ATTR_PRECISE_IP & MAX_PRECISION) == MAX_PRECISION)
				return pl_fail_usage(diag, "the most precise is ppp");
			attr->flags += BIT_ULL(PL_ATTR_PRECISE_IP);
			break;
		case 'P':
			event->wants_most_precise = true;
			break;
		default:
			return pl_fail_usage(diag, "the modifier '%c' is not supported; choose from u, k, h, H, G, I, D, e, p and P",
					     *at);
		}
	}
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "util/base/text.h"
#include "util/record/event-terms.h"
#include "util/record/tracefs.h"

/* One event's text, taken apart. The parts lie in a copy of it, and those that it lacks are "". */
struct notation {
	const char *text;
	const char *word;		/* an event, a PMU, or a system of tracepoints */
	const char *tracepoint;
	const char *terms, *modifiers;
	bool has_slashes;
};

/* A group is parsed once for each kind of core, since it cannot span two. */
struct parser {
	struct pl_record_events *events;
	const struct pl_host_pmus *pmus;
	const struct pl_host_pmu *core;		/* NULL if there is only one kind */
	bool is_first_core;
	const char *group_modifiers;		/* NULL outside a group */
	size_t group_start;
	struct pl_diag *diag;
};

static bool is_hardware_trace(const char *pmu)
{
	static const char *const patterns[] = {
		"intel_pt", "intel_bts", "arm_spe*", "cs_etm", "hisi_ptt*",
	};

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		if (!fnmatch(patterns[i], pmu, 0))
			return true;
	}
	return false;
}

/* Cuts *@rest at its first comma outside slashes and braces, as strsep() would. */
static char *next_item(char **rest)
{
	bool in_terms = false, in_group = false;
	char *item = *rest + strspn(*rest, " ");

	*rest = NULL;
	for (char *at = item; *at; at++) {
		in_terms ^= *at == '/';
		if (*at == '{' || *at == '}')
			in_group = *at == '{';
		if (*at == ',' && !in_terms && !in_group) {
			*at = 0;
			*rest = at + 1;
			break;
		}
	}
	return item;
}

static int split(struct notation *notation, char *copy, struct pl_diag *diag)
{
	char *head = strsep(&copy, "/");
	struct pl_attr generic;

	notation->word = strsep(&head, ":");
	notation->tracepoint = "";
	notation->terms = "";
	if (head && !pl_is_event_modifiers(head) && !pl_attr_set_generic(&generic, notation->word))
		notation->tracepoint = strsep(&head, ":");
	notation->modifiers = head ?: "";
	if (!*notation->word)
		return pl_fail_usage(diag, "it has no name");
	if (!copy)
		return 0;
	notation->has_slashes = true;
	notation->terms = strsep(&copy, "/");
	if (!copy || head)
		return pl_fail_usage(diag, "terms go between two slashes, and modifiers after them, as in cpu/event=0x3c/u");
	notation->modifiers = copy + (*copy == ':');
	return 0;
}

/* Returns the new event, which is valid until the next is added; or NULL without memory. */
static struct pl_record_event *add_event(struct parser *parser)
{
	size_t index = parser->events->list.nr;
	struct pl_record_event event = {
		.leader = parser->group_modifiers ? parser->group_start : index,
		.attr.flags = BIT_ULL(PL_ATTR_EXCLUDE_GUEST),
	};

	return pl_vec_push(&parser->events->list, event) ? NULL :
							   pl_vec_last(&parser->events->list);
}

/* Applies the terms and modifiers. Takes over @name, which a term may replace. */
static int finish_event(struct parser *parser, struct pl_record_event *event,
			const struct notation *notation, char *name)
{
	const char *shared = parser->group_modifiers ?: "";
	int err;

	event->name = name;
	if (!name)
		return -ENOMEM;
	if (parser->events->list.nr > PL_MAX_RECORD_EVENTS)
		return pl_fail_limit(parser->diag, "the limit is %d events", PL_MAX_RECORD_EVENTS);
	err = pl_record_event_set_terms(event, parser->pmus, notation->terms, parser->diag);
	err = err ?: pl_record_event_set_modifiers(event, notation->modifiers, parser->diag);
	err = err ?: pl_record_event_set_modifiers(event, shared, parser->diag);
	return err;
}

/* An event that one of several PMUs counts gets that PMU's name, as in "cpu_atom/cycles/u". */
static char *name_with_pmu(const struct pl_host_pmu *pmu, const struct notation *notation)
{
	return pl_format("%s/%s%s%s/%s", pmu->name, notation->word, *notation->terms ? "," : "",
			 notation->terms, notation->modifiers);
}

static int add_generic(struct parser *parser, const struct notation *notation,
		       const struct pl_attr *generic)
{
	bool is_per_core = parser->core && generic->type != PERF_TYPE_SOFTWARE;
	struct pl_record_event *event;

	if (!is_per_core && !parser->is_first_core)
		return 0;
	event = add_event(parser);
	if (!event)
		return -ENOMEM;
	event->attr.type = generic->type;
	event->attr.config = generic->config;
	if (!is_per_core)
		return finish_event(parser, event, notation, strdup(notation->text));
	pl_record_event_bind(event, parser->pmus, parser->core);
	return finish_event(parser, event, notation, name_with_pmu(parser->core, notation));
}

static bool is_its_turn(const struct parser *parser, const struct pl_host_pmu *pmu)
{
	return parser->core && pmu->is_core ? pmu == parser->core : parser->is_first_core;
}

/* @alias, if given, is one of the events that the PMU names. */
static int add_of_pmu(struct parser *parser, const struct notation *notation,
		      const struct pl_host_pmu *pmu, const char *alias)
{
	struct pl_record_event *event;
	int err;

	if (!is_its_turn(parser, pmu))
		return 0;
	event = add_event(parser);
	if (!event)
		return -ENOMEM;
	event->pmu = pmu;
	event->attr.type = pmu->type;
	err = pl_record_event_set_terms(event, parser->pmus, alias ?: "", parser->diag);
	if (err)
		return err;
	if (alias && parser->core)
		return finish_event(parser, event, notation, name_with_pmu(pmu, notation));
	return finish_event(parser, event, notation, strdup(notation->text));
}

static int add_tracepoint(struct parser *parser, const struct notation *notation,
			  const char *tracefs, const char *system, const char *name)
{
	struct pl_record_event *event;
	PL_SCOPED_BUFFER(text);
	const char *id = pl_sysfs_line(&text, "%s/events/%s/%s/id", tracefs, system, name);

	if (!id)
		return pl_buffer_status(&text);
	event = add_event(parser);
	if (!event)
		return -ENOMEM;
	event->attr.type = PERF_TYPE_TRACEPOINT;
	event->attr.config = strtoull(id, NULL, 10);
	event->trace_system = strdup(system);
	event->trace_name = strdup(name);
	if (!event->trace_system || !event->trace_name)
		return -ENOMEM;
	return finish_event(parser, event, notation, pl_format("%s:%s", system, name));
}

static int add_tracepoints(struct parser *parser, const struct notation *notation)
{
	size_t nr_before = parser->events->list.nr;
	PL_SCOPED_LISTING(systems);
	PL_SCOPED_LISTING(names);
	PL_SCOPED_BUFFER(path);
	const char *tracefs;
	int err;

	if (!parser->is_first_core)
		return 0;
	err = pl_tracefs_find(parser->pmus->sysfs, &path, parser->diag);
	tracefs = pl_buffer_string(&path);
	err = err ?: pl_sysfs_list(&systems, notation->word, "%s/events", tracefs);
	pl_vec_for_each(system, &systems) {
		err = err ?: pl_sysfs_list(&names, notation->tracepoint, "%s/events/%s", tracefs,
					   *system);
		pl_vec_for_each(name, &names)
			err = err ?: add_tracepoint(parser, notation, tracefs, *system, *name);
	}
	if (!err && parser->events->list.nr == nr_before)
		return pl_fail_usage(parser->diag, "there is no such tracepoint; %s/available_events lists them",
				     tracefs);
	return err;
}

/* A bare name may be that of an event of any PMU, or of several. */
static int add_named_by_pmus(struct parser *parser, const struct notation *notation)
{
	PL_SCOPED_BUFFER(terms);
	bool is_known = false;
	int err = 0;

	pl_vec_for_each(pmu, &parser->pmus->list) {
		if (err || !pl_host_pmu_event(pmu, notation->word, &terms))
			continue;
		is_known = true;
		err = add_of_pmu(parser, notation, pmu, notation->word);
	}
	if (is_known)
		return err;
	return pl_fail_usage(parser->diag, "this machine has no such %s; try cycles, cpu-clock or page-faults, or see %s/bus/event_source/devices",
			     notation->has_slashes ? "PMU or event" : "event", parser->pmus->sysfs);
}

static int parse_event(struct parser *parser, const char *text)
{
	struct notation notation = { .text = text };
	char *copy __autofree = strdup(text);
	const struct pl_host_pmu *pmu;
	struct pl_attr generic;
	int err = copy ? split(&notation, copy, parser->diag) : -ENOMEM;

	if (err)
		return err;
	if (is_hardware_trace(notation.word)) {
		parser->events->wants_hardware_trace = true;
		return pl_fail_refused(parser->diag, "it is a hardware trace");
	}
	if (*notation.tracepoint)
		return add_tracepoints(parser, &notation);
	pmu = notation.has_slashes ? pl_host_pmu_find(parser->pmus, notation.word) : NULL;
	if (pmu)
		return add_of_pmu(parser, &notation, pmu, NULL);
	if (pl_attr_set_generic(&generic, notation.word))
		return add_generic(parser, &notation, &generic);
	return add_named_by_pmus(parser, &notation);
}

static int parse_item(struct parser *parser, const char *text)
{
	char *copy __autofree = strdup(text);
	char *members, *end;
	int err = 0;

	if (!copy)
		return -ENOMEM;
	parser->group_modifiers = NULL;
	if (!strpbrk(text, "{}"))
		return parse_event(parser, text);
	members = copy + 1;
	end = strpbrk(members, "{}");
	if (*copy != '{' || !end || *end != '}' || (end[1] && end[1] != ':'))
		return pl_fail_usage(parser->diag, "a group has the form {event,event}:modifiers");
	*end = 0;
	parser->group_modifiers = end[1] ? end + 2 : "";
	parser->group_start = parser->events->list.nr;
	while (!err && members)
		err = parse_event(parser, next_item(&members));
	parser->group_modifiers = NULL;
	return err;
}

static int parse_on_all_cores(struct parser *parser, const char *text)
{
	int err = 0;

	parser->is_first_core = true;
	if (parser->pmus->nr_core_kinds < 2)
		return parse_item(parser, text);
	pl_vec_for_each(pmu, &parser->pmus->list) {
		if (err || !pmu->is_core)
			continue;
		parser->core = pmu;
		err = parse_item(parser, text);
		parser->is_first_core = false;
	}
	return err;
}

int pl_record_events_parse(struct pl_record_events *events, const char *text,
			   struct pl_diag *diag)
{
	struct parser parser = { .events = events, .pmus = events->pmus, .diag = diag };
	char *copy __autofree = strdup(text);
	char *rest = copy;

	if (!copy)
		return -ENOMEM;
	while (rest) {
		const char *item = next_item(&rest);
		int err = parse_on_all_cores(&parser, item);

		if (err && err != -ENOMEM) {
			struct pl_error cause = diag->error;

			pl_set_error(diag, cause.kind, "event '%s': %s", item, cause.text);
		}
		if (err)
			return err;
	}
	return 0;
}

void pl_record_events_truncate(struct pl_record_events *events, size_t nr)
{
	for (; events->list.nr > nr; events->list.nr--) {
		struct pl_record_event *event = pl_vec_last(&events->list);

		free(event->name);
		free(event->trace_system);
		free(event->trace_name);
	}
}

void pl_record_events_free(struct pl_record_events *events)
{
	pl_record_events_truncate(events, 0);
	pl_vec_free(&events->list);
}

int pl_record_event_add_suffix(struct pl_record_event *event, const char *modifiers)
{
	bool needs_colon = event->trace_name || !strpbrk(event->name, ":/");
	char *name = pl_format("%s%s%s", event->name, needs_colon ? ":" : "", modifiers);

	if (!name)
		return -ENOMEM;
	free(event->name);
	event->name = name;
	return 0;
}

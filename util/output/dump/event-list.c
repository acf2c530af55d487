// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/dump/event-list.h"
#include "util/profile/tracepoint.h"

static bool has_tracepoints(const struct pl_evlist *evlist)
{
	pl_vec_for_each(event, &evlist->events) {
		if ((*event)->attr.type == PERF_TYPE_TRACEPOINT)
			return true;
	}
	return false;
}

static void put_trace_fields(struct pl_tracepoints *tracepoints, const struct pl_event *event,
			     struct pl_buffer *out)
{
	size_t start = out->size, names;

	if (event->attr.type != PERF_TYPE_TRACEPOINT) {
		pl_puts(out, "(not a tracepoint)");
		return;
	}
	pl_puts(out, "trace_fields: ");
	names = out->size;
	pl_tracepoints_put_field_names(tracepoints, event, out);
	if (out->size == names) {
		out->size = start;
		pl_puts(out, "(no trace field)");
	}
}

static void put_event(const struct pl_env *env, struct pl_tracepoints *tracepoints,
		      const struct pl_event_list_style *style, const struct pl_event *event,
		      struct pl_buffer *out)
{
	pl_puts_safe(out, event->name);
	if (style->attrs) {
		pl_puts(out, ": ");
		pl_env_put_attr(env, &event->attr, ": ", out);
	} else if (style->frequency) {
		pl_printf(out, ": sample_%s=%" PRIu64,
			  pl_attr_has(&event->attr, PL_ATTR_FREQ) ? "freq" : "period",
			  event->attr.sample_period);
	}
	if (style->trace_fields && !style->groups) {
		pl_puts(out, style->attrs || style->frequency ? ", " : ": ");
		put_trace_fields(tracepoints, event, out);
	}
}

int pl_list_events(struct pl_recording *rec, const struct pl_event_list_style *style,
		   struct pl_buffer *out, struct pl_diag *diag)
{
	struct pl_tracepoints *tracepoints = NULL;
	struct pl_header *header = &rec->header;
	bool has_groups = false;
	int err = 0;

	if (header->is_pipe ||
	    (has_tracepoints(&header->evlist) && !pl_header_has_tracing_data(header)))
		err = pl_recording_scan(rec, NULL, NULL, diag);
	err = err ?: pl_header_name_events(header);
	if (!err && style->trace_fields)
		err = pl_tracepoints_open(&tracepoints, header, rec->file.path, diag);
	if (err)
		return err;

	pl_vec_for_each(event, &header->evlist.events) {
		has_groups |= (*event)->nr_members > 1;
		if (style->groups && !(*event)->nr_members)
			continue;
		if (style->groups && (*event)->nr_members > 1)
			pl_put_group(out, &header->evlist, *event);
		else
			put_event(&header->env, tracepoints, style, *event, out);
		pl_putc(out, '\n');
	}
	if (has_tracepoints(&header->evlist) && !style->trace_fields)
		pl_puts(out,
			"# Tip: use 'perf evlist --trace-fields' to show fields for tracepoint events\n");
	if (has_groups && !style->groups)
		pl_puts(out, "# Tip: use 'perf evlist -g' to show group information\n");
	pl_tracepoints_close(tracepoints);
	return pl_buffer_status(out);
}

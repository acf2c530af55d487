// SPDX-License-Identifier: GPL-2.0-only
#include <endian.h>
#include <unistd.h>

#include "util/base/text.h"
#include "util/record/tracefs.h"

int pl_tracefs_find(const char *sysfs, struct pl_buffer *path, struct pl_diag *diag)
{
	static const char *const places[] = { "kernel/tracing", "kernel/debug/tracing" };

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		char *events __autofree = pl_format("%s/%s/events", sysfs, places[i]);

		if (!events)
			return -ENOMEM;
		path->size = 0;
		pl_printf(path, "%s/%s", sysfs, places[i]);
		if (!access(events, R_OK | X_OK))
			return pl_buffer_status(path);
		if (errno == EACCES && !i)
			return pl_fail_refused(diag, "tracepoints are listed in %s, which this user may not read; run as root",
					       events);
	}
	return pl_fail_refused(diag, "tracepoints need tracefs, which is not mounted; as root, run 'mount -t tracefs nodev %s/%s'",
			       sysfs, places[0]);
}

struct describer {
	const char *tracefs;
	struct pl_pool texts;
	PL_VEC(struct pl_trace_system) systems;
	PL_VEC(struct pl_trace_format) formats;	/* has room for all, since ->systems point to it */
	struct pl_diag *diag;
};

static int keep_file(struct describer *self, const char *name, struct pl_bytes *bytes)
{
	char *path __autofree = pl_format("%s/%s", self->tracefs, name);
	PL_SCOPED_BUFFER(text);
	long number;

	if (!path)
		return -ENOMEM;
	if (!pl_sysfs_read(&text, "%s", path))
		return pl_fail_errno(self->diag, path, "read");
	number = pl_pool_add(&self->texts, text.data, text.size);
	if (number < 0)
		return number;
	*bytes = self->texts.items.at[number];
	return 0;
}

static int add_format(struct describer *self, const struct pl_record_event *event)
{
	char *name __autofree = pl_format("events/%s/%s/format", event->trace_system,
					  event->trace_name);
	struct pl_trace_format *format = &self->formats.at[self->formats.nr++];
	struct pl_trace_system system = { .name = event->trace_system, .formats.at = format };

	*format = (struct pl_trace_format){};
	if (!name)
		return -ENOMEM;
	if ((!self->systems.nr || strcmp(pl_vec_last(&self->systems)->name, system.name)) &&
	    pl_vec_push(&self->systems, system))
		return -ENOMEM;
	pl_vec_last(&self->systems)->formats.nr++;
	return keep_file(self, name, &format->text);
}

static int describe(struct describer *self, const struct pl_record_events *events,
		    struct pl_header *header)
{
	struct pl_env env = {
		.tracing = {
			.version = "0.6",
			.big_endian = BYTE_ORDER == BIG_ENDIAN,
			.long_size = sizeof(long),
			.page_size = sysconf(_SC_PAGESIZE),
		},
	};
	int err = pl_vec_reserve(&self->formats, events->list.nr);

	err = err ?: keep_file(self, "events/header_page", &env.tracing.header_page);
	err = err ?: keep_file(self, "events/header_event", &env.tracing.header_event);
	err = err ?: keep_file(self, "printk_formats", &env.tracing.printk_formats);
	pl_vec_for_each(event, &events->list) {
		if (!err && event->trace_name)
			err = add_format(self, event);
	}
	env.tracing.systems.at = self->systems.at;
	env.tracing.systems.nr = self->systems.nr;
	return err ?: pl_header_set_feature(header, HEADER_TRACING_DATA, &env);
}

int pl_tracefs_describe(const struct pl_record_events *events, struct pl_header *header,
			struct pl_diag *diag)
{
	struct describer self = { .diag = diag };
	bool has_tracepoints = false;
	PL_SCOPED_BUFFER(path);
	int err;

	pl_vec_for_each(event, &events->list)
		has_tracepoints |= !!event->trace_name;
	if (!has_tracepoints)
		return 0;
	err = pl_tracefs_find(events->pmus->sysfs, &path, diag);
	self.tracefs = pl_buffer_string(&path);
	err = err ?: describe(&self, events, header);
	pl_pool_free(&self.texts);
	pl_vec_free(&self.systems);
	pl_vec_free(&self.formats);
	return err;
}

// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/profile/session.h"

struct deferred {
	struct deferred_key {
		u64 cookie;
		s64 tid;
	} key;
	size_t chain;
};

static int note_deferred(struct pl_session *session, const struct pl_record *record,
			 struct pl_diag *diag)
{
	struct deferred *deferred;
	struct pl_body body;
	long number = pl_recording_body(&session->rec, record, NULL, &body, diag) ?:
		      pl_pool_add(&session->deferred_chains, body.deferred.ips.data,
				  (size_t)body.deferred.ips.nr * sizeof(u64));

	if (number < 0)
		return number;
	deferred = pl_table_add(&session->deferred,
				&(struct deferred_key){ body.deferred.cookie, body.id.tid });
	if (!deferred)
		return -ENOMEM;
	deferred->chain = number;
	return 0;
}

bool pl_session_deferred_chain(const struct pl_session *session, s32 tid, u64 cookie,
			       struct pl_words *chain)
{
	/* Without sample_id_all the record does not say whose it is. */
	const struct deferred *deferred =
		pl_table_find(&session->deferred, &(struct deferred_key){ cookie, tid }) ?:
		pl_table_find(&session->deferred, &(struct deferred_key){ cookie, -1 });
	struct pl_bytes bytes;

	if (!deferred)
		return false;
	bytes = session->deferred_chains.items.at[deferred->chain];
	*chain = (struct pl_words){ bytes.data, bytes.size / sizeof(u64),
				    session->rec.header.swap };
	return true;
}

static int note_record(void *context, const struct pl_record *record, struct pl_diag *diag)
{
	struct pl_session *session = context;
	const struct pl_session_options *options = &session->options;
	int err = 0;

	if (record->type == PERF_RECORD_CALLCHAIN_DEFERRED)
		err = note_deferred(session, record, diag);
	return err ?: options->visit ? options->visit(options->context, record, diag) : 0;
}

static int compare_entries(const void *left, const void *right)
{
	const struct pl_build_id_entry *a = left, *b = right;

	return strcmp(a->name, b->name);
}

/* Mappings that came without a build id get the header's; so does the kernel. */
static int spread_build_ids(struct pl_session *session, struct pl_build_id *kernel_id)
{
	PL_SCOPED_VEC(struct pl_build_id_entry, entries);
	struct pl_build_id_entry entry;

	for (size_t at = 0; pl_header_next_build_id(&session->rec.header, &at, &entry);) {
		if (entry.cpumode == PERF_RECORD_MISC_GUEST_KERNEL ||
		    entry.cpumode == PERF_RECORD_MISC_GUEST_USER)
			continue;
		if (entry.cpumode == PERF_RECORD_MISC_KERNEL &&
		    (!strcmp(entry.name, PL_KERNEL_NAME) || strstr(entry.name, "vmlinux")))
			*kernel_id = entry.id;
		if (pl_vec_push(&entries, entry))
			return -ENOMEM;
	}
	pl_vec_sort(&entries, compare_entries);
	pl_vec_for_each(mapping, &session->timeline.mappings) {
		const struct pl_build_id_entry *found;

		if (mapping->build_id.size || !entries.nr)
			continue;
		entry.name = mapping->name;
		found = bsearch(&entry, entries.at, entries.nr, sizeof(entry), compare_entries);
		if (found)
			mapping->build_id = found->id;
	}
	return 0;
}

static int open_dsos(struct pl_session *session)
{
	const struct pl_header *header = &session->rec.header;
	struct pl_dsos_options options = {
		.symfs = session->options.jit->symfs,
		.kallsyms = session->options.kallsyms,
		.vmlinux = session->options.vmlinux,
		.no_demangle = !session->options.demangle,
		.machine = pl_header_string(header, HEADER_ARCH),
		/* Only one that lost its features may be from here without saying so. */
		.release = pl_header_string(header, HEADER_OSRELEASE) ?:
			   header->unfinished || header->damage ? NULL : "release unknown",
		.read_ahead = &session->kernel_symbols,
	};

	session->folder = pl_dirname(session->rec.file.path);
	options.folder = session->folder;
	if (!session->folder || spread_build_ids(session, &options.kernel_id))
		return -ENOMEM;
	pl_vec_for_each(mapping, &session->timeline.mappings) {
		if (mapping->process != &session->timeline.kernel ||
		    !pl_starts_with(mapping->name, PL_KERNEL_NAME))
			continue;
		options.kernel_name = mapping->name;
		options.kernel_reference = mapping->pgoff;
		if (mapping->build_id.size)
			options.kernel_id = mapping->build_id;
		mapping->build_id = options.kernel_id;
	}
	session->dsos = pl_dsos_new(&options);
	return session->dsos ? 0 : -ENOMEM;
}

static void read_kernel_symbols_ahead(struct pl_session *session)
{
	const struct pl_header *header = &session->rec.header;
	bool samples_kernel = false;

	pl_vec_for_each(event, &header->evlist.events)
		samples_kernel |= !pl_attr_has(&(*event)->attr, PL_ATTR_EXCLUDE_KERNEL);
	if (samples_kernel && !session->options.kallsyms && !session->options.vmlinux)
		pl_read_ahead_start(&session->kernel_symbols,
				    pl_header_string(header, HEADER_OSRELEASE));
}

int pl_session_load(struct pl_session *session, const struct pl_session_options *options,
		    struct pl_diag *diag)
{
	int err;

	session->options = *options;
	session->deferred = PL_TABLE(struct deferred, key);
	read_kernel_symbols_ahead(session);
	err = pl_timeline_build(&session->timeline, &session->rec, note_record, session, diag) ?:
	      pl_header_name_events(&session->rec.header) ?:
	      pl_timeline_add_jit(&session->timeline, options->jit, diag) ?: open_dsos(session);
	if (err)
		return err;
	pl_vec_for_each(event, &session->rec.header.evlist.events) {
		if (pl_vec_push(&session->events, *event))
			return -ENOMEM;
	}
	pl_frames_init(&session->frames, &session->timeline, session->dsos);
	session->frames.demangle = options->demangle;
	session->frames.merge_tiers = options->merge_tiers;
	return 0;
}

void pl_session_free(struct pl_session *session)
{
	if (session->source)
		session->source->free(session->source);
	pl_frames_free(&session->frames);
	pl_dsos_free(session->dsos);
	pl_read_ahead_stop(&session->kernel_symbols);
	pl_timeline_free(&session->timeline);
	pl_recording_close(&session->rec);
	pl_vec_free(&session->events);
	pl_table_free(&session->deferred);
	pl_pool_free(&session->deferred_chains);
	free(session->folder);
}

int pl_session_add_event(struct pl_session *session, struct pl_event *event)
{
	event->index = session->events.nr;
	return pl_vec_push(&session->events, event);
}

u64 pl_session_sample_types(const struct pl_session *session)
{
	u64 types = 0;

	pl_vec_for_each(event, &session->events)
		types |= (*event)->attr.sample_type;
	return types;
}

const char *pl_session_kernel_function(void *session, u64 *address)
{
	struct pl_dso *kernel = pl_dsos_get_kernel(((struct pl_session *)session)->dsos);
	struct pl_symbol symbol;

	if (!kernel || pl_dso_symbol(kernel, *address, &symbol) <= 0)
		return NULL;
	*address = symbol.start;
	return symbol.name;
}

static void warn_of_trace(const struct pl_session *session, struct pl_diag *diag)
{
	pl_vec_for_each(landmark, &session->rec.landmarks) {
		if (landmark->type != PERF_RECORD_AUXTRACE)
			continue;
		pl_warn(diag, PL_WARN_TRACE_NOT_DECODED,
			"%s: its hardware trace is not decoded, so only the other samples are shown; use perf for it",
			session->rec.file.path);
		return;
	}
}

void pl_session_warn(struct pl_session *session, struct pl_diag *diag)
{
	const struct pl_tally *tally = &session->tally;
	const char *path = session->rec.file.path;
	PL_SCOPED_BUFFER(account);

	pl_timeline_warn_findings(&session->timeline, false, diag);
	pl_dsos_warn(session->dsos, diag);
	pl_timeline_warn_lost(&session->timeline, diag);
	if (session->source)
		session->source->warn(session->source, diag);
	else
		warn_of_trace(session, diag);

	pl_jit_account_describe(&tally->jit, &account);
	if (pl_jit_account_unnamed(&tally->jit) || tally->jit.samples[PL_JIT_IN_DOUBT])
		pl_warn(diag, PL_WARN_JIT_UNNAMED, "%s: %s", path, pl_buffer_string(&account));
	else if (diag->verbose && pl_jit_account_named(&tally->jit))
		pl_note(diag, "%s: %s", path, pl_buffer_string(&account));
	if (tally->unnamed)
		pl_warn(diag, PL_WARN_NATIVE_UNNAMED,
			"%s: %" PRIu64 " of %" PRIu64 " sample%s unnamed, in native code without a symbol; install debug symbols, or give --symfs or --kallsyms",
			path, tally->unnamed, tally->samples, tally->samples == 1 ? " is" :
			tally->unnamed == 1 ? "s is" : "s are");
	if (tally->unjoined)
		pl_warn(diag, PL_WARN_CHAIN_NEVER_CAME,
			"%s: the deferred call chain of %" PRIu64 " sample%s never came; only the kernel's part is shown",
			path, tally->unjoined, pl_plural(tally->unjoined));
	if (tally->not_unwound)
		pl_warn(diag, PL_WARN_NOT_UNWOUND,
			"%s: only the stacks of x86-64 and arm64 can be unwound; %" PRIu64 " sample%s no user call chain",
			path, tally->not_unwound, tally->not_unwound == 1 ? " has" : "s have");
}

// SPDX-License-Identifier: GPL-2.0-only
#include "util/auxtrace/auxtrace.h"
#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/profile/session.h"
#include "util/profile/unmatched.h"

struct deferred {
	struct deferred_key {
		u64 cookie;
		s64 tid;
	} key;
	size_t chain;
};

int pl_session_note_chain(void *context, const struct pl_record *record, struct pl_diag *diag)
{
	struct pl_session *session = context;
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

void pl_session_forget_chains(struct pl_session *session)
{
	pl_table_free(&session->deferred);
	pl_pool_free(&session->deferred_chains);
	session->deferred = PL_TABLE(struct deferred, key);
	session->deferred_chains = (struct pl_pool){};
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
	*chain = (struct pl_words){
		.data = bytes.data,
		.nr = bytes.size / sizeof(u64),
		.swap = session->rec.header.swap,
	};
	return true;
}

static int note_record(void *context, const struct pl_record *record, struct pl_diag *diag)
{
	struct pl_session *session = context;
	const struct pl_session_options *options = &session->options;
	int err = 0;

	if (record->type == PERF_RECORD_CALLCHAIN_DEFERRED)
		err = pl_session_note_chain(session, record, diag);
	if (!err && options->visit)
		err = options->visit(options->context, record, diag);
	return err;
}

int pl_session_init(struct pl_session *session, const struct pl_session_options *options)
{
	const struct pl_map_dsos_options files = {
		.symfs = options->jit->symfs,
		.kallsyms = options->kallsyms,
		.vmlinux = options->vmlinux,
		.demangle = options->demangle,
		.demangle_kernel = options->demangle_kernel,
		.keeps_questions = options->keeps_questions,
	};

	session->options = *options;
	session->deferred = PL_TABLE(struct deferred, key);
	session->dsos = pl_map_dsos_new(&session->rec, &files);
	return session->dsos ? 0 : -ENOMEM;
}

int pl_session_take_header(struct pl_session *session)
{
	const struct pl_evlist *evlist = &session->rec.header.evlist;
	int err = pl_header_name_events(&session->rec.header);

	err = err ?: pl_map_dsos_attach(session->dsos, &session->timeline);
	while (!err && session->events.nr < evlist->events.nr)
		err = pl_vec_push(&session->events, evlist->events.at[session->events.nr]);
	return err;
}

int pl_session_renew_frames(struct pl_session *session)
{
	int err;

	pl_frames_free(&session->frames);
	err = pl_frames_init(&session->frames, &session->timeline, session->dsos);
	session->frames.demangle = session->options.demangle;
	session->frames.merge_tiers = session->options.merge_tiers;
	session->frames.signatures = session->options.signatures;
	session->frames.infer_inlined = session->options.infer_inlined;
	return err;
}

int pl_session_load(struct pl_session *session, const struct pl_session_options *options,
		    struct pl_diag *diag)
{
	struct pl_timeline *timeline = &session->timeline;
	int err = pl_session_init(session, options);

	err = err ?: pl_timeline_build(timeline, &session->rec, note_record, session, diag);
	err = err ?: pl_attach(&session->attachment, timeline, options->jit, diag);
	err = err ?: pl_map_dsos_read_stored(session->dsos, timeline, diag);
	err = err ?: pl_session_take_header(session);
	return err ?: pl_session_renew_frames(session);
}

void pl_session_free(struct pl_session *session)
{
	if (session->source)
		session->source->free(session->source);
	pl_unnamed_free(&session->unnamed);
	pl_frames_free(&session->frames);
	pl_map_dsos_free(session->dsos);
	pl_timeline_free(&session->timeline);
	pl_attachment_free(session->attachment);
	pl_recording_close(&session->rec);
	pl_vec_free(&session->events);
	pl_table_free(&session->readings);
	pl_session_forget_chains(session);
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

bool pl_session_has_jit_code(const struct pl_session *session)
{
	pl_vec_for_each(process, &session->timeline.processes) {
		if ((*process)->dump || (*process)->has_map || (*process)->was_injected)
			return true;
	}
	return false;
}

const char *pl_session_kernel_function(void *session, u64 *address)
{
	struct pl_dso *kernel = pl_map_kernel_dso(((struct pl_session *)session)->dsos);
	struct pl_symbol symbol;

	if (!kernel || pl_dso_symbol(kernel, *address, &symbol) <= 0)
		return NULL;
	*address = symbol.start;
	return symbol.name;
}

void pl_session_warn_of_input(struct pl_session *session, struct pl_diag *diag)
{
	if (session->has_warned_of_input)
		return;
	session->has_warned_of_input = true;
	pl_attachment_warn(session->attachment, false, diag);
	pl_warn_of_lost_records(&session->timeline, diag);
	if (!session->source)
		pl_trace_warn_undecoded(&session->rec, diag);
}

void pl_session_warn(struct pl_session *session, struct pl_diag *diag)
{
	const struct pl_tally *tally = &session->tally;
	const char *path = session->rec.file.path;
	PL_SCOPED_BUFFER(account);

	pl_session_warn_of_input(session, diag);
	pl_map_dsos_warn(session->dsos, diag);
	if (session->has_warned_of_samples)
		return;
	session->has_warned_of_samples = true;
	pl_warn_of_unmatched(session, diag);
	if (session->source)
		session->source->warn(session->source, diag);

	pl_warn_of_cut_stacks(&tally->cuts, path, diag);
	pl_jit_account_describe(&tally->jit, &account);
	pl_warn_of_jit_losses(session->attachment, tally->samples, diag);
	if (diag->verbose && tally->jit.samples[PL_JIT_NOT] < tally->samples)
		pl_note(diag, "%s: %s", path, pl_buffer_string(&account));
	pl_warn_of_unnamed(&session->unnamed, session->dsos, tally->samples, diag);
	if (tally->unjoined)
		pl_warn(diag, PL_WARN_CHAIN_NEVER_CAME,
			"%s: the deferred call chain of %" PRIu64 " sample%s never came; only the kernel's part is shown",
			path, tally->unjoined, pl_plural(tally->unjoined));
	if (tally->not_unwound)
		pl_warn(diag, PL_WARN_NOT_UNWOUND,
			"%s: only the stacks of x86-64 and arm64 can be unwound; %" PRIu64 " sample%s no user call chain",
			path, tally->not_unwound, tally->not_unwound == 1 ? " has" : "s have");
}

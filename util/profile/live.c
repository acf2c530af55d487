// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "util/attach/epochs.h"
#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/data/live.h"
#include "util/profile/live.h"

/* Frames are kept while the timeline is, but wild addresses could add to them for ever. */
#define MAX_KEPT_FRAMES (1 << 18)
/* A stream may run for days, and meet ever new files. */
#define MAX_TOLD_OF_KIND 20

struct pl_live_session {
	struct pl_warning_sink sink;	/* first */
	struct pl_diag heard;		/* where the sink passes warnings on to */
	struct pl_pool told;		/* those so far, without their numbers */
	u8 nr_told[PL_NR_WARNINGS];

	struct pl_session *session;
	struct pl_live *reader;
	struct pl_epochs *epochs;
	u64 samples_before;		/* the tally when the timeline was built */
	u64 lost_events, lost_samples;
	u64 lost_when_told;
	bool has_deferred_chains;
};

/* A path, or the name of a file such as "jit-123.dump". */
static bool is_file_name(const char *word, size_t size)
{
	const char *dot = memchr(word, '.', size);

	return memchr(word, '/', size) || (dot && isalpha((u8)dot[1]));
}

/* The letter s goes too, as it comes and goes with the numbers. */
static void put_without_numbers(struct pl_buffer *out, const char *word, size_t size)
{
	for (const char *at = word; at < word + size; at++) {
		if (pl_starts_with(at, "0x"))
			at += 1 + strspn(at + 2, "0123456789abcdef");
		else if (!isdigit((u8)*at) && *at != 's')
			pl_putc(out, *at);
	}
}

/* Each epoch repeats the warnings, with other numbers. Those in a file's name do tell two apart. */
static bool is_news(struct pl_live_session *live, const char *text)
{
	size_t nr_told = live->told.items.nr;
	PL_SCOPED_BUFFER(words);
	long number;

	while (*text) {
		size_t size = strcspn(text, " ") ?: 1;

		if (is_file_name(text, size))
			pl_put_bytes(&words, text, size);
		else
			put_without_numbers(&words, text, size);
		text += size;
	}
	number = pl_pool_add(&live->told, pl_buffer_string(&words), words.size);
	return number < 0 || (size_t)number == nr_told;
}

static void take_warning(struct pl_warning_sink *sink, enum pl_warning warning, const char *text)
{
	struct pl_live_session *live = (struct pl_live_session *)sink;

	if (live->nr_told[warning] > MAX_TOLD_OF_KIND || !is_news(live, text))
		return;
	if (live->nr_told[warning]++ < MAX_TOLD_OF_KIND)
		pl_warn(&live->heard, warning, "%s", text);
	else
		pl_warn(&live->heard, warning,
			"further warnings of the kind '%s' are left out; record to a file to have them summed up",
			pl_warning_id(warning));
}

static int note_loss(struct pl_live_session *live, const struct pl_record *record,
		     struct pl_diag *diag)
{
	u64 *sum = record->type == PERF_RECORD_LOST ? &live->lost_events : &live->lost_samples;
	struct pl_body body;
	int err = pl_recording_body(&live->session->rec, record, NULL, &body, diag);

	if (err || (record->misc & PERF_RECORD_MISC_LOST_SAMPLES_BPF))
		return err;
	*sum = pl_add_saturating(*sum, body.lost.lost);
	return 0;
}

static int note_record(void *context, const struct pl_record *record, struct pl_diag *diag)
{
	struct pl_live_session *live = context;
	const struct pl_session_options *options = &live->session->options;
	int err = pl_epochs_note(live->epochs, record);

	live->has_deferred_chains |= record->type == PERF_RECORD_CALLCHAIN_DEFERRED;
	if (record->type == PERF_RECORD_LOST || record->type == PERF_RECORD_LOST_SAMPLES)
		err = err ?: note_loss(live, record, diag);
	if (!err && options->visit)
		err = options->visit(options->context, record, diag);
	return err;
}

/* Returns 0 or an error. */
static int update_timeline(struct pl_live_session *live, struct pl_diag *diag)
{
	struct pl_session *session = live->session;
	int is_new = pl_epochs_advance(live->epochs, pl_live_settled(live->reader), diag);

	session->attachment = pl_epochs_attachment(live->epochs);
	if (is_new < 0)
		return is_new;
	session->timeline.lost_events = live->lost_events;
	session->timeline.lost_samples = live->lost_samples;
	if (is_new)
		live->samples_before = session->tally.samples;
	if (is_new || pl_frames_count(&session->frames) > MAX_KEPT_FRAMES)
		return pl_session_renew_frames(session);
	return 0;
}

static int take_batch(struct pl_live_session *live, struct pl_diag *diag)
{
	struct pl_session *session = live->session;
	int ret = pl_live_next(live->reader, diag);

	if (ret <= 0)
		return ret;
	/* A deferred chain follows its samples, so none that earlier batches held is needed. */
	pl_session_forget_chains(session);
	ret = 0;
	if (live->has_deferred_chains)
		ret = pl_live_visit_held(live->reader, PERF_RECORD_CALLCHAIN_DEFERRED,
					 pl_session_note_chain, session, diag);
	ret = ret ?: update_timeline(live, diag);
	ret = ret ?: pl_session_take_header(session);
	session->has_warned_of_input = false;
	return ret ?: 1;
}

int pl_session_load_live(struct pl_session *session, const struct pl_session_options *options,
			 struct pl_diag *diag)
{
	struct pl_live_session *live = calloc(1, sizeof(*live));
	struct pl_live_options reading = {
		.in_file_order = options->is_unsorted,
		.visit = note_record,
		.context = live,
	};
	int ret;

	if (!live)
		return -ENOMEM;
	session->live = live;
	live->session = session;
	live->sink.take = take_warning;
	live->heard = *diag;
	diag->sink = &live->sink;
	live->reader = pl_live_new(&session->rec, &reading);
	live->epochs = pl_epochs_new(&session->rec, options->jit, PL_EPOCHS_NAMES);
	if (!live->reader || !live->epochs)
		return -ENOMEM;
	pl_epochs_build_in(live->epochs, &session->timeline);
	ret = pl_session_init(session, options);
	ret = ret ?: take_batch(live, diag);
	return min(ret, 0);
}

void pl_session_end_live(struct pl_session *session, struct pl_diag *diag)
{
	struct pl_live_session *live = session->live;

	if (!live)
		return;
	diag->sink = live->heard.sink;
	pl_epochs_free(live->epochs);
	pl_live_free(live->reader);
	pl_pool_free(&live->told);
	free(live);
	session->attachment = NULL;
	session->live = NULL;
}

int pl_session_advance(struct pl_session *session, struct pl_diag *diag)
{
	struct pl_live_session *live = session->live;
	int ret;

	if (!live)
		return 0;
	/* The next timeline may no longer know the processes that these are about. */
	pl_session_warn_of_input(session, diag);
	pl_warn_of_jit_losses(session->attachment, session->tally.samples - live->samples_before,
			      diag);
	live->lost_when_told = live->lost_when_told ?: max(live->lost_events, live->lost_samples);
	ret = take_batch(live, diag);
	/* The sink would take the total for a repeat of the first loss. */
	if (!ret && max(live->lost_events, live->lost_samples) > live->lost_when_told)
		pl_warn_of_lost_records(&session->timeline, &live->heard);
	return ret;
}

// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/cli/hottest.h"
#include "util/cli/session.h"
#include "util/output/report/summary.h"

static int put_summary(struct pl_buffer *text, struct pl_session *session, struct pl_diag *diag)
{
	struct pl_profile_options wanted = {
		.sharing = PL_SHARE_FUNCTION | PL_SHARE_ALL_PROCESSES,
		.events.joins_cores = true,
	};
	const struct pl_profile_event *event;
	const struct pl_hists_plan flat = {};
	PL_SCOPED_PROFILE(profile);
	PL_SCOPED_HISTS(hists);
	int err = pl_sort_order_add(&wanted.sort, PL_LANG_SORT_KEYS, diag);

	err = err ?: pl_profile_build(&profile, session, &wanted, diag);
	err = err ?: pl_profile_first_event(&profile, &event, diag);
	err = err ?: pl_hists_build(&hists, &profile, &flat, diag);
	if (err)
		return err;
	pl_puts(text, "#\n");
	pl_report_put_time_split(text, event);
	pl_report_put_hottest(text, &hists, event->counts_as);
	return pl_buffer_status(text);
}

void pl_show_hottest(const char *path, bool off_cpu, struct pl_diag *diag)
{
	struct pl_session_settings settings = PL_SESSION_DEFAULTS;
	struct pl_session session = {};
	struct pl_diag unheard = {};
	PL_SCOPED_BUFFER(text);
	int err = pl_recording_open(&session.rec, path, true, &unheard);

	settings.filter.narrowing.lang = true;
	settings.off_cpu = off_cpu;
	err = err ?: pl_session_start(&session, &settings, &unheard);
	err = err ?: put_summary(&text, &session, &unheard);
	if (!err)
		fputs(pl_buffer_string(&text), diag->stream);
	pl_session_finish(&session, &settings, err, &unheard);
}

// SPDX-License-Identifier: GPL-2.0-only
#include "util/output/report/report.h"
#include "util/ui/browser.h"
#include "util/ui/loading.h"
#include "util/ui/report.h"

struct browser {
	struct pl_session *session;
	const struct pl_browser_options *options;
	struct pl_diag *diag;
	struct pl_ui ui;
	struct pl_views views;
	bool by_lang;
};

/*
 * The samples are read without --lang, which is then derived from them. Patterns may depend on it,
 * though, as one for "[compiling]" does, and --max-stack must cut only what --lang leaves. With
 * those it stays on, and there is only that one view.
 */
static int load_views(struct browser *browser)
{
	const struct pl_report_options *options = browser->options->report;
	struct pl_session *session = browser->session;
	struct pl_narrowing *narrowing = &session->options.filter->narrowing;
	struct pl_profile_options recorded = {}, by_lang = {};
	bool is_cut = session->options.max_stack != UINT32_MAX;
	struct pl_diag *diag = browser->diag;
	int err;

	browser->by_lang = narrowing->lang;
	narrowing->lang = true;
	err = pl_report_choose_keys(&by_lang, session, options, diag);
	narrowing->lang = false;
	if (browser->by_lang && (pl_narrows(narrowing) || is_cut)) {
		narrowing->lang = true;
		return err ?: pl_views_load(&browser->views, session, &by_lang, NULL, diag);
	}
	err = err ?: pl_report_choose_keys(&recorded, session, options, diag);
	return err ?: pl_views_load(&browser->views, session, &recorded, &by_lang.sort, diag);
}

static void show_warning(struct pl_ui *ui, const char *text)
{
	pl_puts_safe(&ui->warnings, text);
	pl_putc(&ui->warnings, '\n');
	ui->nr_warnings++;
}

static int gather_warnings(struct browser *browser)
{
	struct pl_session *session = browser->session;
	struct pl_diag damage = {};

	if (!session->tally.offered)
		pl_warn(browser->diag, PL_WARN_NO_SAMPLES, "%s: no samples to show",
			session->rec.file.path);
	pl_session_warn(session, browser->diag);
	if (pl_recording_check(&session->rec, &damage))
		show_warning(&browser->ui, damage.error.text);
	pl_vec_for_each(warning, browser->options->warnings)
		show_warning(&browser->ui, warning->text);
	return pl_buffer_status(&browser->ui.warnings);
}

static int load(void *context)
{
	struct browser *browser = context;
	const struct pl_browser_options *options = browser->options;
	int err = options->start(browser->session, options->context, browser->diag);

	err = err ?: load_views(browser);
	pl_progress_clear(browser->diag);
	return err ?: gather_warnings(browser);
}

int pl_browse(struct pl_session *session, const struct pl_browser_options *options,
	      struct pl_diag *diag)
{
	struct browser browser = { .session = session, .options = options, .diag = diag };
	struct pl_ui *ui = &browser.ui;
	/* What -v says while loading must stay on the ordinary screen. */
	int err = diag->verbose ? load(&browser) : 0;

	err = err ?: pl_terminal_open(&ui->terminal, options->report->colour, diag);
	if (!err && !diag->verbose)
		err = pl_show_loading(ui, session->rec.file.path, load, &browser);
	if (!err && browser.views.loaded.stacks.nr)
		err = pl_browse_report(ui, &browser.views, options->report, browser.by_lang);
	pl_terminal_close(ui->terminal);
	pl_views_free(&browser.views);
	pl_buffer_free(&ui->warnings);
	pl_buffer_free(&ui->message);
	return err;
}

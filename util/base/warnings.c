// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/base/warnings.h"

#define WARNING_ROW(name, text) { .warning = PL_WARN_##name, .id = text },

const char *pl_warning_id(enum pl_warning warning)
{
	/* The enum comes from the same list, so each row lies at its own number. */
	static const struct {
		enum pl_warning warning;
		const char *id;
	} rows[] = { PL_WARNINGS(WARNING_ROW) };

	return rows[warning].id;
}

void pl_warn(struct pl_diag *diag, enum pl_warning warning, const char *fmt, ...)
{
	PL_SCOPED_BUFFER(text);
	PL_SCOPED_BUFFER(line);
	va_list args;

	diag->nr_warnings++;
	va_start(args, fmt);
	pl_vprintf(&text, fmt, args);
	va_end(args);
	if (!diag->sink) {
		pl_diag_print(diag, PL_WARNING_PREFIX, pl_buffer_string(&text));
		return;
	}
	pl_puts_safe(&line, pl_buffer_string(&text));
	diag->sink->take(diag->sink, warning,
			 text.failed || line.failed ? "out of memory" : pl_buffer_string(&line));
}

static void keep_warning(struct pl_warning_sink *sink, enum pl_warning warning, const char *text)
{
	struct pl_warning_list *list = (struct pl_warning_list *)sink;
	struct pl_kept_warning kept = { .id = warning, .text = strdup(text) };

	if (kept.text && !pl_vec_push(list, kept))
		return;
	/* It had better come at the wrong time than never. */
	free(kept.text);
	pl_diag_print(list->diag, PL_WARNING_PREFIX, text);
}

void pl_hold_warnings(struct pl_diag *diag, struct pl_warning_list *list)
{
	list->sink.take = keep_warning;
	list->diag = diag;
	diag->sink = &list->sink;
}

void pl_release_warnings(struct pl_warning_list *list)
{
	struct pl_diag *diag = list->diag;

	if (!diag)
		return;
	pl_vec_for_each(warning, list)
		pl_diag_print(diag, PL_WARNING_PREFIX, warning->text);
	diag->sink = NULL;
	list->diag = NULL;
}

void pl_warning_list_free(struct pl_warning_list *list)
{
	pl_vec_for_each(warning, list)
		free(warning->text);
	pl_vec_free(list);
}

// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/base/warnings.h"

#define WARNING_ID(name, id) [PL_WARN_##name] = id,

const char *pl_warning_id(enum pl_warning warning)
{
	static const char *const ids[] = { PL_WARNINGS(WARNING_ID) };

	return ids[warning];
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

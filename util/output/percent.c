// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/percent.h"

int pl_percent_parse(double *percent, const char *text, size_t size, struct pl_diag *diag)
{
	char *end;

	*percent = strtod(text, &end);
	if (end == text || end + (*end == '%') != text + size ||
	    !(*percent >= 0 && *percent <= 100))
		return pl_fail_usage(diag, "'%.*s' is not a percentage from 0 to 100", (int)size,
				     text);
	return 0;
}

bool pl_put_percent_colour(struct pl_buffer *out, double percent)
{
	if (percent <= 0.5)
		return false;
	pl_puts(out, percent >= 5 ? "\033[31m" : "\033[32m");
	return true;
}

void pl_put_percent(struct pl_buffer *out, double percent, int width, bool colour)
{
	colour = colour && pl_put_percent_colour(out, percent);
	pl_printf(out, "%*.2f%%", max(width - 1, 0), percent);
	if (colour)
		pl_puts(out, PL_COLOUR_END);
}

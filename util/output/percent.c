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
	if (percent <= PL_WARM_PERCENT)
		return false;
	pl_puts(out, percent >= PL_HOT_PERCENT ? "\033[31m" : "\033[32m");
	return true;
}

/* As "%*.2f", which is slow. Only a value that is nearly halfway needs its exact rounding. */
static void put_hundredths(struct pl_buffer *out, double value, int width)
{
	u64 rounded = value >= 0 && value < 1e6 ? 100 * value + 0.5 : 0;
	double error = 100 * value - rounded;

	if (!(error > -0.499 && error < 0.499)) {
		pl_printf(out, "%*.2f", width, value);
		return;
	}
	pl_put_dec(out, rounded / 100, max(width - 3, 0), ' ');
	pl_putc(out, '.');
	pl_put_dec(out, rounded % 100, 2, '0');
}

void pl_put_percent(struct pl_buffer *out, double percent, int width, bool colour)
{
	colour = colour && pl_put_percent_colour(out, percent);
	put_hundredths(out, percent, max(width - 1, 0));
	pl_putc(out, '%');
	if (colour)
		pl_puts(out, PL_COLOUR_END);
}

void pl_put_rough_count(struct pl_buffer *out, u64 count)
{
	static const char units[] = { ' ', 'K', 'M', 'G' };
	size_t unit = 0;
	u64 divisor = 1;

	for (; count > 1000 * divisor && unit + 1 < ARRAY_SIZE(units); unit++)
		divisor *= 1000;
	pl_printf(out, "%" PRIu64 "%c", count / divisor, units[unit]);
}

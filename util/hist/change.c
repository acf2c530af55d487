// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "util/hist/change.h"

#define FALSE_ALARMS	0.01
#define MIN_SAMPLES	12
#define MIN_DRIFT	1.05
#define MAX_DRIFT	1.15

bool pl_change_is_testable(struct pl_change change)
{
	return change.old.count + change.new.count >= MIN_SAMPLES;
}

static struct pl_change reversed(struct pl_change change)
{
	return (struct pl_change){ .old = change.new, .new = change.old };
}

/* By what factor all but @part grew, plus one standard error. */
static double find_drift(struct pl_change part, struct pl_change whole)
{
	double old_count = (double)(whole.old.count - part.old.count);
	double new_count = (double)(whole.new.count - part.new.count);
	double old = (double)(whole.old.period - part.old.period);
	double new = (double)(whole.new.period - part.new.period);
	double drift;

	if (old <= 0 || old_count <= 0 || new_count <= 0)
		return MAX_DRIFT;
	drift = new / old * (1 + sqrt(1 / old_count + 1 / new_count));
	return fmin(fmax(drift, MIN_DRIFT), MAX_DRIFT);
}

/* What one sample of @part weighs. If it has none, those of the @whole tell. */
static double sample_period(struct pl_weight part, struct pl_weight whole)
{
	if (!part.count)
		part = whole;
	return (double)part.period / (double)max(part.count, 1);
}

static double p_value_of_growth(struct pl_change part, struct pl_change whole)
{
	double drift = find_drift(part, whole);
	double expected = (double)part.old.period * drift, found = (double)part.new.period;
	double periods = sample_period(part.old, whole.old) * drift +
			 sample_period(part.new, whole.new);
	double variance = (expected + found) / 2 * periods;

	if (found <= expected || variance <= 0)
		return 1;
	return erfc((found - expected) / sqrt(2 * variance));
}

double pl_change_p_value(struct pl_change part, struct pl_change whole)
{
	if (!pl_change_is_testable(part))
		return 1;
	if (pl_change_amount(part) < 0)
		return p_value_of_growth(reversed(part), reversed(whole));
	return p_value_of_growth(part, whole);
}

bool pl_is_significant(double p_value, size_t nr_tested)
{
	return p_value * (double)max(nr_tested, 1) < FALSE_ALARMS;
}

// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "util/cli/itrace.h"

#define MAX_BRANCHES 1024

/* perf takes these too. They are for other kinds of trace, and ask nothing of this one. */
static const char foreign_letters[] = "xwpoIedgGLsqAZTy";

static u32 events_of(char letter)
{
	switch (letter) {
	case 'f':
		return 1 << PL_ITRACE_L1D_MISS | 1 << PL_ITRACE_L1D_ACCESS;
	case 'm':
		return 1 << PL_ITRACE_LLC_MISS | 1 << PL_ITRACE_LLC_ACCESS;
	case 't':
		return 1 << PL_ITRACE_TLB_MISS | 1 << PL_ITRACE_TLB_ACCESS;
	case 'b':
	case 'c':
	case 'r':
		return 1 << PL_ITRACE_BRANCH_MISS;
	case 'a':
		return 1 << PL_ITRACE_REMOTE_ACCESS;
	case 'M':
		return 1 << PL_ITRACE_MEMORY;
	case 'i':
		return 1 << PL_ITRACE_INSTRUCTIONS;
	default:
		return 0;
	}
}

static bool take_number(const char **pos, u64 *number)
{
	char *end;

	*pos += strspn(*pos, " ,");
	if (!isdigit((u8)**pos))
		return false;
	*number = strtoull(*pos, &end, 10);
	*pos = end + strspn(end, " ,");
	return true;
}

/* Steps over a period's unit; false if that is one of time. */
static bool take_unit(const char **pos)
{
	const char *unit = *pos;
	bool is_seconds = *unit && strchr("mun", *unit) && unit[1] == 's';

	*pos += is_seconds ? 2 : *unit == 'i' || *unit == 't';
	return !is_seconds && *unit != 't';
}

static int take_letter(struct pl_itrace *itrace, const char **pos, struct pl_diag *diag)
{
	char letter = *(*pos)++;
	u64 number = 0;

	itrace->events |= events_of(letter);
	if (letter == 'i' && take_number(pos, &number)) {
		/* A period of zero is every record, in any unit. */
		itrace->period_is_time = !take_unit(pos) && number;
		itrace->period = number ?: 1;
	} else if (letter == 'l') {
		if (!take_number(pos, &number))
			number = MAX_BRANCHES;
		if (!number || number > MAX_BRANCHES)
			return pl_fail_usage(diag, "the size after 'l' must be from 1 to %d",
					     MAX_BRANCHES);
		itrace->nr_branches = number;
	} else if (strchr(foreign_letters, letter)) {
		if (take_number(pos, &number) && letter == 'y')
			take_unit(pos);
		while ((**pos == '+' || **pos == '-') && islower((u8)(*pos)[1]))
			*pos += 2;
	} else if (!events_of(letter) && letter != ' ' && letter != ',') {
		return pl_fail_usage(diag,
				     "'%c' is no kind of sample; choose among f, m, t, b, a, M, i and l",
				     letter);
	}
	return 0;
}

int pl_parse_itrace(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	struct pl_itrace *itrace = value;
	int err = 0;

	*itrace = (struct pl_itrace){ .is_set = text || negated, .period = 1 };
	while (!err && text && *text)
		err = take_letter(itrace, &text, diag);

	/* Stacks are for tools that want every branch, not only the mispredicted ones. */
	if (itrace->nr_branches && (itrace->events & 1 << PL_ITRACE_BRANCH_MISS))
		itrace->events ^= 1 << PL_ITRACE_BRANCH_MISS | 1 << PL_ITRACE_BRANCH;
	return err;
}

static int parse_injection(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	struct pl_itrace_injection *injection = value;

	injection->is_wanted = !negated;
	return pl_parse_itrace(&injection->itrace, text, negated, diag);
}

#define PL_SETTINGS struct pl_itrace_injection

const struct pl_option pl_itrace_injection_options[] = {
	OPT_CALLBACK(0, "itrace", itrace, "opts",
		     "replace an Arm SPE trace by samples: f m t b a M i[period] l[size]",
		     parse_injection, .argument = PL_ARGUMENT_ATTACHED),
	OPT_FLAG(0, "strip", strip, "with --itrace: keep no other samples"),
	OPT_END()
};

// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <strings.h>

#include "util/cli/mem.h"

static int kind_of_word(const char *text, size_t size)
{
	static const char *const words[PL_NR_OP_KINDS] = {
		[PL_OP_OTHER]	= "other",
		[PL_OP_LOAD]	= "load",
		[PL_OP_STORE]	= "store",
		[PL_OP_BRANCH]	= "branch",
	};

	for (int kind = 0; kind < PL_NR_OP_KINDS; kind++) {
		if (strlen(words[kind]) == size && !strncasecmp(words[kind], text, size))
			return kind;
	}
	return -1;
}

int pl_parse_op_kinds(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	unsigned int *kinds = value;

	*kinds = 0;
	do {
		size_t size = strcspn(text, ", ");
		int kind = kind_of_word(text, size);

		if (kind < 0)
			return pl_fail_usage(diag,
					     "'%.*s' is no kind of operation; choose among load, store, branch and other",
					     (int)size, text);
		*kinds |= 1U << kind;
		text += size + strspn(text + size, ", ");
	} while (*text);
	return 0;
}

static bool take_address(const char **text, u64 *address)
{
	char *end;

	if (strncasecmp(*text, "0x", 2) || !isxdigit((u8)(*text)[2]))
		return false;
	errno = 0;
	*address = strtoull(*text, &end, 16);
	*text = end;
	return !errno;
}

static int add_addresses(struct pl_ranges *addresses, const char *item, struct pl_diag *diag)
{
	const char *text = item;
	struct pl_range range = {};
	bool is_sound = take_address(&text, &range.first);

	range.last = range.first;
	if (is_sound && *text == '-') {
		text++;
		is_sound = take_address(&text, &range.last);
	}
	if (!is_sound || *text || range.last < range.first)
		return pl_fail_usage(diag, "'%s' is neither an address nor a range such as 0x1000-0x103f",
				     item);
	return pl_vec_push(addresses, range);
}

/* No variable's name starts with a digit, so the addresses can be taken out of a list of names. */
static int parse_data(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	struct pl_mem_filter *filter = value;
	int err = pl_names_parse(&filter->variables, text, diag);
	size_t nr_kept = 0;

	pl_vec_for_each(item, &filter->variables) {
		if (!isdigit((u8)**item)) {
			filter->variables.at[nr_kept++] = *item;
			continue;
		}
		err = err ?: add_addresses(&filter->addresses, *item, diag);
		free(*item);
	}
	filter->variables.nr = nr_kept;
	return err;
}

#define PL_SETTINGS struct pl_mem_filter

const struct pl_option pl_mem_filter_options[] = {
	OPT_CALLBACK('t', "type", kinds, "type,...", "only these operations: load, store, branch, other",
		     pl_parse_op_kinds),
	{
		.kind = PL_OPTION_CALLBACK, .name = "data", .value_name = "data,...",
		.help = "only accesses to these variables, addresses or ranges (0x10-0x1f)",
		.parse = parse_data,
	},
	OPT_END()
};

static bool abbreviates(const char *word, const char *name)
{
	return strlen(word) >= 3 && pl_starts_with(name, word);
}

int pl_expect_report(const char *command, int nr_operands, const char **operands,
		     struct pl_diag *diag)
{
	if (nr_operands && abbreviates(operands[0], "report"))
		return 0;
	if (nr_operands && abbreviates(operands[0], "record"))
		return pl_fail_refused(diag,
				       "perf's command '%s record' is not in perf-lite; run 'perf %s record', then 'perf-lite %s report'",
				       command, command, command);
	return pl_fail_usage(diag, "give the word 'report' after '%s'; see 'perf-lite %s -h'",
			     command, command);
}

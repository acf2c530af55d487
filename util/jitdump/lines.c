// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "util/base/cursor.h"
#include "util/jitdump/lines.h"

/* node writes some file names from freed memory, where the allocator has put two words. */
#define GARBAGE_SIZE	16
/* How far outside its code a line address can be and still look like one. */
#define ADDRESS_SLACK	0x10000
/* A path may hold spaces, so it could start after any of the name's; try this many. */
#define MAX_SPACES	16

struct parser {
	struct pl_cursor in;	/* at a file name */
	const struct pl_jit_code *code;
	struct pl_bytes stem;	/* the function's name, less the ":line:column" at its end */
	bool is_last;
};

static struct pl_bytes find_stem(const char *name)
{
	size_t whole = strlen(name), size = whole;

	/* node 18 writes the line alone; later versions add the column. */
	for (int numbers = 0; numbers < 2; numbers++) {
		size_t digits = size;

		while (digits && isdigit((u8)name[digits - 1]))
			digits--;
		if (digits == size || !digits || name[digits - 1] != ':')
			break;
		size = digits - 1;
	}
	return (struct pl_bytes){ (const u8 *)name, size < whole ? size : 0 };
}

/* Whether a name of @size bytes would be followed by its NUL and then by what should follow. */
static bool ends_well(const struct parser *parser, size_t size)
{
	struct pl_cursor in = parser->in;

	if (!pl_get_bytes(&in, size) || pl_get8(&in) || in.failed)
		return false;
	if (parser->is_last)
		return pl_cursor_left(&in) < 8 || !pl_get64(&in);
	return pl_get64(&in) - parser->code->addr + ADDRESS_SLACK <
	       parser->code->size + 2 * ADDRESS_SLACK;
}

static bool has_control_bytes(struct pl_bytes name)
{
	for (size_t i = 0; i < name.size; i++) {
		if (name.data[i] < ' ')
			return true;
	}
	return false;
}

/* The end of the function's own path that has the entry's length and its sound bytes. */
static bool find_own_path(const struct parser *parser, struct pl_bytes *name)
{
	const u8 *start = parser->stem.data, *end = start + parser->stem.size;

	for (int tries = 0; tries < MAX_SPACES && start < end; tries++) {
		size_t size;

		start = memchr(start, ' ', end - start);
		if (!start)
			break;
		size = end - ++start;
		if (size && ends_well(parser, size) &&
		    (size <= GARBAGE_SIZE || !memcmp(start + GARBAGE_SIZE,
						     parser->in.pos + GARBAGE_SIZE,
						     size - GARBAGE_SIZE))) {
			*name = (struct pl_bytes){ .data = start, .size = size };
			return true;
		}
	}
	return false;
}

/* Steps over a file name. Returns whether it had to be mended. */
static bool take_name(struct parser *parser, struct pl_bytes *name)
{
	const char *text = (const char *)parser->in.pos;
	size_t left = pl_cursor_left(&parser->in), size = strnlen(text, left);
	bool mended = false;

	*name = (struct pl_bytes){ .data = parser->in.pos, .size = size };
	if (parser->stem.size && size < GARBAGE_SIZE &&
	    (has_control_bytes(*name) || !ends_well(parser, size))) {
		size_t sound = left > GARBAGE_SIZE ?
			       strnlen(text + GARBAGE_SIZE, left - GARBAGE_SIZE) : 0;

		if (find_own_path(parser, name)) {
			size = name->size;
			mended = true;
		} else if (ends_well(parser, GARBAGE_SIZE + sound)) {
			/* The row names another file, of which only the end is left. */
			*name = (struct pl_bytes){ parser->in.pos + GARBAGE_SIZE, sound };
			size = GARBAGE_SIZE + sound;
			mended = true;
		}
	}
	pl_get_bytes(&parser->in, size + 1);
	return mended;
}

static bool is_same_file(struct pl_bytes name, const char *previous)
{
	if (!name.size || (name.size == 1 && name.data[0] == (u8)JITDUMP_SAME_FILE[0]))
		return true;
	return !strncmp(previous, (const char *)name.data, name.size) && !previous[name.size];
}

int pl_jit_lines_parse(struct pl_jit_lines *lines, const struct pl_jit_record *record,
		       struct pl_bytes body, bool swap, const struct pl_jit_code *code,
		       struct pl_findings *findings)
{
	struct parser parser = {
		.in = pl_cursor_over(body.data, body.size, swap),
		.code = code,
		.stem = find_stem(code->name),
	};
	struct pl_jit_line row = { .file = "" };
	bool mended = false;

	lines->rows.nr = 0;
	for (u64 left = record->debug_info.nr_entry; left; left--) {
		const u8 *entry = pl_get_bytes(&parser.in, sizeof(struct jitdump_wire_line));
		struct pl_bytes name;

		parser.is_last = left == 1;
		mended |= take_name(&parser, &name);
		if (parser.in.failed) {
			pl_findings_add(findings, PL_FINDING_BAD_LINES, record->offset);
			break;
		}
		row.addr = pl_load64(entry + offsetof(struct jitdump_wire_line, addr), swap);
		row.line = pl_load32(entry + offsetof(struct jitdump_wire_line, line), swap);
		row.discrim = pl_load32(entry + offsetof(struct jitdump_wire_line, discrim), swap);
		if (!is_same_file(name, row.file))
			row.file = pl_pool_string(&lines->strings, name.data, name.size);
		if (!row.file || pl_vec_push(&lines->rows, row))
			return -ENOMEM;
	}
	if (mended)
		pl_findings_add(findings, PL_FINDING_GARBAGE_NAMES, record->offset);
	return 0;
}

void pl_jit_lines_vote(const struct pl_jit_lines *lines, const struct pl_jit_code *code,
		       struct pl_bias_votes *votes)
{
	s64 lowest = INT64_MAX, highest = INT64_MIN;

	/* Line 0 ends a table, and may lie anywhere past the code. */
	pl_vec_for_each(row, &lines->rows) {
		s64 offset = row->addr - code->addr;

		if (row->line) {
			lowest = min(lowest, offset);
			highest = max(highest, offset);
		}
	}
	if (lowest < PL_JIT_LINE_BIAS)
		votes->exact++;
	else if (highest > (s64)code->size && highest <= (s64)code->size + PL_JIT_LINE_BIAS)
		votes->biased++;
	else if (lowest == PL_JIT_LINE_BIAS &&
		 pl_vec_last(&lines->rows)->addr != code->addr + code->size)
		votes->likely++;
	else if (lowest != INT64_MAX)
		votes->silent++;
}

s64 pl_bias_proven(const struct pl_bias_votes *votes, s64 otherwise)
{
	if (votes->exact == votes->biased)
		return otherwise;
	return votes->biased > votes->exact ? PL_JIT_LINE_BIAS : 0;
}

s64 pl_bias_elected(const struct pl_bias_votes *votes)
{
	bool likely = !votes->exact && votes->likely > votes->silent;

	return pl_bias_proven(votes, likely ? PL_JIT_LINE_BIAS : 0);
}

static int sort_rows(struct pl_jit_lines *lines)
{
	struct pl_jit_line *rows = lines->rows.at, *copy __autofree = NULL;
	struct pl_keyed *order __autofree = NULL;
	size_t nr = lines->rows.nr, sorted = 1;

	while (sorted < nr && rows[sorted - 1].addr <= rows[sorted].addr)
		sorted++;
	if (sorted >= nr)
		return 0;
	copy = reallocarray(NULL, nr, sizeof(*copy));
	order = reallocarray(NULL, nr, sizeof(*order));
	if (!copy || !order)
		return -ENOMEM;
	memcpy(copy, rows, nr * sizeof(*copy));
	for (size_t i = 0; i < nr; i++)
		order[i] = (struct pl_keyed){ .key = rows[i].addr, .value = i };
	if (pl_sort_keyed(order, nr))
		return -ENOMEM;
	for (size_t i = 0; i < nr; i++)
		rows[i] = copy[order[i].value];
	return 0;
}

int pl_jit_lines_settle(struct pl_jit_lines *lines, const struct pl_jit_code *code, s64 bias)
{
	struct pl_jit_line *rows = lines->rows.at;
	size_t kept = 0;

	if (sort_rows(lines))
		return -ENOMEM;
	for (size_t i = 0; i < lines->rows.nr; i++) {
		struct pl_jit_line row = rows[i];
		s64 offset = row.addr - code->addr - bias;

		if (offset >= (s64)code->size || offset < -ADDRESS_SLACK)
			continue;
		/* An entry that starts before the code still covers its first bytes. */
		row.addr = max(offset, 0);
		if (kept && rows[kept - 1].addr == row.addr)
			kept--;
		rows[kept++] = row;
	}
	lines->rows.nr = kept;
	return 0;
}

const struct pl_jit_line *pl_jit_lines_find(const struct pl_jit_lines *lines, u64 offset)
{
	size_t after = pl_bisect(i, lines->rows.nr, lines->rows.at[i].addr > offset);

	return after && lines->rows.at[after - 1].line ? &lines->rows.at[after - 1] : NULL;
}

void pl_jit_lines_free(struct pl_jit_lines *lines)
{
	pl_vec_free(&lines->rows);
	pl_pool_free(&lines->strings);
}

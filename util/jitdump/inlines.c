// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/cursor.h"
#include "util/jitdump/inlines.h"

#define wire_field(type, bytes, field, swap) pl_load32((bytes) + offsetof(type, field), swap)
#define range_field(bytes, field, swap)	   wire_field(struct jitdump_wire_range, bytes, field, swap)
#define site_field(bytes, field, swap)	wire_field(struct jitdump_wire_position, bytes, field, swap)

/* The functions here return -EBADMSG for a record that contradicts itself. */
struct parser {
	const struct jitdump_wire_inlines *counts;
	struct pl_jit_inlines *inlines;
	bool swap;
	PL_VEC(const char *) strings;
};

static const u8 *take_array(struct pl_cursor *in, u64 nr, size_t size)
{
	return pl_get_bytes(in, nr <= pl_cursor_left(in) ? nr * size : UINT64_MAX);
}

static int parse_strings(struct parser *parser, struct pl_cursor *in, struct pl_pool *pool)
{
	for (u64 i = 0; !in->failed && i < parser->counts->nr_strings; i++) {
		const char *text = pl_get_string(in);

		text = pl_pool_string(pool, text, strlen(text));
		if (!text || pl_vec_push(&parser->strings, text))
			return -ENOMEM;
	}
	return in->failed ? -EBADMSG : 0;
}

static int parse_sites(struct parser *parser, const u8 *bytes)
{
	s64 nr_sites = parser->counts->nr_positions, nr_strings = parser->strings.nr;

	for (s64 i = 0; i < nr_sites; i++, bytes += sizeof(struct jitdump_wire_position)) {
		u32 function = site_field(bytes, function, parser->swap);
		s32 file = site_field(bytes, file, parser->swap);
		struct pl_jit_site site = {
			.caller = site_field(bytes, caller, parser->swap),
			.line = site_field(bytes, line, parser->swap),
			.column = site_field(bytes, column, parser->swap),
		};

		if (site.caller < -1 || site.caller >= nr_sites || function >= nr_strings ||
		    file < -1 || file >= nr_strings)
			return -EBADMSG;
		site.function = parser->strings.at[function];
		site.file = file < 0 ? NULL : parser->strings.at[file];
		if (pl_vec_push(&parser->inlines->sites, site))
			return -ENOMEM;
	}
	return 0;
}

static int parse_ranges(struct parser *parser, const u8 *bytes)
{
	for (u64 i = 0; i < parser->counts->nr_ranges; i++) {
		struct pl_keyed range = {
			.key = range_field(bytes, offset, parser->swap),
			.value = range_field(bytes, position, parser->swap),
		};

		if (range.value >= parser->inlines->sites.nr)
			return -EBADMSG;
		if (pl_vec_push(&parser->inlines->ranges, range))
			return -ENOMEM;
		bytes += sizeof(struct jitdump_wire_range);
	}
	return 0;
}

/* The limit also catches a chain that runs in a circle. */
static bool chain_ends(const struct pl_jit_inlines *inlines, const struct pl_jit_site *site)
{
	for (int depth = 1; site->caller >= 0; depth++) {
		if (depth == PL_MAX_JIT_INLINE_DEPTH || (size_t)site->caller >= inlines->sites.nr)
			return false;
		site = pl_jit_site_caller(inlines, site);
	}
	return true;
}

bool pl_jit_inlines_have_valid_callers(const struct pl_jit_inlines *inlines)
{
	pl_vec_for_each(site, &inlines->sites) {
		if (!chain_ends(inlines, site))
			return false;
	}
	return true;
}

int pl_jit_inlines_parse(struct pl_jit_inlines *inlines, const struct pl_jit_record *record,
			 struct pl_bytes body, bool swap, struct pl_pool *strings,
			 struct pl_findings *findings)
{
	struct parser parser = { .counts = &record->inlines, .inlines = inlines, .swap = swap };
	struct pl_cursor in = pl_cursor_over(body.data, body.size, swap);
	const u8 *ranges, *sites;
	int err;

	pl_jit_inlines_clear(inlines);
	ranges = take_array(&in, record->inlines.nr_ranges, sizeof(struct jitdump_wire_range));
	sites = take_array(&in, record->inlines.nr_positions, sizeof(struct jitdump_wire_position));
	err = ranges && sites ? parse_strings(&parser, &in, strings) : -EBADMSG;
	err = err ?: parse_sites(&parser, sites);
	err = err ?: parse_ranges(&parser, ranges);
	if (!err && !pl_jit_inlines_have_valid_callers(inlines))
		err = -EBADMSG;
	pl_vec_free(&parser.strings);
	if (err)
		pl_jit_inlines_clear(inlines);
	if (err != -EBADMSG)
		return err;
	pl_findings_add(findings, PL_FINDING_BAD_INLINES, record->offset);
	return 0;
}

static bool has_lines(const struct pl_jit_inlines *inlines)
{
	pl_vec_for_each(range, &inlines->ranges) {
		if (inlines->sites.at[range->value].line)
			return true;
	}
	return false;
}

int pl_jit_inlines_settle(struct pl_jit_inlines *inlines, u64 size, struct pl_jit_lines *lines)
{
	size_t kept = 0;

	if (!inlines->ranges.nr)
		return 0;
	if (pl_sort_keyed(inlines->ranges.at, inlines->ranges.nr))
		return -ENOMEM;
	pl_vec_for_each(range, &inlines->ranges) {
		if (range->key >= size)
			break;
		if (kept && inlines->ranges.at[kept - 1].key == range->key)
			kept--;
		inlines->ranges.at[kept++] = *range;
	}
	inlines->ranges.nr = kept;
	if (!has_lines(inlines))
		return 0;

	lines->rows.nr = 0;
	pl_vec_for_each(range, &inlines->ranges) {
		const struct pl_jit_site *site = &inlines->sites.at[range->value];
		struct pl_jit_line row = {
			.addr = range->key,
			.line = site->line,
			.discrim = site->column,
			.file = site->file ?: "",
		};

		if (pl_vec_push(&lines->rows, row))
			return -ENOMEM;
	}
	return 0;
}

const struct pl_jit_site *pl_jit_inlines_find(const struct pl_jit_inlines *inlines, u64 offset)
{
	size_t after = pl_bisect(i, inlines->ranges.nr, inlines->ranges.at[i].key > offset);

	return after ? &inlines->sites.at[inlines->ranges.at[after - 1].value] : NULL;
}

void pl_jit_inlines_free(struct pl_jit_inlines *inlines)
{
	pl_vec_free(&inlines->ranges);
	pl_vec_free(&inlines->sites);
}

// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/annotate/brief.h"
#include "util/output/annotate/code-lines.h"
#include "util/output/annotate/source-sums.h"

/* How many lines without code are shown on each side of one that has some. */
#define SOURCE_CONTEXT 4

struct source_list {
	struct pl_code_lines *lines;
	const struct pl_listing *listing;
	struct pl_lister *lister;
	struct pl_code_line last;	/* of those that have code */
};

int pl_list_instructions(struct pl_code_lines *lines, const struct pl_listing *listing,
			 bool with_source)
{
	const struct pl_listed *last = NULL;
	int err = 0;

	lines->nr = 0;
	for (size_t i = 0; !err && i < listing->instructions.nr; i++) {
		const struct pl_listed *listed = &listing->instructions.at[i];
		struct pl_code_line line = { .listed = listed, .file = listed->file };

		if (listed->is_folded) {
			line.kind = PL_LINE_FOLD;
			line.number = pl_listing_count_folded(listing, i);
			i += line.number - 1;
			last = NULL;
			err = pl_vec_push(lines, line);
			continue;
		}
		line.number = listed->line;
		line.kind = PL_LINE_PLACE;
		if (with_source && listed->file && !(last && pl_listed_share_line(last, listed)))
			err = pl_vec_push(lines, line);
		last = listed;
		line.kind = PL_LINE_INSTRUCTION;
		line.self = listed->self;
		line.calls = listed->calls;
		err = err ?: pl_vec_push(lines, line);
	}
	return err;
}

static int add_plain_source(struct pl_code_lines *lines, const char *file, u64 first, u64 end)
{
	for (u64 number = first; number < end; number++) {
		struct pl_code_line line = { .kind = PL_LINE_SOURCE, .file = file,
					     .number = number };

		if (pl_vec_push(lines, line))
			return -ENOMEM;
	}
	return 0;
}

/* Adds the context after the last line that has code, as far as its file goes. */
static int add_source_after(struct source_list *list)
{
	const struct pl_code_line *last = &list->last;
	u32 next = last->number + 1, end = next;

	for (; !last->is_missing && end - next < SOURCE_CONTEXT; end++) {
		int ret = pl_has_source_line(list->lister, list->listing, last->file, end);

		if (ret < 0)
			return ret;
		if (!ret)
			break;
	}
	return add_plain_source(list->lines, last->file, next, end);
}

/* Adds what lies between the last line that has code and @line. */
static int add_source_before(struct source_list *list, const struct pl_code_line *line)
{
	bool is_same_file = list->last.file == line->file;
	u64 first = max(pl_sub_saturating(line->number, SOURCE_CONTEXT), 1);
	u64 next = (u64)list->last.number + 1;
	struct pl_code_line mark = {
		.kind = is_same_file ? PL_LINE_GAP : PL_LINE_FILE,
		.file = line->file,
	};
	int err;

	if (is_same_file && line->is_missing)
		return add_source_after(list);
	if (is_same_file && first <= next + SOURCE_CONTEXT + 1)
		return add_plain_source(list->lines, line->file, next, line->number);
	err = add_source_after(list);
	if (line->file)
		err = err ?: pl_vec_push(list->lines, mark);
	if (err || line->is_missing)
		return err;
	return add_plain_source(list->lines, line->file, first, line->number);
}

int pl_list_source(struct pl_code_lines *lines, const struct pl_listing *listing,
		   struct pl_lister *lister)
{
	struct pl_source_sums sums __cleanup(pl_free_pointer) = {};
	struct source_list list = {
		.lines = lines,
		.listing = listing,
		.lister = lister,
		.last.is_missing = true,
	};

	lines->nr = 0;
	if (pl_source_sums_add_up(&sums, listing))
		return -ENOMEM;
	pl_vec_for_each(sum, &sums) {
		int ret = sum->file ? pl_has_source_line(lister, listing, sum->file, sum->line) : 0;
		struct pl_code_line line = {
			.kind = PL_LINE_SOURCE,
			.listed = sum->hottest,
			.file = sum->file,
			.number = sum->line,
			.is_missing = !ret,
			.self = sum->self,
			.calls = sum->calls,
		};

		if (ret < 0)
			return ret;
		/* A line that has neither text nor samples would say nothing. */
		if (line.is_missing && !sum->self.count && !sum->calls.count)
			continue;
		if (add_source_before(&list, &line) || pl_vec_push(lines, line))
			return -ENOMEM;
		list.last = line;
	}
	return add_source_after(&list);
}

size_t pl_find_code_line(const struct pl_code_lines *lines, const struct pl_listed *listed)
{
	size_t found = 0;

	for (size_t i = 0; i < lines->nr; i++) {
		const struct pl_code_line *line = &lines->at[i];

		if (!line->listed)
			continue;
		if (line->kind == PL_LINE_SOURCE ? pl_listed_share_line(line->listed, listed) :
						   line->listed <= listed)
			found = i;
	}
	return found;
}

int pl_put_code_line(struct pl_buffer *out, const struct pl_code_line *line,
		     const struct pl_listing *listing, struct pl_lister *lister, bool is_brief)
{
	switch (line->kind) {
	case PL_LINE_INSTRUCTION:
		if (is_brief)
			pl_put_brief_instruction(out, line->listed, listing->address);
		else
			pl_put_expanded(out, line->listed->text, strlen(line->listed->text));
		break;
	case PL_LINE_PLACE:
		pl_puts_safe(out, pl_basename(line->file));
		pl_printf(out, ":%u  ", line->number);
		return pl_put_source_line(out, lister, listing, line->file, line->number, false);
	case PL_LINE_SOURCE:
		if (!line->is_missing)
			return pl_put_source_line(out, lister, listing, line->file, line->number,
						  true);
		if (line->file) {
			pl_puts_safe(out, pl_basename(line->file));
			pl_puts(out, " was not found, or lacks this line");
		} else {
			pl_puts(out, "(instructions that have no source line)");
		}
		break;
	case PL_LINE_FOLD:
		pl_printf(out, "... %u instructions without samples", line->number);
		break;
	case PL_LINE_FILE:
		pl_puts_safe(out, line->file);
		break;
	case PL_LINE_GAP:
	default:
		pl_puts(out, "...");
	}
	return pl_buffer_status(out);
}

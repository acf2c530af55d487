// SPDX-License-Identifier: GPL-2.0-only
/* perf-PID.map: a line of "START SIZE NAME" for each function, without times or code. */
#include <ctype.h>
#include <strings.h>

#include "util/base/text.h"
#include "util/jitdump/internal.h"

#define MAX_LINE	(1 << 20)
#define BLOCK_SIZE	(128 * 1024)
/* No code lies in the first page, so "add 5 items" is the rest of a name. */
#define LOWEST_ADDRESS	0x1000
/* Fewer NULs in a row than this mean a binary file or UTF-16, and not a zeroed stretch. */
#define MIN_ZEROES	8

struct parser {
	struct pl_jit_source *source;
	struct pl_function function;	/* waits for more of its name, if it has a size */
	struct pl_buffer name;
	bool is_named;			/* whether the line before was part of a function */
	u64 nr_zeroes, zeroes_offset;	/* of the run of NULs that the text so far ends in */
};

static void trim(struct pl_bytes *text)
{
	while (text->size && isspace(text->data[0])) {
		text->data++;
		text->size--;
	}
	while (text->size && isspace(text->data[text->size - 1]))
		text->size--;
}

/* A whole word in hexadecimal, with or without 0x, and the space after it. */
static bool take_number(struct pl_bytes *text, u64 *value)
{
	const u8 *at = text->data, *end = at + text->size, *digits;

	if (text->size > 2 && at[0] == '0' && tolower(at[1]) == 'x')
		at += 2;
	for (*value = 0, digits = at; at < end && isxdigit(*at) && !(*value >> 60); at++)
		*value = *value << 4 | (*at <= '9' ? *at - '0' : (*at | 0x20) - 'a' + 10);
	if (at == digits || (at < end && !isspace(*at)))
		return false;
	*text = (struct pl_bytes){ .data = at, .size = end - at };
	trim(text);
	return true;
}

static int finish_function(struct parser *parser)
{
	struct pl_jit_source *source = parser->source;
	struct pl_function function = parser->function;
	long number;

	parser->function.size = 0;
	parser->is_named = false;
	if (!function.size)
		return 0;
	if (parser->name.failed)
		return -ENOMEM;
	number = pl_pool_add(&source->names, parser->name.data, parser->name.size);
	function.load = number;
	return number < 0 ? number : pl_vec_push(&source->functions, function);
}

static int parse_line(struct parser *parser, struct pl_bytes line, u64 offset)
{
	struct pl_findings *findings = &parser->source->findings;
	struct pl_bytes rest;
	bool has_address;
	u64 addr, size;
	int err;

	trim(&line);
	if (!line.size || (line.data[0] == '#' && (line.size == 1 || line.data[1] == ' ')))
		return 0;
	rest = line;
	has_address = take_number(&rest, &addr) && addr >= LOWEST_ADDRESS;
	if (!has_address && parser->is_named && parser->name.size < MAX_LINE) {
		pl_findings_add(findings, PL_FINDING_MAP_BROKEN_NAME, offset);
		pl_putc(&parser->name, ' ');
		pl_put_bytes(&parser->name, line.data, line.size);
		return 0;
	}

	err = finish_function(parser);
	if (!has_address || !take_number(&rest, &size) || !rest.size ||
	    size > PL_MAX_JIT_RECORD_SIZE || addr + size < addr) {
		pl_findings_add(findings, PL_FINDING_MAP_LINE, offset);
		return err;
	}
	parser->function =
		(struct pl_function){ .source = parser->source, .addr = addr, .size = size };
	parser->is_named = true;
	parser->name.size = 0;
	pl_put_bytes(&parser->name, rest.data, rest.size);
	return err;
}

/*
 * A line without its end was cut short by the end of the file or by zeroes. It is used if it has
 * reached its name, since an editor may leave the last line end out.
 */
static int parse_cut_line(struct parser *parser, struct pl_bytes line, u64 offset)
{
	struct pl_bytes rest;
	u64 addr, size;

	trim(&line);
	if (!line.size || line.data[0] == '#')
		return 0;
	rest = line;
	if (!take_number(&rest, &addr) && strncasecmp((const char *)line.data, "0x", line.size))
		return parse_line(parser, line, offset);
	if (!take_number(&rest, &size) || !rest.size) {
		pl_findings_add(&parser->source->findings, PL_FINDING_MAP_CUT, offset);
		return 0;
	}
	pl_findings_add(&parser->source->findings, PL_FINDING_MAP_CUT_NAME, offset);
	return parse_line(parser, line, offset);
}

static int fail_not_text(const struct parser *parser, u64 offset, struct pl_diag *diag)
{
	return pl_fail_damage_at(diag, parser->source->path, offset,
				 "not a perf map, since this line holds a NUL; save it as plain ASCII or UTF-8 text");
}

/* NULs at the end of the file are room that the writer made. Text after them is another matter. */
static int end_zeroes(struct parser *parser, struct pl_diag *diag)
{
	if (parser->nr_zeroes < MIN_ZEROES)
		return fail_not_text(parser, parser->zeroes_offset, diag);
	pl_findings_add(&parser->source->findings, PL_FINDING_MAP_ZEROED, parser->zeroes_offset);
	parser->nr_zeroes = 0;
	return finish_function(parser);
}

/* Parses the lines of @text, which starts at @offset, and leaves it what may go on in the next. */
static int parse_block(struct parser *parser, struct pl_buffer *text, u64 offset,
		       struct pl_diag *diag)
{
	const char *start = pl_buffer_string(text), *at = start, *end = start + text->size;
	int err = pl_buffer_status(text);

	if (!offset && pl_starts_with(at, "\xef\xbb\xbf"))
		at += 3;
	while (!err && at < end) {
		struct pl_bytes line = { .data = (const u8 *)at, .size = strcspn(at, "\r\n") };
		u64 here = offset + (at - start);

		if (parser->nr_zeroes && *at) {
			err = end_zeroes(parser, diag);
		} else if (line.size > MAX_LINE) {
			return pl_fail_limit_at(diag, parser->source->path, here,
						"not a perf map, since this line is longer than the limit of 1 MiB; save it as plain ASCII or UTF-8 text");
		} else if (at + line.size == end) {
			break;
		} else if (at[line.size]) {
			err = parse_line(parser, line, here);
			at += line.size + 1;
		} else {
			if (!parser->nr_zeroes++)
				parser->zeroes_offset = here;
			err = parse_cut_line(parser, line, here);
			at += line.size + 1;
		}
	}
	if (!err) {
		memmove(text->data, at, end - at);
		text->size = end - at;
	}
	return err;
}

int pl_jit_source_index_map(struct pl_jit_source *source, const struct pl_file *file,
			    struct pl_diag *diag)
{
	const struct pl_finding *bad_lines = &source->findings.of[PL_FINDING_MAP_LINE];
	struct parser parser = { .source = source };
	PL_SCOPED_BUFFER(text);
	int err = 0;

	for (u64 at = 0; !err && at < file->size; at += BLOCK_SIZE) {
		u64 offset = at - text.size;

		err = pl_file_read_into(file, &text, min(file->size - at, BLOCK_SIZE), at, diag);
		err = err ?: parse_block(&parser, &text, offset, diag);
	}
	err = err ?: parse_cut_line(&parser, pl_buffer_bytes(&text), file->size - text.size);
	err = err ?: finish_function(&parser);
	pl_buffer_free(&parser.name);
	if (!err && !source->functions.nr && bad_lines->count)
		return pl_fail_damage_at(diag, source->path, bad_lines->offset,
					 "neither a jitdump nor a perf map, whose lines are 'START SIZE NAME' in hexadecimal; check the path");
	return err;
}

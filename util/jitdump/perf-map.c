// SPDX-License-Identifier: GPL-2.0-only
/* perf-PID.map: a line of "START SIZE NAME" for each function, without times or code. */
#include <ctype.h>

#include "util/base/text.h"
#include "util/jitdump/internal.h"

#define MAX_LINE	(1 << 20)
#define BLOCK_SIZE	(128 * 1024)
/* No code lies in the first page, so "add 5 items" is the rest of a name. */
#define LOWEST_ADDRESS	0x1000

struct parser {
	struct pl_jit_source *source;
	struct pl_function function;	/* waits for more of its name, if it has a size */
	struct pl_buffer name;
	bool is_named;			/* whether the line before was part of a function */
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
	*text = (struct pl_bytes){ at, end - at };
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
	number = pl_buffer_status(&parser->name) ?:
		 pl_pool_add(&source->names, parser->name.data, parser->name.size);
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

/* Parses the whole lines of @text, which starts at @offset, and leaves it the rest. */
static int parse_block(struct parser *parser, struct pl_buffer *text, u64 offset,
		       struct pl_diag *diag)
{
	const char *start = pl_buffer_string(text), *line = start;
	int err = pl_buffer_status(text);

	if (!offset && pl_starts_with(line, "\xef\xbb\xbf"))
		line += 3;
	while (!err) {
		size_t size = strcspn(line, "\r\n");

		if (!line[size] && (line + size < start + text->size || size > MAX_LINE))
			return pl_fail_limit_at(diag, parser->source->path,
						offset + (line - start),
						"not a perf map, since this line %s; save it as plain ASCII or UTF-8 text",
						size > MAX_LINE ? "is longer than the limit of 1 MiB" :
						"holds a NUL");
		if (!line[size]) {
			memmove(text->data, line, size);
			text->size = size;
			break;
		}
		err = parse_line(parser, (struct pl_bytes){ (const u8 *)line, size },
				 offset + (line - start));
		line += size + 1;
	}
	return err;
}

int pl_jit_source_index_map(struct pl_jit_source *source, const struct pl_file *file,
			    struct pl_diag *diag)
{
	struct parser parser = { .source = source };
	PL_SCOPED_BUFFER(text);
	int err = 0;

	for (u64 at = 0; !err && at < file->size; at += BLOCK_SIZE) {
		u64 offset = at - text.size;

		err = pl_file_read_into(file, &text, min(file->size - at, BLOCK_SIZE), at, diag);
		if (file->size - at <= BLOCK_SIZE)
			pl_putc(&text, '\n');
		err = err ?: parse_block(&parser, &text, offset, diag);
	}
	err = err ?: finish_function(&parser);
	pl_buffer_free(&parser.name);
	if (!err && !source->functions.nr && source->findings.of[PL_FINDING_MAP_LINE].count)
		return pl_fail_damage_at(diag, source->path,
					 source->findings.of[PL_FINDING_MAP_LINE].offset,
					 "neither a jitdump nor a perf map, whose lines are 'START SIZE NAME' in hexadecimal; check the path");
	return err;
}

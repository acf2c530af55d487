// SPDX-License-Identifier: GPL-2.0-only
#include "util/header/fields.h"

/* Decoding keeps the field that was read; encoding puts the kept one in its place. */
static struct pl_field pass_field(struct pl_feature_walk *walk, struct pl_field field)
{
	if (!walk->out) {
		walk->no_memory |= walk->fields && pl_vec_push(walk->fields, field);
		return field;
	}
	if (walk->next_field < walk->fields->nr)
		return walk->fields->at[walk->next_field++];
	pl_cursor_fail(&walk->in);
	return field;
}

u64 pl_take(struct pl_feature_walk *walk, size_t size)
{
	struct pl_field field = { .number = walk->out ? 0 : pl_get(&walk->in, size) };

	field = pass_field(walk, field);
	if (walk->out)
		pl_put(walk->out, field.number, size);
	return field.number;
}

struct pl_bytes pl_take_bytes(struct pl_feature_walk *walk, u64 size)
{
	const u8 *data = walk->out ? NULL : pl_get_bytes(&walk->in, size);
	struct pl_field field = { .bytes = { data ?: (const u8 *)"", data ? size : 0 } };

	field = pass_field(walk, field);
	if (walk->out)
		pl_put_bytes(walk->out, field.bytes.data, field.bytes.size);
	return field.bytes;
}

static const char *as_string(struct pl_feature_walk *walk, struct pl_bytes bytes)
{
	if (memchr(bytes.data, 0, bytes.size))
		return (const char *)bytes.data;
	if (bytes.size)
		pl_cursor_fail(&walk->in);
	return "";
}

const char *pl_take_string(struct pl_feature_walk *walk)
{
	return as_string(walk, pl_take_bytes(walk, take32(walk)));
}

const char *pl_take_bare_string(struct pl_feature_walk *walk)
{
	size_t length = strnlen((const char *)walk->in.pos, pl_cursor_left(&walk->in));

	return as_string(walk, pl_take_bytes(walk, length + 1));
}

bool pl_take_choice(struct pl_feature_walk *walk, bool seen)
{
	return pass_field(walk, (struct pl_field){ .number = seen }).number && !walk->in.failed;
}

static __printf(2, 0) void say(struct pl_feature_walk *walk, const char *fmt, va_list args)
{
	PL_SCOPED_BUFFER(raw);

	if (!is_printing(walk))
		return;
	pl_vprintf(&raw, fmt, args);
	pl_put_safe(walk->text, raw.data, raw.size);
	walk->no_memory |= raw.failed;
}

void pl_say(struct pl_feature_walk *walk, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	say(walk, fmt, args);
	va_end(args);
}

void pl_say_line(struct pl_feature_walk *walk, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	say(walk, fmt, args);
	va_end(args);
	if (is_printing(walk))
		pl_putc(walk->text, '\n');
}

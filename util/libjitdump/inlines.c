// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Encodes the inline record. */
#include <errno.h>
#include <stdlib.h>

#include "util/libjitdump/inlines.h"
#include "util/libjitdump/records.h"
#include "util/libjitdump/wire.h"

struct string_slot {
	const char *text;
	uint32_t index;
};

/* Numbers the strings by their addresses, which costs far less than comparing their text. */
struct strings {
	struct string_slot *slots;
	size_t mask;
	uint32_t nr;
	struct jitdump_out text;
};

static int init_strings(struct strings *strings, size_t most)
{
	size_t nr_slots = 16;

	while (nr_slots < 2 * most)
		nr_slots *= 2;
	strings->mask = nr_slots - 1;
	strings->slots = calloc(nr_slots, sizeof(*strings->slots));
	return strings->slots ? 0 : -ENOMEM;
}

static uint32_t string_index(struct strings *strings, const char *text)
{
	size_t at = (uintptr_t)text * UINT64_C(0x9e3779b97f4a7c15) >> 32;
	struct string_slot *slot;

	do {
		slot = &strings->slots[at++ & strings->mask];
	} while (slot->text && slot->text != text);
	if (!slot->text) {
		*slot = (struct string_slot){ .text = text, .index = strings->nr++ };
		out_bytes(&strings->text, text, strlen(text) + 1);
	}
	return slot->index;
}

/*
 * Copies element @i of an array whose elements have @given_size bytes. A caller that was built for
 * a later release has larger ones, which is fine as long as it leaves the new fields at zero.
 */
static bool copy_element(void *to, size_t size, const void *array, size_t given_size, size_t i)
{
	const uint8_t *from = (const uint8_t *)array + i * given_size;

	if (given_size < size)
		return false;
	for (size_t at = size; at < given_size; at++) {
		if (from[at])
			return false;
	}
	memcpy(to, from, size);
	return true;
}

static int put_ranges(struct jitdump_out *out, const struct jitdump_inlines *inlines,
		      uint64_t code_size)
{
	struct jitdump_wire_range wire = {};
	struct jitdump_range range;

	for (size_t i = 0; i < inlines->nr_ranges; i++) {
		if (!copy_element(&range, sizeof(range), inlines->ranges, inlines->range_size, i))
			return -EINVAL;
		if (range.offset < wire.offset || range.offset >= code_size ||
		    range.position >= inlines->nr_positions)
			return -EINVAL;
		wire.offset = range.offset;
		wire.position = range.position;
		out_bytes(out, &wire, sizeof(wire));
	}
	return 0;
}

static int put_positions(struct jitdump_out *out, const struct jitdump_inlines *inlines,
			 struct strings *strings)
{
	for (size_t i = 0; i < inlines->nr_positions; i++) {
		struct jitdump_wire_position wire = { .file = -1 };
		struct jitdump_position position;

		if (!copy_element(&position, sizeof(position), inlines->positions,
				  inlines->position_size, i))
			return -EINVAL;
		/* As callers come first, no chain of them can run in a circle. */
		if (position.caller < -1 || position.caller >= (int32_t)i || !position.function ||
		    !position.function[0])
			return -EINVAL;
		wire.caller = position.caller;
		wire.function = string_index(strings, position.function);
		if (position.file)
			wire.file = string_index(strings, position.file);
		wire.function_line = position.function_line;
		wire.function_column = position.function_column;
		wire.line = position.line;
		wire.column = position.column;
		out_bytes(out, &wire, sizeof(wire));
	}
	return strings->text.err;
}

static int put_record(struct jitdump_out *out, const struct jitdump_function *function,
		      const struct jitdump_inlines *inlines, struct strings *strings)
{
	struct jitdump_wire_inlines record = {
		.prefix.id = JITDUMP_INLINES,
		.code_addr = function_address(function),
		.nr_ranges = inlines->nr_ranges,
		.nr_positions = inlines->nr_positions,
	};
	size_t start = out->size;
	int err;

	out_extend(out, sizeof(record));
	err = put_ranges(out, inlines, function->size);
	err = err ?: put_positions(out, inlines, strings);
	if (err)
		return err;
	out_bytes(out, strings->text.data, strings->text.size);
	if (out->err)
		return out->err;
	record.nr_strings = strings->nr;
	record.prefix.total_size = out->size - start;
	memcpy(out->data + start, &record, sizeof(record));
	return 0;
}

int jitdump__put_inlines(struct jitdump_out *out, const struct jitdump_function *function,
			 const struct jitdump_inlines *inlines)
{
	struct jitdump_inlines known;
	struct strings strings = {};
	int err;

	if (!copy_element(&known, sizeof(known), inlines, inlines->size, 0))
		return -EINVAL;
	if (!known.nr_ranges)
		return 0;
	if (!known.ranges || !known.positions)
		return -EINVAL;
	if (known.nr_ranges > JITDUMP_MAX_WRITE / sizeof(struct jitdump_wire_range) ||
	    known.nr_positions > JITDUMP_MAX_WRITE / sizeof(struct jitdump_wire_position))
		return -E2BIG;

	err = init_strings(&strings, 2 * known.nr_positions);
	err = err ?: put_record(out, function, &known, &strings);
	free(strings.slots);
	jitdump__out_free(&strings.text);
	return err;
}

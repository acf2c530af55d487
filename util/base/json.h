/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes JSON into a buffer, and keeps track of the commas. Each call takes the @name of a member,
 * which needs no escapes, or NULL for an element of an array.
 */
#ifndef PL_BASE_JSON_H
#define PL_BASE_JSON_H

#include "util/base/buffer.h"

/* All zeroes is an empty one. The text may be flushed at any time. */
struct pl_json {
	struct pl_buffer text;
	unsigned int depth;
	bool needs_comma;
};

/* @bracket is '{' or '['. With @on_new_line, the value starts a line. */
void pl_json_open(struct pl_json *json, const char *name, char bracket, bool on_new_line);
void pl_json_close(struct pl_json *json, char bracket);

void pl_json_integer(struct pl_json *json, const char *name, u64 value);
/* It has six significant digits. What is not a finite number becomes null. */
void pl_json_number(struct pl_json *json, const char *name, double value);
void pl_json_bool(struct pl_json *json, const char *name, bool value);
/* @text is raw, and is first made safe as by pl_puts_safe(). NULL becomes null. */
void pl_json_string(struct pl_json *json, const char *name, const char *text);

/* Appends the raw @text as a string in quotes, made safe in the same way. */
void pl_put_json_string(struct pl_buffer *out, const char *text);

#endif

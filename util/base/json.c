// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "util/base/json.h"
#include "util/base/text.h"

static void start_value(struct pl_json *json, const char *name, bool on_new_line)
{
	if (json->needs_comma)
		pl_puts(&json->text, on_new_line ? "," : ", ");
	if (on_new_line) {
		pl_putc(&json->text, '\n');
		pl_put_fill(&json->text, ' ', json->depth);
	}
	if (name) {
		pl_put_json_string(&json->text, name);
		pl_puts(&json->text, ": ");
	}
	json->needs_comma = true;
}

void pl_json_open(struct pl_json *json, const char *name, char bracket, bool on_new_line)
{
	start_value(json, name, on_new_line);
	pl_putc(&json->text, bracket);
	json->depth++;
	json->needs_comma = false;
}

void pl_json_close(struct pl_json *json, char bracket)
{
	pl_putc(&json->text, bracket);
	json->needs_comma = true;
	if (!--json->depth)
		pl_putc(&json->text, '\n');
}

void pl_json_integer(struct pl_json *json, const char *name, u64 value)
{
	start_value(json, name, false);
	pl_put_dec(&json->text, value, 0, ' ');
}

void pl_json_number(struct pl_json *json, const char *name, double value)
{
	start_value(json, name, false);
	if (isfinite(value))
		pl_printf(&json->text, "%g", value);
	else
		pl_puts(&json->text, "null");
}

void pl_json_bool(struct pl_json *json, const char *name, bool value)
{
	start_value(json, name, false);
	pl_puts(&json->text, value ? "true" : "false");
}

void pl_json_string(struct pl_json *json, const char *name, const char *text)
{
	start_value(json, name, false);
	if (text)
		pl_put_json_string(&json->text, text);
	else
		pl_puts(&json->text, "null");
}

void pl_put_json_string(struct pl_buffer *out, const char *text)
{
	size_t start, end, nr_escapes = 0;

	pl_putc(out, '"');
	start = out->size;
	pl_puts_safe(out, text);
	end = out->size;
	for (size_t at = start; at < end; at++)
		nr_escapes += out->data[at] == '"' || out->data[at] == '\\';
	if (!pl_buffer_extend(out, nr_escapes))
		return;
	/* From the end, each byte moves up by the number of backslashes that go before it. */
	while (nr_escapes) {
		u8 byte = out->data[--end];

		out->data[end + nr_escapes] = byte;
		if (byte == '"' || byte == '\\')
			out->data[end + --nr_escapes] = '\\';
	}
	pl_putc(out, '"');
}

// SPDX-License-Identifier: GPL-2.0-only
/* The layout of the tracing data. */
#include "util/header/feature-codec.h"
#include "util/header/internal.h"

static void code_marker(struct pl_feature_codec *codec, const char *marker)
{
	const char *text = marker;

	pl_code_bare_string(codec, &text);
	if (strcmp(text, marker) != 0)
		pl_cursor_fail(&codec->wire.in);
}

/* The rest of the line, if it starts with @label. */
static struct pl_bytes take_line(struct pl_cursor *text, const char *label)
{
	const u8 *start = pl_get_bytes(text, strlen(label));
	const u8 *end = memchr(text->pos, '\n', pl_cursor_left(text));
	struct pl_bytes rest = { .data = text->pos };

	if (start && end && !memcmp(start, label, strlen(label))) {
		rest.size = end - text->pos;
		text->pos = end + 1;
	}
	return rest;
}

static void code_format(struct pl_feature_codec *codec, struct pl_trace_format *format)
{
	pl_code_blob(codec, &format->text, 8);
}

static void code_system(struct pl_feature_codec *codec, struct pl_trace_system *system)
{
	pl_code_bare_string(codec, &system->name);
	code_list(codec, &system->formats, code_format);
}

/* A format that does not start with its name and its id is left out of the index. */
static void index_system(struct pl_env *env, const struct pl_trace_system *system)
{
	pl_vec_for_each(format, &system->formats) {
		struct pl_cursor lines = pl_cursor_over(format->text.data, format->text.size,
							false);
		struct pl_bytes digits;

		format->system = system->name;
		format->name = take_line(&lines, "name: ");
		digits = take_line(&lines, "ID: ");
		for (size_t at = 0; at < digits.size; at++)
			format->id = 10 * format->id + digits.data[at] - '0';
		if (format->name.size && digits.size)
			env->formats_by_id.at[env->formats_by_id.nr++] = *format;
	}
}

static int compare_formats(const void *a, const void *b)
{
	const struct pl_trace_format *left = a, *right = b;

	return cmp_int(left->id, right->id) ?: cmp_int(left->text.data, right->text.data);
}

static void index_formats(struct pl_feature_codec *codec)
{
	struct pl_env *env = codec->env;
	size_t nr = env->tracing.ftrace.formats.nr;

	pl_vec_for_each(system, &env->tracing.systems)
		nr += system->formats.nr;
	env->formats_by_id.nr = 0;
	env->formats_by_id.at = pl_feature_alloc(codec, nr, sizeof(struct pl_trace_format));
	if (!env->formats_by_id.at)
		return;
	env->tracing.ftrace.name = "ftrace";
	index_system(env, &env->tracing.ftrace);
	pl_vec_for_each(system, &env->tracing.systems)
		index_system(env, system);
	pl_vec_sort(&env->formats_by_id, compare_formats);
}

/* The tracing data has a byte order of its own, whatever the file's is. */
static void code_byte_order(struct pl_feature_codec *codec, bool *big_endian)
{
	*big_endian = pl_code_count(codec, *big_endian, 1);
	codec->wire.in.swap = pl_needs_swap(*big_endian);
	if (is_encoding(codec))
		codec->wire.out->swap = codec->wire.in.swap;
}

void pl_code_tracing_data(struct pl_feature_codec *codec)
{
	struct pl_tracing *tracing = &codec->env->tracing;
	char magic[sizeof(PERF_TRACING_MAGIC) - 1];

	memcpy(magic, PERF_TRACING_MAGIC, sizeof(magic));
	pl_code_array(&codec->wire, magic);
	if (memcmp(magic, PERF_TRACING_MAGIC, sizeof(magic)) != 0)
		pl_cursor_fail(&codec->wire.in);
	pl_code_bare_string(codec, &tracing->version);
	code_byte_order(codec, &tracing->big_endian);
	code_field(codec, tracing->long_size);
	code_field(codec, tracing->page_size);

	code_marker(codec, "header_page");
	pl_code_blob(codec, &tracing->header_page, 8);
	code_marker(codec, "header_event");
	pl_code_blob(codec, &tracing->header_event, 8);
	code_list(codec, &tracing->ftrace.formats, code_format);
	code_list(codec, &tracing->systems, code_system);
	pl_code_blob(codec, &tracing->kallsyms, 4);
	pl_code_blob(codec, &tracing->printk_formats, 4);
	if (strverscmp(tracing->version ?: "", "0.6") >= 0)
		pl_code_blob(codec, &tracing->saved_comms, 8);
	else
		tracing->saved_comms = (struct pl_bytes){};
	if (!is_encoding(codec))
		index_formats(codec);
}

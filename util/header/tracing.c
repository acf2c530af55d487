// SPDX-License-Identifier: GPL-2.0-only
/* The tracing data: copies of the tracefs files that describe the recorded tracepoints. */
#include "util/header/fields.h"

static void expect_string(struct pl_feature_walk *walk, const char *text)
{
	if (strcmp(pl_take_bare_string(walk), text))
		pl_cursor_fail(&walk->in);
}

/* The rest of the line, if it starts with @label. */
static struct pl_bytes take_line(struct pl_cursor *text, const char *label)
{
	const u8 *start = pl_get_bytes(text, strlen(label));
	const u8 *end = memchr(text->pos, '\n', pl_cursor_left(text));
	struct pl_bytes rest = { text->pos };

	if (start && end && !memcmp(start, label, strlen(label))) {
		rest.size = end - text->pos;
		text->pos = end + 1;
	}
	return rest;
}

static void walk_formats(struct pl_feature_walk *walk, const char *system)
{
	for_each_entry(i, walk, take32(walk)) {
		struct pl_bytes text = pl_take_bytes(walk, take64(walk));
		struct pl_cursor lines = pl_cursor_over(text.data, text.size, false);
		struct pl_bytes name = take_line(&lines, "name: "),
				digits = take_line(&lines, "ID: ");
		u64 id = 0;

		for (size_t at = 0; at < digits.size; at++)
			id = 10 * id + digits.data[at] - '0';
		if (name.size && digits.size)
			gather(walk, tracing.formats,
			       (struct pl_trace_format){ id, system, name, text });
	}
}

static int compare_formats(const void *a, const void *b)
{
	const struct pl_trace_format *left = a, *right = b;

	return cmp_int(left->id, right->id) ?: cmp_int(left->text.data, right->text.data);
}

void pl_walk_tracing_data(struct pl_feature_walk *walk)
{
	struct pl_tracing unused = {},
			  *tracing = walk->gathered ? &walk->gathered->tracing : &unused;
	struct pl_bytes magic = pl_take_bytes(walk, strlen(PERF_TRACING_MAGIC));
	const char *version;

	if (memcmp(magic.data, PERF_TRACING_MAGIC, magic.size))
		pl_cursor_fail(&walk->in);
	version = pl_take_bare_string(walk);
	/* It has a byte order of its own. */
	tracing->big_endian = pl_take(walk, 1);
	walk->in.swap = pl_needs_swap(tracing->big_endian);
	if (walk->out)
		walk->out->swap = walk->in.swap;
	tracing->long_size = pl_take(walk, 1);
	tracing->page_size = take32(walk);

	expect_string(walk, "header_page");
	tracing->header_page = pl_take_bytes(walk, take64(walk));
	expect_string(walk, "header_event");
	pl_take_bytes(walk, take64(walk));
	walk_formats(walk, "ftrace");
	for_each_entry(i, walk, take32(walk))
		walk_formats(walk, pl_take_bare_string(walk));
	pl_take_bytes(walk, take32(walk));	/* kallsyms, which perf has stopped using */
	tracing->printk_formats = pl_take_bytes(walk, take32(walk));
	if (strverscmp(version, "0.6") >= 0)
		tracing->saved_comms = pl_take_bytes(walk, take64(walk));
	pl_vec_sort(&tracing->formats, compare_formats);
}

const struct pl_trace_format *pl_env_trace_format(const struct pl_env *env, u64 id)
{
	const struct pl_trace_format *formats = env->tracing.formats.at;
	size_t nr = env->tracing.formats.nr, at = pl_bisect(i, nr, formats[i].id >= id);

	return at < nr && formats[at].id == id ? &formats[at] : NULL;
}

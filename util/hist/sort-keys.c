// SPDX-License-Identifier: GPL-2.0-only
#include <strings.h>

#include "util/base/text.h"
#include "util/hist/branch-keys.h"
#include "util/hist/key-parts.h"
#include "util/hist/locations.h"
#include "util/hist/mem-keys.h"
#include "util/hist/more-keys.h"
#include "util/profile/tracepoint.h"

#define THREAD_NUMBER_WIDTH	8
#define MAX_FUNCTION_WIDTH	64	/* a longer name pushes the next column along */

static int take_text(struct pl_key_reader *reader, struct pl_value *value)
{
	value->pointer = pl_frames_take_string(reader->namer->frames, &reader->text);
	return value->pointer ? 0 : -ENOMEM;
}

static int comm_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	value->pointer = reader->resolver->comm;
	return 0;
}

static size_t comm_width(const struct pl_cell *cell, const struct pl_key_options *options,
			 const struct pl_filter *filter)
{
	return max(strlen(cell->thread_name), strlen(cell->comm ?: ""));
}

static const struct pl_names *comm_filter(const struct pl_filter *filter)
{
	return &filter->comms;
}

static int tid_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	value->number = reader->resolver->sampled->sample->id.tid;
	return 0;
}

static void put_thread(struct pl_buffer *out, const struct pl_cell *cell)
{
	pl_printf(out, "%7d:", (int)cell->value.number);
	pl_puts_safe(out, cell->thread_name);
}

static size_t thread_width(const struct pl_cell *cell, const struct pl_key_options *options,
			   const struct pl_filter *filter)
{
	return THREAD_NUMBER_WIDTH + comm_width(cell, options, filter);
}

static int tgid_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	value->number = reader->resolver->sampled->sample->id.pid;
	value->pointer = reader->resolver->process_comm;
	return 0;
}

static void put_process(struct pl_buffer *out, const struct pl_cell *cell)
{
	pl_printf(out, "%7d:", (int)cell->value.number);
	pl_put_raw_cell(out, cell);
}

static int cpu_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	value->number = reader->resolver->sampled->sample->id.cpu;
	return 0;
}

static void put_cpu(struct pl_buffer *out, const struct pl_cell *cell)
{
	pl_printf(out, "%.3d", (int)cell->value.number);
}

/* The title alone sets the width. */
static size_t title_width(const struct pl_cell *cell, const struct pl_key_options *options,
			  const struct pl_filter *filter)
{
	return 0;
}

static void put_raw_field(void *text, const char *name, const char *value)
{
	pl_putc(text, ' ');
	pl_puts_safe(text, name);
	pl_putc(text, '=');
	pl_puts_safe(text, value);
}

static int trace_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	const struct pl_sampled *sampled = reader->resolver->sampled;

	if (reader->options->raw_trace &&
	    pl_tracepoints_visit_fields(reader->tracepoints, sampled->event, sampled->sample,
					put_raw_field, &reader->text))
		return -ENOMEM;
	if (!reader->text.size &&
	    !pl_tracepoints_put_sample(reader->tracepoints, sampled->event, sampled->sample,
				       &reader->text))
		pl_puts(&reader->text, "N/A");
	return take_text(reader, value);
}

static int dso_of(struct pl_key_reader *reader, const struct pl_frame *frame,
		  struct pl_value *value, struct pl_diag *diag)
{
	value->pointer = frame->object->name;
	return 0;
}

static bool is_unmapped(const struct pl_cell *cell)
{
	return cell->frame->object->kind == PL_OBJECT_UNKNOWN;
}

static int compare_dsos(const struct pl_cell *a, const struct pl_cell *b)
{
	return cmp_int(is_unmapped(a), is_unmapped(b)) ?: pl_compare_texts(a, b);
}

/* perf leaves room for an address here if the row has no symbol. */
static size_t dso_width(const struct pl_cell *cell, const struct pl_key_options *options,
			const struct pl_filter *filter)
{
	size_t width = strlen(cell->value.pointer);

	if (cell->frame->symbol || !options->is_aligned || filter->dsos.nr)
		return width;
	return max(width, PL_ADDRESS_DIGITS);
}

static const struct pl_names *dso_filter(const struct pl_filter *filter)
{
	return &filter->dsos;
}

static int symbol_of(struct pl_key_reader *reader, const struct pl_frame *frame,
		     struct pl_value *value, struct pl_diag *diag)
{
	value->pointer = frame->symbol;
	if (!frame->symbol)
		value->number = reader->by_offset ? pl_frame_offset_in_file(frame) : frame->ip;
	return 0;
}

static int compare_symbols(const struct pl_cell *a, const struct pl_cell *b)
{
	const struct pl_frame_symbol *x = a->value.pointer, *y = b->value.pointer;

	if (x && y)
		return strcmp(x->name, y->name);
	return cmp_int(!x, !y) ?: cmp_int(a->value.number, b->value.number);
}

static void put_symbol(struct pl_buffer *out, const struct pl_cell *cell)
{
	const struct pl_frame_symbol *symbol = cell->value.pointer;

	pl_put_level_mark(out, pl_frame_level(cell->frame));
	if (symbol) {
		pl_puts_safe(out, symbol->name);
		pl_puts(out, symbol->host ? " (inlined)" : "");
	} else {
		pl_put_unnamed(out, cell->value.number);
	}
}

static size_t symbol_width(const struct pl_cell *cell, const struct pl_key_options *options,
			   const struct pl_filter *filter)
{
	const struct pl_frame_symbol *symbol = cell->value.pointer;

	return symbol ? PL_LEVEL_WIDTH + strlen(symbol->name) : PL_UNNAMED_WIDTH;
}

static const struct pl_names *symbol_filter(const struct pl_filter *filter)
{
	return &filter->symbols;
}

static int srcline_of(struct pl_key_reader *reader, const struct pl_frame *frame,
		      struct pl_value *value, struct pl_diag *diag)
{
	unsigned int flags = PL_LINE_OR_SYMBOL;
	int err;

	if (reader->options->full_source_path)
		flags |= PL_LINE_FULL_PATH;
	err = pl_put_frame_line(reader->namer, frame, &reader->text, flags, diag);
	return err ?: take_text(reader, value);
}

/* Code without a name goes by its shared object. */
static int function_of(struct pl_key_reader *reader, const struct pl_frame *frame,
		       struct pl_value *value, struct pl_diag *diag)
{
	value->pointer = frame->symbol ?: (const void *)frame->object->name;
	return 0;
}

static const char *function_name(const struct pl_cell *cell)
{
	return cell->frame->symbol ? cell->frame->symbol->name : cell->frame->object->name;
}

static int compare_functions(const struct pl_cell *a, const struct pl_cell *b)
{
	return strcmp(function_name(a), function_name(b));
}

static void put_function(struct pl_buffer *out, const struct pl_cell *cell)
{
	pl_put_frame_name(out, cell->frame);
}

static size_t function_width(const struct pl_cell *cell, const struct pl_key_options *options,
			     const struct pl_filter *filter)
{
	size_t width = strlen(function_name(cell));

	if (!cell->frame->symbol)
		width += strlen("[]");
	if (cell->frame->outer)
		width += strlen(" (inlined)");
	return min(width, MAX_FUNCTION_WIDTH);
}

static int source_of(struct pl_key_reader *reader, const struct pl_frame *frame,
		     struct pl_value *value, struct pl_diag *diag)
{
	pl_put_location(&reader->text, pl_location_of(reader->locations, frame),
			reader->options->full_source_path);
	return take_text(reader, value);
}

/* An abbreviation means the first key that starts with it, so new keys go at the end. */
static const struct pl_sort_key sort_keys[] = {
	{
		.name = "comm", .title = "Command",
		.of_sample = comm_of, .compare = pl_compare_texts,
		.put = pl_put_raw_cell, .width = comm_width, .filter = comm_filter,
	}, {
		/* As in perf, this one goes by thread too. */
		.name = "pid", .title = "    Pid:Command", .flags = PL_KEY_TASK_ID,
		.of_sample = tid_of, .compare = pl_compare_signed,
		.put = put_thread, .width = thread_width,
	}, {
		.name = "tid", .title = "    Tid:Command", .flags = PL_KEY_TASK_ID,
		.of_sample = tid_of, .compare = pl_compare_signed,
		.put = put_thread, .width = thread_width,
	}, {
		.name = "cpu", .title = "CPU",
		.of_sample = cpu_of, .compare = pl_compare_signed, .put = put_cpu,
		.width = title_width,
	}, {
		.name = "dso", .title = "Shared Object", .flags = PL_KEY_OBJECT,
		.of_frame = dso_of, .compare = compare_dsos,
		.put = pl_put_raw_cell, .width = dso_width, .filter = dso_filter,
	}, {
		.name = "symbol", .title = "Symbol",
		.flags = PL_KEY_RAGGED | PL_KEY_FUNCTION | PL_KEY_LEVEL,
		.of_frame = symbol_of, .compare = compare_symbols,
		.put = put_symbol, .width = symbol_width, .filter = symbol_filter,
	}, {
		.name = "srcline", .title = "Source:Line",
		.flags = PL_KEY_RAGGED | PL_KEY_BY_OFFSET,
		.of_frame = srcline_of, .compare = pl_compare_texts, .put = pl_put_safe_cell,
	}, {
		.name = "trace", .title = "Trace output",
		.flags = PL_KEY_RAGGED | PL_KEY_TRACEPOINTS,
		.of_sample = trace_of, .compare = pl_compare_texts, .put = pl_put_safe_cell,
	}, {
		.name = "tgid", .title = "   Tgid:Command", .flags = PL_KEY_TASK_ID,
		.of_sample = tgid_of, .compare = pl_compare_signed, .put = put_process,
	}, {
		.name = "function", .title = "Function", .flags = PL_KEY_RAGGED | PL_KEY_FUNCTION,
		.of_frame = function_of, .compare = compare_functions,
		.put = put_function, .width = function_width,
	}, {
		.name = "source", .title = "Source",
		.flags = PL_KEY_RAGGED | PL_KEY_LOCATIONS,
		.of_frame = source_of, .compare = pl_compare_texts, .put = pl_put_safe_cell,
	},
};

/* Counts through the keys that every command takes. Returns NULL after the last. */
static const struct pl_sort_key *key_at(size_t index)
{
	if (index < ARRAY_SIZE(sort_keys))
		return &sort_keys[index];
	index -= ARRAY_SIZE(sort_keys);
	return pl_mem_sort_keys[index].name ? &pl_mem_sort_keys[index] : NULL;
}

static const struct pl_sort_key *find_key(const char *text, size_t size)
{
	for (size_t i = 0; size && key_at(i); i++) {
		if (!strncasecmp(key_at(i)->name, text, size))
			return key_at(i);
	}
	return NULL;
}

/* @keys ends with one that has no name. */
static const struct pl_sort_key *find_among(const struct pl_sort_key *keys, const char *text,
					    size_t size)
{
	for (; size && keys->name; keys++) {
		if (!strncasecmp(keys->name, text, size))
			return keys;
	}
	return NULL;
}

const struct pl_sort_key *pl_sort_key_find(const char *text, size_t size)
{
	const struct pl_sort_key *key = find_key(text, size);

	key = key ?: find_among(pl_more_sort_keys, text, size);
	return key ?: find_among(pl_branch_sort_keys, text, size);
}

static const char *list_keys(struct pl_buffer *names)
{
	for (size_t i = 0; key_at(i); i++)
		pl_printf(names, "%s%s", i ? ", " : "", key_at(i)->name);
	return pl_buffer_string(names);
}

int pl_sort_key_refuse(const char *text, size_t size, struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(names);

	list_keys(&names);
	for (const struct pl_sort_key *key = pl_more_sort_keys; key->name; key++)
		pl_printf(&names, ", %s", key->name);
	for (const struct pl_sort_key *key = pl_branch_sort_keys; key->name; key++)
		pl_printf(&names, ", %s", key->name);
	return pl_fail_usage(diag,
			     "the key '%.*s' is not in perf-lite report; give %s, a column such as overhead, sample or period, or a field of a recorded tracepoint",
			     (int)size, text, pl_buffer_string(&names));
}

int pl_sort_order_take(struct pl_sort_order *order, const struct pl_sort_key *key,
		       struct pl_diag *diag)
{
	for (size_t i = 0; i < order->nr; i++) {
		if (order->keys[i] == key)
			return i;
	}
	if (order->nr == PL_MAX_SORT_KEYS)
		return pl_fail_usage(diag, "there are more keys than the limit of %d",
				     PL_MAX_SORT_KEYS);
	order->keys[order->nr] = key;
	return order->nr++;
}

int pl_sort_order_add(struct pl_sort_order *order, const char *text, struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(names);

	for (size_t size; *text; text += size + strspn(text + size, ", ")) {
		const struct pl_sort_key *key;
		int ret;

		size = strcspn(text, ", ");
		/* Rows go by their overhead in any case. */
		if (size == strlen("overhead") && pl_starts_with(text, "overhead") && !order->nr)
			continue;
		key = find_key(text, size);
		if (!key)
			return pl_fail_usage(diag, "the key '%.*s' is not in this command; give %s",
					     (int)size, text, list_keys(&names));
		ret = pl_sort_order_take(order, key, diag);
		if (ret < 0)
			return ret;
	}
	return order->nr ? 0 : pl_fail_usage(diag, "no key is named");
}

int pl_sort_order_find(const struct pl_sort_order *order, const char *name)
{
	for (size_t i = 0; i < order->nr; i++) {
		if (!strcmp(order->keys[i]->name, name))
			return i;
	}
	return -1;
}

unsigned int pl_sort_order_flags(const struct pl_sort_order *order)
{
	unsigned int flags = 0;

	for (size_t i = 0; i < order->nr; i++)
		flags |= order->keys[i]->flags;
	return flags;
}

int pl_sort_order_check(const struct pl_sort_order *order, const struct pl_session *session,
			u64 excused, struct pl_diag *diag)
{
	static const struct need {
		u64 field;
		const char *what, *command;
	} needs[] = {
		{ PERF_SAMPLE_CALLCHAIN, "call chains", "record -g" },
		{ PERF_SAMPLE_CPU, "CPUs", "record --sample-cpu" },
		{ PERF_SAMPLE_CGROUP, "cgroups", "record --all-cgroups" },
		{ PERF_SAMPLE_TIME, "times", "record -T" },
		{ PERF_SAMPLE_CODE_PAGE_SIZE, "code page sizes", "record --code-page-size" },
		{ PERF_SAMPLE_ADDR, "data addresses", "mem record" },
		{ PERF_SAMPLE_DATA_SRC, "data sources", "mem record" },
		{ PERF_SAMPLE_WEIGHT, "weights", "mem record" },
		{ PERF_SAMPLE_PHYS_ADDR, "physical addresses", "mem record --phys-data" },
		{ PERF_SAMPLE_DATA_PAGE_SIZE, "page sizes", "mem record --data-page-size" },
	};
	u64 fields = pl_session_sample_types(session) | excused;

	if (fields & PERF_SAMPLE_WEIGHT_STRUCT)
		fields |= PERF_SAMPLE_WEIGHT;
	for (size_t key = 0; key < order->nr; key++) {
		for (const struct need *need = needs; need < needs + ARRAY_SIZE(needs); need++) {
			if (order->keys[key]->needs & need->field & ~fields)
				return pl_fail_refused(diag,
						       "%s: the samples have no %s for the key '%s' to show; record with perf %s -- COMMAND",
						       session->rec.file.path, need->what,
						       order->keys[key]->name, need->command);
		}
	}
	return 0;
}

static struct pl_sort_order keys_of_kind(const struct pl_sort_order *order, bool of_sample)
{
	struct pl_sort_order chosen = {};

	for (size_t i = 0; i < order->nr; i++) {
		if (!!order->keys[i]->of_sample == of_sample)
			chosen.keys[chosen.nr++] = order->keys[i];
	}
	return chosen;
}

struct pl_sort_order pl_sample_keys(const struct pl_sort_order *order)
{
	return keys_of_kind(order, true);
}

struct pl_sort_order pl_frame_keys(const struct pl_sort_order *order)
{
	return keys_of_kind(order, false);
}

// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/hist/key-parts.h"
#include "util/hist/more-keys.h"
#include "util/profile/cgroups.h"

#define ONE_SECOND	1000000000ULL
#define TIME_WIDTH	12
#define NS_TIME_WIDTH	16
#define ADDRESS_WIDTH	18

static int set_text(struct pl_key_reader *reader, struct pl_value *value, const char *text)
{
	value->pointer = pl_frames_string(reader->namer->frames, text);
	return value->pointer ? 0 : -ENOMEM;
}

/* The ->bits say whether to show nanoseconds. */
static int time_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	u64 time = reader->resolver->sampled->sample->id.time;

	value->number = time - time % reader->options->time_quantum;
	value->bits = reader->options->nanoseconds;
	return 0;
}

static void put_time(struct pl_buffer *out, const struct pl_cell *cell)
{
	u64 fraction = cell->value.number % ONE_SECOND;

	pl_put_dec(out, cell->value.number / ONE_SECOND, 0, ' ');
	pl_putc(out, '.');
	if (cell->value.bits)
		pl_put_dec(out, fraction, 9, '0');
	else
		pl_put_dec(out, fraction / 1000, 6, '0');
}

static size_t time_width(const struct pl_cell *cell, const struct pl_key_options *options,
			 const struct pl_filter *filter)
{
	size_t width = strlen("0.") + (cell->value.bits ? 9 : 6);

	for (u64 seconds = cell->value.number / ONE_SECOND; seconds >= 10; seconds /= 10)
		width++;
	return max(width, cell->value.bits ? NS_TIME_WIDTH : TIME_WIDTH);
}

static int parent_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	value->pointer = reader->parent;
	return 0;
}

static int compare_parents(const struct pl_cell *a, const struct pl_cell *b)
{
	if (a->value.pointer && b->value.pointer)
		return pl_compare_texts(a, b);
	return cmp_int(!a->value.pointer, !b->value.pointer);
}

static void put_parent(struct pl_buffer *out, const struct pl_cell *cell)
{
	pl_puts_safe(out, cell->value.pointer ?: "[other]");
}

static int cgroup_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	const struct pl_sample *sample = pl_sample_with(reader, PERF_SAMPLE_CGROUP);

	value->number = sample ? sample->cgroup : 0;
	value->pointer = pl_cgroup_name(reader->options->cgroups, value->number);
	return 0;
}

static void put_cgroup(struct pl_buffer *out, const struct pl_cell *cell)
{
	if (cell->value.pointer)
		pl_put_raw_cell(out, cell);
	else
		pl_puts(out, cell->value.number ? "unknown" : "N/A");
}

int pl_sampled_socket(const struct pl_session *session, const struct pl_sampled *sampled)
{
	const struct pl_cpu_topology *topology = &session->rec.header.env.topology;
	u32 cpu = sampled->sample->id.cpu;

	return cpu < topology->cpus.nr ? topology->cpus.at[cpu].socket : -1;
}

static int socket_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	value->number = pl_sampled_socket(reader->resolver->session, reader->resolver->sampled);
	return 0;
}

static void put_socket(struct pl_buffer *out, const struct pl_cell *cell)
{
	pl_printf(out, "%6.3d", (int)cell->value.number);
}

static int page_size_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	const struct pl_sample *sample = pl_sample_with(reader, PERF_SAMPLE_CODE_PAGE_SIZE);

	value->number = sample ? sample->code_page_size : 0;
	return 0;
}

static int srcfile_of(struct pl_key_reader *reader, const struct pl_frame *frame,
		      struct pl_value *value, struct pl_diag *diag)
{
	struct pl_source_frame source;
	int ret = pl_frame_source(reader->namer, frame, &source, 1, diag);

	if (ret < 0)
		return ret;
	if (!ret || !source.file)
		return set_text(reader, value, "");
	return set_text(reader, value,
			reader->options->full_source_path ? source.file : pl_basename(source.file));
}

static int symoff_of(struct pl_key_reader *reader, const struct pl_frame *frame,
		     struct pl_value *value, struct pl_diag *diag)
{
	value->pointer = frame->symbol;
	value->number = frame->symbol ? frame->offset : frame->place;
	return 0;
}

static int compare_symoffs(const struct pl_cell *a, const struct pl_cell *b)
{
	const struct pl_frame_symbol *x = a->value.pointer, *y = b->value.pointer;
	int order = x && y ? strcmp(x->name, y->name) : cmp_int(!x, !y);

	return order ?: pl_largest_first(a, b);
}

static void put_symoff(struct pl_buffer *out, const struct pl_cell *cell)
{
	const struct pl_frame_symbol *symbol = cell->value.pointer;

	pl_put_level_mark(out, pl_frame_level(cell->frame));
	if (!symbol) {
		pl_printf(out, "%#.9" PRIx64, cell->value.number);
		return;
	}
	pl_puts_safe(out, symbol->name);
	pl_printf(out, "+0x%" PRIx64, cell->value.number);
}

static int address_of(struct pl_key_reader *reader, const struct pl_frame *frame,
		      struct pl_value *value, struct pl_diag *diag)
{
	value->number = frame->ip;
	return 0;
}

static void put_address(struct pl_buffer *out, const struct pl_cell *cell)
{
	pl_printf(out, "%#" PRIx64, cell->value.number);
}

static size_t address_width(const struct pl_cell *cell, const struct pl_key_options *options,
			    const struct pl_filter *filter)
{
	return ADDRESS_WIDTH;
}

/* For both sizes, the ->bits say whether there is one. */
static int symbol_size_of(struct pl_key_reader *reader, const struct pl_frame *frame,
			  struct pl_value *value, struct pl_diag *diag)
{
	value->bits = !!frame->symbol;
	value->number = frame->symbol ? frame->size : 0;
	return 0;
}

static int dso_size_of(struct pl_key_reader *reader, const struct pl_frame *frame,
		       struct pl_value *value, struct pl_diag *diag)
{
	value->bits = !!frame->mapping;
	value->number = frame->mapping ? frame->mapping->end - frame->mapping->start : 0;
	return 0;
}

static void put_size(struct pl_buffer *out, const struct pl_cell *cell)
{
	if (cell->value.bits)
		pl_put_dec(out, cell->value.number, 0, ' ');
	else
		pl_puts(out, "unknown");
}

const struct pl_sort_key pl_more_sort_keys[] = {
	{
		.name = "parent", .title = "Parent symbol", .flags = PL_KEY_PARENT,
		.needs = PERF_SAMPLE_CALLCHAIN,
		.of_sample = parent_of, .compare = compare_parents, .put = put_parent,
	}, {
		.name = "socket", .title = "Socket", .needs = PERF_SAMPLE_CPU,
		.of_sample = socket_of, .compare = pl_compare_numbers, .put = put_socket,
	}, {
		.name = "srcfile", .title = "Source File",
		.flags = PL_KEY_RAGGED | PL_KEY_BY_OFFSET,
		.of_frame = srcfile_of, .compare = pl_compare_texts, .put = pl_put_raw_cell,
	}, {
		.name = "symbol_size", .title = "Symbol size", .flags = PL_KEY_RIGHT,
		.of_frame = symbol_size_of, .compare = pl_largest_first, .put = put_size,
	}, {
		.name = "dso_size", .title = "DSO size", .flags = PL_KEY_RIGHT | PL_KEY_BY_ADDRESS,
		.of_frame = dso_size_of, .compare = pl_largest_first, .put = put_size,
	}, {
		.name = "cgroup", .title = "Cgroup", .flags = PL_KEY_RAGGED,
		.needs = PERF_SAMPLE_CGROUP,
		.of_sample = cgroup_of, .compare = pl_compare_numbers, .put = put_cgroup,
	}, {
		.name = "time", .title = "Time", .flags = PL_KEY_RAGGED, .needs = PERF_SAMPLE_TIME,
		.of_sample = time_of, .compare = pl_compare_numbers, .put = put_time,
		.width = time_width,
	}, {
		.name = "code_page_size", .title = "Code Page Size",
		.needs = PERF_SAMPLE_CODE_PAGE_SIZE,
		.of_sample = page_size_of, .compare = pl_compare_numbers,
		.put = pl_put_page_size_cell,
	}, {
		.name = "addr", .title = "Address", .flags = PL_KEY_BY_ADDRESS | PL_KEY_BY_OFFSET,
		.of_frame = address_of, .compare = pl_compare_numbers, .put = put_address,
		.width = address_width,
	}, {
		.name = "symoff", .title = "Symbol Offset",
		.flags = PL_KEY_RAGGED | PL_KEY_BY_OFFSET | PL_KEY_FUNCTION,
		.of_frame = symoff_of, .compare = compare_symoffs, .put = put_symoff,
	},
	{}
};

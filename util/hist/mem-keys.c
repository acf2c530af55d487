// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/hist/key-parts.h"
#include "util/hist/mem-keys.h"
#include "util/hist/mem-lines.h"
#include "util/sample/data-src.h"

/* Defines NAME_width(), for a column that perf makes this wide whatever it holds. */
#define FIXED_WIDTH(name, width)							\
static size_t name##_width(const struct pl_cell *cell, const struct pl_key_options *options,	\
			   const struct pl_filter *filter)				\
{											\
	return width;									\
}

/* Defines NAME_of() and put_NAME(), for a key that is some bits of the data_src word. */
#define DATA_SRC_PART(name, mask, printer)						\
static int name##_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag) \
{											\
	value->number = data_src_of(reader) & (mask);					\
	return 0;									\
}											\
											\
static void put_##name(struct pl_buffer *out, const struct pl_cell *cell)		\
{											\
	printer(out, cell->value.number);						\
}

static u64 data_src_of(const struct pl_key_reader *reader)
{
	const struct pl_sample *sample = pl_sample_with(reader, PERF_SAMPLE_DATA_SRC);

	return sample ? sample->data_src : 0;
}

DATA_SRC_PART(snoop, PL_MEM_SNOOP_BITS, pl_put_mem_snoop)
DATA_SRC_PART(tlb, PL_MEM_TLB_BITS, pl_put_mem_tlb)
DATA_SRC_PART(locked, PL_MEM_LOCK_BITS, pl_put_mem_lock)
DATA_SRC_PART(blocked, PL_MEM_BLOCK_BITS, pl_put_mem_block)

FIXED_WIDTH(level, 39)
FIXED_WIDTH(snoop, 12)
FIXED_WIDTH(tlb, 22)
FIXED_WIDTH(blocked, 10)
FIXED_WIDTH(page_size, 22)
FIXED_WIDTH(weight, 12)

/* perf's order goes by the @older bits of the word alone. */
static int compare_older_bits(const struct pl_cell *a, const struct pl_cell *b, u64 older)
{
	return cmp_int(a->value.number & older, b->value.number & older) ?:
	       pl_compare_numbers(a, b);
}

static int compare_levels(const struct pl_cell *a, const struct pl_cell *b)
{
	return compare_older_bits(a, b, PL_MEM_LVL_BITS);
}

static int compare_snoops(const struct pl_cell *a, const struct pl_cell *b)
{
	return compare_older_bits(a, b, ~(PL_MEM_SNOOP_FORWARD | PL_MEM_SNOOP_PEER));
}

static int level_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	value->number = pl_mem_level_bits(data_src_of(reader));
	return 0;
}

static void put_level(struct pl_buffer *out, const struct pl_cell *cell)
{
	pl_put_mem_level(out, cell->value.number);
}

static int find_data(struct pl_key_reader *reader, struct pl_data *data)
{
	return pl_resolve_data(reader->resolver, reader->resolver->sampled->sample->addr, data);
}

static int data_symbol_of(struct pl_key_reader *reader, struct pl_value *value,
			  struct pl_diag *diag)
{
	struct pl_data data;

	if (find_data(reader, &data))
		return -ENOMEM;
	value->pointer = data.space->image;
	value->number = reader->resolver->sampled->sample->addr;
	return 0;
}

static void put_data_symbol(struct pl_buffer *out, const struct pl_cell *cell)
{
	pl_put_level_mark(out, pl_frame_level(cell->frame));
	if (!pl_put_data_variable(out, cell->value.pointer, cell->value.number))
		pl_put_unnamed(out, cell->value.number);
}

/* perf leaves room for an address besides the name. */
static size_t width_of_variable(const struct pl_data_image *image, u64 address)
{
	u64 offset;

	return PL_UNNAMED_WIDTH + strlen(pl_data_variable(image, address, &offset) ?: "");
}

static size_t data_symbol_width(const struct pl_cell *cell, const struct pl_key_options *options,
				const struct pl_filter *filter)
{
	return width_of_variable(cell->value.pointer, cell->value.number);
}

static int data_object_of(struct pl_key_reader *reader, struct pl_value *value,
			  struct pl_diag *diag)
{
	struct pl_data data;

	if (find_data(reader, &data))
		return -ENOMEM;
	value->pointer = data.object;
	value->number = !data.is_mapped;
	return 0;
}

static int compare_objects(const struct pl_cell *a, const struct pl_cell *b)
{
	return pl_compare_numbers(a, b) ?: pl_compare_texts(a, b);
}

static size_t data_object_width(const struct pl_cell *cell, const struct pl_key_options *options,
				const struct pl_filter *filter)
{
	return cell->value.number ? PL_ADDRESS_DIGITS : strlen(cell->value.pointer);
}

static int line_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	struct pl_data data;

	if (find_data(reader, &data))
		return -ENOMEM;
	value->pointer = data.space;
	value->number = pl_line_of(&data, PL_LINE_SIZE).position;
	return 0;
}

/* perf looks for a sample's data only at the sample's own privilege level. */
static bool is_line_mapped(const struct pl_cell *cell)
{
	const struct pl_data_space *space = cell->value.pointer;
	bool is_kernels = space->pid == -1 && !space->ino;

	return space->is_mapped && is_kernels == (cell->frame->cpumode == PERF_RECORD_MISC_KERNEL);
}

/* As in perf, a line of a file goes by its offset there. */
static u64 shown_position(const struct pl_cell *cell)
{
	const struct pl_data_space *space = cell->value.pointer;

	return cell->value.number - (is_line_mapped(cell) ? space->file_start : 0);
}

static int compare_lines(const struct pl_cell *a, const struct pl_cell *b)
{
	const struct pl_data_space *x = a->value.pointer, *y = b->value.pointer;
	int order = cmp_int(a->frame->cpumode, b->frame->cpumode);

	order = order ?: cmp_int(is_line_mapped(b), is_line_mapped(a));
	order = order ?: cmp_int(!x->file_start, !y->file_start);
	order = order ?: cmp_int(x->ino, y->ino);
	order = order ?: cmp_int(shown_position(a), shown_position(b));
	return order ?: cmp_int(x->pid, y->pid);
}

/* As in perf, 's' marks shared memory and 'X' an address in no mapping. */
static void put_line(struct pl_buffer *out, const struct pl_cell *cell)
{
	const struct pl_data_space *space = cell->value.pointer;

	if (space->ino)
		pl_put_level_mark(out, 's');
	else
		pl_put_level_mark(out, is_line_mapped(cell) ? pl_frame_level(cell->frame) : 'X');
	if (!pl_put_data_variable(out, space->image, cell->value.number))
		pl_put_unnamed(out, shown_position(cell));
}

static size_t line_width(const struct pl_cell *cell, const struct pl_key_options *options,
			 const struct pl_filter *filter)
{
	const struct pl_data_space *space = cell->value.pointer;
	size_t width = width_of_variable(space->image, cell->value.number);

	return width + (width > PL_UNNAMED_WIDTH);
}

static int physical_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	const struct pl_sample *sample = pl_sample_with(reader, PERF_SAMPLE_PHYS_ADDR);

	value->number = sample ? sample->phys_addr : 0;
	return 0;
}

static void put_physical(struct pl_buffer *out, const struct pl_cell *cell)
{
	pl_put_level_mark(out, pl_frame_level(cell->frame));
	pl_put_unnamed(out, cell->value.number);
}

static int page_size_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	const struct pl_sample *sample = pl_sample_with(reader, PERF_SAMPLE_DATA_PAGE_SIZE);

	value->number = sample ? sample->data_page_size : 0;
	return 0;
}

static int code_symbol_of(struct pl_key_reader *reader, const struct pl_frame *frame,
			  struct pl_value *value, struct pl_diag *diag)
{
	value->number = frame->ip;
	return 0;
}

static void put_code_symbol(struct pl_buffer *out, const struct pl_cell *cell)
{
	pl_put_level_mark(out, pl_frame_level(cell->frame));
	if (cell->frame->symbol)
		pl_puts_safe(out, cell->frame->symbol->name);
	else
		pl_put_unnamed(out, cell->value.number);
}

static size_t code_symbol_width(const struct pl_cell *cell, const struct pl_key_options *options,
				const struct pl_filter *filter)
{
	return PL_UNNAMED_WIDTH + (cell->frame->symbol ? strlen(cell->frame->symbol->name) : 0);
}

/* A weight of three parts has the latency in its low half, and two more in 16 bits each. */
u64 pl_sampled_weight(const struct pl_sampled *sampled)
{
	u64 fields = sampled->event->attr.sample_type;

	if (fields & PERF_SAMPLE_WEIGHT_STRUCT)
		return (u32)sampled->sample->weight;
	return fields & PERF_SAMPLE_WEIGHT ? sampled->sample->weight : 0;
}

static int weight_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	value->number = pl_sampled_weight(reader->resolver->sampled);
	return 0;
}

static int second_weight_of(struct pl_key_reader *reader, struct pl_value *value,
			    struct pl_diag *diag)
{
	const struct pl_sample *sample = pl_sample_with(reader, PERF_SAMPLE_WEIGHT_STRUCT);

	value->number = sample ? (u16)(sample->weight >> 32) : 0;
	return 0;
}

static int third_weight_of(struct pl_key_reader *reader, struct pl_value *value,
			   struct pl_diag *diag)
{
	const struct pl_sample *sample = pl_sample_with(reader, PERF_SAMPLE_WEIGHT_STRUCT);

	value->number = sample ? sample->weight >> 48 : 0;
	return 0;
}

static void put_weight(struct pl_buffer *out, const struct pl_cell *cell)
{
	pl_put_dec(out, cell->value.number, 0, ' ');
}

static void put_total_weight(struct pl_buffer *out, const struct pl_cell *cell)
{
	pl_put_dec(out, cell->value.number * cell->nr_samples, 0, ' ');
}

#define DATA_KEY(key, text, field, part, order)					\
	.name = key, .title = text, .needs = PERF_SAMPLE_##field,		\
	.of_sample = part##_of, .compare = order, .put = put_##part
#define WEIGHT_KEY(key, text, reader, printer)					\
	.name = key, .title = text, .needs = PERF_SAMPLE_WEIGHT,		\
	.of_sample = reader, .compare = pl_largest_first, .put = printer

const struct pl_sort_key pl_mem_sort_keys[] = {
	{
		/* As in perf, the kernel's addresses count as negative in these two. */
		DATA_KEY("symbol_daddr", "Data Symbol", ADDR, data_symbol, pl_compare_signed),
		.width = data_symbol_width,
	}, {
		.name = "symbol_iaddr", .title = "Code Symbol", .flags = PL_KEY_BY_ADDRESS,
		.of_frame = code_symbol_of, .compare = pl_compare_signed,
		.put = put_code_symbol, .width = code_symbol_width,
	}, {
		.name = "dso_daddr", .title = "Data Object", .needs = PERF_SAMPLE_ADDR,
		.of_sample = data_object_of, .compare = compare_objects,
		.put = pl_put_raw_cell, .width = data_object_width,
	}, {
		DATA_KEY("locked", "Locked", DATA_SRC, locked, pl_compare_numbers),
	}, {
		DATA_KEY("tlb", "TLB access", DATA_SRC, tlb, pl_compare_numbers),
		.width = tlb_width,
	}, {
		DATA_KEY("mem", "Memory access", DATA_SRC, level, compare_levels),
		.width = level_width,
	}, {
		DATA_KEY("snoop", "Snoop", DATA_SRC, snoop, compare_snoops),
		.width = snoop_width,
	}, {
		DATA_KEY("dcacheline", "Data Cacheline", ADDR, line, compare_lines),
		.width = line_width,
	}, {
		DATA_KEY("phys_daddr", "Data Physical Address", PHYS_ADDR, physical,
			 pl_compare_numbers),
	}, {
		.name = "data_page_size", .title = "Data Page Size",
		.needs = PERF_SAMPLE_DATA_PAGE_SIZE,
		.of_sample = page_size_of, .compare = pl_compare_numbers,
		.put = pl_put_page_size_cell, .width = page_size_width,
	}, {
		DATA_KEY("blocked", "Blocked", DATA_SRC, blocked, pl_compare_numbers),
		.width = blocked_width,
	}, {
		WEIGHT_KEY("local_weight", "Local Weight", weight_of, put_weight),
	}, {
		WEIGHT_KEY("weight", "Weight", weight_of, put_total_weight), .width = weight_width,
	}, {
		WEIGHT_KEY("local_ins_lat", "Local INSTR Latency", second_weight_of, put_weight),
	}, {
		WEIGHT_KEY("ins_lat", "INSTR Latency", second_weight_of, put_total_weight),
	}, {
		/* POWER's cycles in a pipeline stage are in the place of x86's retire latency. */
		WEIGHT_KEY("local_p_stage_cyc", "Local Retire Latency", third_weight_of,
			   put_weight),
	}, {
		WEIGHT_KEY("p_stage_cyc", "Retire Latency", third_weight_of, put_total_weight),
	}, {
		WEIGHT_KEY("local_retire_lat", "Local Retire Latency", third_weight_of, put_weight),
	}, {
		WEIGHT_KEY("retire_lat", "Retire Latency", third_weight_of, put_total_weight),
	},
	{}
};

int pl_mem_keys_check(const struct pl_sort_order *order, const struct pl_session *session,
		      bool mem_mode, struct pl_diag *diag)
{
	/* As in perf, --mem-mode shows its usual columns even if some of them are empty. */
	u64 excused = mem_mode ? PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT : 0;

	if (mem_mode && !(pl_session_sample_types(session) & PERF_SAMPLE_DATA_SRC))
		return pl_fail_no_operations(session, diag);
	return pl_sort_order_check(order, session, excused, diag);
}

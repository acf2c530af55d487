// SPDX-License-Identifier: GPL-2.0-only
/* A sample's fields, in perf's order. */
#include <ctype.h>

#include "util/output/script/data-source.h"
#include "util/output/script/internal.h"
#include "util/profile/tracepoint.h"
#include "util/sample/data-src.h"
#include "util/sample/describe.h"

/* Only the decoders of instruction traces fill this column. */
#define FLAGS_WIDTH	24
#define BPF_ROW_SIZE	8

struct data_source_text {
	u64 source;
	struct stretch text;
};

static int put_data_source(struct worker *worker, u64 source)
{
	struct pl_buffer *texts = &worker->texts;
	size_t start = worker->text.size;
	struct data_source_text *known;

	if (!worker->data_sources.nr)
		worker->data_sources = PL_TABLE(struct data_source_text, source);
	known = pl_table_add(&worker->data_sources, &source);
	if (known && !known->text.size) {
		known->text.start = texts->size;
		pl_put_hex(texts, source, 16, ' ');
		pl_putc(texts, ' ');
		pl_put_data_source(texts, source);
		known->text.size = texts->size - known->text.start;
	}
	if (!known || texts->failed)
		return -ENOMEM;
	pl_put_bytes(&worker->text, texts->data + known->text.start, known->text.size);
	add_fixup(worker, (struct fixup){ .kind = FIXUP_DATA_SOURCE }, start);
	return 0;
}

static int put_memory_fields(struct worker *worker, u64 fields, struct pl_diag *diag)
{
	const struct pl_sampled *sampled = worker->resolver->sampled;
	u64 types = sampled->event->attr.sample_type;
	u64 weight = types & PERF_SAMPLE_WEIGHT_TYPE ? sampled->sample->weight : 0;
	bool in_parts = types & PERF_SAMPLE_WEIGHT_STRUCT;
	int err = 0;

	if (fields & PL_FIELD_ADDR)
		err = pl_script_put_address(worker, fields, diag);
	if (!err && (fields & PL_FIELD_DATA_SRC))
		err = put_data_source(worker,
				      types & PERF_SAMPLE_DATA_SRC ? sampled->sample->data_src : 0);
	if (fields & PL_FIELD_WEIGHT)
		pl_put_dec(&worker->text, in_parts ? (u32)weight : weight, 16, ' ');
	if (fields & PL_FIELD_INS_LAT)
		pl_put_dec(&worker->text, in_parts ? (u16)(weight >> 32) : 0, 16, ' ');
	if (fields & PL_FIELD_RETIRE_LAT)
		pl_put_dec(&worker->text, in_parts ? weight >> 48 : 0, 16, ' ');
	return err;
}

static void put_cgroup(struct worker *worker, const struct pl_sampled *sampled)
{
	const char *name = NULL;

	if (pl_event_sample_types(sampled->event) & PERF_SAMPLE_CGROUP)
		name = pl_cgroup_name(&worker->script->cgroups, sampled->sample->cgroup);
	pl_putc(&worker->text, ' ');
	pl_puts_safe(&worker->text, name ?: "unknown");
}

static void put_registers(struct worker *worker, u64 mask, const struct pl_regs *regs)
{
	const struct pl_sample_style *style = &worker->script->dumper.style;
	struct pl_buffer *out = &worker->text;

	if (!regs->abi)
		return;
	pl_puts(out, " ABI:");
	pl_put_dec(out, regs->abi, 0, ' ');
	pl_putc(out, ' ');
	for (size_t i = 0; mask; mask &= mask - 1, i++) {
		size_t start = out->size;

		pl_puts(out, pl_register_name(style, __builtin_ctzll(mask)));
		pl_pad(out, start, 5);
		pl_puts(out, ":0x");
		pl_put_hex(out, pl_word(&regs->values, i), 0, ' ');
		pl_putc(out, ' ');
	}
}

/* A BPF program's output counts as a string if it is text and then only zeroes. */
static bool is_padded_text(struct pl_bytes data)
{
	size_t length = strnlen((const char *)data.data, data.size);

	for (size_t i = 0; i < data.size; i++) {
		if (i < length ? !isprint(data.data[i]) : data.data[i])
			return false;
	}
	return length < data.size;
}

static void put_bpf_output(struct pl_buffer *out, struct pl_bytes data)
{
	pl_putc(out, '\n');
	for (size_t row = 0; row < data.size; row += BPF_ROW_SIZE) {
		size_t size = min(data.size - row, (size_t)BPF_ROW_SIZE);
		const u8 *bytes = data.data + row;

		pl_printf(out, "%17s %04zx:", row ? "" : "BPF output:", row);
		for (size_t i = 0; i < size; i++)
			pl_printf(out, " %02x", bytes[i]);
		pl_put_fill(out, ' ', 3 * (BPF_ROW_SIZE - size) + 2);
		for (size_t i = 0; i < size; i++)
			pl_putc(out, isprint(bytes[i]) ? bytes[i] : '.');
		pl_put_fill(out, ' ', BPF_ROW_SIZE - size);
		pl_putc(out, '\n');
	}
	if (is_padded_text(data))
		pl_printf(out, "%17s \"%s\"\n", "BPF string:", data.data);
}

static void put_page_size(struct pl_buffer *out, u64 size)
{
	pl_putc(out, ' ');
	pl_put_page_size(out, size);
}

static void put_page_fields(struct pl_buffer *out, u64 fields, const struct pl_sampled *sampled)
{
	const struct pl_sample *sample = sampled->sample;
	u64 types = sampled->event->attr.sample_type;

	if (fields & PL_FIELD_PHYS_ADDR)
		pl_put_hex(out, types & PERF_SAMPLE_PHYS_ADDR ? sample->phys_addr : 0, 16, ' ');
	if (fields & PL_FIELD_DATA_PAGE_SIZE)
		put_page_size(out, types & PERF_SAMPLE_DATA_PAGE_SIZE ? sample->data_page_size : 0);
	if (fields & PL_FIELD_CODE_PAGE_SIZE)
		put_page_size(out, types & PERF_SAMPLE_CODE_PAGE_SIZE ? sample->code_page_size : 0);
}

static int put_plain_fields(struct worker *worker, const struct layout *layout, bool has_leaf,
			    struct pl_diag *diag)
{
	const struct pl_sampled *sampled = worker->resolver->sampled;
	const struct pl_attr *attr = &sampled->event->attr;
	const struct pl_sample *sample = sampled->sample;
	u64 fields = layout->fields;
	int err;

	if (fields & PL_FIELD_TRACE)
		pl_tracepoints_put_sample(worker->script->tracepoints, sampled->event, sample,
					  &worker->text);
	err = put_memory_fields(worker, fields, diag);
	if (fields & PL_FIELD_CGROUP)
		put_cgroup(worker, sampled);
	if (!err && (fields & PL_FIELD_IP))
		err = pl_script_put_ip(worker, layout, has_leaf, diag);
	if ((fields & PL_FIELD_IREGS) && (attr->sample_type & PERF_SAMPLE_REGS_INTR))
		put_registers(worker, attr->sample_regs_intr, &sample->intr_regs);
	if ((fields & PL_FIELD_UREGS) && (attr->sample_type & PERF_SAMPLE_REGS_USER))
		put_registers(worker, attr->sample_regs_user, &sample->user_regs);
	if (!err && (fields & BRANCH_FIELDS) && (attr->sample_type & PERF_SAMPLE_BRANCH_STACK))
		err = pl_script_put_branches(worker, fields, diag);
	if (fields & PL_FIELD_BPF_OUTPUT)
		put_bpf_output(&worker->text, sample->raw);
	if (!err && (fields & (PL_FIELD_INSN | PL_FIELD_INSNLEN)))
		err = pl_script_put_insn(worker, fields, diag);
	if (!err && (fields & BLOCK_FIELDS) && (attr->sample_type & PERF_SAMPLE_BRANCH_STACK))
		err = pl_script_put_blocks(worker, fields, diag);
	put_page_fields(&worker->text, fields, sampled);
	return err;
}

/* A sample of every branch is printed as "from => to". */
static int put_branch_fields(struct worker *worker, const struct layout *layout, bool has_leaf,
			     struct pl_diag *diag)
{
	int err = 0;

	if (layout->fields & PL_FIELD_IP)
		err = pl_script_put_ip(worker, layout, has_leaf, diag);
	if (!err && (layout->fields & PL_FIELD_ADDR)) {
		pl_puts(&worker->text, " => ");
		err = pl_script_put_address(worker, layout->fields, diag);
	}
	if (!err && (layout->fields & (PL_FIELD_INSN | PL_FIELD_INSNLEN)))
		err = pl_script_put_insn(worker, layout->fields, diag);
	return err;
}

static bool needs_leaf(u64 fields)
{
	return (fields & CODE_FIELDS) || ((fields & PL_FIELD_IP) && (fields & FRAME_FIELDS));
}

int pl_script_put_sample(struct worker *worker, const struct layout *layout, struct pl_diag *diag)
{
	const struct pl_filter *filter = worker->script->session->options.filter;
	struct pl_resolver *resolver = worker->resolver;
	const struct pl_sampled *sampled = resolver->sampled;
	bool has_leaf = pl_filter_needs_sample(filter) || needs_leaf(layout->fields);
	struct pl_buffer *out = &worker->text;
	int err = has_leaf ? pl_resolve_sample(resolver, false, diag) : 1;

	if (err <= 0)
		return err;
	pl_script_put_start(worker, layout, &sampled->sample->id, PERF_RECORD_SAMPLE,
			    sampled->cpumode);
	if (layout->fields & PL_FIELD_PERIOD) {
		pl_put_dec(out, sampled->sample->period, 10, ' ');
		pl_putc(out, ' ');
	}
	pl_put_bytes(out, layout->name.data, layout->name.size);
	if (layout->fields & PL_FIELD_FLAGS)
		pl_put_fill(out, ' ', FLAGS_WIDTH);
	if (pl_event_traces_branches(sampled->event))
		err = put_branch_fields(worker, layout, has_leaf, diag);
	else
		err = put_plain_fields(worker, layout, has_leaf, diag);
	pl_putc(out, '\n');
	if (err || !(layout->fields & PL_FIELD_SRCCODE))
		return err;
	return pl_script_put_source(worker, pl_link_frame(resolver, &resolver->leaf), diag);
}

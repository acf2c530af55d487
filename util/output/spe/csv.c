// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arm64/spe/text.h"
#include "util/auxtrace/spe/spe.h"
#include "util/base/text.h"
#include "util/output/spe/csv.h"

/* New columns go at the end. */
#define HEADING "time,cpu,pid,tid,comm,pc,el,ns,symbol,dso,srcline,operation,subclass,events,total_latency,issue_latency,translation_latency,virtual_address,tag,physical_address,branch_target,previous_target,data_source,data_source_id,counter,other_packets\n"

struct stretch {
	size_t start, size;
};

struct worker {
	struct pl_resolver *resolver;		/* the pass owns it */
	struct pl_buffer text, raw, safe;
	/* The cells of each frame, and of the last thread name, are formatted once. */
	struct pl_buffer frame_cells, comm_cell;
	PL_VEC(struct stretch) frames;		/* by id */
	const char *comm;
};

struct csv {
	bool full_source_path;
	struct pl_outfile *out;
	PL_PER_WORKER(struct worker) workers;
};

/* An apostrophe gets one too, so that a reader can tell ours from the name's own. */
static bool needs_apostrophe(const char *text)
{
	text += strspn(text, " \"");
	return *text && strchr("=+-@'", *text);
}

/*
 * Always in quotes, as loaders guess the dialect from the first rows. Nothing
 * may start a formula, even in a spreadsheet that splits cells at semicolons.
 */
static void put_text_cell(struct worker *worker, struct pl_buffer *out, const char *raw)
{
	const char *text;

	worker->safe.size = 0;
	pl_puts_safe(&worker->safe, raw ?: "");
	text = pl_buffer_string(&worker->safe);
	out->failed |= worker->safe.failed;
	pl_puts(out, *text ? "\"" : "");
	for (const char *at = text; *at; at++) {
		if ((at == text || at[-1] == ';') && needs_apostrophe(at))
			pl_putc(out, '\'');
		if (*at == '"')
			pl_putc(out, '"');
		pl_putc(out, *at);
	}
	pl_puts(out, *text ? "\"," : ",");
}

static void put_number_cell(struct pl_buffer *out, bool is_present, u64 value)
{
	if (is_present)
		pl_put_dec(out, value, 0, ' ');
	pl_putc(out, ',');
}

/* With "0x", DuckDB would take the column for signed numbers, and fail at a kernel address. */
static void put_address_cell(struct pl_buffer *out, const struct pl_spe_record *record,
			     enum pl_spe_address index)
{
	if (record->has & PL_SPE_HAS_ADDRESS(index))
		pl_put_hex(out, pl_spe_address(record, index), 16, '0');
	pl_putc(out, ',');
}

static int format_frame(const struct csv *csv, struct worker *worker, const struct pl_frame *frame,
			struct pl_diag *diag)
{
	struct pl_buffer *out = &worker->frame_cells;
	struct pl_source_frame source;
	size_t start = out->size;
	int ret = pl_vec_reserve(&worker->frames, frame->id + 1ULL);

	ret = ret ?: pl_frame_source(&worker->resolver->namer, frame, &source, 1, diag);
	if (ret < 0)
		return ret;
	worker->raw.size = 0;
	if (ret && source.file)
		pl_printf(&worker->raw, "%s:%u",
			  csv->full_source_path ? source.file : pl_basename(source.file),
			  source.line);
	put_text_cell(worker, out, frame->symbol ? frame->symbol->name : NULL);
	put_text_cell(worker, out,
		      frame->object->kind == PL_OBJECT_UNKNOWN ? NULL : frame->object->name);
	put_text_cell(worker, out, pl_buffer_string(&worker->raw));
	while (worker->frames.nr <= frame->id)
		worker->frames.at[worker->frames.nr++] = (struct stretch){};
	worker->frames.at[frame->id] = (struct stretch){
		.start = start, .size = out->size - start,
	};
	return pl_buffer_status(&worker->raw) ?: pl_buffer_status(out);
}

/* Makes the cells of the operation's thread and frame ready. */
static int prepare_names(const struct csv *csv, struct worker *worker, struct pl_mem_visit *visit,
			 struct pl_bytes *frame_cells, struct pl_diag *diag)
{
	const struct pl_frame *frame;
	struct stretch cells;
	int err = pl_mem_resolve_leaf(visit, diag);

	if (err)
		return err;
	worker->resolver = visit->resolver;
	frame = pl_link_frame(visit->resolver, &visit->resolver->leaf);
	if (frame->id >= worker->frames.nr || !worker->frames.at[frame->id].size) {
		err = format_frame(csv, worker, frame, diag);
		if (err)
			return err;
	}
	cells = worker->frames.at[frame->id];
	*frame_cells = (struct pl_bytes){
		.data = worker->frame_cells.data + cells.start, .size = cells.size,
	};
	if (worker->comm != worker->resolver->comm) {
		worker->comm = worker->resolver->comm;
		worker->comm_cell.size = 0;
		put_text_cell(worker, &worker->comm_cell, worker->comm);
	}
	return pl_buffer_status(&worker->comm_cell);
}

static void put_origin(struct worker *worker, const struct pl_spe_op *op)
{
	u64 pc = op->record.addresses[PL_SPE_PC];
	struct pl_buffer *out = &worker->text;

	if (op->base.has_time) {
		pl_put_dec(out, op->base.time / NSEC_PER_SEC, 0, ' ');
		pl_putc(out, '.');
		pl_put_dec(out, op->base.time % NSEC_PER_SEC, 9, '0');
	}
	pl_putc(out, ',');
	put_number_cell(out, op->base.cpu >= 0, op->base.cpu);
	put_number_cell(out, op->base.pid != -1, (u32)op->base.pid);
	put_number_cell(out, op->base.tid != -1, (u32)op->base.tid);
	if (worker->comm && op->base.tid != -1)
		pl_put_bytes(out, worker->comm_cell.data, worker->comm_cell.size);
	else
		pl_putc(out, ',');
	put_address_cell(out, &op->record, PL_SPE_PC);
	put_number_cell(out, true, pl_spe_address_level(pc));
	put_number_cell(out, true, pl_spe_address_nonsecure(pc));
}

static void put_operation(struct pl_buffer *out, const struct pl_spe_record *record)
{
	char text[PL_SPE_TEXT_MAX], *end;

	if (record->has & PL_SPE_HAS_OPERATION) {
		if (pl_spe_is_memory(record))
			pl_puts(out, pl_spe_is_load(record) ? "load," : "store,");
		else
			pl_puts(out, pl_spe_is_branch(record) ? "branch," : "other,");
		end = pl_spe_operation_text(text, record->class, record->operation);
		pl_put_bytes(out, text, end - text);
	} else {
		pl_putc(out, ',');
	}
	pl_putc(out, ',');
	end = pl_spe_events_text(text, record->events, true);
	if (end > text)
		pl_put_bytes(out, text + 1, end - text - 1);
	pl_putc(out, ',');
	for (int i = 0; i < PL_SPE_NR_COUNTERS; i++)
		put_number_cell(out, record->has & PL_SPE_HAS_COUNTER(i), record->latencies[i]);
}

static void put_data(struct pl_buffer *out, const struct pl_spe_op *op)
{
	const struct pl_spe_record *record = &op->record;
	enum pl_mem_source source = pl_spe_source_of(op->core, record);

	put_address_cell(out, record, PL_SPE_VIRTUAL);
	put_number_cell(out, record->has & PL_SPE_HAS_ADDRESS(PL_SPE_VIRTUAL),
			pl_spe_address_tag(record->addresses[PL_SPE_VIRTUAL]));
	put_address_cell(out, record, PL_SPE_PHYSICAL);
	put_address_cell(out, record, PL_SPE_TARGET);
	put_address_cell(out, record, PL_SPE_PREVIOUS_TARGET);
	/* Names and numbers have a column each, so that neither changes its type midway. */
	if (source)
		pl_puts(out, pl_mem_source_name(source));
	pl_putc(out, ',');
	put_number_cell(out, record->has & PL_SPE_HAS_SOURCE, record->source);
	put_number_cell(out, record->has & PL_SPE_HAS_TIMESTAMP, record->timestamp);
}

/* Addresses and counters of an index that has no column, as "address6=0x1f counter5=12". */
static void put_other_packets(struct pl_buffer *out, const struct pl_spe_op *op)
{
	const char *gap = "";

	for (size_t at = 0; at < op->record.size;) {
		struct pl_spe_packet packet =
			pl_spe_packet_at(op->packets + at, op->record.size - at, op->position + at);

		at += packet.size;
		if (packet.kind == PL_SPE_ADDRESS && packet.index >= PL_SPE_NR_ADDRESSES)
			pl_printf(out, "%saddress%u=0x%" PRIx64, gap, packet.index, packet.payload);
		else if (packet.kind == PL_SPE_COUNTER && packet.index >= PL_SPE_NR_COUNTERS)
			pl_printf(out, "%scounter%u=%" PRIu64, gap, packet.index, packet.payload);
		else
			continue;
		gap = " ";
	}
}

static int put_row(void *context, unsigned int number, struct pl_mem_visit *visit,
		   struct pl_diag *diag)
{
	const struct pl_spe_op *op = pl_spe_op(visit->traced);
	struct csv *csv = context;
	struct worker *worker = pl_per_worker(&csv->workers, number);
	struct pl_bytes frame_cells = { .data = (const u8 *)",,,", .size = 3 };
	int err = visit->resolver ? prepare_names(csv, worker, visit, &frame_cells, diag) : 0;

	if (err)
		return err;
	put_origin(worker, op);
	pl_put_bytes(&worker->text, frame_cells.data, frame_cells.size);
	put_operation(&worker->text, &op->record);
	put_data(&worker->text, op);
	if (op->record.has & PL_SPE_HAS_UNKNOWN)
		put_other_packets(&worker->text, op);
	pl_putc(&worker->text, '\n');
	return 0;
}

static int write_batch(void *context, unsigned int number, struct pl_diag *diag)
{
	struct csv *csv = context;

	return pl_outfile_flush(csv->out, &pl_per_worker(&csv->workers, number)->text, diag);
}

int pl_spe_print_csv(struct pl_mem_input *input, bool full_source_path,
		     struct pl_outfile *out, struct pl_diag *diag)
{
	static const struct pl_mem_pass pass = {
		.in_time_order = true, .visit = put_row, .commit = write_batch,
	};
	struct csv csv = { .full_source_path = full_source_path, .out = out };
	int err = pl_per_worker_alloc(&csv.workers);

	err = err ?: pl_outfile_write(out, HEADING, strlen(HEADING), diag);
	err = err ?: pl_mem_run(input, &pass, &csv, diag);
	pl_for_each_worker(worker, &csv.workers) {
		pl_buffer_free(&worker->text);
		pl_buffer_free(&worker->raw);
		pl_buffer_free(&worker->safe);
		pl_buffer_free(&worker->frame_cells);
		pl_buffer_free(&worker->comm_cell);
		pl_vec_free(&worker->frames);
	}
	pl_per_worker_free(&csv.workers);
	return err;
}

// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/mem/raw.h"
#include "util/sample/data-src.h"

struct printer {
	const struct pl_mem_raw_options *options;
	struct pl_outfile *out;
	PL_PER_WORKER(struct pl_buffer) texts;
};

static void put_hex(struct pl_buffer *out, u64 value, unsigned int width, const char *separator)
{
	pl_puts(out, "0x");
	pl_put_hex(out, value, width, '0');
	pl_puts(out, separator);
}

static void put_number(struct pl_buffer *out, s64 value, const char *separator)
{
	pl_put_int(out, value, 0);
	pl_puts(out, separator);
}

static int put_line(void *context, unsigned int worker, struct pl_mem_visit *visit,
		    struct pl_diag *diag)
{
	const struct printer *printer = context;
	const struct pl_mem_raw_options *options = printer->options;
	struct pl_buffer *out = pl_per_worker(&printer->texts, worker);
	const struct pl_sample *sample = visit->sampled->sample;
	const char *gap = options->separator ?: " ";
	int err = pl_mem_resolve_leaf(visit, diag);
	const struct pl_frame *frame;

	if (err)
		return err;
	frame = pl_link_frame(visit->resolver, &visit->resolver->leaf);
	if (options->only_named && !frame->symbol)
		return 0;
	put_number(out, sample->id.pid, gap);
	put_number(out, sample->id.tid, gap);
	put_hex(out, sample->ip, 0, gap);
	put_hex(out, visit->op.address, 0, gap);
	if (options->physical)
		put_hex(out, visit->op.physical_address, 16, gap);
	if (options->page_size) {
		u64 fields = visit->sampled->event->attr.sample_type;
		bool has_size = fields & PERF_SAMPLE_DATA_PAGE_SIZE;

		pl_put_page_size(out, has_size ? sample->data_page_size : 0);
		pl_puts(out, gap);
	}
	put_number(out, visit->op.latency, gap);
	put_hex(out, visit->op.data_src, 0, gap);
	pl_puts_safe(out, frame->object->kind == PL_OBJECT_UNKNOWN ? "???" : frame->object->path);
	pl_putc(out, ':');
	pl_puts_safe(out, frame->symbol ? frame->symbol->name : "???");
	pl_putc(out, '\n');
	return 0;
}

static int write_batch(void *context, unsigned int worker, struct pl_diag *diag)
{
	const struct printer *printer = context;

	return pl_outfile_flush(printer->out, pl_per_worker(&printer->texts, worker), diag);
}

int pl_mem_print_raw(struct pl_mem_input *input, const struct pl_mem_raw_options *options,
		     struct pl_outfile *out, struct pl_diag *diag)
{
	static const struct pl_mem_pass pass = {
		.in_time_order = true,
		.sharing = PL_SHARE_FUNCTION,
		.visit = put_line,
		.commit = write_batch,
	};
	struct printer printer = { .options = options, .out = out };
	int err = pl_per_worker_alloc(&printer.texts);

	if (err)
		return err;
	pl_printf(pl_per_worker(&printer.texts, 0),
		  "# PID, TID, IP, ADDR, %s%sLOCAL WEIGHT, DSRC, SYMBOL\n",
		  options->physical ? "PHYS ADDR, " : "",
		  options->page_size ? "DATA PAGE SIZE, " : "");
	err = write_batch(&printer, 0, diag);
	err = err ?: pl_mem_run(input, &pass, &printer, diag);
	pl_for_each_worker(text, &printer.texts)
		pl_buffer_free(text);
	pl_per_worker_free(&printer.texts);
	return err;
}

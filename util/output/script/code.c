// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>
#include <endian.h>

#include "util/base/hash.h"
#include "util/output/annotate/source-text.h"
#include "util/output/script/internal.h"
#include "util/sample/describe.h"

/* What is known of one frame. Each half is looked up when it is first asked for. */
struct frame_code {
	u64 frame;		/* its id */
	bool has_insn, has_source;
	struct pl_insn insn;
	struct stretch source;	/* in the worker's ->texts; empty if there is none */
	u64 line;		/* tells one line of one file from all others */
};

struct code_cache {
	struct pl_table frames;
	struct pl_source_texts *sources;
	/* The file that code was last read from. */
	struct pl_file file;
	u16 elf_machine;
};

void pl_script_free_code(struct code_cache *cache)
{
	if (!cache)
		return;
	pl_table_free(&cache->frames);
	pl_source_texts_free(cache->sources);
	pl_file_close(&cache->file);
	free(cache);
}

/* Returns NULL without memory. */
static struct frame_code *code_of(struct worker *worker, const struct pl_frame *frame)
{
	if (!worker->code) {
		worker->code = calloc(1, sizeof(*worker->code));
		if (!worker->code)
			return NULL;
		worker->code->frames = PL_TABLE(struct frame_code, frame);
		worker->code->sources =
			pl_source_texts_new(worker->script->session->options.jit->symfs);
	}
	if (!worker->code->sources)
		return NULL;
	return pl_table_add(&worker->code->frames, &(u64){ frame->id });
}

/* These two return the number of bytes that they put at @to, or an error. */
static int read_from_dump(struct pl_jit_reader *reader, const struct pl_frame *frame,
			  u8 *to, struct pl_diag *diag)
{
	size_t size;
	int err;

	if (frame->function->source->is_map)
		return 0;
	err = pl_jit_reader_read(reader, frame->function, PL_JIT_CODE, diag);
	if (err || frame->offset >= reader->code.size)
		return err;
	size = min(reader->code.size - frame->offset, (u64)PL_MAX_INSN_SIZE);
	memcpy(to, reader->code.data + frame->offset, size);
	return size;
}

static int read_from_file(struct code_cache *cache, const struct pl_frame *frame, u8 *to)
{
	struct pl_file *file = &cache->file;
	struct pl_diag unheard = {};
	const char *path;
	Elf32_Ehdr header;
	size_t size;
	int ret = pl_dso_code_path(frame->dso, &path);

	if (ret <= 0)
		return ret;
	if (!file->path || strcmp(file->path, path) != 0) {
		pl_file_close(file);
		ret = pl_file_open(file, path, &unheard);
		ret = ret ?: pl_file_read(file, &header, sizeof(header), 0, &unheard);
		if (ret) {
			pl_file_close(file);
			return ret == -ENOMEM ? ret : 0;
		}
		/* The machines whose instructions we know are little-endian. */
		cache->elf_machine = le16toh(header.e_machine);
	}
	size = min(pl_sub_saturating(file->size, frame->place), (u64)PL_MAX_INSN_SIZE);
	return pl_file_read(file, to, size, frame->place, &unheard) ? 0 : size;
}

static int find_insn(struct worker *worker, const struct pl_frame *frame, struct pl_insn *insn,
		     struct pl_diag *diag)
{
	const char *machine = worker->script->session->rec.header.env.arch;
	bool is_64bit;
	u16 elf_machine = pl_arch_elf_machine(machine, &is_64bit);
	u8 bytes[PL_MAX_INSN_SIZE];
	int size = 0;

	if (frame->function) {
		size = read_from_dump(&worker->resolver->namer.reader, frame, bytes, diag);
	} else if (frame->dso && frame->object->kind != PL_OBJECT_KERNEL) {
		size = read_from_file(worker->code, frame, bytes);
		elf_machine = worker->code->elf_machine;
	}
	if (size <= 0)
		return size;
	*insn = pl_insn_decode(elf_machine, (struct pl_bytes){ .data = bytes, .size = size });
	return 0;
}

int pl_script_read_insn(struct worker *worker, const struct pl_frame *frame, struct pl_insn *insn,
			struct pl_diag *diag)
{
	struct frame_code *code = code_of(worker, frame);
	int err = 0;

	if (!code)
		return -ENOMEM;
	if (!code->has_insn)
		err = find_insn(worker, frame, &code->insn, diag);
	code->has_insn = true;
	*insn = code->insn;
	return err;
}

int pl_script_put_insn(struct worker *worker, u64 fields, struct pl_diag *diag)
{
	const struct pl_frame *leaf = pl_link_frame(worker->resolver, &worker->resolver->leaf);
	struct pl_buffer *out = &worker->text;
	struct pl_insn insn;
	int err = pl_script_read_insn(worker, leaf, &insn, diag);

	if (err)
		return err;
	if (fields & PL_FIELD_INSNLEN) {
		pl_puts(out, " ilen: ");
		pl_put_dec(out, insn.size, 0, ' ');
	}
	for (size_t i = 0; (fields & PL_FIELD_INSN) && i < insn.size; i++) {
		pl_puts(out, i ? " " : " insn: ");
		pl_put_hex(out, insn.bytes[i], 2, '0');
	}
	return 0;
}

/* Tabs are the source's own, and are kept. */
static void put_indented(struct pl_buffer *out, struct pl_bytes text)
{
	const u8 *at = text.data, *end = at + text.size, *tab;

	for (; (tab = memchr(at, '\t', end - at)); at = tab + 1) {
		pl_put_safe(out, at, tab - at);
		pl_putc(out, '\t');
	}
	pl_put_safe(out, at, end - at);
}

static int find_source(struct worker *worker, const struct pl_frame *frame, struct frame_code *code,
		       struct pl_diag *diag)
{
	struct pl_buffer *texts = &worker->texts;
	struct pl_source_frame source;
	struct pl_bytes text;
	const char *mark;
	int ret = pl_frame_source(&worker->resolver->namer, frame, &source, 1, diag);

	code->has_source = true;
	if (ret <= 0 || !source.file)
		return min(ret, 0);
	ret = pl_source_whole_line(worker->code->sources, source.file, source.line,
				   source.function ?: "", &text);
	if (ret || !text.data)
		return ret;
	code->line = pl_hash(source.file, strlen(source.file), source.line) | 1;
	code->source.start = texts->size;
	pl_printf(texts, "|%-8u ", source.line);
	mark = pl_source_shorten(&text);
	put_indented(texts, text);
	pl_puts(texts, mark);
	pl_putc(texts, '\n');
	code->source.size = texts->size - code->source.start;
	return pl_buffer_status(texts);
}

int pl_script_put_source(struct worker *worker, const struct pl_frame *frame, struct pl_diag *diag)
{
	struct fixup fixup = {
		.kind = FIXUP_SOURCE_LINE,
		.tid = worker->resolver->sampled->sample->id.tid,
	};
	struct frame_code *code = code_of(worker, frame);
	size_t start = worker->text.size;
	int err = code ? 0 : -ENOMEM;

	if (!err && !code->has_source)
		err = find_source(worker, frame, code, diag);
	if (err || !code->source.size)
		return err;
	pl_put_bytes(&worker->text, worker->texts.data + code->source.start, code->source.size);
	fixup.value = code->line;
	add_fixup(worker, fixup, start);
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arch.h"
#include "util/base/text.h"
#include "util/output/annotate/code.h"
#include "util/symbol/image.h"

#define MAX_CODE_MIB 16

/* 1, 0 or -ENOMEM. */
static int open_file(struct pl_image *image, const struct pl_frame *frame)
{
	const char *path;
	int found = pl_dso_code_path(frame->dso, &path);

	return found > 0 ? pl_image_open(image, path, NULL) : found;
}

/* Opens the file that an earlier inject made: 1, 0 if it lacks the function's code, or -ENOMEM. */
static int open_injected(struct pl_image *image, const struct pl_frame *frame)
{
	u64 start = frame->place - frame->offset;
	struct pl_section text;
	int found = open_file(image, frame);

	if (found <= 0)
		return found;
	return pl_image_section(image, ".text", &text) && start >= text.header.sh_offset &&
	       start - text.header.sh_offset + frame->size <= text.header.sh_size;
}

int pl_code_put_obstacle(struct pl_buffer *out, const struct pl_frame *frame)
{
	PL_SCOPED_IMAGE(image);
	const char *path;
	int found = 1;

	if (frame->function && frame->function->source->is_map) {
		pl_printf(out,
			  "it is known only from %s, and a perf map holds names but no code; have the runtime write a jitdump",
			  frame->function->source->path);
	} else if (frame->size > MAX_CODE_MIB << 20) {
		pl_printf(out,
			  "it is larger than the limit of %d MiB; use 'perf-lite report --sort srcline'",
			  MAX_CODE_MIB);
	} else if (frame->function) {
		return 0;
	} else if (!frame->dso) {
		pl_puts(out,
			"the kernel generated it, and its code is in no file; for BPF, try 'bpftool prog dump jited'");
	} else if (frame->object->kind == PL_OBJECT_JIT) {
		found = open_injected(&image, frame);
		if (!found)
			pl_puts(out,
				"it was injected from a perf map, which holds names but no code; have the runtime write a jitdump");
	} else {
		found = pl_dso_code_path(frame->dso, &path);
		if (!found && !strcmp(frame->object->name, PL_KERNEL_NAME))
			pl_puts(out,
				"kallsyms holds names but no code; give the kernel's image with --vmlinux");
		else if (!found)
			pl_printf(out, "%s was not found; say where it is with --symfs",
				  frame->object->path);
	}
	return pl_buffer_status(out) ?: min(found, 0);
}

static int copy_from_dump(struct pl_code *code, struct pl_jit_reader *reader, struct pl_diag *diag)
{
	const struct pl_function *function = code->frame->function;
	u16 machine = function->source->header.elf_mach;
	int err = pl_jit_reader_read(reader, function, PL_JIT_CODE, diag);

	if (machine && machine != code->target.machine)
		code->target = (struct pl_elf_target){ machine, !pl_arch_is_32bit(machine) };
	code->target.swap = function->source->swap;
	/* If it was moved, its relative addresses are still those of its first place. */
	code->address = reader->load_addr;
	return err ?: pl_code_write_file(code, pl_buffer_bytes(&reader->code), diag);
}

static int copy_from_file(struct pl_code *code, const struct pl_image *image, u64 offset,
			  struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(bytes);

	code->target = (struct pl_elf_target){
		image->header.e_machine, image->header.e_ident[EI_CLASS] == ELFCLASS64,
		pl_image_swap(image),
	};
	return pl_file_read_into(&image->file, &bytes, code->size, offset, diag) ?:
	       pl_code_write_file(code, pl_buffer_bytes(&bytes), diag);
}

static int fail_changed(const struct pl_frame *frame, struct pl_diag *diag)
{
	return pl_fail_damage(diag, "%s: it changed while it was read; run again",
			      frame->object->path);
}

/* In the injected file, its calls would lead nowhere. */
static int copy_from_injected(struct pl_code *code, struct pl_diag *diag)
{
	const struct pl_frame *frame = code->frame;
	PL_SCOPED_IMAGE(image);
	int found = open_injected(&image, frame);

	if (found <= 0)
		return found ?: fail_changed(frame, diag);
	code->address = frame->ip - frame->offset;
	return copy_from_file(code, &image, frame->place - frame->offset, diag);
}

static int find_native(struct pl_code *code, struct pl_diag *diag)
{
	const struct pl_frame *frame = code->frame;
	PL_SCOPED_IMAGE(image);
	int found = open_file(&image, frame);
	u64 offset;

	if (found > 0)
		found = pl_dso_address(frame->dso, frame->place, &code->address);
	if (found <= 0)
		return found ?: fail_changed(frame, diag);
	code->address -= frame->offset;
	/* In a module's file, every section starts at address 0. */
	if (image.header.e_type == ET_REL && pl_module_offset(&image, code->address, &offset)) {
		code->size = min(code->size, pl_sub_saturating(image.file.size, offset));
		return copy_from_file(code, &image, offset, diag);
	}
	/* A 64-bit kernel runs 32-bit programs too. */
	code->target.machine = image.header.e_machine;
	/* objdump takes "-x" for an option, and "@x" for a file of them. */
	code->path = pl_format("%s%s", *image.file.path == '/' ? "" : "./", image.file.path);
	return code->path ? 0 : -ENOMEM;
}

int pl_code_open(struct pl_code *code, const struct pl_frame *frame, const struct pl_header *header,
		 struct pl_jit_reader *reader, struct pl_diag *diag)
{
	*code = (struct pl_code){
		frame, .size = frame->size, .is_jit = frame->object->kind == PL_OBJECT_JIT,
	};
	code->target.machine = pl_arch_elf_machine(pl_header_string(header, HEADER_ARCH),
						   &code->target.is_64bit);
	if (!code->is_jit)
		return find_native(code, diag);
	if (frame->function)
		return copy_from_dump(code, reader, diag);
	return copy_from_injected(code, diag);
}

void pl_code_close(struct pl_code *code)
{
	pl_file_close(&code->copy);
	free(code->path);
}

// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arch.h"
#include "util/base/text.h"
#include "util/output/annotate/code-file.h"
#include "util/symbol/image.h"

#define MAX_CODE_MIB 16

/* Returns 1 if the dso has the code of the function at @frame, else 0 or -ENOMEM. */
static int has_code(const struct pl_frame *frame)
{
	struct pl_elf_target target;
	PL_SCOPED_BUFFER(first_byte);

	return pl_dso_read_code(frame->dso, frame->place - frame->offset, 1, &first_byte, &target);
}

int pl_code_put_obstacle(struct pl_buffer *out, const struct pl_frame *frame)
{
	const char *path;
	int found = 1;

	if (frame->origin)
		return 0;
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
		found = has_code(frame);
		if (!found)
			pl_puts(out,
				"it was injected from a perf map, which holds names but no code; have the runtime write a jitdump");
	} else {
		found = pl_dso_code_path(frame->dso, &path);
		found = found ?: has_code(frame);
		if (!found && !strcmp(frame->object->name, PL_KERNEL_NAME))
			pl_puts(out,
				"kallsyms holds names but no code, and no kcore of the recorded boot can be read; give the kernel's image with --vmlinux, or record with 'perf record --kcore'");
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

static int fail_changed(const struct pl_frame *frame, struct pl_diag *diag)
{
	return pl_fail_damage(diag, "%s: it changed while it was read; run again",
			      frame->object->path);
}

static int copy_from_dso(struct pl_code *code, struct pl_diag *diag)
{
	const struct pl_frame *frame = code->frame;
	PL_SCOPED_BUFFER(bytes);
	int found = pl_dso_read_code(frame->dso, frame->place - frame->offset, code->size, &bytes,
				     &code->target);

	if (found <= 0)
		return found ?: fail_changed(frame, diag);
	code->size = bytes.size;
	return pl_code_write_file(code, pl_buffer_bytes(&bytes), diag);
}

/* Copies the code to the address where it ran. In an injected file, calls would lead nowhere. */
static int copy_as_it_ran(struct pl_code *code, struct pl_diag *diag)
{
	code->address = code->frame->ip - code->frame->offset;
	return copy_from_dso(code, diag);
}

static int find_native(struct pl_code *code, struct pl_diag *diag)
{
	const struct pl_frame *frame = code->frame;
	PL_SCOPED_IMAGE(image);
	const char *path;
	int found = pl_dso_code_path(frame->dso, &path);

	code->is_from_kcore = !found;
	if (code->is_from_kcore)
		return copy_as_it_ran(code, diag);
	if (found > 0)
		found = pl_image_open(&image, path, NULL);
	if (found > 0)
		found = pl_dso_address(frame->dso, frame->place, &code->address);
	if (found <= 0)
		return found ?: fail_changed(frame, diag);
	code->address -= frame->offset;
	/* In a module's file, every section starts at address 0 and no call has its target. */
	if (image.header.e_type == ET_REL)
		return copy_from_dso(code, diag);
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
	return copy_as_it_ran(code, diag);
}

void pl_code_close(struct pl_code *code)
{
	pl_file_close(&code->copy);
	free(code->path);
}

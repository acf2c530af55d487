// SPDX-License-Identifier: GPL-2.0-only
/*
 * Lookups in one dso. Each first asks what the recording itself holds. Failing that, it finds the
 * dso's binary, and turns a place into an address there.
 */
#include "util/symbol/internal.h"

/* vmlinux has the addresses at which it was linked; the recording says where it ran. */
static int relocate_kernel(struct pl_dso *dso)
{
	const struct pl_dsos_options *options = &dso->dsos->options;
	const char *reference = pl_kernel_reference(options);
	u64 linked;
	int found = reference ? pl_binary_address_of(dso->binary, reference, &linked) : 0;

	if (found > 0)
		dso->bias = options->kernel_reference - linked;
	return min(found, 0);
}

static int locate(struct pl_dso *dso)
{
	struct pl_binary_files files __cleanup(pl_binary_files_close) = {};
	const struct pl_binary_options options = {
		.demangle = dso->kind == PL_DSO_USER ? !dso->dsos->options.no_demangle :
						       dso->dsos->options.demangle_kernel,
		.is_jitted = pl_starts_with(pl_basename(dso->file.path), "jitted-"),
	};
	int found = pl_dso_locate(dso, &files);

	if (found <= 0)
		return found;
	dso->binary = pl_dsos_share_binary(dso->dsos, &files, &options);
	if (!dso->binary)
		return -ENOMEM;
	return dso->kind == PL_DSO_KERNEL ? relocate_kernel(dso) : 0;
}

/* Returns 1 if the dso has a binary, else 0 or -ENOMEM. */
static int find_binary(struct pl_dso *dso)
{
	PL_SCOPED_LOCK(&dso->lock);
	int err = pl_once(&dso->located, locate(dso));

	return err ?: !!dso->binary;
}

/* As pl_dso_address(), but if it returns 1, the dso has a binary. */
static int find_address(struct pl_dso *dso, u64 place, u64 *address)
{
	int found = find_binary(dso);
	const struct pl_load *load;

	if (found <= 0)
		return found;
	if (dso->kind != PL_DSO_USER) {
		*address = place - dso->bias;
		return 1;
	}
	load = pl_layout_at_place(pl_binary_layout(dso->binary), place);
	if (load)
		*address = place - load->place + load->address;
	return !!load;
}

int pl_dso_address(struct pl_dso *dso, u64 place, u64 *address)
{
	return pl_recall_address(dso, place, address) ?: find_address(dso, place, address);
}

static int find_elf_symbol(struct pl_dso *dso, u64 place, struct pl_symbol *symbol)
{
	u64 address = 0;
	int found = find_address(dso, place, &address);

	if (found > 0)
		found = pl_binary_symbol(dso->binary, address, symbol);
	if (found > 0)
		symbol->start += place - address;
	return found;
}

/*
 * Returns 1, 0 or -ENOMEM. kallsyms stands in for a file of the kernel's that is missing or
 * stripped, and it alone knows code that lies outside of vmlinux, such as BPF programs.
 */
static int file_has_last_word(struct pl_dso *dso, u64 place)
{
	if (!dso->binary)
		return 0;
	if (dso->kind == PL_DSO_KERNEL &&
	    !pl_layout_at_address(pl_binary_layout(dso->binary), place - dso->bias))
		return 0;
	return pl_binary_has_all_symbols(dso->binary);
}

int pl_dso_symbol(struct pl_dso *dso, u64 place, struct pl_symbol *symbol)
{
	int found = pl_dso_note_question(dso, place, PL_ASKED_NAME);

	found = found ?: pl_recall_symbol(dso, place, symbol);
	/* Debug files that were installed since may name more, but no later kallsyms can. */
	if (found || (dso->kind != PL_DSO_USER && pl_recalls_place(dso, place)))
		return found;
	if (dso->kind == PL_DSO_KERNEL && dso->dsos->options.kallsyms)
		return pl_kernel_symbol(dso, place, symbol);
	found = find_elf_symbol(dso, place, symbol);
	if (found || dso->kind == PL_DSO_USER)
		return found;
	found = file_has_last_word(dso, place);
	return found ? min(found, 0) : pl_kernel_symbol(dso, place, symbol);
}

int pl_dso_extent(struct pl_dso *dso, u64 offset, u64 *address, u64 *end)
{
	int found = pl_dso_note_question(dso, offset, PL_ASKED_EXTENT);

	*end = 0;
	found = found ?: pl_recall_extent(dso, offset, address, end);
	if (found)
		return found;
	found = find_binary(dso);
	if (found <= 0)
		return found;
	found = 0;
	/* The sections of code come first. A mapping may start a little before its first one. */
	pl_vec_for_each(load, &pl_binary_layout(dso->binary)->loads) {
		if (!found && load->place + load->size > offset) {
			*address = load->address - load->place + offset;
			found = 1;
		}
		*end = max(*end, load->address + load->size);
	}
	return found;
}

static int find_variable(struct pl_dso *dso, u64 address, struct pl_symbol *symbol)
{
	int found = find_binary(dso);

	if (found > 0)
		found = pl_binary_symbol(dso->binary, address, symbol);
	return found > 0 ? !!symbol->sole_size : found;
}

int pl_dso_variable(struct pl_dso *dso, u64 address, struct pl_symbol *symbol)
{
	int found = pl_recall_variable(dso, address, symbol) ?: find_variable(dso, address, symbol);

	/* An array may be asked about at millions of addresses, and one answer serves them all. */
	if (found > 0 && pl_dso_note_question(dso, symbol->start, PL_ASKED_VARIABLE))
		return -ENOMEM;
	return found;
}

int pl_dso_build_id(struct pl_dso *dso, struct pl_build_id *id)
{
	int found = dso->file.id.size ? 0 : find_binary(dso);

	*id = found > 0 ? *pl_binary_id(dso->binary) : dso->file.id;
	return found < 0 ? found : !!id->size;
}

int pl_dso_files(struct pl_dso *dso, struct pl_dso_files *files)
{
	int found = find_binary(dso);

	*files = (struct pl_dso_files){};
	if (found > 0) {
		files->code = pl_binary_path(dso->binary);
		files->debug = pl_binary_debug_path(dso->binary);
	}
	if (found < 0 || dso->kind != PL_DSO_KERNEL)
		return min(found, 0);
	return pl_kernel_list_path(dso->dsos, &files->kallsyms);
}

int pl_dso_has_names(struct pl_dso *dso)
{
	return dso->memory.answers.nr ? 1 : find_binary(dso);
}

int pl_dso_code_path(struct pl_dso *dso, const char **path)
{
	int found = find_binary(dso);

	*path = found > 0 ? pl_binary_path(dso->binary) : NULL;
	return found;
}

int pl_dso_read_code(struct pl_dso *dso, u64 place, u64 size, struct pl_buffer *out,
		     struct pl_elf_target *target)
{
	u64 address = 0;
	int found = find_address(dso, place, &address);

	if (found > 0)
		return pl_binary_read_code(dso->binary, address, size, out, target);
	if (found || dso->kind == PL_DSO_USER)
		return found;
	return pl_kernel_read_code(dso->dsos, place, size, out, target);
}

static int find_source(struct pl_dso *dso, u64 place, bool with_lines,
		       struct pl_source_frame *frames, size_t max)
{
	int found = pl_dso_note_question(dso, place, PL_ASKED_NAME);
	u64 address = 0;

	found = found ?: pl_recall_source(dso, place, frames, max);
	if (found)
		return found;
	found = find_address(dso, place, &address);
	return found > 0 ? pl_binary_source(dso->binary, address, with_lines, frames, max) : found;
}

int pl_dso_source(struct pl_dso *dso, u64 place, struct pl_source_frame *frames, size_t max)
{
	return find_source(dso, place, true, frames, max);
}

int pl_dso_functions(struct pl_dso *dso, u64 place, struct pl_source_frame *frames, size_t max)
{
	return find_source(dso, place, false, frames, max);
}

int pl_dso_line(struct pl_dso *dso, u64 place, struct pl_source_frame *frame)
{
	int found = pl_dso_note_question(dso, place, PL_ASKED_NAME);
	u64 address = 0;

	found = found ?: pl_recall_source(dso, place, frame, 1);
	if (found)
		return found < 0 ? found : !!frame->file;
	found = find_address(dso, place, &address);
	return found > 0 ? pl_binary_line(dso->binary, address, frame) : found;
}

int pl_dso_frame_rules(struct pl_dso *dso, u64 place, struct pl_frame_rules *rules)
{
	int found = pl_dso_note_question(dso, place, PL_ASKED_RULES);
	u64 address = 0;

	found = found ?: pl_recall_rules(dso, place, rules);
	if (found)
		return found;
	found = find_address(dso, place, &address);
	return found > 0 ? pl_binary_frame_rules(dso->binary, address, rules) : found;
}

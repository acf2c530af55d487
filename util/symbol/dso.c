// SPDX-License-Identifier: GPL-2.0-only
/* Lookups in one dso. Each finds the dso's binary, and turns a place into an address there. */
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
		.demangle = dso->kind == PL_DSO_USER && !dso->dsos->options.no_demangle,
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

int pl_dso_address(struct pl_dso *dso, u64 place, u64 *address)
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

static int find_elf_symbol(struct pl_dso *dso, u64 place, struct pl_symbol *symbol)
{
	u64 address = 0;
	int found = pl_dso_address(dso, place, &address);

	if (found > 0)
		found = pl_binary_symbol(dso->binary, address, symbol);
	if (found > 0)
		symbol->start += place - address;
	return found;
}

int pl_dso_symbol(struct pl_dso *dso, u64 place, struct pl_symbol *symbol)
{
	int found;

	if (dso->kind == PL_DSO_KERNEL && dso->dsos->options.kallsyms)
		return pl_kernel_symbol(dso, place, symbol);
	found = find_elf_symbol(dso, place, symbol);
	if (found || dso->kind == PL_DSO_USER)
		return found;
	/* kallsyms stands in for a file of the kernel's that is missing or stripped. */
	found = dso->binary ? pl_binary_has_all_symbols(dso->binary) : 0;
	return found ? min(found, 0) : pl_kernel_symbol(dso, place, symbol);
}

int pl_dso_extent(struct pl_dso *dso, u64 offset, u64 *address, u64 *end)
{
	int found = find_binary(dso);

	*end = 0;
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

int pl_dso_variable(struct pl_dso *dso, u64 address, struct pl_symbol *symbol)
{
	int found = find_binary(dso);

	if (found > 0)
		found = pl_binary_symbol(dso->binary, address, symbol);
	return found > 0 ? !!symbol->sole_size : found;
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
	int found = pl_dso_address(dso, place, &address);

	if (found > 0)
		return pl_binary_read_code(dso->binary, address, size, out, target);
	if (found || dso->kind == PL_DSO_USER)
		return found;
	return pl_kernel_read_code(dso->dsos, place, size, out, target);
}

int pl_dso_source(struct pl_dso *dso, u64 place, struct pl_source_frame *frames, size_t max)
{
	u64 address = 0;
	int found = pl_dso_address(dso, place, &address);

	return found > 0 ? pl_binary_source(dso->binary, address, frames, max) : found;
}

int pl_dso_line(struct pl_dso *dso, u64 place, struct pl_source_frame *frame)
{
	u64 address = 0;
	int found = pl_dso_address(dso, place, &address);

	return found > 0 ? pl_binary_line(dso->binary, address, frame) : found;
}

int pl_dso_frame_rules(struct pl_dso *dso, u64 place, struct pl_frame_rules *rules)
{
	u64 address = 0;
	int found = pl_dso_address(dso, place, &address);

	return found > 0 ? pl_binary_frame_rules(dso->binary, address, rules) : found;
}

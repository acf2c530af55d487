// SPDX-License-Identifier: GPL-2.0-only
/* Lookups in one dso: each takes the lock and loads what it needs. */
#include "util/symbol/elf-symbols.h"
#include "util/symbol/internal.h"
#include "util/symbol/source.h"

static void unlock(struct pl_dso **dso)
{
	pthread_mutex_unlock(&(*dso)->lock);
}

#define SCOPED_LOCK(dso)							\
	struct pl_dso *locked __cleanup(unlock) __attribute__((__unused__)) =	\
		(pthread_mutex_lock(&(dso)->lock), (dso))

static void free_frames(struct pl_frame_section *frames)
{
	pl_cfi_free(&frames->cfi);
	pl_buffer_free(&frames->bytes);
}

void pl_dso_free(struct pl_dso *dso)
{
	if (!dso)
		return;
	pl_source_free(dso->source);
	pl_symtab_free(&dso->symbols);
	pl_symtab_free(&dso->plt);
	free_frames(&dso->eh_frame);
	free_frames(&dso->debug_frame);
	pl_layout_free(&dso->layout);
	pl_file_close(&dso->copy);
	pthread_mutex_destroy(&dso->lock);
	free(dso->code_path);
	free(dso->debug_path);
	free(dso->warning);
	free(dso);
}

/* The kernel's files are at rest where they were linked; the recording says where they ran. */
static void relocate_kernel(struct pl_dso *dso)
{
	const struct pl_dsos_options *options = &dso->dsos->options;
	const char *reference = pl_kernel_reference(options);
	u64 linked;

	if (reference && pl_symtab_address_of(&dso->symbols, reference, &linked))
		dso->bias = options->kernel_reference - linked;
}

static int read_symbols(struct pl_dso *dso)
{
	PL_SCOPED_IMAGE(code);
	PL_SCOPED_IMAGE(debug);
	int err = pl_image_open(&code, dso->code_path, &dso->id);

	if (err <= 0)
		return err;
	err = pl_image_open(&debug, dso->debug_path, &dso->id);
	if (err >= 0)
		err = pl_read_elf_symbols(&dso->symbols, &code, err ? &debug : NULL);
	if (!err && dso->kind == PL_DSO_USER)
		err = pl_read_plt(&dso->plt, &code, &dso->symbols);
	if (!err && dso->kind == PL_DSO_KERNEL)
		relocate_kernel(dso);
	return err;
}

static int to_address(struct pl_dso *dso, u64 place, u64 *address)
{
	int err = pl_once(&dso->located, pl_dso_locate(dso));

	if (err || !dso->code_path)
		return err;
	if (dso->kind == PL_DSO_USER)
		return pl_layout_address(&dso->layout, place, address);
	err = pl_once(&dso->symbols_read, read_symbols(dso));
	*address = place - dso->bias;
	return err ?: 1;
}

static int find_elf_symbol(struct pl_dso *dso, u64 place, struct pl_symbol *symbol)
{
	u64 address = 0;
	int found = to_address(dso, place, &address);

	if (found <= 0)
		return found;
	found = pl_once(&dso->symbols_read, read_symbols(dso)) ?:
		pl_symtab_find(&dso->plt, address, symbol, NULL) ?:
		pl_symtab_find(&dso->symbols, address, symbol, NULL);
	if (found > 0)
		symbol->start += place - address;
	return found;
}

int pl_dso_symbol(struct pl_dso *dso, u64 place, struct pl_symbol *symbol)
{
	SCOPED_LOCK(dso);
	int found;

	if (dso->kind == PL_DSO_KERNEL && dso->dsos->options.kallsyms)
		return pl_kernel_symbol(dso, place, symbol);
	found = find_elf_symbol(dso, place, symbol);
	if (found || dso->kind == PL_DSO_USER || dso->symbols.entries.nr)
		return found;
	return pl_kernel_symbol(dso, place, symbol);
}

int pl_dso_address(struct pl_dso *dso, u64 place, u64 *address)
{
	SCOPED_LOCK(dso);

	return to_address(dso, place, address);
}

int pl_dso_extent(struct pl_dso *dso, u64 offset, u64 *address, u64 *end)
{
	SCOPED_LOCK(dso);
	int err = pl_once(&dso->located, pl_dso_locate(dso));
	bool found = false;

	*end = 0;
	/* The sections of code come first. A mapping may start a little before its first one. */
	pl_vec_for_each(load, &dso->layout.loads) {
		if (!found && load->offset + load->size > offset) {
			*address = load->address - load->offset + offset;
			found = true;
		}
		*end = max(*end, load->address + load->size);
	}
	return err ?: found;
}

int pl_dso_variable(struct pl_dso *dso, u64 address, struct pl_symbol *symbol)
{
	SCOPED_LOCK(dso);
	int found = pl_once(&dso->symbols_read, read_symbols(dso));

	found = found ?: pl_symtab_find(&dso->symbols, address, symbol, NULL);
	return found > 0 ? !!symbol->sole_size : found;
}

int pl_dso_code_path(struct pl_dso *dso, const char **path)
{
	SCOPED_LOCK(dso);
	int err = pl_once(&dso->located, pl_dso_locate(dso));

	*path = dso->code_path;
	return err ?: !!*path;
}

static int open_source(struct pl_dso *dso)
{
	const char *path = dso->debug_path ?: dso->code_path, *link;
	PL_SCOPED_IMAGE(image);
	PL_SCOPED_IMAGE(shared);
	struct pl_build_id id;
	int found;

	/* A module's DWARF is not relocated yet. */
	if (dso->kind == PL_DSO_MODULE)
		return 0;
	found = pl_image_open(&image, path, &dso->id);
	if (found <= 0 || !pl_image_has_dwarf(&image))
		return min(found, 0);
	link = pl_image_shared_dwarf(&image, &id);
	if (link) {
		found = pl_dso_open_shared_dwarf(dso, path, link, &id, &shared);
		if (found <= 0)
			return found ?: pl_keep_warning(&dso->warning,
				"%s: no source lines without %s; install it, or use --symfs",
				dso->path, link);
	}
	return pl_source_open(&dso->source, &image, link ? &shared : NULL, dso->symbols.demangle);
}

int pl_dso_source(struct pl_dso *dso, u64 place, struct pl_source_frame *frames, size_t max)
{
	SCOPED_LOCK(dso);
	u64 address = 0;
	int err = to_address(dso, place, &address);

	if (err <= 0)
		return err;
	err = pl_once(&dso->source_opened, open_source(dso));
	if (err || !dso->source || !max)
		return err;
	return pl_source_find(dso->source, address, frames, max);
}

/* From the code's own file or, failing that, from its debug file. */
static int read_frames(struct pl_dso *dso, struct pl_frame_section *frames)
{
	bool is_debug_frame = frames == &dso->debug_frame;
	const char *name = is_debug_frame ? ".debug_frame" : ".eh_frame";
	int found = 0;

	for (int i = 0; !found && i < 2; i++) {
		struct pl_section section;
		PL_SCOPED_IMAGE(image);

		found = pl_image_open(&image, i ? dso->debug_path : dso->code_path, &dso->id);
		if (found <= 0)
			continue;
		found = pl_image_section(&image, name, &section) ?
			pl_image_read(&image, &section, &frames->bytes) : 0;
		if (found > 0)
			frames->cfi.table = (struct pl_frame_table){
				pl_buffer_bytes(&frames->bytes), section.header.sh_addr,
				pl_image_swap(&image), true, is_debug_frame,
			};
	}
	return found > 0 ? pl_cfi_index(&frames->cfi) : found;
}

static int find_rules(struct pl_dso *dso, struct pl_frame_section *frames, u64 address,
		      struct pl_frame_rules *rules)
{
	return pl_once(&frames->read, read_frames(dso, frames)) ?:
	       pl_cfi_rules(&frames->cfi, address, rules);
}

int pl_dso_frame_rules(struct pl_dso *dso, u64 place, struct pl_frame_rules *rules)
{
	SCOPED_LOCK(dso);
	u64 address = 0;
	int found = to_address(dso, place, &address);

	if (found <= 0)
		return found;
	return find_rules(dso, &dso->eh_frame, address, rules) ?:
	       find_rules(dso, &dso->debug_frame, address, rules);
}

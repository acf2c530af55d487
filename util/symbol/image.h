/* SPDX-License-Identifier: GPL-2.0-only */
/* An ELF file while it is open. libelf reads it; it is never mapped. */
#ifndef PL_SYMBOL_IMAGE_H
#define PL_SYMBOL_IMAGE_H

#include <gelf.h>

#include "util/base/file.h"
#include "util/base/vec.h"
#include "util/symbol/build-id.h"

struct pl_image {
	struct pl_file file;
	Elf *elf;
	GElf_Ehdr header;
	struct pl_build_id id;
};

#define PL_SCOPED_IMAGE(name) struct pl_image name __cleanup(pl_image_close) = {}

struct pl_section {
	Elf_Scn *scn;
	GElf_Shdr header;
};

/* Which bytes of a file are loaded at which addresses. */
struct pl_load {
	u64 offset, size, address;
};

struct pl_layout {
	PL_VEC(struct pl_load) loads;
};

/*
 * Returns 1; 0 if @path is NULL, is no ELF file, or has another build id than
 * a non-empty @id; or -ENOMEM. After a 0, ->header.e_type is set only if the
 * id was at fault, and ->id is then the file's.
 */
int pl_image_open(struct pl_image *image, const char *path, const struct pl_build_id *id);
void pl_image_close(struct pl_image *image);
/* Closes the file, and hands over the Elf with whatever was read of it so far. */
Elf *pl_image_detach(struct pl_image *image);

static inline bool pl_image_swap(const struct pl_image *image)
{
	return pl_needs_swap(image->header.e_ident[EI_DATA] == ELFDATA2MSB);
}

/* These find only sections that have bytes in the file. */
bool pl_image_section_at(const struct pl_image *image, size_t index, struct pl_section *section);
bool pl_image_section(const struct pl_image *image, const char *name, struct pl_section *section);
bool pl_image_has(const struct pl_image *image, const char *name);
/* "" if it has none. */
const char *pl_image_section_name(const struct pl_image *image, const GElf_Shdr *header);
/* libelf's copy of a section, in the host's byte order: 1, 0 or -ENOMEM. */
int pl_section_data(const struct pl_section *section, Elf_Data **data);
/* Appends a section's bytes, inflated, and then a NUL that is not counted: 1, 0 or -ENOMEM. */
int pl_image_read(const struct pl_image *image, const struct pl_section *section,
		  struct pl_buffer *to);

static inline bool pl_image_has_dwarf(const struct pl_image *image)
{
	return pl_image_has(image, ".debug_info") || pl_image_has(image, ".zdebug_info");
}

/* The name and id of the file that dwz moved shared DWARF to; or NULL. */
const char *pl_image_shared_dwarf(const struct pl_image *image, struct pl_build_id *id);

/*
 * The kernel lays a module's lasting code out in the order of its sections. If @header is
 * such code, it gets its *@start after the *@size bytes so far, and is added to those.
 */
bool pl_module_append(const struct pl_image *image, const GElf_Shdr *header, u64 *size, u64 *start);
/* Where the file has the code that lies @address bytes into the loaded module. */
bool pl_module_offset(const struct pl_image *image, u64 address, u64 *offset);

int pl_layout_read(struct pl_layout *layout, const struct pl_image *image);
bool pl_layout_address(const struct pl_layout *layout, u64 offset, u64 *address);

static inline void pl_layout_free(struct pl_layout *layout)
{
	pl_vec_free(&layout->loads);
}

#endif

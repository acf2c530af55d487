/* SPDX-License-Identifier: GPL-2.0-only */
/* An ELF file while it is open. libelf reads it; it is never mapped. */
#ifndef PL_SYMBOL_IMAGE_H
#define PL_SYMBOL_IMAGE_H

#include <gelf.h>

#include "util/base/vec.h"
#include "util/elf/pack.h"
#include "util/symbol/build-id.h"
#include "util/symbol/unpack.h"

/* Why a file could not be opened as an image, from the least telling reason to the most. */
enum pl_image_fault {
	PL_IMAGE_MISSING,
	PL_IMAGE_UNREADABLE,
	PL_IMAGE_NOT_ELF,
	PL_IMAGE_TOO_LARGE,
	PL_IMAGE_OTHER_BUILD,
};

struct pl_image {
	struct pl_file file;
	bool is_copy;		/* ->file is in memory, and its path works only while it is open */
	Elf *elf;
	GElf_Ehdr header;
	struct pl_build_id id;
	enum pl_image_fault fault;
	int error;		/* the errno behind PL_IMAGE_UNREADABLE */
};

#define PL_SCOPED_IMAGE(name) struct pl_image name __cleanup(pl_image_close) = {}

struct pl_section {
	Elf_Scn *scn;
	GElf_Shdr header;
};

/*
 * Opens the file at @path, which may be NULL or a compressed kernel module. If @id is given and
 * not empty, the file must have that build id. Returns 1; or 0, with the reason in ->fault and
 * the file's own id in ->id; or -ENOMEM.
 */
int pl_image_open(struct pl_image *image, const char *path, const struct pl_build_id *id);
/* The same for an image in memory, which may be compressed. */
int pl_image_open_bytes(struct pl_image *image, struct pl_bytes bytes,
			const struct pl_build_id *id);
void pl_image_close(struct pl_image *image);

static inline bool pl_image_swap(const struct pl_image *image)
{
	return pl_needs_swap(image->header.e_ident[EI_DATA] == ELFDATA2MSB);
}

static inline struct pl_elf_target pl_image_target(const struct pl_image *image)
{
	return (struct pl_elf_target){
		.machine = image->header.e_machine,
		.is_64bit = image->header.e_ident[EI_CLASS] == ELFCLASS64,
		.swap = pl_image_swap(image),
	};
}

/* These find only sections that have bytes in the file. */
bool pl_image_section_at(const struct pl_image *image, size_t index, struct pl_section *section);
bool pl_image_section(const struct pl_image *image, const char *name, struct pl_section *section);
bool pl_image_has(const struct pl_image *image, const char *name);
/* Moves a zeroed @section to the first of them, and then to each next one. */
bool pl_image_next_section(const struct pl_image *image, struct pl_section *section);

#define pl_image_for_each_section(section, image) \
	for (struct pl_section section = {}; pl_image_next_section(image, &section);)

/* Returns "" if the section has no name. */
const char *pl_image_section_name(const struct pl_image *image, const GElf_Shdr *header);
/* Tells how a section is compressed, and how large it really is. */
struct pl_stored pl_image_stored(const struct pl_image *image, const struct pl_section *section);

/* The next four return 1, 0 if the section is missing or damaged, or -ENOMEM. */

/* Gives libelf's copy of a table, in the host's byte order. */
int pl_section_data(const struct pl_section *section, Elf_Data **data);
/* Appends a section's bytes, unpacked, and then a NUL that is not counted. */
int pl_image_read(const struct pl_image *image, const struct pl_section *section,
		  struct pl_buffer *to);
int pl_image_read_named(const struct pl_image *image, const char *name, struct pl_buffer *to);
/* The same for any bytes of the file, without the NUL. */
int pl_image_read_at(const struct pl_image *image, u64 offset, u64 size, struct pl_buffer *to);

/* The CRC-32 of @size bytes of the file, or of as many as can be read. */
u32 pl_image_checksum(const struct pl_image *image, u64 offset, u64 size);

static inline bool pl_image_has_dwarf(const struct pl_image *image)
{
	return pl_image_has(image, ".debug_info") || pl_image_has(image, ".zdebug_info");
}

/* Gets entry @index of a table of relocations. One without an addend gets 0. */
bool pl_get_relocation(Elf_Data *data, int index, GElf_Rela *rela);

#endif

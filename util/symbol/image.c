// SPDX-License-Identifier: GPL-2.0-only
#include <elfutils/libdwelf.h>

#include "util/symbol/image.h"

/* A sparse file can back any size, so its own is no bound. */
#define MAX_SECTIONS		(1U << 20)
#define MAX_TABLE_SIZE		(1ULL << 30)
#define MAX_DWARF_SIZE		(8ULL << 30)

/* libelf and libdw read whole sections on their headers' word. */
static bool has_sane_sizes(const struct pl_image *image)
{
	u64 tables = 0, dwarf = 0;
	size_t nr;

	if (elf_getshdrnum(image->elf, &nr) || nr > MAX_SECTIONS)
		return false;
	for (size_t i = 1; i < nr; i++) {
		struct pl_section section;

		if (!pl_image_section_at(image, i, &section))
			continue;
		if (section.header.sh_type != SHT_PROGBITS)
			tables += section.header.sh_size;
		else if (!(section.header.sh_flags & SHF_ALLOC))
			dwarf += section.header.sh_size;
		if (tables > MAX_TABLE_SIZE || dwarf > MAX_DWARF_SIZE)
			return false;
	}
	return true;
}

int pl_image_open(struct pl_image *image, const char *path, const struct pl_build_id *id)
{
	struct pl_diag unheard = {};
	const void *bytes;
	ssize_t size;
	int err;

	*image = (struct pl_image){};
	err = path ? pl_file_open(&image->file, path, &unheard) : -ENOENT;
	if (err)
		return err == -ENOMEM ? err : 0;

	errno = 0;
	image->elf = elf_begin(image->file.fd, ELF_C_READ, NULL);
	if (!gelf_getehdr(image->elf, &image->header) || !has_sane_sizes(image)) {
		err = errno == ENOMEM ? -ENOMEM : 0;
		pl_image_close(image);
		image->header.e_type = ET_NONE;
		return err;
	}
	size = dwelf_elf_gnu_build_id(image->elf, &bytes);
	if (size > 0)
		image->id = pl_build_id_from(bytes, size);
	if (errno != ENOMEM && (!id || !id->size || pl_build_id_equal(id, &image->id)))
		return 1;
	err = errno == ENOMEM ? -ENOMEM : 0;
	pl_image_close(image);
	return err;
}

Elf *pl_image_detach(struct pl_image *image)
{
	Elf *elf = image->elf;

	if (elf)
		elf_cntl(elf, ELF_C_FDDONE);
	image->elf = NULL;
	pl_file_close(&image->file);
	return elf;
}

void pl_image_close(struct pl_image *image)
{
	elf_end(pl_image_detach(image));
}

bool pl_image_section_at(const struct pl_image *image, size_t index, struct pl_section *section)
{
	const GElf_Shdr *header = &section->header;

	section->scn = elf_getscn(image->elf, index);
	return gelf_getshdr(section->scn, &section->header) && header->sh_type != SHT_NOBITS &&
	       header->sh_size && header->sh_size <= image->file.size &&
	       header->sh_offset <= image->file.size - header->sh_size;
}

const char *pl_image_section_name(const struct pl_image *image, const GElf_Shdr *header)
{
	size_t names;

	if (elf_getshdrstrndx(image->elf, &names))
		return "";
	return elf_strptr(image->elf, names, header->sh_name) ?: "";
}

bool pl_image_section(const struct pl_image *image, const char *name, struct pl_section *section)
{
	Elf_Scn *scn = NULL;

	while ((scn = elf_nextscn(image->elf, scn))) {
		if (pl_image_section_at(image, elf_ndxscn(scn), section) &&
		    !strcmp(pl_image_section_name(image, &section->header), name))
			return true;
	}
	return false;
}

bool pl_image_has(const struct pl_image *image, const char *name)
{
	struct pl_section section;

	return pl_image_section(image, name, &section);
}

int pl_section_data(const struct pl_section *section, Elf_Data **data)
{
	errno = 0;
	*data = elf_getdata(section->scn, NULL);
	if (*data)
		return 1;
	return errno == ENOMEM ? -ENOMEM : 0;
}

static int inflate_into(const struct pl_section *section, struct pl_buffer *to)
{
	GElf_Chdr packed;
	Elf_Data *data;

	errno = 0;
	if (!gelf_getchdr(section->scn, &packed) || packed.ch_size > MAX_TABLE_SIZE ||
	    elf_compress(section->scn, 0, 0) < 0 || pl_section_data(section, &data) <= 0)
		return errno == ENOMEM ? -ENOMEM : -EINVAL;
	pl_put_bytes(to, data->d_buf, data->d_size);
	return pl_buffer_status(to);
}

int pl_image_read(const struct pl_image *image, const struct pl_section *section,
		  struct pl_buffer *to)
{
	const GElf_Shdr *header = &section->header;
	struct pl_diag unheard = {};
	int err;

	if (header->sh_size > MAX_TABLE_SIZE)
		return 0;
	if (header->sh_flags & SHF_COMPRESSED)
		err = inflate_into(section, to);
	else
		err = pl_file_read_into(&image->file, to, header->sh_size, header->sh_offset,
					&unheard);
	if (err)
		return err == -ENOMEM ? err : 0;
	/* A buffer always has one byte to spare. */
	to->data[to->size] = 0;
	return 1;
}

const char *pl_image_shared_dwarf(const struct pl_image *image, struct pl_build_id *id)
{
	struct pl_section section;
	const char *name, *end;
	Elf_Data *data;

	if (!pl_image_section(image, ".gnu_debugaltlink", &section))
		return NULL;
	data = elf_getdata(section.scn, NULL);
	name = data ? data->d_buf : NULL;
	end = name ? memchr(name, 0, data->d_size) : NULL;
	if (!end)
		return NULL;
	*id = pl_build_id_from(end + 1, name + data->d_size - (end + 1));
	return name;
}

bool pl_module_append(const struct pl_image *image, const GElf_Shdr *header, u64 *size, u64 *start)
{
	if (!(header->sh_flags & SHF_ALLOC) || !(header->sh_flags & SHF_EXECINSTR) ||
	    pl_starts_with(pl_image_section_name(image, header), ".init"))
		return false;
	*start = roundup(*size, header->sh_addralign ?: 1);
	*size = *start + header->sh_size;
	return true;
}

bool pl_module_offset(const struct pl_image *image, u64 address, u64 *offset)
{
	u64 size = 0, start;
	GElf_Shdr header;

	for (size_t i = 0; gelf_getshdr(elf_getscn(image->elf, i), &header); i++) {
		if (pl_module_append(image, &header, &size, &start) &&
		    address - start < header.sh_size) {
			*offset = header.sh_offset + address - start;
			return true;
		}
	}
	return false;
}

/* Sections come first: some of perf's injected files have no segments, or wrong ones. */
int pl_layout_read(struct pl_layout *layout, const struct pl_image *image)
{
	struct pl_section section;
	Elf_Scn *scn = NULL;
	GElf_Phdr segment;

	while ((scn = elf_nextscn(image->elf, scn))) {
		const GElf_Shdr *header = &section.header;

		if (pl_image_section_at(image, elf_ndxscn(scn), &section) &&
		    (header->sh_flags & SHF_EXECINSTR) &&
		    pl_vec_push(&layout->loads, (struct pl_load){
				header->sh_offset, header->sh_size, header->sh_addr }))
			return -ENOMEM;
	}
	for (int i = 0; i < image->header.e_phnum && gelf_getphdr(image->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD &&
		    pl_vec_push(&layout->loads, (struct pl_load){
				segment.p_offset, segment.p_memsz, segment.p_vaddr }))
			return -ENOMEM;
	}
	return 0;
}

bool pl_layout_address(const struct pl_layout *layout, u64 offset, u64 *address)
{
	pl_vec_for_each(load, &layout->loads) {
		if (offset - load->offset < load->size) {
			*address = offset - load->offset + load->address;
			return true;
		}
	}
	return false;
}

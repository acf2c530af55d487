// SPDX-License-Identifier: GPL-2.0-only
#include <libdeflate.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/base/text.h"
#include "util/symbol/image.h"

/* A sparse file can back any size, so its own is no bound. */
#define MAX_SECTIONS		(1U << 20)
#define MAX_TABLE_SIZE		(1ULL << 30)
#define MAX_DWARF_SIZE		(8ULL << 30)
#define MAX_NOTES_SIZE		4096

/* Newer than some C libraries. */
#define COMPRESSED_WITH_ZSTD	2

/* libelf reads whole sections on their headers' word. */
static bool has_sane_sizes(const struct pl_image *image)
{
	u64 tables = 0, dwarf = 0;
	size_t nr;

	if (elf_getshdrnum(image->elf, &nr) || nr > MAX_SECTIONS)
		return false;
	pl_image_for_each_section(section, image) {
		if (section.header.sh_type != SHT_PROGBITS)
			tables += section.header.sh_size;
		else if (!(section.header.sh_flags & SHF_ALLOC))
			dwarf += section.header.sh_size;
		if (tables > MAX_TABLE_SIZE || dwarf > MAX_DWARF_SIZE)
			return false;
	}
	return true;
}

static bool find_id_in_notes(struct pl_image *image, u64 offset, u64 size)
{
	struct pl_diag unheard = {};
	u8 notes[MAX_NOTES_SIZE];

	size = min(size, sizeof(notes));
	if (!pl_file_read(&image->file, notes, size, offset, &unheard))
		image->id = pl_build_id_in_notes(notes, size, pl_image_swap(image));
	return image->id.size;
}

static void read_build_id(struct pl_image *image)
{
	GElf_Phdr segment;

	pl_image_for_each_section(section, image) {
		if (section.header.sh_type == SHT_NOTE &&
		    find_id_in_notes(image, section.header.sh_offset, section.header.sh_size))
			return;
	}
	if (image->header.e_shnum)
		return;
	for (int i = 0; i < image->header.e_phnum && gelf_getphdr(image->elf, i, &segment); i++) {
		if (segment.p_type == PT_NOTE &&
		    find_id_in_notes(image, segment.p_offset, segment.p_filesz))
			return;
	}
}

static int refuse(struct pl_image *image, enum pl_image_fault fault, int error)
{
	pl_image_close(image);
	image->fault = fault;
	image->error = error;
	return error == ENOMEM ? -ENOMEM : 0;
}

/* A failed allocation in libelf looks like a damaged file, and only errno tells them apart. */
static int begin(struct pl_image *image, const struct pl_build_id *id)
{
	elf_version(EV_CURRENT);
	errno = 0;
	image->elf = elf_begin(image->file.fd, ELF_C_READ, NULL);
	if (!gelf_getehdr(image->elf, &image->header))
		return refuse(image, PL_IMAGE_NOT_ELF, errno);
	if (!has_sane_sizes(image))
		return refuse(image, PL_IMAGE_TOO_LARGE, errno);
	read_build_id(image);
	if (errno == ENOMEM || (id && id->size && !pl_build_id_equal(id, &image->id)))
		return refuse(image, PL_IMAGE_OTHER_BUILD, errno);
	return 1;
}

int pl_image_open_bytes(struct pl_image *image, struct pl_bytes bytes, const struct pl_build_id *id)
{
	struct pl_file *file = &image->file;
	struct pl_diag unheard = {};
	PL_SCOPED_BUFFER(unpacked);
	int found = pl_unpack_file(bytes, MAX_TABLE_SIZE, &unpacked);

	*image = (struct pl_image){ .is_copy = true };
	if (found < 0)
		return found;
	if (found)
		bytes = pl_buffer_bytes(&unpacked);
	file->fd = memfd_create("elf", MFD_CLOEXEC);
	if (file->fd < 0)
		return refuse(image, PL_IMAGE_UNREADABLE, errno);
	/* This path also works for a child process, such as objdump. */
	file->path = pl_format("/proc/%d/fd/%d", getpid(), file->fd);
	if (!file->path) {
		close(file->fd);
		return -ENOMEM;
	}
	if (pl_file_append(file, bytes.data, bytes.size, &unheard) || fstat(file->fd, &file->stat))
		return refuse(image, PL_IMAGE_UNREADABLE, errno);
	return begin(image, id);
}

static int open_packed(struct pl_image *image, const struct pl_build_id *id)
{
	struct pl_diag unheard = {};
	PL_SCOPED_BUFFER(packed);
	int err;

	if (image->file.size > MAX_TABLE_SIZE)
		return refuse(image, PL_IMAGE_TOO_LARGE, 0);
	err = pl_file_read_into(&image->file, &packed, image->file.size, 0, &unheard);
	if (err)
		return refuse(image, PL_IMAGE_UNREADABLE, -err);
	pl_image_close(image);
	return pl_image_open_bytes(image, pl_buffer_bytes(&packed), id);
}

int pl_image_open(struct pl_image *image, const char *path, const struct pl_build_id *id)
{
	struct pl_diag why = {};
	int err;

	*image = (struct pl_image){};
	err = path ? pl_file_open(&image->file, path, &why) : -ENOENT;
	if (err == -ENOENT || err == -ENOTDIR)
		return refuse(image, PL_IMAGE_MISSING, 0);
	if (err && err != -ENOMEM && why.error.kind != PL_ERROR_IO)
		return refuse(image, PL_IMAGE_NOT_ELF, 0);
	if (err)
		return refuse(image, PL_IMAGE_UNREADABLE, -err);
	if (pl_ends_with(path, ".ko.xz") || pl_ends_with(path, ".ko.zst") ||
	    pl_ends_with(path, ".ko.gz"))
		return open_packed(image, id);
	return begin(image, id);
}

void pl_image_close(struct pl_image *image)
{
	elf_end(image->elf);
	image->elf = NULL;
	pl_file_close(&image->file);
}

bool pl_image_section_at(const struct pl_image *image, size_t index, struct pl_section *section)
{
	const GElf_Shdr *header = &section->header;

	section->scn = elf_getscn(image->elf, index);
	return gelf_getshdr(section->scn, &section->header) && header->sh_type != SHT_NOBITS &&
	       header->sh_size && header->sh_size <= image->file.size &&
	       header->sh_offset <= image->file.size - header->sh_size;
}

bool pl_image_next_section(const struct pl_image *image, struct pl_section *section)
{
	for (Elf_Scn *scn = section->scn; (scn = elf_nextscn(image->elf, scn));) {
		if (pl_image_section_at(image, elf_ndxscn(scn), section))
			return true;
	}
	return false;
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
	for (section->scn = NULL; pl_image_next_section(image, section);) {
		if (!strcmp(pl_image_section_name(image, &section->header), name))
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

/* libelf would read the whole section to get at its compression header. */
struct pl_stored pl_image_stored(const struct pl_image *image, const struct pl_section *section)
{
	const GElf_Shdr *header = &section->header;
	bool is_gnu = pl_starts_with(pl_image_section_name(image, header), ".zdebug_");
	size_t word = !is_gnu && image->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	struct pl_stored stored = {
		.offset = header->sh_offset,
		.stored_size = header->sh_size,
		.size = header->sh_size,
	};
	struct pl_diag unheard = {};
	u8 head[sizeof(Elf64_Chdr)];
	u32 type = ELFCOMPRESS_ZLIB;

	if (!is_gnu && !(header->sh_flags & SHF_COMPRESSED))
		return stored;
	stored.packing = PL_PACKED_UNKNOWN;
	if (header->sh_size <= 3 * word ||
	    pl_file_read(&image->file, head, 3 * word, header->sh_offset, &unheard))
		return stored;
	stored.offset += 3 * word;
	stored.stored_size -= 3 * word;
	if (is_gnu) {
		/* The older form has "ZLIB" and a big-endian size. */
		stored.size = pl_load(head + 4, 8, pl_needs_swap(true));
	} else {
		type = pl_load32(head, pl_image_swap(image));
		stored.size = pl_load(head + word, word, pl_image_swap(image));
	}
	if (type == ELFCOMPRESS_ZLIB)
		stored.packing = PL_PACKED_ZLIB;
	else if (type == COMPRESSED_WITH_ZSTD)
		stored.packing = PL_PACKED_ZSTD;
	/* With another size than its own, unpacking finds the section to be damaged. */
	if (stored.size > MAX_DWARF_SIZE ||
	    !pl_unpack_is_possible(stored.packing, stored.stored_size, stored.size))
		stored.size = 1;
	return stored;
}

int pl_image_read(const struct pl_image *image, const struct pl_section *section,
		  struct pl_buffer *to)
{
	struct pl_stored stored = pl_image_stored(image, section);
	int found;
	u8 *room;

	if (stored.size > MAX_TABLE_SIZE)
		return 0;
	room = pl_buffer_room(to, pl_unpack_room(&stored));
	if (!room)
		return -ENOMEM;
	found = pl_unpack_stored(&image->file, &stored, room);
	if (found <= 0)
		return found;
	to->size += stored.size;
	/* A buffer always has one byte to spare. */
	to->data[to->size] = 0;
	return 1;
}

int pl_image_read_named(const struct pl_image *image, const char *name, struct pl_buffer *to)
{
	struct pl_section section;

	return pl_image_section(image, name, &section) ? pl_image_read(image, &section, to) : 0;
}

int pl_image_read_at(const struct pl_image *image, u64 offset, u64 size, struct pl_buffer *to)
{
	struct pl_diag unheard = {};
	int err = pl_file_read_into(&image->file, to, size, offset, &unheard);

	return err == -ENOMEM ? err : !err;
}

u32 pl_image_checksum(const struct pl_image *image, u64 offset, u64 size)
{
	struct pl_diag unheard = {};
	u32 checksum = 0;
	u8 block[32768];

	for (u64 done = 0; done < size; done += sizeof(block)) {
		size_t step = min(sizeof(block), size - done);

		if (pl_file_read(&image->file, block, step, offset + done, &unheard))
			break;
		checksum = libdeflate_crc32(checksum, block, step);
	}
	return checksum;
}

bool pl_get_relocation(Elf_Data *data, int index, GElf_Rela *rela)
{
	GElf_Rel rel;

	if (data->d_type == ELF_T_RELA)
		return gelf_getrela(data, index, rela);
	if (!gelf_getrel(data, index, &rel))
		return false;
	*rela = (GElf_Rela){ .r_offset = rel.r_offset, .r_info = rel.r_info };
	return true;
}

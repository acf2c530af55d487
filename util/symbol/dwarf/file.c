// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>
#include <sys/mman.h>

#include "util/base/text.h"
#include "util/base/workers.h"
#include "util/symbol/dwarf/chunks.h"
#include "util/symbol/inode.h"
#include "util/symbol/module.h"

/* Below this size, starting a thread or clearing a huge page costs more than it saves. */
#define LARGE_SECTION	(4 << 20)
/* A file's budget. Reading all that a compiler wrote takes a small part of it. */
#define STEPS_PER_BYTE	2
#define FREE_STEPS	(1 << 16)

static const char *const section_names[PL_NR_DEBUG_SECTIONS] = {
	[PL_DEBUG_INFO]		= "debug_info",
	[PL_DEBUG_ABBREV]	= "debug_abbrev",
	[PL_DEBUG_ADDR]		= "debug_addr",
	[PL_DEBUG_ARANGES]	= "debug_aranges",
	[PL_DEBUG_CU_INDEX]	= "debug_cu_index",
	[PL_DEBUG_LINE]		= "debug_line",
	[PL_DEBUG_LINE_STR]	= "debug_line_str",
	[PL_DEBUG_RANGES]	= "debug_ranges",
	[PL_DEBUG_RNGLISTS]	= "debug_rnglists",
	[PL_DEBUG_STR]		= "debug_str",
	[PL_DEBUG_STR_OFFSETS]	= "debug_str_offsets",
};

void pl_dwarf_complain(struct pl_dwarf_status *status, const char *fmt, ...)
{
	PL_SCOPED_BUFFER(text);
	va_list args;

	if (status->problem)
		return;
	va_start(args, fmt);
	pl_vprintf(&text, fmt, args);
	va_end(args);
	status->problem = strdup(pl_buffer_string(&text));
	status->out_of_memory |= text.failed || !status->problem;
}

/* ".debug_info", ".zdebug_info" and ".debug_info.dwo" are all the same to us. */
static struct pl_dwarf_section *section_named(struct pl_dwarf_file *file, const char *name)
{
	name += strspn(name, ".z");
	for (size_t id = 0; id < PL_NR_DEBUG_SECTIONS; id++) {
		size_t length = strlen(section_names[id]);

		if (!strncmp(name, section_names[id], length) &&
		    (!name[length] || !strcmp(name + length, ".dwo")))
			return &file->sections[id];
	}
	return NULL;
}

/* Untouched pages of a mapping cost nothing, whatever malloc() would do. */
static bool reserve(struct pl_dwarf_section *section)
{
	void *bytes = mmap(NULL, pl_unpack_room(&section->stored), PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (bytes != MAP_FAILED)
		section->bytes = bytes;
	return section->bytes;
}

static void load_whole(const struct pl_file *from, struct pl_dwarf_section *section)
{
	int found = -ENOMEM;

	if (reserve(section)) {
		if (section->stored.size >= LARGE_SECTION)
			madvise(section->bytes, section->stored.size, MADV_HUGEPAGE);
		found = pl_unpack_stored(from, &section->stored, section->bytes);
	}
	section->state = found ?: -EINVAL;
}

static void add_section(struct pl_dwarf_file *file, const struct pl_image *image,
			const struct pl_section *from, bool is_unlinked)
{
	struct pl_dwarf_section *section;

	section = section_named(file, pl_image_section_name(image, &from->header));
	if (!section || section->stored.size)
		return;
	section->stored = pl_image_stored(image, from);
	if (!is_unlinked || !section->stored.size)
		return;
	load_whole(&image->file, section);
	if (section->state > 0 &&
	    pl_module_relocate(image, from, section->bytes, section->stored.size))
		section->state = -ENOMEM;
}

struct pl_dwarf_file *pl_dwarf_file_new(const struct pl_image *image,
					struct pl_dwarf_status *status)
{
	bool is_unlinked = image->header.e_type == ET_REL && pl_image_has(image, ".rela.debug_info");
	struct pl_dwarf_file *file = calloc(1, sizeof(*file));

	if (file)
		file->path = strdup(image->file.path);
	if (!file || !file->path) {
		status->out_of_memory = true;
		free(file);
		return NULL;
	}
	file->status = status;
	file->stat = image->file.stat;
	file->swap = pl_image_swap(image);
	pl_image_for_each_section(section, image)
		add_section(file, image, &section, is_unlinked);
	file->budget = FREE_STEPS;
	for (size_t id = 0; id < PL_NR_DEBUG_SECTIONS; id++)
		file->budget += STEPS_PER_BYTE * pl_dwarf_size(file, id);
	return file;
}

void pl_dwarf_file_free(struct pl_dwarf_file *file)
{
	if (!file)
		return;
	for (size_t id = 0; id < PL_NR_DEBUG_SECTIONS; id++) {
		struct pl_dwarf_section *section = &file->sections[id];

		if (section->bytes)
			munmap(section->bytes, pl_unpack_room(&section->stored));
		free(section->has_page);
		pl_dwarf_free_chunks(section);
	}
	free(file->path);
	free(file);
}

bool pl_dwarf_spend(struct pl_dwarf_file *file, u64 steps)
{
	file->budget = pl_sub_saturating(file->budget, steps);
	if (!file->budget)
		pl_dwarf_complain(file->status,
				  "the DWARF of %s is past the limit of %d ranges and abbreviations for each of its bytes, so some lines and inlined functions are missing; build the file again",
				  file->path, STEPS_PER_BYTE);
	return file->budget;
}

/* Returns 1, or the state for a section that needs the file and finds it gone or changed. */
static int reopen(const struct pl_dwarf_file *file, struct pl_file *from)
{
	struct pl_diag unheard;
	int err = pl_file_open(from, file->path, &unheard);

	if (err == -ENOMEM)
		return err;
	return !err && pl_file_is_unchanged(&from->stat, &file->stat) ? 1 : -EINVAL;
}

static int reserve_pages(struct pl_dwarf_section *section)
{
	section->has_page = calloc(section->stored.size / PL_DWARF_PAGE + 1, 1);
	return section->has_page && reserve(section) ? 1 : -ENOMEM;
}

static bool needs_chunks(const struct pl_dwarf_file *file, const struct pl_dwarf_section *section)
{
	return section == &file->sections[PL_DEBUG_INFO] &&
	       section->stored.packing == PL_PACKED_ZLIB &&
	       section->stored.size > PL_DWARF_KEPT_INFO;
}

static void touch(const struct pl_dwarf_file *file, struct pl_dwarf_section *section)
{
	PL_SCOPED_FILE(from);

	if (section->state || !section->stored.size)
		return;
	if (section->stored.packing == PL_PACKED_NOT) {
		section->state = reserve_pages(section);
		return;
	}
	section->state = reopen(file, &from);
	if (section->state < 0)
		return;
	if (!needs_chunks(file, section)) {
		load_whole(&from, section);
		return;
	}
	section->state = reserve_pages(section);
	if (section->state > 0)
		section->state = pl_dwarf_find_chunks(section, &from, file->swap);
}

struct other_sections {
	struct pl_dwarf_file *file;
	bool with_lines;
};

static void *touch_others(void *context)
{
	const struct other_sections *others = context;

	for (size_t id = 0; id < PL_NR_DEBUG_SECTIONS; id++) {
		if (id != PL_DEBUG_INFO && (id != PL_DEBUG_LINE || others->with_lines))
			touch(others->file, &others->file->sections[id]);
	}
	return NULL;
}

void pl_dwarf_unpack_ahead(struct pl_dwarf_file *file, bool with_lines)
{
	struct other_sections others = { .file = file, .with_lines = with_lines };
	struct pl_dwarf_section *info = &file->sections[PL_DEBUG_INFO];
	pthread_t helper;

	if (info->state || info->stored.packing == PL_PACKED_NOT ||
	    info->stored.size < LARGE_SECTION || pl_nr_workers() < 2 ||
	    pthread_create(&helper, NULL, touch_others, &others))
		return;
	touch(file, info);
	pthread_join(helper, NULL);
}

void pl_dwarf_prepare(struct pl_dwarf_file *file, struct pl_dwarf_chunk *chunk)
{
	PL_SCOPED_FILE(from);

	if (reopen(file, &from) > 0)
		pl_dwarf_unpack_chunk(&file->sections[PL_DEBUG_INFO], chunk, &from);
}

static int read_chunks(struct pl_dwarf_section *section, const struct pl_file *from, u64 first,
		       u64 past)
{
	int state = 1;

	for (u64 page = first; state > 0 && page < past; page++) {
		struct pl_dwarf_chunk *chunk = pl_dwarf_unread_chunk(section, page * PL_DWARF_PAGE);

		if (chunk && !section->has_page[page])
			state = pl_dwarf_read_chunk(section, chunk, from);
	}
	return state;
}

static int read_plain(struct pl_dwarf_section *section, const struct pl_file *from, u64 first,
		      u64 past)
{
	u64 start = first * PL_DWARF_PAGE, end = min(past * PL_DWARF_PAGE, section->stored.size);
	struct pl_diag unheard;
	int err = pl_file_read(from, section->bytes + start, end - start,
			       section->stored.offset + start, &unheard);

	memset(section->has_page + first, 1, past - first);
	return err ? -EINVAL : 1;
}

/* Reads the pages that are missing among those of the bytes from @start up to @end. */
static void read_pages(const struct pl_dwarf_file *file, struct pl_dwarf_section *section,
		       u64 start, u64 end)
{
	u64 first = start / PL_DWARF_PAGE, past = pl_dwarf_pages(end);
	PL_SCOPED_FILE(from);

	while (first < past && section->has_page[first])
		first++;
	while (first < past && section->has_page[past - 1])
		past--;
	if (first == past)
		return;
	section->state = reopen(file, &from);
	if (section->state > 0 && section->chunks.nr)
		section->state = read_chunks(section, &from, first, past);
	else if (section->state > 0)
		section->state = read_plain(section, &from, first, past);
}

struct pl_cursor pl_dwarf_view(struct pl_dwarf_file *file, enum pl_dwarf_section_id id, u64 offset,
			       u64 size)
{
	struct pl_dwarf_section *section = &file->sections[id];

	size = min(size, pl_sub_saturating(section->stored.size, offset));
	if (!size)
		return pl_cursor_over(NULL, 0, false);
	if (!section->state)
		touch(file, section);
	if (section->state > 0 && section->has_page)
		read_pages(file, section, offset, offset + size);
	if (section->state > 0)
		return pl_cursor_over(section->bytes + offset, size, file->swap);

	if (section->state == -ENOMEM)
		file->status->out_of_memory = true;
	else if (section->stored.packing == PL_PACKED_UNKNOWN)
		pl_dwarf_complain(file->status,
				  "the section .%s of %s is compressed with neither zlib nor zstd; unpack it with 'objcopy --decompress-debug-sections'",
				  section_names[id], file->path);
	else
		pl_dwarf_complain(file->status,
				  "the section .%s of %s is damaged, or changed while it was read; install the file again",
				  section_names[id], file->path);
	return pl_cursor_over(NULL, 0, false);
}

const char *pl_dwarf_string(struct pl_dwarf_file *file, enum pl_dwarf_section_id id, u64 offset)
{
	for (u64 size = 256;; size *= 4) {
		struct pl_cursor in = pl_dwarf_view(file, id, offset, size);

		if (memchr(in.pos, 0, pl_cursor_left(&in)))
			return (const char *)in.pos;
		if (pl_cursor_left(&in) < size)
			return NULL;
	}
}

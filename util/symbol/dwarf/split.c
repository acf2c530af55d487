// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>

#include "util/base/text.h"
#include "util/symbol/dwarf/split.h"

#define INDEX_HEADER_SIZE 16

/* Takes over @path, which is NULL if memory ran out. */
static struct pl_dwarf_file *open_file(char *path, struct pl_dwarf_status *status)
{
	PL_SCOPED_IMAGE(image);
	int found = path ? pl_image_open(&image, path, NULL) : -ENOMEM;

	free(path);
	status->out_of_memory |= found < 0;
	return found > 0 ? pl_dwarf_file_new(&image, status) : NULL;
}

static u64 index_number(struct pl_dwarf_file *package, u64 offset, size_t size)
{
	struct pl_cursor in = pl_dwarf_view(package, PL_DEBUG_CU_INDEX, offset, size);

	return pl_get(&in, size);
}

/* The index is a hash table from a unit's id to its row, which counts from 1. Returns 0 if none. */
static u32 find_row(struct pl_dwarf_file *package, u64 nr_slots, u64 id)
{
	u64 mask = nr_slots - 1, slot = id & mask, step = (id >> 32 & mask) | 1;

	for (u64 i = 0; i < nr_slots; i++, slot = (slot + step) & mask) {
		u32 row = index_number(package, INDEX_HEADER_SIZE + 8 * nr_slots + 4 * slot, 4);

		if (!row || index_number(package, INDEX_HEADER_SIZE + 8 * slot, 8) == id)
			return row;
	}
	return 0;
}

static const struct pl_dwarf_unit *find_in_package(struct pl_dwarf_file *package,
						   const struct pl_dwarf_unit *skeleton)
{
	u64 nr_columns = index_number(package, 4, 4), nr_slots = index_number(package, 12, 4);
	u64 rows = INDEX_HEADER_SIZE + 12 * nr_slots, offset = 0;
	u32 row = 0;
	struct pl_dwarf_bases bases = {};

	if (rows < pl_dwarf_size(package, PL_DEBUG_CU_INDEX) && nr_columns <= DW_SECT_RNGLISTS)
		row = find_row(package, nr_slots, skeleton->dwo_id);
	if (!row)
		return NULL;
	/* Row 0 names the section of each column. The others have the unit's offsets in those. */
	for (u64 i = 0; i < nr_columns; i++) {
		u32 section = index_number(package, rows + 4 * i, 4);
		u32 start = index_number(package, rows + 4 * (row * nr_columns + i), 4);

		if (section == DW_SECT_INFO)
			offset = start;
		else if (section == DW_SECT_ABBREV)
			bases.abbrev = start;
		else if (section == DW_SECT_STR_OFFSETS)
			bases.str_offsets = start;
		else if (section == DW_SECT_RNGLISTS)
			bases.rnglists = start;
	}
	return pl_dwarf_split_unit_at(package, offset, &bases, skeleton);
}

/* Takes over @path. An object of another build has units with other ids. */
static const struct pl_dwarf_unit *find_in_object(struct pl_split_files *files, char *path,
						  const struct pl_dwarf_unit *skeleton)
{
	struct pl_dwarf_file *file = open_file(path, skeleton->file->status);

	for (u64 at = 0; file && at < pl_dwarf_size(file, PL_DEBUG_INFO);
	     at = pl_dwarf_next_unit(file, at)) {
		const struct pl_dwarf_unit *unit;

		unit = pl_dwarf_split_unit_at(file, at, &(struct pl_dwarf_bases){}, skeleton);
		if (unit && unit->dwo_id == skeleton->dwo_id &&
		    pl_dwarf_allocated(file->status, pl_vec_push(&files->objects, file)))
			return unit;
	}
	pl_dwarf_free_units(file);
	return NULL;
}

const struct pl_dwarf_unit *pl_split_find(struct pl_split_files *files,
					  const struct pl_dwarf_unit *skeleton)
{
	const char *name = pl_die_string(skeleton, &skeleton->root, PL_AT_DWO_NAME) ?: "";
	const char *folder = pl_die_string(skeleton, &skeleton->root, PL_AT_COMP_DIR) ?: ".";
	int length = pl_basename(files->program) - files->program;
	struct pl_dwarf_status *status = skeleton->file->status;
	const struct pl_dwarf_unit *unit = NULL;

	if (!files->has_sought_package)
		files->package = open_file(pl_format("%s.dwp", files->program), status);
	files->has_sought_package = true;
	if (files->package)
		unit = find_in_package(files->package, skeleton);
	if (!unit)
		unit = find_in_object(files, pl_format("%s%s/%s", files->root,
						       *name == '/' ? "" : folder, name), skeleton);
	/* The build's folder may have moved, with the program in it. */
	if (!unit)
		unit = find_in_object(files, pl_format("%.*s%s", length, files->program, name),
				      skeleton);
	if (!unit)
		unit = find_in_object(files, pl_format("%.*s%s", length, files->program,
						       pl_basename(name)), skeleton);
	if (!unit)
		pl_dwarf_complain(status,
				  "its split DWARF is missing or of another build, so inlined functions are not shown; put its .dwo files or its .dwp file beside it");
	return unit;
}

void pl_split_free(struct pl_split_files *files)
{
	pl_dwarf_free_units(files->package);
	pl_vec_for_each(file, &files->objects)
		pl_dwarf_free_units(*file);
	pl_vec_free(&files->objects);
}

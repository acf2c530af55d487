// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>
#include <elfutils/libdw.h>

#include "util/base/table.h"
#include "util/base/text.h"
#include "util/symbol/demangle.h"
#include "util/symbol/source.h"

#define MAX_NESTING 256

/* Addresses that belong to a unit (by its number) or to a function (by its DIE's offset). */
struct span {
	u64 start, end, owner;
};

struct spans {
	PL_VEC(struct span) list;
};

struct unit {
	Dwarf_Die die;
	bool indexed;
	struct spans functions;
};

struct pl_source {
	Elf *elf, *shared_elf;
	Dwarf *dwarf, *shared;
	bool demangle;
	PL_VEC(struct unit) units;
	struct spans unit_spans;
	struct pl_pool strings;
};

static int add_spans(struct spans *spans, Dwarf_Die *die, u64 owner)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
		/* Linkers move the code that they discard to address 0 or 1. */
		if (start > 1 && start < end &&
		    pl_vec_push(&spans->list, (struct span){ start, end, owner }))
			return -ENOMEM;
	}
	return 0;
}

/* Of equal spans, which folded code has, the first owner's comes last and so is found. */
static int compare_spans(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	return cmp_int(a->start, b->start) ?: cmp_int(a->end, b->end) ?:
	       cmp_int(b->owner, a->owner);
}

static const struct span *find_span(const struct spans *spans, u64 address)
{
	size_t past = pl_bisect(i, spans->list.nr, spans->list.at[i].start > address);

	return past && address < spans->list.at[past - 1].end ? &spans->list.at[past - 1] : NULL;
}

/* .debug_aranges is no help: compilers may leave it out, for some units or for all. */
static int index_units(struct pl_source *source)
{
	struct unit unit = {};
	Dwarf_CU *cu = NULL;

	while (!dwarf_get_units(source->dwarf, cu, &cu, NULL, NULL, &unit.die, NULL)) {
		if (add_spans(&source->unit_spans, &unit.die, source->units.nr) ||
		    pl_vec_push(&source->units, unit))
			return -ENOMEM;
	}
	/* The files of "perf inject" have one unit, which states no addresses. */
	if (source->units.nr == 1 && !source->unit_spans.list.nr)
		return pl_vec_push(&source->unit_spans.list, (struct span){ 0, UINT64_MAX, 0 });
	pl_vec_sort(&source->unit_spans.list, compare_spans);
	return 0;
}

/* Before elfutils 0.189, libdw hands out a last string that lacks its NUL. */
static void terminate_strings(const struct pl_image *image)
{
	Elf_Scn *scn = NULL;
	GElf_Shdr header;

	while ((scn = elf_nextscn(image->elf, scn))) {
		Elf_Data *data;

		if (!gelf_getshdr(scn, &header) ||
		    !pl_ends_with(pl_image_section_name(image, &header), "_str"))
			continue;
		data = elf_getdata(scn, NULL);
		if (data && data->d_buf && data->d_size)
			((char *)data->d_buf)[data->d_size - 1] = 0;
	}
}

/* To libdw's callers, a failed allocation looks like missing DWARF; only errno tells. */
static int unless_starved(int result)
{
	return errno == ENOMEM ? -ENOMEM : result;
}

/* libdw would read them too, but it passes over one that it has no memory for, and loses errno. */
static int load_sections(const struct pl_image *image)
{
	struct pl_section section;
	Elf_Scn *scn = NULL;

	errno = 0;
	while ((scn = elf_nextscn(image->elf, scn))) {
		if (!pl_image_section_at(image, elf_ndxscn(scn), &section) ||
		    !pl_starts_with(pl_image_section_name(image, &section.header), ".debug_"))
			continue;
		if (section.header.sh_flags & SHF_COMPRESSED)
			elf_compress(scn, 0, 0);
		elf_getdata(scn, NULL);
	}
	return unless_starved(0);
}

/* libdw reads its sections at once, so the file can be closed. 1, 0 or -ENOMEM. */
static int begin(struct pl_image *image, Elf **elf, Dwarf **dwarf)
{
	int err = load_sections(image);

	if (err)
		return err;
	*dwarf = dwarf_begin_elf(image->elf, DWARF_C_READ, NULL);
	if (!*dwarf)
		return unless_starved(0);
	terminate_strings(image);
	*elf = pl_image_detach(image);
	return 1;
}

int pl_source_open(struct pl_source **result, struct pl_image *image, struct pl_image *shared,
		   bool demangle)
{
	struct pl_source *source = calloc(1, sizeof(*source));
	int found;

	if (!source)
		return -ENOMEM;
	source->demangle = demangle;
	found = begin(image, &source->elf, &source->dwarf);
	if (found > 0 && shared)
		found = begin(shared, &source->shared_elf, &source->shared);
	if (found <= 0) {
		pl_source_free(source);
		return found;
	}
	if (shared)
		dwarf_setalt(source->dwarf, source->shared);
	*result = source;
	errno = 0;
	return unless_starved(index_units(source));
}

void pl_source_free(struct pl_source *source)
{
	if (!source)
		return;
	pl_vec_for_each(unit, &source->units)
		pl_vec_free(&unit->functions.list);
	pl_vec_free(&source->units);
	pl_vec_free(&source->unit_spans.list);
	pl_pool_free(&source->strings);
	dwarf_end(source->dwarf);
	dwarf_end(source->shared);
	elf_end(source->elf);
	elf_end(source->shared_elf);
	free(source);
}

#define for_each_child(child, parent) \
	for (int __end = dwarf_child(parent, child); !__end; __end = dwarf_siblingof(child, child))

/* Functions nest in namespaces, in classes and in one another. */
static int index_functions(struct unit *unit, Dwarf_Die *parent, unsigned int depth)
{
	Dwarf_Die die;

	for_each_child(&die, parent) {
		if (dwarf_tag(&die) == DW_TAG_subprogram &&
		    add_spans(&unit->functions, &die, dwarf_dieoffset(&die)))
			return -ENOMEM;
		if (depth < MAX_NESTING && dwarf_haschildren(&die) > 0 &&
		    index_functions(unit, &die, depth + 1))
			return -ENOMEM;
	}
	return 0;
}

static bool enter_scope(Dwarf_Die *scope, u64 address)
{
	Dwarf_Die die;

	for_each_child(&die, scope) {
		int tag = dwarf_tag(&die);

		if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block ||
		     tag == DW_TAG_try_block || tag == DW_TAG_catch_block) &&
		    dwarf_haspc(&die, address) > 0) {
			*scope = die;
			return true;
		}
	}
	return false;
}

/* The function at @address, then those inlined there, outermost first: their number. */
static int find_functions(struct pl_source *source, struct unit *unit, u64 address,
			  Dwarf_Die chain[MAX_NESTING])
{
	const struct span *span;
	Dwarf_Die scope;
	int nr = 0;

	if (!unit->indexed) {
		unit->functions.list.nr = 0;
		if (index_functions(unit, &unit->die, 0))
			return -ENOMEM;
		pl_vec_sort(&unit->functions.list, compare_spans);
		unit->indexed = true;
	}
	span = find_span(&unit->functions, address);
	if (!span || !dwarf_offdie(source->dwarf, span->owner, &scope))
		return 0;
	chain[nr++] = scope;
	while (nr < MAX_NESTING && enter_scope(&scope, address)) {
		if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
			chain[nr++] = scope;
	}
	return nr;
}

static const char *string_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static int keep(struct pl_source *source, const struct pl_buffer *text, const char **string)
{
	if (pl_buffer_status(text))
		return -ENOMEM;
	*string = pl_pool_string(&source->strings, text->data, text->size);
	return *string ? 0 : -ENOMEM;
}

static int set_function(struct pl_source *source, Dwarf_Die *die, struct pl_source_frame *frame)
{
	PL_SCOPED_BUFFER(name);

	frame->function = string_of(die, DW_AT_linkage_name) ?:
			  string_of(die, DW_AT_MIPS_linkage_name) ?: string_of(die, DW_AT_name);
	if (!frame->function || !source->demangle || !pl_demangle(&name, frame->function))
		return 0;
	return keep(source, &name, &frame->function);
}

static int set_file(struct pl_source *source, struct unit *unit, const char *file,
		    struct pl_source_frame *frame)
{
	const char *folder = string_of(&unit->die, DW_AT_comp_dir);
	PL_SCOPED_BUFFER(path);

	frame->file = file;
	if (!file || *file == '/' || !folder || !*folder || pl_starts_with(file, folder))
		return 0;
	pl_printf(&path, "%s/%s", folder, file);
	return keep(source, &path, &frame->file);
}

static int set_line(struct pl_source *source, struct unit *unit, u64 address,
		    struct pl_source_frame *frame)
{
	Dwarf_Line *line = dwarf_getsrc_die(&unit->die, address);
	int number;

	if (!line || dwarf_lineno(line, &number))
		return 0;
	frame->line = number;
	return set_file(source, unit, dwarf_linesrc(line, NULL, NULL), frame);
}

static int set_call_site(struct pl_source *source, struct unit *unit, Dwarf_Die *callee,
			 struct pl_source_frame *frame)
{
	Dwarf_Attribute attribute;
	Dwarf_Word line, file;
	Dwarf_Files *files;

	if (dwarf_formudata(dwarf_attr(callee, DW_AT_call_line, &attribute), &line) ||
	    dwarf_formudata(dwarf_attr(callee, DW_AT_call_file, &attribute), &file) ||
	    dwarf_getsrcfiles(&unit->die, &files, NULL))
		return 0;
	frame->line = line;
	return set_file(source, unit, dwarf_filesrc(files, file, NULL, NULL), frame);
}

static int find_frames(struct pl_source *source, u64 address, struct pl_source_frame *frames,
		       size_t max)
{
	const struct span *span = find_span(&source->unit_spans, address);
	Dwarf_Die chain[MAX_NESTING];
	struct unit *unit;
	int depth, err;
	size_t nr = 0;

	if (!span)
		return 0;
	unit = &source->units.at[span->owner];
	depth = find_functions(source, unit, address, chain);
	frames[0] = (struct pl_source_frame){};
	err = depth < 0 ? depth : set_line(source, unit, address, frames);
	if (!err && !depth)
		return !!frames->file;
	for (; !err && depth-- && nr < max; nr++) {
		if (nr) {
			frames[nr] = (struct pl_source_frame){};
			err = set_call_site(source, unit, &chain[depth + 1], &frames[nr]);
		}
		err = err ?: set_function(source, &chain[depth], &frames[nr]);
	}
	return err ?: (int)nr;
}

int pl_source_find(struct pl_source *source, u64 address, struct pl_source_frame *frames,
		   size_t max)
{
	errno = 0;
	return unless_starved(find_frames(source, address, frames, max));
}

// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/symbol/binary.h"
#include "util/symbol/dwarf/source.h"
#include "util/symbol/elf-symbols.h"
#include "util/symbol/go.h"
#include "util/symbol/lock.h"
#include "util/symbol/module.h"
#include "util/symbol/plt.h"

/* A file that is opened again for each thing that is read from it. */
struct member {
	char *path;		/* NULL if there is none */
	struct pl_build_id id;
	struct stat stat;
	_Atomic bool was_lost;	/* it could not be opened again, or had changed */
	struct pl_file copy;	/* keeps a file in memory alive, such as the vDSO */
};

/* A section of call frame information. */
struct frame_section {
	struct pl_stage read;
	struct pl_buffer bytes;
	struct pl_cfi cfi;
};

struct pl_binary {
	struct member code, debug, shared;
	char *missing_shared, *root;
	u16 machine;
	bool demangle;
	struct pl_layout layout;

	pthread_mutex_t lock;		/* for this group */
	struct pl_stage symbols_read, plt_read, go_read;
	struct pl_symtab symbols;
	bool has_all_symbols;
	struct pl_plt plt;
	struct pl_go_table go;
	struct frame_section eh_frame, debug_frame;

	/* DWARF has its own lock, so that other threads can unwind while it is unpacked. */
	pthread_mutex_t source_lock;
	struct pl_stage source_opened;
	struct pl_source *source;	/* NULL if there is no DWARF */
	char *source_problem;
};

void pl_binary_files_close(struct pl_binary_files *files)
{
	pl_image_close(&files->code);
	pl_image_close(&files->debug);
	pl_image_close(&files->shared);
	free(files->missing_shared);
	free(files->root);
}

static int adopt(struct member *member, struct pl_image *image)
{
	if (!image->elf)
		return 0;
	member->id = image->id;
	member->stat = image->file.stat;
	member->path = strdup(image->file.path);
	if (image->is_copy) {
		member->copy = image->file;
		image->file = (struct pl_file){};
	}
	return member->path ? 0 : -ENOMEM;
}

/* A copy of the same build will do, as after a package is installed again; a stripped one not. */
static bool is_still_member(const struct pl_image *image, const struct member *member)
{
	if (member->id.size)
		return image->file.stat.st_size == member->stat.st_size;
	return pl_file_is_unchanged(&image->file.stat, &member->stat);
}

/* Returns 1; 0 if there is no such member, or it is lost; or -ENOMEM. */
static int open_member(struct pl_image *image, struct member *member)
{
	int found = pl_image_open(image, member->path, &member->id);

	if (found > 0 && !is_still_member(image, member)) {
		pl_image_close(image);
		found = 0;
	}
	if (!found && member->path)
		member->was_lost = true;
	return found;
}

static void free_member(struct member *member)
{
	free(member->path);
	pl_file_close(&member->copy);
}

struct pl_binary *pl_binary_new(struct pl_binary_files *files,
				const struct pl_binary_options *options)
{
	struct pl_binary *binary = malloc(sizeof(*binary));
	int err;

	if (!binary)
		return NULL;
	*binary = (struct pl_binary){
		.missing_shared = files->missing_shared,
		.root = files->root,
		.machine = files->code.header.e_machine,
		.demangle = options->demangle,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.symbols.demangle = options->demangle,
		.plt.stubs.demangle = options->demangle,
		.source_lock = PTHREAD_MUTEX_INITIALIZER,
	};
	files->missing_shared = NULL;
	files->root = NULL;
	err = pl_layout_read(&binary->layout, &files->code, options->is_jitted);
	err = err ?: adopt(&binary->code, &files->code);
	err = err ?: adopt(&binary->debug, &files->debug);
	err = err ?: adopt(&binary->shared, &files->shared);
	if (!err)
		return binary;
	pl_binary_free(binary);
	return NULL;
}

static void free_frames(struct frame_section *frames)
{
	pl_cfi_free(&frames->cfi);
	pl_buffer_free(&frames->bytes);
}

void pl_binary_free(struct pl_binary *binary)
{
	if (!binary)
		return;
	pl_source_free(binary->source);
	pl_symtab_free(&binary->symbols);
	pl_plt_free(&binary->plt);
	pl_go_free(&binary->go);
	free_frames(&binary->eh_frame);
	free_frames(&binary->debug_frame);
	pl_layout_free(&binary->layout);
	free_member(&binary->code);
	free_member(&binary->debug);
	free_member(&binary->shared);
	pthread_mutex_destroy(&binary->lock);
	pthread_mutex_destroy(&binary->source_lock);
	free(binary->missing_shared);
	free(binary->root);
	free(binary->source_problem);
	free(binary);
}

const char *pl_binary_path(const struct pl_binary *binary)
{
	return binary->code.path;
}

const char *pl_binary_debug_path(const struct pl_binary *binary)
{
	return binary->debug.path;
}

const char *pl_binary_lost_path(const struct pl_binary *binary)
{
	const struct member *members[] = { &binary->code, &binary->debug, &binary->shared };

	for (size_t i = 0; i < ARRAY_SIZE(members); i++) {
		if (members[i]->was_lost)
			return members[i]->path;
	}
	return NULL;
}

const struct pl_build_id *pl_binary_id(const struct pl_binary *binary)
{
	return &binary->code.id;
}

const struct pl_layout *pl_binary_layout(const struct pl_binary *binary)
{
	return &binary->layout;
}

static int read_go_table(struct pl_binary *binary)
{
	PL_SCOPED_IMAGE(code);
	int found = open_member(&code, &binary->code);

	return found > 0 ? pl_go_read(&binary->go, &code) : found;
}

static int need_go_table(struct pl_binary *binary)
{
	return pl_once(&binary->go_read, read_go_table(binary));
}

static int read_symbols(struct pl_binary *binary)
{
	PL_SCOPED_IMAGE(code);
	PL_SCOPED_IMAGE(debug);
	int found = open_member(&code, &binary->code);
	int err = 0;

	if (found <= 0)
		return found;
	found = open_member(&debug, &binary->debug);
	if (found >= 0)
		found = pl_read_elf_symbols(&binary->symbols, &code, found ? &debug : NULL);
	if (found < 0)
		return found;
	if (!found) {
		err = pl_once(&binary->go_read, pl_go_read(&binary->go, &code));
		err = err ?: pl_go_add_symbols(&binary->go, &binary->symbols);
	}
	binary->has_all_symbols = found;
	return err ?: pl_symtab_sort(&binary->symbols);
}

static int need_symbols(struct pl_binary *binary)
{
	return pl_once(&binary->symbols_read, read_symbols(binary));
}

static int read_plt(struct pl_binary *binary)
{
	PL_SCOPED_IMAGE(code);
	int err = need_symbols(binary);
	int found = err ?: open_member(&code, &binary->code);

	return found > 0 ? pl_plt_read(&binary->plt, &code, &binary->symbols) : found;
}

/* Returns 1 if @address lies in a PLT, which is then read; else 0 or -ENOMEM. */
static int need_plt_at(struct pl_binary *binary, u64 address)
{
	const struct pl_load *load = pl_layout_at_address(&binary->layout, address);
	int err;

	if (!load || !load->is_plt)
		return 0;
	err = pl_once(&binary->plt_read, read_plt(binary));
	return err ?: 1;
}

int pl_binary_symbol(struct pl_binary *binary, u64 address, struct pl_symbol *symbol)
{
	PL_SCOPED_LOCK(&binary->lock);
	int found = need_plt_at(binary, address);

	if (found > 0)
		found = pl_symtab_find(&binary->plt.stubs, address, symbol, NULL);
	found = found ?: need_symbols(binary);
	return found ?: pl_symtab_find(&binary->symbols, address, symbol, NULL);
}

int pl_binary_address_of(struct pl_binary *binary, const char *name, u64 *address)
{
	PL_SCOPED_LOCK(&binary->lock);

	return need_symbols(binary) ?: pl_symtab_address_of(&binary->symbols, name, address);
}

int pl_binary_has_all_symbols(struct pl_binary *binary)
{
	PL_SCOPED_LOCK(&binary->lock);

	return need_symbols(binary) ?: binary->has_all_symbols;
}

/* From the code's own file or, failing that, from its debug file. */
static int read_frames(struct pl_binary *binary, struct frame_section *frames)
{
	struct member *members[] = { &binary->code, &binary->debug };
	bool is_debug_frame = frames == &binary->debug_frame;
	const char *name = is_debug_frame ? ".debug_frame" : ".eh_frame";
	const char *packed_name = is_debug_frame ? ".zdebug_frame" : name;
	int found = 0;

	for (size_t i = 0; !found && i < ARRAY_SIZE(members); i++) {
		struct pl_section section;
		PL_SCOPED_IMAGE(image);

		found = open_member(&image, members[i]);
		if (found > 0)
			found = pl_image_section(&image, name, &section) ||
				pl_image_section(&image, packed_name, &section);
		if (found > 0)
			found = pl_image_read(&image, &section, &frames->bytes);
		if (found > 0)
			frames->cfi.table = (struct pl_frame_table){
				.bytes = pl_buffer_bytes(&frames->bytes),
				.address = section.header.sh_addr,
				.swap = pl_image_swap(&image),
				.is_64bit = true,
				.is_debug_frame = is_debug_frame,
			};
	}
	return found > 0 ? pl_cfi_index(&frames->cfi) : found;
}

static int find_table_rules(struct pl_binary *binary, struct frame_section *frames, u64 address,
			    struct pl_frame_rules *rules)
{
	int err = pl_once(&frames->read, read_frames(binary, frames));

	return err ?: pl_cfi_rules(&frames->cfi, address, rules);
}

static int find_plt_rules(struct pl_binary *binary, u64 address, struct pl_frame_rules *rules)
{
	int found = need_plt_at(binary, address), depth;

	if (found <= 0)
		return found;
	depth = pl_plt_depth(&binary->plt, address);
	return depth >= 0 && pl_frameless_rules(binary->machine, depth, rules);
}

static int find_go_rules(struct pl_binary *binary, u64 address, struct pl_frame_rules *rules)
{
	int err = need_go_table(binary);

	if (err)
		return err;
	return pl_go_is_frameless(&binary->go, address) &&
	       pl_frameless_rules(binary->machine, 0, rules);
}

int pl_binary_frame_rules(struct pl_binary *binary, u64 address, struct pl_frame_rules *rules)
{
	PL_SCOPED_LOCK(&binary->lock);
	int found = find_table_rules(binary, &binary->eh_frame, address, rules);

	found = found ?: find_table_rules(binary, &binary->debug_frame, address, rules);
	found = found ?: find_plt_rules(binary, address, rules);
	return found ?: find_go_rules(binary, address, rules);
}

static int read_module_code(const struct pl_image *image, const struct pl_load *load, u64 offset,
			    u64 size, struct pl_buffer *out)
{
	struct pl_section section;
	PL_SCOPED_BUFFER(text);
	int found = 0;

	if (pl_image_section_at(image, load->section, &section))
		found = pl_image_read(image, &section, &text);
	if (found <= 0 || text.size < offset + size)
		return min(found, 0);
	if (pl_module_relocate(image, &section, text.data, text.size))
		return -ENOMEM;
	pl_put_bytes(out, text.data + offset, size);
	return pl_buffer_status(out) ?: 1;
}

int pl_binary_read_code(struct pl_binary *binary, u64 address, u64 size, struct pl_buffer *out,
			struct pl_elf_target *target)
{
	const struct pl_load *load = pl_layout_at_address(&binary->layout, address);
	PL_SCOPED_IMAGE(image);
	int found = load && load->is_code ? open_member(&image, &binary->code) : 0;
	u64 offset;

	if (found <= 0)
		return found;
	*target = pl_image_target(&image);
	offset = address - load->address;
	size = min(size, load->size - offset);
	if (image.header.e_type == ET_REL)
		return read_module_code(&image, load, offset, size, out);
	return pl_image_read_at(&image, load->offset + offset, size, out);
}

static int open_source(struct pl_binary *binary)
{
	PL_SCOPED_IMAGE(image);
	PL_SCOPED_IMAGE(shared);
	struct pl_source_options options = {
		.image = &image,
		.code = &binary->layout,
		.root = binary->root,
		.program = binary->code.path,
		.demangle = binary->demangle,
	};
	int found = open_member(&image, binary->debug.path ? &binary->debug : &binary->code);

	if (found <= 0 || !pl_image_has_dwarf(&image))
		return min(found, 0);
	if (image.header.e_type == ET_REL && !pl_module_can_relocate(&image)) {
		binary->source_problem =
			strdup("the DWARF of this architecture's modules is not read; use perf for their lines");
		return binary->source_problem ? 0 : -ENOMEM;
	}
	if (binary->missing_shared) {
		binary->source_problem =
			pl_format("a part of its DWARF is in %s, which is missing, so inlined functions may lack names; install that file, or give its root folder with --symfs",
				  binary->missing_shared);
		if (!binary->source_problem)
			return -ENOMEM;
	}
	found = open_member(&shared, &binary->shared);
	if (found < 0)
		return found;
	options.shared = found ? &shared : NULL;
	binary->source = pl_source_new(&options);
	return binary->source ? 0 : -ENOMEM;
}

static int need_source(struct pl_binary *binary)
{
	PL_SCOPED_LOCK(&binary->source_lock);

	return pl_once(&binary->source_opened, open_source(binary));
}

static int find_go_line(struct pl_binary *binary, u64 address, struct pl_source_frame *frame)
{
	PL_SCOPED_LOCK(&binary->lock);

	return need_go_table(binary) ?: pl_go_line(&binary->go, address, frame);
}

int pl_binary_source(struct pl_binary *binary, u64 address, bool with_lines,
		     struct pl_source_frame *frames, size_t max)
{
	int err = need_source(binary);

	if (err || !max)
		return err;
	if (binary->source)
		return pl_source_find(binary->source, address, with_lines, frames, max);
	return find_go_line(binary, address, frames);
}

int pl_binary_line(struct pl_binary *binary, u64 address, struct pl_source_frame *frame)
{
	int err = need_source(binary);

	if (err)
		return err;
	if (binary->source)
		return pl_source_find_line(binary->source, address, frame);
	return find_go_line(binary, address, frame);
}

const char *pl_binary_source_problem(const struct pl_binary *binary)
{
	if (binary->source_problem || !binary->source)
		return binary->source_problem;
	return pl_source_problem(binary->source);
}

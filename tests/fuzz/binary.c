// SPDX-License-Identifier: GPL-2.0-only
/* Targets for native files: their symbols, stubs, DWARF, Go tables and relocations. */
#include <zlib.h>

#include "tests/fuzz/fuzz.h"
#include "util/base/text.h"
#include "util/symbol/binary.h"
#include "util/symbol/inflate.h"

#define PLACES_PER_LOAD	24
#define MAX_LOADS	8
#define MAX_UNPACKED	(1 << 20)

static void look_at(struct pl_binary *binary, u64 address)
{
	struct pl_source_frame frames[PL_MAX_INLINE_DEPTH];
	int nr = pl_binary_source(binary, address, true, frames, ARRAY_SIZE(frames));
	struct pl_frame_rules rules;
	struct pl_symbol symbol;
	PL_SCOPED_BUFFER(text);

	/* Copying the strings lets the sanitizer see whether they end. */
	for (int i = 0; i < nr; i++)
		pl_printf(&text, "%s%s", frames[i].function ?: "", frames[i].file ?: "");
	if (pl_binary_line(binary, address, frames) > 0)
		pl_puts(&text, frames->file);
	if (pl_binary_symbol(binary, address, &symbol) > 0) {
		require(address - symbol.start < symbol.size);
		pl_puts(&text, symbol.name);
	}
	pl_binary_frame_rules(binary, address, &rules);
}

static void look_at_load(struct pl_binary *binary, const struct pl_load *load)
{
	u64 step = load->size / PLACES_PER_LOAD + 1;
	struct pl_elf_target target;
	PL_SCOPED_BUFFER(code);

	for (u64 i = 0; i < PLACES_PER_LOAD && i * step < load->size; i++)
		look_at(binary, load->address + i * step);
	pl_binary_read_code(binary, load->address, 64, &code, &target);
	require(code.size <= 64);
}

/* An ELF file, which may be compressed. */
void fuzz_binary(struct pl_bytes input)
{
	struct pl_binary_files files __cleanup(pl_binary_files_close) = { .root = strdup("") };
	const struct pl_binary_options options = { .demangle = true };
	const struct pl_layout *layout;
	struct pl_binary *binary;

	if (pl_image_open_bytes(&files.code, input, NULL) <= 0)
		return;
	binary = pl_binary_new(&files, &options);
	require(binary);
	layout = pl_binary_layout(binary);
	for (size_t i = 0; i < min(layout->loads.nr, MAX_LOADS); i++)
		look_at_load(binary, &layout->loads.at[i]);
	pl_binary_free(binary);
}

/* A zlib stream. As far as zlib itself gets with it, we must get the same bytes. */
void fuzz_inflate(struct pl_bytes input)
{
	u8 *theirs __autofree = malloc(MAX_UNPACKED), *ours __autofree = malloc(MAX_UNPACKED);
	struct pl_stored stored = { .stored_size = input.size };
	uLongf size = MAX_UNPACKED;
	bool is_sound = uncompress(theirs, &size, input.data, input.size) == Z_OK;
	struct pl_inflater *inflater;
	struct pl_diag diag = {};
	PL_SCOPED_FILE(file);
	bool has_all;

	stored.size = is_sound ? size : MAX_UNPACKED;
	require(!pl_file_open_temporary(&file, "stream", &diag));
	require(!pl_file_append(&file, input.data, input.size, &diag));
	inflater = pl_inflater_new(&file, &stored, NULL);
	require(inflater);
	has_all = pl_inflate(inflater, 0, size, ours);
	require(!has_all || !memcmp(ours, theirs, size));
	require((pl_inflate_finish(inflater) && has_all) || !is_sound);
	pl_inflater_free(inflater);
}

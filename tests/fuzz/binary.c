// SPDX-License-Identifier: GPL-2.0-only
/* The target for native files: their symbols, stubs, DWARF, Go tables and relocations. */
#include "tests/fuzz/fuzz.h"
#include "util/base/text.h"
#include "util/symbol/binary.h"

#define PLACES_PER_LOAD	24
#define MAX_LOADS	8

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

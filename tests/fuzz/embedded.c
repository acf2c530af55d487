// SPDX-License-Identifier: GPL-2.0-only
/* The names that a recording carries: ours, simpleperf's and hiperf's. */
#include "tests/fuzz/fuzz.h"
#include "util/header/embedded.h"
#include "util/jitdump/carry.h"
#include "util/jitdump/position.h"
#include "util/symbol/internal.h"

static u64 no_offset(const void *context, const char *path)
{
	return 0;
}

static void ask_dso(struct pl_dso *dso, u64 place)
{
	struct pl_source_frame frames[PL_MAX_INLINE_DEPTH];
	struct pl_frame_rules rules;
	struct pl_symbol symbol;
	u64 address, end;
	int nr;

	if (pl_recall_symbol(dso, place, &symbol) > 0)
		require(place - symbol.start < symbol.size && symbol.name && symbol.linkage_name);
	if (pl_recall_variable(dso, place, &symbol) > 0)
		require(place - symbol.start < symbol.size && symbol.name);
	if (pl_recall_rules(dso, place, &rules) > 0)
		require(rules.return_address < PL_MAX_FRAME_REGISTERS);
	pl_recall_address(dso, place, &address);
	pl_recall_extent(dso, place, &address, &end);
	nr = pl_recall_source(dso, place, frames, ARRAY_SIZE(frames));
	for (int i = 0; i < nr; i++)
		require(strlen(frames[i].file ?: "") + strlen(frames[i].function ?: "") < INT_MAX);
}

static void try_answers(struct pl_dsos *dsos, const struct pl_answers *answers)
{
	const struct pl_mapped_file file = {
		.path = answers->path,
		.inode = answers->inode,
		.is_data = answers->is_data,
	};
	struct pl_dso *dso = pl_dsos_get(dsos, &file);

	require(dso);
	pl_vec_for_each(place, &answers->places)
		ask_dso(dso, place->place);
	pl_vec_for_each(symbol, &answers->symbols)
		ask_dso(dso, symbol->start - answers->bias + 1);
	pl_vec_for_each(variable, &answers->variables)
		ask_dso(dso, variable->start);
}

static void try_dsos(const struct pl_header *header)
{
	struct pl_stored_dsos *stored;
	struct pl_diag diag = {};
	struct pl_dsos *dsos;

	require(!pl_stored_dsos_read(&stored, header, "input", no_offset, NULL, &diag));
	if (!stored)
		return;
	dsos = pl_dsos_new(&(struct pl_dsos_options){ .stored = stored });
	require(dsos);
	pl_vec_for_each(answers, &stored->all)
		try_answers(dsos, answers);
	pl_dsos_free(dsos);
	pl_stored_dsos_free(stored);
}

static int try_source(void *context, struct pl_buffer *contents)
{
	const unsigned int parts = PL_JIT_CODE | PL_JIT_LINES | PL_JIT_EH_FRAME;
	struct pl_jit_position positions[4];
	struct pl_jit_source *source;
	struct pl_diag diag = {};
	PL_SCOPED_JIT_READER(reader);
	int err = pl_jit_source_restore(&source, contents);

	if (err)
		return err;
	pl_vec_for_each(function, &source->functions) {
		if (pl_jit_reader_read(&reader, function, parts, &diag)) {
			require(*diag.error.text);
			continue;
		}
		require(reader.name && (!reader.code.size || reader.code.size == function->size));
		require(pl_jit_positions(&reader, function, function->size / 2,
					 PL_JIT_INFER_INLINED, positions, ARRAY_SIZE(positions),
					 &diag) >= 0);
	}
	pl_jit_source_free(source);
	return 0;
}

/* A feature's number, and its bytes. */
void fuzz_embedded(struct pl_bytes input)
{
	struct pl_header header = {};
	struct pl_diag diag = {};

	if (!input.size)
		return;
	pl_put_bytes(pl_header_extend_feature(&header, input.data[0]), input.data + 1,
		     input.size - 1);
	if (pl_embedded_check(&header, "input", &diag))
		require(*diag.error.text);
	try_dsos(&header);
	if (pl_embedded_read(&header, "input", PL_SECTION_JIT_SOURCE, try_source, NULL, &diag))
		require(*diag.error.text);
	pl_header_free(&header);
}

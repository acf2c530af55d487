// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/jitdump/source.h"
#include "util/jitdump/walk.h"

/* Any number of small records can refer to one load, so they get only this much of its name. */
#define MAX_BORROWED_NAME 4096

/* A load, as later moves have left it. */
struct load {
	u64 code_index;
	u64 addr, size;
	u64 name_offset, name_size;
};

struct pl_jit_walk_state {
	struct pl_table loads;
	struct pl_buffer name;
	/* A second reader runs ahead, to the load that follows a table. */
	struct pl_jitdump ahead;
	struct load next_load;
	struct pl_buffer next_name;
	/* Only a table that does not belong to the next load needs the index of the whole dump. */
	struct pl_jit_source *source;
	PL_VEC(struct pl_keyed) owners;	/* each table's offset, and the number of its function */
	struct pl_jit_reader reader;
};

int pl_jit_walk_open(struct pl_jit_walk *walk, const char *path, struct pl_diag *diag)
{
	int err;

	*walk = (struct pl_jit_walk){ .state = calloc(1, sizeof(*walk->state)) };
	if (!walk->state)
		return -ENOMEM;
	walk->state->loads = PL_TABLE(struct load, code_index);
	err = pl_jitdump_open(&walk->dump, path, diag);
	return err ?: pl_jitdump_open(&walk->state->ahead, path, diag);
}

void pl_jit_walk_close(struct pl_jit_walk *walk)
{
	struct pl_jit_walk_state *state = walk->state;

	pl_jitdump_close(&walk->dump);
	pl_jit_lines_free(&walk->lines);
	pl_jit_inlines_free(&walk->inlines);
	if (!state)
		return;
	pl_table_free(&state->loads);
	pl_buffer_free(&state->name);
	pl_jitdump_close(&state->ahead);
	pl_buffer_free(&state->next_name);
	pl_jit_reader_free(&state->reader);
	pl_vec_free(&state->owners);
	pl_jit_source_free(state->source);
	free(state);
	walk->state = NULL;
}

static struct load describe_load(const struct pl_jit_record *record, struct pl_bytes body)
{
	struct pl_bytes name, code;

	pl_jit_load_parts(&record->load, body, &name, &code);
	return (struct load){
		.code_index = record->load.code_index,
		.addr = record->load.code_addr,
		.size = record->load.code_size,
		.name_offset = record->offset + sizeof(record->load),
		.name_size = name.size,
	};
}

static int belong_to(struct pl_jit_walk *walk, const struct load *load, struct pl_buffer *name)
{
	walk->name = pl_buffer_string(name);
	walk->code = (struct pl_jit_code){
		.addr = load->addr,
		.size = load->size,
		.name = walk->name,
	};
	return pl_buffer_status(name);
}

static int visit_load(struct pl_jit_walk *walk)
{
	struct pl_jit_walk_state *state = walk->state;
	struct load *load = pl_table_add(&state->loads, &walk->record.load.code_index);

	if (!load)
		return -ENOMEM;
	*load = describe_load(&walk->record, walk->body);
	state->name.size = 0;
	pl_put_bytes(&state->name, walk->body.data, load->name_size);
	return belong_to(walk, load, &state->name);
}

static int visit_move(struct pl_jit_walk *walk, struct pl_diag *diag)
{
	struct pl_jit_walk_state *state = walk->state;
	struct load *load = pl_table_find(&state->loads, &walk->record.move.code_index);
	int err;

	if (!load)
		return 0;
	state->name.size = 0;
	err = pl_file_read_into(&walk->dump.file, &state->name,
				min(load->name_size, MAX_BORROWED_NAME), load->name_offset, diag);
	err = err ?: belong_to(walk, load, &state->name);
	load->addr = walk->record.move.new_code_addr;
	return err;
}

static int find_next_load(struct pl_jit_walk *walk, struct pl_diag *diag)
{
	struct pl_jit_walk_state *state = walk->state;

	while (state->next_load.name_offset < walk->record.offset) {
		struct pl_jit_record record;
		struct pl_bytes body;
		int ret = pl_jitdump_next(&state->ahead, &record, diag);

		if (ret <= 0)
			return ret;
		if (record.prefix.id != JITDUMP_LOAD || record.offset < walk->record.offset)
			continue;
		ret = pl_jitdump_body(&state->ahead, &record, &body, diag);
		if (ret)
			return ret;
		state->next_load = describe_load(&record, body);
		state->next_name.size = 0;
		pl_put_bytes(&state->next_name, body.data,
			     min(state->next_load.name_size, MAX_BORROWED_NAME));
	}
	return belong_to(walk, &state->next_load, &state->next_name);
}

static int list_owners(struct pl_jit_walk_state *state, const char *path, struct pl_diag *diag)
{
	int err = pl_jit_source_open(&state->source, path, diag);

	for (size_t i = 0; !err && i < state->source->functions.nr; i++) {
		const struct pl_function *function = &state->source->functions.at[i];
		const u32 distances[] = { function->debug_info, function->inlines };

		for (size_t k = 0; !err && k < ARRAY_SIZE(distances); k++) {
			struct pl_keyed owner = {
				.key = function->load - distances[k],
				.value = i,
			};

			if (distances[k])
				err = pl_vec_push(&state->owners, owner);
		}
	}
	return err ?: pl_sort_keyed(state->owners.at, state->owners.nr);
}

/* Names the function at @addr that the current table describes, which LLVM may load much later. */
static int find_owner(struct pl_jit_walk *walk, u64 addr, struct pl_diag *diag)
{
	struct pl_jit_walk_state *state = walk->state;
	const struct pl_function *function;
	size_t at;
	int err = find_next_load(walk, diag);

	if (err || !walk->code.name || walk->code.addr == addr)
		return err;
	walk->name = NULL;
	err = state->source ? 0 : list_owners(state, walk->dump.file.path, diag);
	if (err)
		return err;
	at = pl_bisect(i, state->owners.nr, state->owners.at[i].key >= walk->record.offset);
	if (at == state->owners.nr || state->owners.at[at].key != walk->record.offset)
		return 0;
	function = &state->source->functions.at[state->owners.at[at].value];
	if (function->addr != addr)
		return 0;
	err = pl_jit_reader_read(&state->reader, function, 0, diag);
	walk->name = state->reader.name;
	return err;
}

static int visit_lines(struct pl_jit_walk *walk, struct pl_diag *diag)
{
	const struct pl_jit_code nameless = {
		.addr = walk->record.debug_info.code_addr,
		.name = "",
	};
	int err = find_owner(walk, nameless.addr, diag);

	if (err)
		return err;
	return pl_jit_lines_parse(&walk->lines, &walk->record, walk->body, walk->dump.swap,
				  walk->code.name ? &walk->code : &nameless, &walk->dump.findings);
}

static int visit_inlines(struct pl_jit_walk *walk, struct pl_diag *diag)
{
	int err = find_owner(walk, walk->record.inlines.code_addr, diag);

	return err ?: pl_jit_inlines_parse(&walk->inlines, &walk->record, walk->body,
					   walk->dump.swap, &walk->lines.strings,
					   &walk->dump.findings);
}

static int visit(struct pl_jit_walk *walk, struct pl_diag *diag)
{
	walk->code = (struct pl_jit_code){};
	walk->name = NULL;
	walk->lines.rows.nr = 0;
	pl_jit_inlines_clear(&walk->inlines);
	switch (walk->record.prefix.id) {
	case JITDUMP_LOAD:
		return visit_load(walk);
	case JITDUMP_MOVE:
		return visit_move(walk, diag);
	case JITDUMP_DEBUG_INFO:
		return visit_lines(walk, diag);
	case JITDUMP_INLINES:
		return visit_inlines(walk, diag);
	case JITDUMP_UNWINDING:
		return find_next_load(walk, diag);
	default:
		return 0;
	}
}

int pl_jit_walk_next(struct pl_jit_walk *walk, struct pl_diag *diag)
{
	int ret = pl_jitdump_next(&walk->dump, &walk->record, diag);

	if (ret <= 0)
		return ret;
	ret = pl_jitdump_body(&walk->dump, &walk->record, &walk->body, diag);
	ret = ret ?: visit(walk, diag);
	return ret ?: 1;
}

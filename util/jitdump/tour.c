// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/jitdump/tour.h"

/* Any number of small records can refer to one load, so they get only this much of its name. */
#define MAX_BORROWED_NAME 4096

int pl_jit_tour_open(struct pl_jit_tour *tour, const char *path, struct pl_diag *diag)
{
	*tour = (struct pl_jit_tour){ .placed = PL_TABLE(struct pl_jit_placed, code_index) };
	return pl_jitdump_open(&tour->dump, path, diag) ?:
	       pl_jitdump_open(&tour->ahead, path, diag);
}

void pl_jit_tour_close(struct pl_jit_tour *tour)
{
	pl_jitdump_close(&tour->dump);
	pl_jitdump_close(&tour->ahead);
	pl_jit_lines_free(&tour->lines);
	pl_table_free(&tour->placed);
	pl_buffer_free(&tour->name);
	pl_buffer_free(&tour->next_name);
}

static struct pl_jit_placed place(const struct pl_jit_record *record, struct pl_bytes body)
{
	struct pl_bytes name, code;

	pl_jit_load_parts(&record->load, body, &name, &code);
	return (struct pl_jit_placed){
		record->load.code_index, record->load.code_addr, code.size,
		record->offset + sizeof(record->load), name.size
	};
}

static int belong_to(struct pl_jit_tour *tour, const struct pl_jit_placed *load,
		     struct pl_buffer *name)
{
	tour->code = (struct pl_jit_code){ load->addr, load->size, pl_buffer_string(name) };
	return pl_buffer_status(name);
}

static int visit_load(struct pl_jit_tour *tour)
{
	struct pl_jit_placed *load = pl_table_add(&tour->placed, &tour->record.load.code_index);

	if (!load)
		return -ENOMEM;
	*load = place(&tour->record, tour->body);
	tour->name.size = 0;
	pl_put_bytes(&tour->name, tour->body.data, load->name_size);
	return belong_to(tour, load, &tour->name);
}

static int visit_move(struct pl_jit_tour *tour, struct pl_diag *diag)
{
	struct pl_jit_placed *load = pl_table_find(&tour->placed, &tour->record.move.code_index);
	int err;

	if (!load)
		return 0;
	tour->name.size = 0;
	err = pl_file_read_into(&tour->dump.file, &tour->name,
				min(load->name_size, MAX_BORROWED_NAME), load->name_offset, diag) ?:
	      belong_to(tour, load, &tour->name);
	load->addr = tour->record.move.new_code_addr;
	return err;
}

static int visit_table(struct pl_jit_tour *tour, struct pl_diag *diag)
{
	while (tour->next_load.name_offset < tour->record.offset) {
		struct pl_jit_record record;
		struct pl_bytes body;
		int ret = pl_jitdump_next(&tour->ahead, &record, diag);

		if (ret <= 0)
			return ret;
		if (record.prefix.id != JITDUMP_LOAD || record.offset < tour->record.offset)
			continue;
		ret = pl_jitdump_body(&tour->ahead, &record, &body, diag);
		if (ret)
			return ret;
		tour->next_load = place(&record, body);
		tour->next_name.size = 0;
		pl_put_bytes(&tour->next_name, body.data,
			     min(tour->next_load.name_size, MAX_BORROWED_NAME));
	}
	return belong_to(tour, &tour->next_load, &tour->next_name);
}

static int parse_lines(struct pl_jit_tour *tour)
{
	const struct pl_jit_code nameless = { tour->record.debug_info.code_addr, 0, "" };

	return pl_jit_lines_parse(&tour->lines, &tour->record, tour->body, tour->dump.swap,
				  tour->code.name ? &tour->code : &nameless, &tour->dump.findings);
}

static int visit(struct pl_jit_tour *tour, struct pl_diag *diag)
{
	tour->code = (struct pl_jit_code){};
	tour->lines.rows.nr = 0;
	switch (tour->record.prefix.id) {
	case JITDUMP_LOAD:
		return visit_load(tour);
	case JITDUMP_MOVE:
		return visit_move(tour, diag);
	case JITDUMP_DEBUG_INFO:
		return visit_table(tour, diag) ?: parse_lines(tour);
	case JITDUMP_UNWINDING:
		return visit_table(tour, diag);
	default:
		return 0;
	}
}

int pl_jit_tour_next(struct pl_jit_tour *tour, struct pl_diag *diag)
{
	int ret = pl_jitdump_next(&tour->dump, &tour->record, diag);

	if (ret <= 0)
		return ret;
	return pl_jitdump_body(&tour->dump, &tour->record, &tour->body, diag) ?:
	       visit(tour, diag) ?: 1;
}

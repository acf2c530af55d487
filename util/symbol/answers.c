// SPDX-License-Identifier: GPL-2.0-only
/* The layout of a dso's stored answers. */
#include "util/base/compact.h"
#include "util/symbol/answers.h"

static void code_symbols(struct pl_compact *codec, struct pl_stored_symbols *symbols)
{
	u64 last = 0;

	pl_compact_length(codec, symbols);
	pl_vec_for_each(symbol, symbols) {
		pl_compact_delta(codec, symbol->start, last);
		pl_compact_number(codec, symbol->size);
		pl_compact_number(codec, symbol->sole_size);
		pl_compact_string(codec, &symbol->name.readable);
		pl_compact_string(codec, &symbol->name.raw);
		pl_compact_string(codec, &symbol->linkage_name);
		pl_compact_check(codec, symbol->start >= last && symbol->sole_size <= symbol->size);
		last = symbol->start;
	}
}

static void code_lines(struct pl_compact *codec, struct pl_answers *answers)
{
	pl_compact_length(codec, &answers->lines);
	pl_vec_for_each(line, &answers->lines) {
		pl_compact_optional(codec, &line->function.readable);
		pl_compact_optional(codec, &line->function.raw);
		pl_compact_optional(codec, &line->file);
		pl_compact_number(codec, line->line);
	}
}

static void code_rules(struct pl_compact *codec, struct pl_answers *answers)
{
	pl_compact_length(codec, &answers->rules);
	pl_vec_for_each(entry, &answers->rules) {
		struct pl_frame_rule *rule = &entry->rule;

		pl_compact_number(codec, entry->number);
		pl_compact_number(codec, rule->kind);
		pl_compact_number(codec, rule->base);
		pl_compact_delta(codec, rule->offset, 0);
		pl_compact_bytes(codec, &rule->expression);
		pl_compact_check(codec, entry->number <= PL_MAX_FRAME_REGISTERS &&
				 rule->kind <= PL_RULE_IS_EXPRESSION);
	}
}

static bool is_in_symbol(const struct pl_answers *answers, const struct pl_stored_place *place)
{
	const struct pl_stored_symbol *symbol;

	if (place->symbol > answers->symbols.nr)
		return false;
	symbol = &answers->symbols.at[place->symbol - 1];
	return place->place - symbol->start < symbol->size;
}

/* Each place takes its lines and its rules from where the one before it stopped. */
static void code_places(struct pl_compact *codec, struct pl_answers *answers)
{
	struct pl_stored_place last = {};

	pl_compact_length(codec, &answers->places);
	pl_vec_for_each(place, &answers->places) {
		pl_compact_delta(codec, place->place, last.place);
		pl_compact_number(codec, place->has_address);
		pl_compact_delta(codec, place->address, last.address + place->place - last.place);
		pl_compact_delta(codec, place->symbol, last.symbol);
		pl_compact_number(codec, place->nr_lines);
		pl_compact_number(codec, place->nr_rules);
		if (place->nr_rules) {
			pl_compact_number(codec, place->return_address);
			pl_compact_number(codec, place->is_signal);
		}
		place->first_line = last.first_line + last.nr_lines;
		place->first_rule = last.first_rule + last.nr_rules;
		pl_compact_check(codec, place == answers->places.at || place->place > last.place);
		pl_compact_check(codec, !place->symbol || is_in_symbol(answers, place));
		pl_compact_check(codec, (u64)place->first_line + place->nr_lines <=
				 answers->lines.nr);
		pl_compact_check(codec, (u64)place->first_rule + place->nr_rules <=
				 answers->rules.nr);
		pl_compact_check(codec, place->return_address < PL_MAX_FRAME_REGISTERS);
		last = *place;
	}
}

static void code_extents(struct pl_compact *codec, struct pl_answers *answers)
{
	pl_compact_length(codec, &answers->extents);
	pl_vec_for_each(extent, &answers->extents) {
		pl_compact_number(codec, extent->offset);
		pl_compact_number(codec, extent->address);
		pl_compact_number(codec, extent->end);
	}
}

int pl_answers_code(struct pl_answers *answers, struct pl_buffer *out)
{
	struct pl_compact codec = pl_compact_decoder(pl_buffer_bytes(&answers->bytes));

	if (out)
		codec = pl_compact_encoder(out);
	pl_compact_number(&codec, answers->kind);
	pl_compact_number(&codec, answers->is_data);
	pl_compact_string(&codec, &answers->path);
	pl_compact_number(&codec, answers->inode.major);
	pl_compact_number(&codec, answers->inode.minor);
	pl_compact_number(&codec, answers->inode.number);
	pl_compact_number(&codec, answers->inode.generation);
	pl_compact_number(&codec, answers->module_start);
	pl_compact_bytes(&codec, &answers->id);
	code_symbols(&codec, &answers->symbols);
	code_lines(&codec, answers);
	code_rules(&codec, answers);
	code_places(&codec, answers);
	code_symbols(&codec, &answers->variables);
	code_extents(&codec, answers);
	return pl_compact_finish(&codec);
}

void pl_answers_free(struct pl_answers *answers)
{
	pl_vec_free(&answers->symbols);
	pl_vec_free(&answers->variables);
	pl_vec_free(&answers->lines);
	pl_vec_free(&answers->rules);
	pl_vec_free(&answers->places);
	pl_vec_free(&answers->extents);
	pl_buffer_free(&answers->bytes);
}

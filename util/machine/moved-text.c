// SPDX-License-Identifier: GPL-2.0-only
#include "util/machine/moved-text.h"

#define HUGE_PAGE_SIZE	(2 << 20)
/* The move takes a few calls of mmap() and mprotect(), and each leaves a record. */
#define MAX_STEPS	4

struct process_notes {
	const struct pl_mapping *program;	/* the first code that it mapped from a file */
};

static bool is_file_text(const struct pl_mapping *mapping)
{
	return mapping && mapping->kind == PL_MAPPING_FILE && mapping->is_executable;
}

static bool is_anon_code(const struct pl_mapping *mapping)
{
	return mapping->kind == PL_MAPPING_ANON && mapping->is_executable;
}

/* The file's text that lay at @address before @mapping came; or NULL. */
static const struct pl_mapping *text_beneath(const struct pl_mapping *mapping, u64 address)
{
	const struct pl_process *process = mapping->process;

	for (int i = 0; i < MAX_STEPS && mapping && mapping->kind == PL_MAPPING_ANON; i++) {
		struct pl_moment before = mapping->moment;

		before.offset--;
		mapping = pl_process_mapping(process, address, before, NULL);
	}
	if (!is_file_text(mapping) || mapping->process->family != process->family)
		return NULL;
	return mapping;
}

/*
 * No record tells of an munmap(), so a JIT that reuses the addresses of a closed library looks
 * alike. The program itself is never unmapped, though, and a JIT does not go by huge pages.
 */
static const struct pl_mapping *find_replaced_text(const struct pl_mapping *mapping,
						   const struct pl_mapping *program)
{
	const struct pl_mapping *text = text_beneath(mapping, mapping->start);

	if (!text || !pl_mapping_continues(text, text_beneath(mapping, mapping->end - 1)))
		return NULL;
	if (program && text->name == program->name && !strstr(pl_basename(text->name), ".so"))
		return text;
	return (mapping->start | mapping->end) % HUGE_PAGE_SIZE ? NULL : text;
}

/* If the text was moved before the recording began, it fills a hole in what is left of it. */
static const struct pl_mapping *find_surrounding_text(const struct pl_mapping *mapping)
{
	struct pl_moment after = { .time = mapping->moment.time, .offset = UINT64_MAX };
	const struct pl_mapping *below, *above;

	below = pl_process_mapping(mapping->process, mapping->start - 1, after, NULL);
	if (!is_file_text(below) || below->end != mapping->start)
		return NULL;
	above = pl_process_mapping(mapping->process, mapping->end, after, NULL);
	if (!is_file_text(above) || above->start != mapping->end)
		return NULL;
	return pl_mapping_continues(above, below) ? below : NULL;
}

static void restore(struct pl_mapping *mapping, const struct pl_mapping *text)
{
	mapping->kind = PL_MAPPING_FILE;
	mapping->name = text->name;
	mapping->pgoff = text->pgoff + (mapping->start - text->start);
	mapping->build_id = text->build_id;
	mapping->maj = text->maj;
	mapping->min = text->min;
	mapping->ino = text->ino;
	mapping->ino_generation = text->ino_generation;
}

static bool is_users(const struct pl_timeline *timeline, const struct pl_mapping *mapping)
{
	return mapping->process && mapping->process != &timeline->kernel;
}

int pl_timeline_restore_moved_text(struct pl_timeline *timeline)
{
	struct process_notes *notes __autofree = calloc(timeline->processes.nr + 1, sizeof(*notes));

	if (!notes)
		return -ENOMEM;
	pl_vec_for_each(mapping, &timeline->mappings) {
		const struct pl_mapping **program;

		if (!is_users(timeline, mapping) || !is_file_text(mapping))
			continue;
		program = &notes[mapping->process->family->index].program;
		if (!*program || pl_moment_after((*program)->moment, mapping->moment))
			*program = mapping;
	}
	pl_vec_for_each(mapping, &timeline->mappings) {
		const struct pl_mapping *text;

		if (!is_users(timeline, mapping) || !is_anon_code(mapping))
			continue;
		text = find_replaced_text(mapping, notes[mapping->process->family->index].program);
		text = text ?: find_surrounding_text(mapping);
		if (text)
			restore(mapping, text);
		else
			mapping->process->has_anon_code = true;
	}
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/jitdump/check.h"
#include "util/output/jitdump/internal.h"

struct entry {
	struct pl_finding where;
	const struct pl_finding_text *text;
	bool is_advice;
};

static void put_entry(struct pl_buffer *out, const char *path, const struct entry *entry)
{
	pl_puts_safe(out, path);
	pl_printf(out, ": offset %#" PRIx64 ": %s%s", entry->where.offset,
		  entry->is_advice ? "advice: " : "", entry->text->cause);
	if (entry->where.count > 1)
		pl_printf(out, " (first of %" PRIu64 ")", entry->where.count);
	pl_printf(out, "; %s", entry->text->cure);
}

void pl_jitdump_warn(const char *path, const struct pl_findings *findings, struct pl_diag *diag)
{
	for (int kind = 0; kind < PL_NR_FINDING_KINDS; kind++) {
		const struct entry entry = {
			.where = findings->of[kind],
			.text = &pl_finding_texts[kind],
		};
		PL_SCOPED_BUFFER(line);

		if (!entry.where.count || entry.text->severity < PL_GUESS)
			continue;
		put_entry(&line, path, &entry);
		pl_warn(diag, PL_WARN_DUMP_FAULT, "%s",
			line.failed ? entry.text->cause : pl_buffer_string(&line));
	}
}

static int compare_entries(const void *a, const void *b)
{
	const struct entry *left = a, *right = b;

	return cmp_int(left->where.offset, right->where.offset) ?:
	       strcmp(left->text->cause, right->text->cause);
}

int pl_jitdump_print_check(const char *path, struct pl_outfile *out, struct pl_diag *diag)
{
	struct entry entries[PL_NR_FINDING_KINDS + PL_NR_FAULT_KINDS], *next = entries;
	struct pl_jit_check check;
	PL_SCOPED_BUFFER(text);
	bool fails = false;
	int err = pl_jitdump_check(&check, path, diag);

	if (err)
		return err;
	for (int kind = 0; kind < PL_NR_FINDING_KINDS; kind++) {
		*next++ = (struct entry){
			.where = check.findings.of[kind],
			.text = &pl_finding_texts[kind],
		};
	}
	for (int kind = 0; kind < PL_NR_FAULT_KINDS; kind++) {
		*next++ = (struct entry){
			.where = check.faults[kind],
			.text = &pl_fault_texts[kind],
			.is_advice = pl_fault_texts[kind].severity == PL_CONVENTION,
		};
	}
	qsort(entries, ARRAY_SIZE(entries), sizeof(*entries), compare_entries);

	for (const struct entry *entry = entries; entry < next; entry++) {
		if (!entry->where.count || (entry->is_advice && !diag->verbose))
			continue;
		put_entry(&text, path, entry);
		pl_putc(&text, '\n');
		fails |= !entry->is_advice;
	}
	return pl_outfile_flush(out, &text, diag) ?: fails;
}

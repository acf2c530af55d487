// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "util/base/near.h"
#include "util/base/text.h"

#define MAX_LENGTH	64	/* of the names that are compared letter by letter */
#define MIN_PART	3	/* a shorter text is part of too many names */
#define FAR		SIZE_MAX

/* How many letters must be added, removed or replaced. Letter case does not count. */
static size_t count_edits(const char *a, size_t a_length, const char *b, size_t b_length)
{
	size_t row[MAX_LENGTH + 1];

	for (size_t j = 0; j <= b_length; j++)
		row[j] = j;
	for (size_t i = 1; i <= a_length; i++) {
		size_t diagonal = row[0];

		row[0] = i;
		for (size_t j = 1; j <= b_length; j++) {
			size_t replaced = diagonal +
					  (tolower((u8)a[i - 1]) != tolower((u8)b[j - 1]));

			diagonal = row[j];
			row[j] = min(min(row[j], row[j - 1]) + 1, replaced);
		}
	}
	return row[b_length];
}

static size_t distance_to(const char *wanted, const char *name)
{
	size_t length = strlen(wanted), other = strlen(name);
	size_t gap = max(length, other) - min(length, other), most = max(length / 3, 2);
	size_t edits = FAR;

	if (gap <= most && max(length, other) <= MAX_LENGTH)
		edits = count_edits(wanted, length, name, other);
	if (edits <= most && edits < length)
		return edits;
	if (length >= MIN_PART && strcasestr(name, wanted))
		return most + gap;
	return FAR;
}

void pl_near_offer(struct pl_near *near, const char *name, const char *stem)
{
	struct pl_near_name offer;
	size_t at;

	offer.distance = min(distance_to(near->wanted, stem), distance_to(near->wanted, name));
	if (offer.distance == FAR || strlen(name) >= sizeof(offer.text))
		return;
	memcpy(offer.text, name, strlen(name) + 1);
	for (at = 0; at < near->nr; at++) {
		int order = strcmp(name, near->best[at].text);

		if (!order)
			return;
		if ((cmp_int(offer.distance, near->best[at].distance) ?: order) < 0)
			break;
	}
	if (at == PL_NEAR_NAMES)
		return;
	near->nr = min(near->nr + 1, PL_NEAR_NAMES);
	memmove(&near->best[at + 1], &near->best[at], (near->nr - at - 1) * sizeof(offer));
	near->best[at] = offer;
}

void pl_put_near(struct pl_buffer *out, const struct pl_near *near, const char *otherwise)
{
	pl_puts(out, near->nr ? "did you mean " : otherwise);
	for (size_t i = 0; i < near->nr; i++) {
		if (i)
			pl_puts(out, i + 1 < near->nr ? ", " : " or ");
		pl_printf(out, "'%s'", near->best[i].text);
	}
	if (near->nr)
		pl_putc(out, '?');
}

// SPDX-License-Identifier: GPL-2.0-only
#include <sys/mman.h>

#include "util/symbol/dwarf/chunks.h"
#include "util/symbol/dwarf/form.h"
#include "util/symbol/inflate.h"
#include "util/symbol/lock.h"

/* A point takes 32 KiB, so small units share a chunk of up to this size. */
#define CHUNK_PAGES	48
/* This nearly always holds a unit's header and its root. */
#define HEAD_SIZE	1024

struct pl_dwarf_chunk {
	u64 first_page;
	bool is_read;				/* ->has_page says so too */
	pthread_mutex_t lock;			/* for the rest, and for writing its pages */
	struct pl_stage unpacked;
	struct pl_inflate_point *point;		/* NULL once it is unpacked */
};

static bool fill_pages(struct pl_dwarf_section *info, struct pl_inflater *inflater, u64 first,
		       u64 past)
{
	u64 start = first * PL_DWARF_PAGE, end = min(past * PL_DWARF_PAGE, info->stored.size);

	return pl_inflate(inflater, start, end, info->bytes + start);
}

static int add_chunk(struct pl_dwarf_section *info, const struct pl_inflater *inflater, u64 page)
{
	struct pl_dwarf_chunk chunk = {
		.first_page = page,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.point = malloc(sizeof(*chunk.point)),
	};

	if (!chunk.point || pl_vec_push(&info->chunks, chunk)) {
		free(chunk.point);
		return -ENOMEM;
	}
	pl_inflater_save(inflater, chunk.point);
	return 0;
}

/* The stream has passed the pages before *@nr_passed, and those of them that matter are kept. */
static bool keep_pages(struct pl_dwarf_section *info, struct pl_inflater *inflater, u64 first,
		       u64 past, u64 *nr_passed)
{
	first = max(first, *nr_passed);
	if (first >= past)
		return true;
	memset(info->has_page + first, 1, past - first);
	*nr_passed = past;
	return fill_pages(info, inflater, first, past);
}

/* Whether a unit that begins in @page would make the last chunk too large. */
static bool starts_chunk(const struct pl_dwarf_section *info, u64 page, u64 length)
{
	u64 last = pl_vec_last(&info->chunks)->first_page;

	return page > last && page + pl_dwarf_pages(length) > last + CHUNK_PAGES;
}

static int run_through(struct pl_dwarf_section *info, struct pl_inflater *inflater, bool swap)
{
	u64 size = info->stored.size, nr_passed = 0;

	madvise(info->bytes, PL_DWARF_KEPT_INFO, MADV_HUGEPAGE);
	if (!keep_pages(info, inflater, 0, pl_dwarf_pages(PL_DWARF_KEPT_INFO), &nr_passed))
		return -EINVAL;
	if (add_chunk(info, inflater, nr_passed))
		return -ENOMEM;
	for (u64 unit = 0, length; unit < size; unit += length) {
		u64 head_size = min(size - unit, HEAD_SIZE), page = unit / PL_DWARF_PAGE;
		struct pl_cursor head = pl_cursor_over(info->bytes + unit, head_size, swap);
		u8 offset_size;

		if (!keep_pages(info, inflater, page, pl_dwarf_pages(unit + head_size), &nr_passed))
			return -EINVAL;
		length = pl_dwarf_get_length(&head, &offset_size);
		if (!length || length > size)
			break;
		length += pl_cursor_offset(&head);
		if (starts_chunk(info, page, length) && add_chunk(info, inflater, page))
			return -ENOMEM;
	}
	return pl_inflate_finish(inflater) ? 1 : -EINVAL;
}

int pl_dwarf_find_chunks(struct pl_dwarf_section *info, const struct pl_file *from, bool swap)
{
	struct pl_inflater *inflater = pl_inflater_new(from, &info->stored, NULL);
	int state = inflater ? run_through(info, inflater, swap) : -ENOMEM;

	pl_inflater_free(inflater);
	return state;
}

struct pl_dwarf_chunk *pl_dwarf_unread_chunk(const struct pl_dwarf_section *info, u64 offset)
{
	struct pl_dwarf_chunk *all = info->chunks.at;
	size_t next = pl_bisect(i, info->chunks.nr, all[i].first_page > offset / PL_DWARF_PAGE);

	return next && !all[next - 1].is_read ? &all[next - 1] : NULL;
}

static u64 page_past(const struct pl_dwarf_section *info, const struct pl_dwarf_chunk *chunk)
{
	if (chunk == pl_vec_last(&info->chunks))
		return pl_dwarf_pages(info->stored.size);
	return chunk[1].first_page;
}

static int unpack(struct pl_dwarf_section *info, struct pl_dwarf_chunk *chunk,
		  const struct pl_file *from)
{
	struct pl_inflater *inflater = pl_inflater_new(from, &info->stored, chunk->point);
	u64 past = page_past(info, chunk);
	int state = inflater ? 1 : -ENOMEM;

	/* Another thread may be reading the heads of units, so their pages are left alone. */
	for (u64 page = chunk->first_page, end; state > 0 && page < past; page = end + 1) {
		end = page;
		while (end < past && !info->has_page[end])
			end++;
		if (end > page && !fill_pages(info, inflater, page, end))
			state = -EINVAL;
	}
	pl_inflater_free(inflater);
	free(chunk->point);
	chunk->point = NULL;
	return state;
}

int pl_dwarf_unpack_chunk(struct pl_dwarf_section *info, struct pl_dwarf_chunk *chunk,
			  const struct pl_file *from)
{
	PL_SCOPED_LOCK(&chunk->lock);

	return pl_once(&chunk->unpacked, unpack(info, chunk, from));
}

int pl_dwarf_read_chunk(struct pl_dwarf_section *info, struct pl_dwarf_chunk *chunk,
			const struct pl_file *from)
{
	int state = pl_dwarf_unpack_chunk(info, chunk, from);

	memset(info->has_page + chunk->first_page, 1, page_past(info, chunk) - chunk->first_page);
	chunk->is_read = true;
	return state;
}

void pl_dwarf_free_chunks(struct pl_dwarf_section *info)
{
	pl_vec_for_each(chunk, &info->chunks)
		free(chunk->point);
	pl_vec_free(&info->chunks);
}

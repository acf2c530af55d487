// SPDX-License-Identifier: GPL-2.0-only
/* Reading the header of the file form. */
#include "util/header/internal.h"
#include "util/libjitdump/wire.h"

#define RECOPY "copy the file again, or record again"

struct reader {
	struct pl_header *header;
	const struct pl_file *file;
	struct pl_diag *diag;
	u64 budget;	/* sections do not overlap, so together they fit in the file */
};

/* Whether the magic comes a little later, as it does when a warning of perf's precedes it. */
static bool starts_late(const struct pl_file *file)
{
	struct pl_diag unheard = {};
	PL_SCOPED_BUFFER(start);
	const u8 *magic;

	if (!file->size || pl_file_read_into(file, &start, min(file->size, 4096), 0, &unheard))
		return false;
	magic = memmem(start.data, start.size, "PERFILE2", 8);
	return magic && !memchr(start.data, 0, magic - start.data);
}

static int refuse_foreign(const struct pl_file *file, const u8 *start, struct pl_diag *diag)
{
	static const struct {
		const char *magic, *what;
	} kinds[] = {
		{ "\177ELF", "an ELF file, not a perf.data; name the recording with -i" },
		{ "\x1f\x8b", "compressed with gzip; unpack it first" },
		{ "\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first" },
		{ "\3757zXZ", "compressed with xz; unpack it first" },
		{ "BZh", "compressed with bzip2; unpack it first" },
		{ "PK\3\4", "a zip archive; unpack it first" },
	};
	const char *what = "not a perf.data (no PERFILE2 magic); name the recording with -i";

	if (starts_late(file))
		what = "text comes before the recording; record without 2>&1 or |&";
	if (!file->size)
		what = "an empty file; check that perf record succeeded";
	if (pl_load32(start, false) == JITDUMP_MAGIC || pl_load32(start, true) == JITDUMP_MAGIC)
		what = "a jitdump, not a perf.data; name the recording with -i";
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!memcmp(start, kinds[i].magic, strlen(kinds[i].magic)))
			what = kinds[i].what;
	}
	return pl_fail_damage_at(diag, file->path, 0, "%s", what);
}

/* @at is where the file names the section. */
static int read_section(struct reader *reader, const char *what, u64 at, struct pl_extent extent,
			struct pl_buffer *to)
{
	const struct pl_file *file = reader->file;

	if (!extent.size)
		return 0;
	if (extent.offset > file->size || extent.size > file->size - extent.offset)
		return pl_fail_damage_at(reader->diag, file->path, at,
					 "%s (%" PRIu64 " bytes at %#" PRIx64
					 ") runs past the end of the file; " RECOPY, what,
					 extent.size, extent.offset);
	if (extent.size > PL_MAX_SECTION_SIZE)
		return pl_fail_limit_at(reader->diag, file->path, at,
					"%s is larger than the limit of 1 GiB; " RECOPY, what);
	if (extent.size > reader->budget)
		return pl_fail_damage_at(reader->diag, file->path, at,
					 "%s overlaps other sections; " RECOPY, what);
	reader->budget -= extent.size;
	return pl_file_read_into(file, to, extent.size, extent.offset, reader->diag);
}

static int read_event(struct reader *reader, const u8 *entry, size_t attr_size, u64 at)
{
	struct pl_header *header = reader->header;
	struct pl_codec codec = pl_decoder(entry + attr_size, EXTENT_SIZE, header->swap);
	struct pl_extent extent;
	struct pl_words words;
	PL_SCOPED_BUFFER(ids);
	int err;

	code_extent(&codec, &extent);
	err = read_section(reader, "an event's list of ids", at + attr_size, extent, &ids);
	if (err)
		return err;
	words = (struct pl_words){ .data = ids.data, .nr = ids.size / 8, .swap = header->swap };
	return pl_header_add_event(header, (struct pl_bytes){ entry, attr_size }, words,
				   reader->file->path, at, reader->diag);
}

static int read_events(struct reader *reader, const struct file_header *front)
{
	PL_SCOPED_BUFFER(attrs);
	int err;

	if (front->attr_size < PL_ATTR_SIZE_MIN + EXTENT_SIZE ||
	    front->attr_size > PL_ATTR_SIZE_MAX + EXTENT_SIZE)
		return pl_fail_damage_at(reader->diag, reader->file->path, 16,
					 "impossible attr size %" PRIu64 "; " RECOPY,
					 front->attr_size);
	if (front->attrs.size / front->attr_size > PL_MAX_EVENTS)
		return pl_fail_limit_at(reader->diag, reader->file->path, 24,
					"more events than the limit of %d; record fewer at a time",
					PL_MAX_EVENTS);
	err = read_section(reader, "the attr section", 24, front->attrs, &attrs);
	for (size_t at = 0; !err && attrs.size - at >= front->attr_size; at += front->attr_size)
		err = read_event(reader, attrs.data + at, front->attr_size - EXTENT_SIZE,
				 front->attrs.offset + at);
	return err;
}

/*
 * The bitmap is made of the writer's longs. If they were 32 bits and big-endian,
 * the halves of each word have changed places: the host name, which every
 * perf writes, tells.
 */
static void mend_feature_words(struct file_header *front, bool swap)
{
	u64 hostname = BIT_ULL(HEADER_HOSTNAME);

	if (!pl_is_big_endian(swap) || (front->features[0] & hostname) ||
	    !(front->features[0] >> 32 & hostname))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(front->features); i++)
		front->features[i] = front->features[i] << 32 | front->features[i] >> 32;
}

/*
 * Before Linux 2.6.35 an entry had no pid. The kernel's entry comes first, and gives that away
 * by where its name starts. This rewrites the entries in today's layout.
 */
static int mend_build_ids(struct pl_header *header)
{
	const size_t name_offset = PL_RECORD_HEADER_SIZE + roundup(PL_BUILD_ID_SIZE, 8);
	struct pl_buffer *data = &header->features[HEADER_BUILD_ID].data;
	struct pl_cursor in = pl_cursor_over(data->data, data->size, header->swap);
	struct pl_buffer mended = { .swap = header->swap };

	if (data->size < name_offset + sizeof(PL_KERNEL_NAME) ||
	    memcmp(data->data + name_offset, PL_KERNEL_NAME, sizeof(PL_KERNEL_NAME)) != 0)
		return 0;
	while (pl_cursor_left(&in) >= name_offset) {
		struct pl_record entry = pl_record_at(in.pos, 0, header->swap);
		size_t start;

		if (entry.size < name_offset || !pl_get_bytes(&in, entry.size))
			break;
		start = pl_record_begin(&mended, entry.type, entry.misc);
		pl_put32(&mended, -1);
		pl_put_bytes(&mended, entry.data + PL_RECORD_HEADER_SIZE,
			     entry.size - PL_RECORD_HEADER_SIZE);
		pl_record_end(&mended, start);
	}
	/* Any damage stays, to be reported where the entries are used. */
	pl_put_bytes(&mended, in.pos, data->data + data->size - in.pos);
	pl_buffer_free(data);
	*data = mended;
	return pl_buffer_status(data);
}

static int read_feature(struct reader *reader, unsigned int id, u64 at)
{
	struct pl_header *header = reader->header;
	struct pl_extent extent = { at, EXTENT_SIZE };
	PL_SCOPED_BUFFER(entry);
	struct pl_codec codec;
	char what[32];
	int err;

	err = read_section(reader, "the table of features", at, extent, &entry);
	if (err)
		return err;
	codec = pl_decoder(entry.data, entry.size, header->swap);
	code_extent(&codec, &extent);
	snprintf(what, sizeof(what), "feature %u", id);
	header->features[id].offset = extent.offset;
	err = read_section(reader, what, at, extent, pl_header_extend_feature(header, id));
	if (!err && id == HEADER_BUILD_ID && header->is_legacy)
		err = mend_build_ids(header);
	err = err ?: pl_header_decode_feature(header, id);
	if (err)
		pl_header_drop_feature(header, id);
	return err;
}

static int read_features(struct reader *reader, const struct file_header *front)
{
	u64 at = front->data.offset + front->data.size;
	struct pl_header *header = reader->header;

	for (unsigned int id = 0; id < HEADER_FEAT_BITS; id++) {
		int err;

		if (!(front->features[id / 64] & BIT_ULL(id % 64)))
			continue;
		err = pl_header_note_damage(header, read_feature(reader, id, at), reader->diag);
		if (err)
			return err;
		at += EXTENT_SIZE;
	}
	return 0;
}

/* Whether the table of features starts right where the records would. */
static bool is_without_records(struct reader *reader, const struct file_header *front)
{
	u64 table_end = front->data.offset;
	struct pl_diag unheard = {};
	u8 first[8];

	for (size_t i = 0; i < ARRAY_SIZE(front->features); i++)
		table_end += (u64)EXTENT_SIZE * __builtin_popcountll(front->features[i]);
	return !pl_file_read(reader->file, first, sizeof(first), front->data.offset, &unheard) &&
	       pl_load64(first, reader->header->swap) == table_end;
}

static int read_sections(struct reader *reader, struct file_header *front)
{
	struct pl_header *header = reader->header;
	int err;

	if (front->data.offset < front->size || front->data.offset > reader->file->size)
		return pl_fail_damage_at(reader->diag, reader->file->path, 40,
					 "the records start at %#" PRIx64
					 ", outside the file's body; " RECOPY, front->data.offset);
	header->data = front->data;
	err = read_events(reader, front);
	if (!err)
		err = read_section(reader, "the event types section", 56, front->event_types,
				   &header->event_types);
	/* perf writes the data size and the features last: a killed one leaves neither. */
	header->unfinished = !front->data.size && !is_without_records(reader, front);
	if (err || header->unfinished)
		return err;
	mend_feature_words(front, header->swap);
	return read_features(reader, front);
}

int pl_header_read(struct pl_header *header, const struct pl_file *file, struct pl_diag *diag)
{
	struct reader reader = {
		.header = header,
		.file = file,
		.diag = diag,
		.budget = file->size,
	};
	size_t size = min(file->size, FILE_HEADER_SIZE);
	u8 start[FILE_HEADER_SIZE] = {};
	struct file_header front = {};
	struct pl_codec codec;
	int err;

	memset(header, 0, sizeof(*header));
	err = pl_file_read(file, start, size, 0, diag);
	if (err)
		return err;
	header->is_legacy = !memcmp(start, LEGACY_MAGIC, sizeof(front.magic));
	/* The legacy magic does not tell the byte order, but the header's small size does. */
	if (header->is_legacy)
		header->swap = pl_load64(start + sizeof(front.magic), false) > UINT32_MAX;
	else
		header->swap = pl_load64(start, false) != PERF_MAGIC;
	header->evlist.swap = header->swap;
	if (!header->is_legacy && pl_load64(start, header->swap) != PERF_MAGIC)
		return refuse_foreign(file, start, diag);

	codec = pl_decoder(start, size, header->swap);
	code_file_header(&codec, &front);
	if (codec.bad_field)
		return pl_fail_damage_at(diag, file->path, size,
					 "the file ends inside its header; " RECOPY);
	if (front.size == PIPE_HEADER_SIZE) {
		header->is_pipe = true;
		header->data = (struct pl_extent){ front.size, file->size - front.size };
		return 0;
	}
	if (front.size != FILE_HEADER_SIZE_OLD && front.size < FILE_HEADER_SIZE)
		return pl_fail_damage_at(diag, file->path, 8,
					 "impossible header size %" PRIu64 "; " RECOPY, front.size);
	err = read_sections(&reader, &front);
	pl_header_settle_events(header);
	return err;
}

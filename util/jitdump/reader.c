// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>

#include "util/base/cursor.h"
#include "util/jitdump/reader.h"

/* An .eh_frame_hdr of its four encodings and an absolute pointer to .eh_frame. */
#define ABSOLUTE_HDR_SIZE	12
/* Most names are shorter than this. */
#define USUAL_NAME_SIZE		256
#define ZEROES_STEP		4096
/* How far apart the times of two records may be, when looking for a record among other bytes. */
#define MAX_TIME_STEP		(30ULL * 24 * 3600 * NSEC_PER_SEC)

/* V8 pads a line table to a multiple of this, and writes the next record within a second. */
#define TABLE_ALIGNMENT		8
#define SOON			NSEC_PER_SEC
/* How much longer than it says a line table can be: one file name. */
#define MAX_SIZE_ERROR		4096

#define swap_field(field) pl_store(&(field), pl_load(&(field), sizeof(field), true), \
				   sizeof(field), false)

bool pl_is_jitdump(const u8 *start)
{
	return pl_load32(start, false) == JITDUMP_MAGIC || pl_load32(start, true) == JITDUMP_MAGIC;
}

static void swap_header(struct jitdump_wire_header *header)
{
	swap_field(header->magic);
	swap_field(header->version);
	swap_field(header->total_size);
	swap_field(header->elf_mach);
	swap_field(header->pad);
	swap_field(header->pid);
	swap_field(header->timestamp);
	swap_field(header->flags);
}

int pl_jitdump_open(struct pl_jitdump *dump, const char *path, struct pl_diag *diag)
{
	struct jitdump_wire_header *header = &dump->header;
	int err;

	memset(dump, 0, sizeof(*dump));
	err = pl_file_open(&dump->file, path, diag);
	if (err)
		return err;
	err = pl_file_read(&dump->file, header, min(dump->file.size, sizeof(*header)), 0, diag);
	if (err)
		return err;
	if (dump->file.size >= sizeof(header->magic) && !pl_is_jitdump((const u8 *)header))
		return pl_fail_damage_at(diag, path, 0,
					 "not a jitdump (no JiTD magic); check the path");
	dump->swap = header->magic != JITDUMP_MAGIC;
	if (dump->swap)
		swap_header(header);
	if (dump->file.size < sizeof(*header) || dump->file.size < header->total_size)
		return pl_fail_damage_at(diag, path, dump->file.size,
					 "the dump is %s; let the process exit by itself, so that it flushes the dump",
					 dump->file.size ? "cut short inside its header" : "empty");
	if (header->total_size < sizeof(*header))
		return pl_fail_damage_at(diag, path,
					 offsetof(struct jitdump_wire_header, total_size),
					 "impossible header size %u; copy the dump again",
					 header->total_size);

	if (header->version != JITDUMP_VERSION)
		pl_findings_add(&dump->findings, PL_FINDING_VERSION,
				offsetof(struct jitdump_wire_header, version));
	if (header->flags & ~(u64)JITDUMP_FLAG_ARCH_TIMESTAMP)
		pl_findings_add(&dump->findings, PL_FINDING_JUNK_FLAGS,
				offsetof(struct jitdump_wire_header, flags));
	dump->offset = header->total_size;
	dump->window = (struct pl_window){ .file = &dump->file, .limit = dump->file.size };
	return 0;
}

void pl_jitdump_close(struct pl_jitdump *dump)
{
	pl_window_free(&dump->window);
	pl_file_close(&dump->file);
}

static size_t fixed_size(u32 id)
{
	switch (id) {
	case JITDUMP_LOAD:
		return sizeof(struct jitdump_wire_load);
	case JITDUMP_MOVE:
		return sizeof(struct jitdump_wire_move);
	case JITDUMP_DEBUG_INFO:
		return sizeof(struct jitdump_wire_debug_info);
	case JITDUMP_UNWINDING:
		return sizeof(struct jitdump_wire_unwinding);
	case JITDUMP_INLINES:
		return sizeof(struct jitdump_wire_inlines);
	default:
		return sizeof(struct jitdump_wire_prefix);
	}
}

/* Past the prefix, every field has 64 bits but a load's or a move's pid and tid. */
static void swap_record(struct pl_jit_record *record)
{
	u8 *start = (u8 *)&record->prefix;
	size_t at = sizeof(record->prefix);

	swap_field(record->prefix.id);
	swap_field(record->prefix.total_size);
	swap_field(record->prefix.timestamp);
	if (record->prefix.id == JITDUMP_LOAD || record->prefix.id == JITDUMP_MOVE) {
		swap_field(record->load.pid);
		swap_field(record->load.tid);
		at = offsetof(struct jitdump_wire_load, vma);
	}
	for (; at < fixed_size(record->prefix.id); at += 8)
		pl_store64(start + at, pl_load64(start + at, true), false);
}

static bool is_code_range(u64 addr, u64 size)
{
	return size <= PL_MAX_JIT_RECORD_SIZE && addr + size >= addr;
}

static bool has_sound_fields(const struct pl_jit_record *record)
{
	u64 body_size = record->prefix.total_size - fixed_size(record->prefix.id);

	if (record->prefix.total_size < fixed_size(record->prefix.id) ||
	    record->prefix.total_size > PL_MAX_JIT_RECORD_SIZE)
		return false;
	switch (record->prefix.id) {
	case JITDUMP_LOAD:
		return is_code_range(record->load.code_addr, record->load.code_size);
	case JITDUMP_MOVE:
		return is_code_range(record->move.new_code_addr, record->move.code_size) &&
		       is_code_range(record->move.old_code_addr, record->move.code_size);
	case JITDUMP_UNWINDING:
		return record->unwinding.unwinding_size <= body_size &&
		       record->unwinding.eh_frame_hdr_size <= record->unwinding.unwinding_size;
	default:
		return true;
	}
}

static bool is_only_a_name(struct pl_bytes body)
{
	return body.size > 1 && !body.data[body.size - 1] &&
	       strlen((const char *)body.data) == body.size - 1;
}

/* Returns 1 if the record's fields agree with its size, 0 if not, or an error. */
static int is_consistent(struct pl_jitdump *dump, const struct pl_jit_record *record,
			 struct pl_diag *diag)
{
	struct pl_bytes body;
	int err;

	if (!has_sound_fields(record))
		return 0;
	if (record->prefix.id != JITDUMP_LOAD ||
	    likely(record->load.code_size <= record->prefix.total_size - sizeof(record->load)))
		return 1;
	err = pl_jitdump_body(dump, record, &body, diag);
	return err ?: is_only_a_name(body);
}

/* Returns 1 if a whole record lies at @offset, 0 with the reason in @why if not, or an error. */
static int read_record(struct pl_jitdump *dump, u64 offset, struct pl_jit_record *record,
		       enum pl_finding_kind *why, struct pl_diag *diag)
{
	u64 left = offset < dump->file.size ? dump->file.size - offset : 0;
	const u8 *data;
	int err;

	*why = PL_FINDING_CUT;
	if (left < sizeof(record->prefix))
		return 0;
	err = pl_window_get(&dump->window, offset, min(left, sizeof(record->move)), &data, diag);
	if (err)
		return err;
	record->offset = offset;
	if (likely(left >= sizeof(record->move))) {
		memcpy(&record->move, data, sizeof(record->move));
	} else {
		memset(&record->move, 0, sizeof(record->move));
		memcpy(&record->move, data, left);
	}
	if (dump->swap)
		swap_record(record);
	if (record->prefix.total_size >= sizeof(record->prefix))
		return record->prefix.total_size <= left;
	*why = record->prefix.total_size ? PL_FINDING_DAMAGED : PL_FINDING_ZEROED;
	return 0;
}

/* Moves *@offset to the next byte that is not zero, or to the end of the file. */
static int skip_zeroes(struct pl_jitdump *dump, u64 *offset, struct pl_diag *diag)
{
	while (*offset < dump->file.size) {
		size_t size = min(dump->file.size - *offset, ZEROES_STEP);
		const u8 *data;
		int err = pl_window_get(&dump->window, *offset, size, &data, diag);

		if (err)
			return err;
		for (size_t i = 0; i < size; i++, ++*offset) {
			if (data[i])
				return 0;
		}
	}
	return 0;
}

static bool may_follow(u32 id, u32 size, u64 time, u64 last_time)
{
	return (id <= JITDUMP_UNWINDING || id == JITDUMP_INLINES) && size >= fixed_size(id) &&
	       (!last_time || max(time, last_time) - min(time, last_time) < MAX_TIME_STEP);
}

/* Returns 1 if @offset holds a likely record, and after it another or the end of the file. */
static int starts_records(struct pl_jitdump *dump, u64 offset, struct pl_diag *diag)
{
	struct jitdump_wire_prefix next;
	struct pl_jit_record record;
	enum pl_finding_kind why;
	int ret = read_record(dump, offset, &record, &why, diag);

	if (ret <= 0)
		return ret;
	if (!may_follow(record.prefix.id, record.prefix.total_size, record.prefix.timestamp,
			dump->last_time) || !has_sound_fields(&record) ||
	    (record.prefix.id == JITDUMP_LOAD && record.load.pid != dump->header.pid))
		return 0;
	offset += record.prefix.total_size;
	if (dump->file.size - offset < sizeof(next))
		return offset == dump->file.size;
	ret = pl_file_read(&dump->file, &next, sizeof(next), offset, diag);
	return ret ?: may_follow(pl_load32((const u8 *)&next.id, dump->swap),
				 pl_load32((const u8 *)&next.total_size, dump->swap),
				 pl_load64((const u8 *)&next.timestamp, dump->swap),
				 record.prefix.timestamp);
}

static bool closely_follows(const u8 *next, const struct pl_jit_record *record, bool swap)
{
	u32 id = pl_load32(next + offsetof(struct jitdump_wire_prefix, id), swap);
	u32 size = pl_load32(next + offsetof(struct jitdump_wire_prefix, total_size), swap);
	u64 time = pl_load64(next + offsetof(struct jitdump_wire_prefix, timestamp), swap);

	return may_follow(id, size, time, 0) && time - record->prefix.timestamp < SOON;
}

/* @bytes starts with a line table. Returns where the next record starts, or 0 if that is unsure. */
static size_t find_table_end(struct pl_bytes bytes, const struct pl_jit_record *record, bool swap)
{
	struct pl_cursor in = pl_cursor_over(bytes.data, bytes.size, swap);

	pl_get_bytes(&in, sizeof(record->debug_info));
	for (u64 i = 0; !in.failed && i < record->debug_info.nr_entry; i++) {
		pl_get_bytes(&in, sizeof(struct jitdump_wire_line));
		pl_get_string(&in);
	}
	for (int padding = 0; padding < TABLE_ALIGNMENT; padding++) {
		if (in.failed || pl_cursor_left(&in) < sizeof(record->prefix))
			break;
		if (closely_follows(in.pos, record, swap))
			return pl_cursor_offset(&in);
		if (pl_get8(&in))
			break;
	}
	return 0;
}

/*
 * node 26 writes each entry of a line table with the file name of the entry before, but counts the
 * right names for the table's size. That size is then wrong if the table ends in another file than
 * it starts in, which would cost the rest of the dump. Returns 1 if it was mended, 0, or an error.
 */
static int mend_table_size(struct pl_jitdump *dump, struct pl_jit_record *record,
			   struct pl_diag *diag)
{
	u64 left = dump->file.size - record->offset, size = record->prefix.total_size;
	struct pl_bytes bytes = { .size = min(left, size + MAX_SIZE_ERROR) };
	int err;

	if (record->prefix.id != JITDUMP_DEBUG_INFO || !record->prefix.timestamp ||
	    !has_sound_fields(record) || left - size < sizeof(record->prefix))
		return 0;
	err = pl_window_get(&dump->window, record->offset + size, sizeof(record->prefix),
			    &bytes.data, diag);
	if (err || likely(closely_follows(bytes.data, record, dump->swap)))
		return err;
	err = pl_window_get(&dump->window, record->offset, bytes.size, &bytes.data, diag);
	if (err)
		return err;
	size = find_table_end(bytes, record, dump->swap);
	if (size)
		record->prefix.total_size = size;
	return !!size;
}

/*
 * Zeroes up to the end of the file are room that the writer made and did not fill, so the dump is
 * cut. Zeroes before other bytes have wiped records out, and the walk goes on at the next one.
 */
static int pass_zeroes(struct pl_jitdump *dump, struct pl_diag *diag)
{
	u64 start = dump->offset, at = start + offsetof(struct jitdump_wire_prefix, total_size);
	int ret = skip_zeroes(dump, &at, diag);

	dump->offset = dump->file.size;
	if (ret)
		return ret;
	if (at - start < sizeof(struct jitdump_wire_prefix)) {
		pl_findings_add(&dump->findings, PL_FINDING_DAMAGED, start);
		return 0;
	}
	pl_findings_add(&dump->findings, at < dump->file.size ? PL_FINDING_ZEROED : PL_FINDING_CUT,
			start);
	/* A load's id is zero, and so are the high bytes of its size. */
	for (at -= sizeof(u64); at < dump->file.size; at++) {
		ret = starts_records(dump, at, diag);
		if (ret) {
			dump->offset = at;
			break;
		}
	}
	return min(ret, 0);
}

int pl_jitdump_next(struct pl_jitdump *dump, struct pl_jit_record *record, struct pl_diag *diag)
{
	while (dump->offset < dump->file.size) {
		enum pl_finding_kind why;
		int ret = read_record(dump, dump->offset, record, &why, diag);

		if (unlikely(!ret && why == PL_FINDING_ZEROED)) {
			ret = pass_zeroes(dump, diag);
			if (ret)
				return ret;
			continue;
		}
		if (unlikely(ret <= 0)) {
			if (!ret)
				pl_findings_add(&dump->findings, why, dump->offset);
			dump->offset = dump->file.size;
			return ret;
		}
		ret = mend_table_size(dump, record, diag);
		if (ret < 0)
			return ret;
		if (ret)
			pl_findings_add(&dump->findings, PL_FINDING_TABLE_SIZE, record->offset);
		dump->offset += record->prefix.total_size;
		ret = is_consistent(dump, record, diag);
		if (ret < 0)
			return ret;
		if (!ret) {
			pl_findings_add(&dump->findings, PL_FINDING_BAD_RECORD, record->offset);
			continue;
		}
		dump->last_time = record->prefix.timestamp ?: dump->last_time;
		if (dump->closed)
			pl_findings_add(&dump->findings, PL_FINDING_AFTER_CLOSE, record->offset);
		dump->closed |= record->prefix.id == JITDUMP_CLOSE;
		if (record->prefix.id == JITDUMP_LOAD && !record->load.code_size)
			pl_findings_add(&dump->findings, PL_FINDING_EMPTY_CODE, record->offset);
		return 1;
	}
	return 0;
}

int pl_jitdump_seek(struct pl_jitdump *dump, u64 offset, u64 limit, struct pl_jit_record *record,
		    struct pl_diag *diag)
{
	enum pl_finding_kind why;
	int ret;

	dump->window.limit = min(limit, dump->file.size);
	ret = read_record(dump, offset, record, &why, diag);
	if (ret > 0)
		ret = is_consistent(dump, record, diag);
	if (!ret)
		return pl_fail_damage_at(diag, dump->file.path, offset,
					 "the dump changed while it was read; run again on a copy");
	if (ret > 0)
		ret = mend_table_size(dump, record, diag);
	return min(ret, 0);
}

int pl_jitdump_body(struct pl_jitdump *dump, const struct pl_jit_record *record,
		    struct pl_bytes *body, struct pl_diag *diag)
{
	size_t fixed = fixed_size(record->prefix.id);

	body->size = record->prefix.total_size - fixed;
	return pl_window_get(&dump->window, record->offset + fixed, body->size, &body->data, diag);
}

int pl_jitdump_name(struct pl_jitdump *dump, const struct pl_jit_record *record,
		    struct pl_bytes *name, struct pl_diag *diag)
{
	size_t room = pl_sub_saturating(record->prefix.total_size - sizeof(record->load),
					record->load.code_size);
	size_t size = min(room, USUAL_NAME_SIZE);
	struct pl_bytes body, code;
	int err = pl_window_get(&dump->window, record->offset + sizeof(record->load), size,
				&name->data, diag);

	if (err)
		return err;
	name->size = size ? strnlen((const char *)name->data, size) : 0;
	if (likely(name->size < size))
		return 0;
	err = pl_jitdump_body(dump, record, &body, diag);
	if (!err)
		pl_jit_load_parts(&record->load, body, name, &code);
	return err;
}

void pl_jit_load_parts(const struct jitdump_wire_load *load, struct pl_bytes body,
		       struct pl_bytes *name, struct pl_bytes *code)
{
	size_t room, at;

	*name = (struct pl_bytes){ .data = body.data };
	if (load->code_size > body.size || is_only_a_name(body)) {
		name->size = body.size ? body.size - 1 : 0;
		*code = (struct pl_bytes){ .data = body.data + body.size };
		return;
	}
	room = body.size - load->code_size;
	name->size = strnlen((const char *)body.data, room);
	/* Spare bytes pad either the name, if they are zeroes there, or the record. */
	for (at = name->size; at < room && !body.data[at]; at++)
		;
	code->data = body.data + (at == room ? room : name->size + 1);
	code->size = load->code_size;
}

struct pl_jit_unwinding pl_jit_unwinding_parts(const struct jitdump_wire_unwinding *record,
					       struct pl_bytes body, bool swap)
{
	struct pl_jit_unwinding parts = {
		.eh_frame.data = body.data,
		.eh_frame.size = record->unwinding_size - record->eh_frame_hdr_size,
	};

	/* .eh_frame starts with a length, which is a multiple of 4 and far below 2^24. */
	parts.header_first = parts.eh_frame.size && record->eh_frame_hdr_size >= 4 &&
			     body.data[0] == PL_EH_FRAME_HDR_VERSION;
	if (!parts.header_first)
		return parts;
	parts.eh_frame.data += record->eh_frame_hdr_size;
	if (record->eh_frame_hdr_size >= ABSOLUTE_HDR_SIZE &&
	    (body.data[1] & ~DW_EH_PE_signed) == DW_EH_PE_udata8)
		parts.address = pl_load64(body.data + 4, swap);
	return parts;
}

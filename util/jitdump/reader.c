// SPDX-License-Identifier: GPL-2.0-only
#include "util/jitdump/reader.h"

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
	err = pl_file_open(&dump->file, path, diag) ?:
	      pl_file_read(&dump->file, header, min(dump->file.size, sizeof(*header)), 0, diag);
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

static bool is_consistent(const struct pl_jit_record *record)
{
	u64 body_size = record->prefix.total_size - fixed_size(record->prefix.id);

	if (record->prefix.total_size < fixed_size(record->prefix.id) ||
	    record->prefix.total_size > PL_MAX_JIT_RECORD_SIZE)
		return false;
	switch (record->prefix.id) {
	case JITDUMP_LOAD:
		return record->load.code_size <= body_size &&
		       is_code_range(record->load.code_addr, record->load.code_size);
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

/* 1 if a whole record lies at @offset; else 0, with the reason in @why. */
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
	/* Zeroes are room that the writer made and has not yet filled. */
	if (record->prefix.id || record->prefix.total_size)
		*why = PL_FINDING_DAMAGED;
	return 0;
}

int pl_jitdump_next(struct pl_jitdump *dump, struct pl_jit_record *record, struct pl_diag *diag)
{
	while (dump->offset < dump->file.size) {
		enum pl_finding_kind why;
		int ret = read_record(dump, dump->offset, record, &why, diag);

		if (ret <= 0) {
			if (!ret)
				pl_findings_add(&dump->findings, why, dump->offset);
			dump->offset = dump->file.size;
			return ret;
		}
		dump->offset += record->prefix.total_size;
		if (!is_consistent(record)) {
			pl_findings_add(&dump->findings, PL_FINDING_BAD_RECORD, record->offset);
			continue;
		}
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
	if (ret < 0)
		return ret;
	if (!ret || !is_consistent(record))
		return pl_fail_damage_at(diag, dump->file.path, offset,
					 "the dump changed while it was read; run again on a copy");
	return 0;
}

int pl_jitdump_body(struct pl_jitdump *dump, const struct pl_jit_record *record,
		    struct pl_bytes *body, struct pl_diag *diag)
{
	size_t fixed = fixed_size(record->prefix.id);

	body->size = record->prefix.total_size - fixed;
	return pl_window_get(&dump->window, record->offset + fixed, body->size, &body->data, diag);
}

void pl_jit_load_parts(const struct jitdump_wire_load *load, struct pl_bytes body,
		       struct pl_bytes *name, struct pl_bytes *code)
{
	size_t room = body.size - load->code_size, at;

	*name = (struct pl_bytes){ body.data, strnlen((const char *)body.data, room) };
	/* Spare bytes pad either the name, if they are zeroes there, or the record. */
	for (at = name->size; at < room && !body.data[at]; at++)
		;
	*code = (struct pl_bytes){ body.data + (at == room ? room : name->size + 1),
				   load->code_size };
}

// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arm64/spe/dump.h"
#include "arch/arm64/spe/text.h"
#include "util/base/text.h"
#include "util/base/workers.h"

/* Small enough that a piece's text stays in the cache until it is written. */
#define PIECE_SIZE	(32 * 1024)
#define BYTES_WIDTH	((size_t)3 * PL_SPE_PACKET_MAX)
#define LINE_ROOM	(32 + BYTES_WIDTH + PL_SPE_TEXT_MAX)

#define HEX_ROW(high)								\
	high "0" high "1" high "2" high "3" high "4" high "5" high "6" high "7"	\
	high "8" high "9" high "a" high "b" high "c" high "d" high "e" high "f"

static const char hex_pairs[] =
	HEX_ROW("0") HEX_ROW("1") HEX_ROW("2") HEX_ROW("3") HEX_ROW("4") HEX_ROW("5")
	HEX_ROW("6") HEX_ROW("7") HEX_ROW("8") HEX_ROW("9") HEX_ROW("a") HEX_ROW("b")
	HEX_ROW("c") HEX_ROW("d") HEX_ROW("e") HEX_ROW("f");

static const char line_start[] = ".  00000000:   ";

/* The packets that start in the first ->size of ->readable bytes. */
struct piece {
	const u8 *data;
	size_t size, readable;
	u64 position;		/* in the buffer */
	u64 origin;
};

struct job {
	struct piece piece;
	struct pl_buffer bytes, text;
};

struct dump {
	struct pl_outfile *out;
	const struct pl_file *file;
	u64 offset, size, origin;
	u64 position;
	PL_PER_WORKER(struct job) jobs;
};

/* A line holds one packet, or a run of padding. */
static __always_inline struct pl_spe_packet line_at(const struct piece *piece, size_t at)
{
	const u8 *bytes = piece->data + at;
	size_t left = piece->readable - at;
	struct pl_spe_packet packet = pl_spe_packet_at(bytes, left,
						       piece->origin + piece->position + at);

	if (packet.kind == PL_SPE_PAD)
		while (packet.size < min(left, PL_SPE_PACKET_MAX) && !bytes[packet.size])
			packet.size++;
	return packet;
}

static void put_pair(char *to, u8 byte)
{
	memcpy(to, &hex_pairs[(size_t)2 * byte], 2);
}

static void put_lines(struct pl_buffer *out, struct piece piece)
{
	for (size_t at = 0; at < piece.size;) {
		struct pl_spe_packet packet = line_at(&piece, at);
		char *line = (char *)pl_buffer_room(out, LINE_ROOM), *to;
		u32 position = piece.position + at;

		if (!line)
			return;
		memcpy(line, line_start, sizeof(line_start));
		put_pair(line + 3, position >> 24);
		put_pair(line + 5, position >> 16);
		put_pair(line + 7, position >> 8);
		put_pair(line + 9, position);
		memset(line + 14, ' ', BYTES_WIDTH);
		for (size_t i = 0; i < packet.size; i++)
			put_pair(line + 14 + 3 * i, piece.data[at + i]);
		at += packet.size;
		to = pl_spe_packet_text(line + 14 + BYTES_WIDTH, &packet);
		*to++ = '\n';
		out->size += to - line;
	}
}

static void put_heading(struct pl_buffer *out, u64 size)
{
	pl_printf(out, ".\n. ... ARM SPE data: size %#" PRIx64 " bytes\n", size);
}

/* Where a piece ends is known only by stepping over its packets. */
static int claim_piece(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct dump *dump = context;
	struct job *job = pl_per_worker(&dump->jobs, worker);
	u64 left = dump->size - dump->position;
	struct piece piece = {
		.readable = min(left, PIECE_SIZE + PL_SPE_PACKET_MAX),
		.position = dump->position,
		.origin = dump->origin,
	};
	int err;

	if (!left)
		return 0;
	job->bytes.size = 0;
	err = pl_file_read_into(dump->file, &job->bytes, piece.readable,
				dump->offset + dump->position, diag);
	if (err)
		return err;
	piece.data = job->bytes.data;
	if (piece.readable == left)
		piece.size = left;
	else
		while (piece.size < PIECE_SIZE)
			piece.size += line_at(&piece, piece.size).size;
	dump->position += piece.size;
	job->piece = piece;
	return 1;
}

static int format_piece(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct job *job = pl_per_worker(&((struct dump *)context)->jobs, worker);

	put_lines(&job->text, job->piece);
	return pl_buffer_status(&job->text);
}

static int write_piece(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct dump *dump = context;

	return pl_outfile_flush(dump->out, &pl_per_worker(&dump->jobs, worker)->text, diag);
}

int pl_spe_dump_file(struct pl_outfile *out, const struct pl_file *file, u64 offset, u64 size,
		     u64 origin, struct pl_diag *diag)
{
	static const struct pl_work work = {
		.claim = claim_piece, .run = format_piece, .commit = write_piece,
	};
	struct dump dump = {
		.out = out, .file = file, .offset = offset, .size = size, .origin = origin,
	};
	int err = pl_per_worker_alloc(&dump.jobs);

	if (err)
		return err;
	put_heading(&pl_per_worker(&dump.jobs, 0)->text, size);
	err = write_piece(&dump, 0, diag);
	err = err ?: pl_work_run(&work, &dump, diag);
	pl_for_each_worker(job, &dump.jobs) {
		pl_buffer_free(&job->bytes);
		pl_buffer_free(&job->text);
	}
	pl_per_worker_free(&dump.jobs);
	return err;
}

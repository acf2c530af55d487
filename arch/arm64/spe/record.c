// SPDX-License-Identifier: GPL-2.0-only
/*
 * Nothing marks the start of a record, and a payload's bytes can look like
 * packets. So after damage, or in a buffer that may begin anywhere, every byte
 * is tried as a start, and a record has to look right before it is believed.
 */
#include "arch/arm64/spe/record.h"

/* There are fewer distinct packets than this. It bounds the cost of a false start. */
#define MAX_PACKETS	80
#define MANDATORY	(PL_SPE_HAS_PC | PL_SPE_HAS_OPERATION | PL_SPE_HAS_EVENTS)

static __always_inline struct pl_spe_packet packet_at(const struct pl_spe_decoder *decoder,
						      const u8 *pos, const u8 *end)
{
	return pl_spe_packet_at(pos, end - pos, decoder->address + (pos - decoder->start));
}

static __always_inline const u8 *skip_zeros(const u8 *pos, const u8 *end)
{
	for (; end - pos >= 8; pos += 8) {
		u64 word = pl_load64(pos, PL_HOST_BIG_ENDIAN);

		if (word)
			return pos + __builtin_ctzll(word) / 8;
	}
	while (pos < end && !*pos)
		pos++;
	return pos;
}

static __always_inline const u8 *skip_padding(const struct pl_spe_decoder *decoder, const u8 *pos)
{
	while ((pos = skip_zeros(pos, decoder->end)) < decoder->end) {
		struct pl_spe_packet packet = packet_at(decoder, pos, decoder->end);

		if (packet.kind != PL_SPE_PAD)
			break;
		pos += packet.size;
	}
	return pos;
}

/* Returns the end of the record at @start, or NULL if there is no whole one. */
static const u8 *parse(const struct pl_spe_decoder *decoder, const u8 *start,
		       struct pl_spe_record *record)
{
	const u8 *pos = start, *end = start + min(decoder->end - start, PL_SPE_RECORD_MAX);
	unsigned int has = 0, budget = MAX_PACKETS;

	*record = (struct pl_spe_record){};
	while (pos < end && budget--) {
		struct pl_spe_packet packet = packet_at(decoder, pos, end);
		unsigned int found = PL_SPE_HAS_UNKNOWN;

		pos += packet.size;
		switch (packet.kind) {
		case PL_SPE_PAD:
			pos = skip_zeros(pos, end);
			continue;
		case PL_SPE_ADDRESS:
			if (packet.index >= PL_SPE_NR_ADDRESSES)
				break;
			record->addresses[packet.index] = packet.payload;
			found = PL_SPE_HAS_ADDRESS(packet.index);
			break;
		case PL_SPE_COUNTER:
			if (packet.index >= PL_SPE_NR_COUNTERS)
				break;
			record->latencies[packet.index] = packet.payload;
			found = PL_SPE_HAS_COUNTER(packet.index);
			break;
		case PL_SPE_CONTEXT:
			record->context = packet.payload;
			found = PL_SPE_HAS_CONTEXT;
			break;
		case PL_SPE_OPERATION:
			record->class = packet.index;
			record->operation = packet.payload;
			found = PL_SPE_HAS_OPERATION;
			break;
		case PL_SPE_EVENTS:
			record->events = packet.payload;
			found = PL_SPE_HAS_EVENTS;
			break;
		case PL_SPE_SOURCE:
			record->source = packet.payload;
			found = PL_SPE_HAS_SOURCE;
			break;
		case PL_SPE_TIMESTAMP:
			record->timestamp = packet.payload;
			has |= PL_SPE_HAS_TIMESTAMP;
			fallthrough;
		case PL_SPE_END:
			record->has = has;
			record->size = pos - start;
			return has & PL_SPE_HAS_PC ? pos : NULL;
		case PL_SPE_BAD:
		default:
			return NULL;
		}
		/* A second one belongs to the next record: this one was cut short. */
		if (unlikely(has & found & MANDATORY))
			return NULL;
		has |= found;
	}
	return NULL;
}

/* As known cores write them: a possible PC comes first, and nothing mandatory is missing. */
static bool is_typical(const struct pl_spe_decoder *decoder, const u8 *start,
		       const struct pl_spe_record *record)
{
	struct pl_spe_packet first = packet_at(decoder, start, decoder->end);
	unsigned int high_bits = first.payload >> 52 & 0xff;

	return first.kind == PL_SPE_ADDRESS && first.index == PL_SPE_PC &&
	       (high_bits == 0 || high_bits == 15) && (record->has & MANDATORY) == MANDATORY;
}

/* Another kind of record is believed if the next is like it, or if it fills its buffer. */
static bool is_believable(const struct pl_spe_decoder *decoder, const u8 *start, bool is_first,
			  const struct pl_spe_record *record)
{
	struct pl_spe_record next;
	const u8 *pos;

	if (is_typical(decoder, start, record))
		return true;
	pos = skip_padding(decoder, start + record->size);
	if (pos == decoder->end)
		return is_first;
	return parse(decoder, pos, &next) && !is_typical(decoder, pos, &next);
}

/* How many records a damaged stretch was, going by the ends that are left; at least one. */
static u64 count_damaged(const struct pl_spe_decoder *decoder, const u8 *pos, const u8 *end)
{
	bool is_open = false;
	u64 nr = 0;

	while (pos < end) {
		struct pl_spe_packet packet = packet_at(decoder, pos, end);

		/* The counter has 56 bits, which tells a timestamp from most likenesses. */
		if (packet.kind == PL_SPE_TIMESTAMP && !(packet.payload >> 56)) {
			nr++;
			is_open = false;
		}
		is_open |= packet.kind == PL_SPE_ADDRESS && packet.index == PL_SPE_PC;
		pos += packet.size;
	}
	return max(nr + is_open, 1);
}

/*
 * The end of the first believable record after damage at @damage, or NULL.
 * What passed for an alignment packet before that, or for the last record's
 * timestamp, may have swallowed its start.
 */
static const u8 *recover(struct pl_spe_decoder *decoder, const u8 *damage,
			 struct pl_spe_record *record)
{
	const u8 *pos = decoder->pos - min(decoder->pos - decoder->start, (ptrdiff_t)sizeof(u64));
	const u8 *end = NULL;

	for (; (pos = skip_zeros(pos, decoder->end)) < decoder->end; pos++) {
		end = parse(decoder, pos, record);
		if (end && (pos > damage ? is_believable(decoder, pos, false, record) :
					   is_typical(decoder, pos, record)))
			break;
		end = NULL;
	}
	decoder->nr_damaged += count_damaged(decoder, damage, pos);
	return end;
}

bool pl_spe_decode(struct pl_spe_decoder *decoder, struct pl_spe_record *record)
{
	const u8 *pos = skip_padding(decoder, decoder->pos), *end = NULL;

	if (likely(pos < decoder->end)) {
		end = parse(decoder, pos, record);
		if (unlikely(!end ||
			     (!decoder->in_step && !is_believable(decoder, pos, true, record))))
			end = recover(decoder, pos, record);
		decoder->in_step = end;
	}
	decoder->pos = end ?: decoder->end;
	return end;
}

size_t pl_spe_find_boundary(const u8 *data, size_t size, u64 address)
{
	struct pl_spe_decoder decoder = pl_spe_decoder_over(data, size, address, false);
	struct pl_spe_record record;
	size_t boundary = size;

	/* The first may be a likeness inside a payload; hardly so the one that follows it. */
	for (int i = 0; i < 2 && pl_spe_decode(&decoder, &record); i++)
		boundary = decoder.pos - data;
	/* Without any, this is padding or damage: only a record at the very end could be hurt. */
	return boundary == size && !decoder.in_step ? size / 2 : boundary;
}

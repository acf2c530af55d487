// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/hash.h"
#include "util/base/text.h"
#include "util/profile/data.h"
#include "util/profile/internal.h"

#define CACHE_BITS	10
#define GRANULE_BITS	21
#define NR_NEWEST	4
/* A file's variables lie at most this many mappings and gaps above its code. */
#define MAX_STEPS	16

/* An answer, and the addresses and times for which it holds. */
struct answer {
	struct pl_span span;
	const struct pl_process *process;
	s32 pid;
	bool in_kernel_mode;
	struct pl_data data;	/* its position is that of address 0 */
};

struct pl_data_cache {
	struct answer by_address[1 << CACHE_BITS];
	/* One large mapping covers more granules than the table above has room for. */
	struct answer newest[NR_NEWEST];
	unsigned int nr_found;
};

static bool is_file_code(const struct pl_mapping *mapping)
{
	return mapping && mapping->kind == PL_MAPPING_FILE && mapping->is_executable;
}

/*
 * Most recordings have no mappings of data, and .bss has no file anyway. So variables are found
 * from the code of their file, which lies below them. Only read-only data can lie below the code.
 */
static const struct pl_mapping *find_code(const struct pl_process *process,
					  const struct pl_mapping *own,
					  struct pl_moment moment, struct pl_span *span)
{
	bool is_file = own && own->kind == PL_MAPPING_FILE;
	const struct pl_mapping *code = own;
	u64 start = span->start;

	for (int step = 0; !is_file_code(code) && start && step < MAX_STEPS; step++) {
		struct pl_span below = PL_WHOLE_SPAN;

		code = pl_process_mapping(process, start - 1, moment, &below);
		span->from = max(span->from, below.from);
		span->until = min(span->until, below.until);
		start = below.start;
	}
	if (is_file && !(is_file_code(code) && code->name == own->name))
		code = pl_process_mapping(process, own->end, moment, NULL);
	if (!is_file_code(code) || (is_file && code->name != own->name))
		return NULL;
	return code;
}

/* Leaves @image without a dso if @address lies in no loaded file. */
static int find_user_image(struct pl_resolver *resolver, const struct pl_mapping *own, u64 address,
			   struct pl_span *span, struct pl_data_image *image)
{
	const struct pl_mapping *code;
	u64 linked, end;
	int found;

	code = find_code(resolver->process, own, resolver->sampled->moment, span);
	if (!code)
		return 0;
	image->dso = pl_map_dso(resolver->namer.frames->dsos, code);
	if (!image->dso)
		return -ENOMEM;
	found = pl_dso_extent(image->dso, code->pgoff, &linked, &end);
	if (found > 0) {
		image->bias = code->start - linked;
		end += image->bias;
		if (address < end) {
			span->end = min(span->end, end);
			return 0;
		}
		span->start = max(span->start, end);
	}
	image->dso = NULL;
	return min(found, 0);
}

/*
 * Sets the mapping and the cpumode of @frame. Old versions of perf map the kernel from 0 on, so the
 * process is asked first, and such a mapping says nothing about what a user's code touched.
 */
static void find_mapping(const struct pl_resolver *resolver, struct answer *answer,
			 struct pl_frame *frame)
{
	const struct pl_process *kernel = &resolver->session->timeline.kernel;
	struct pl_moment moment = resolver->sampled->moment;
	struct pl_span *span = &answer->span;
	const struct pl_mapping *mapping;
	bool is_high = frame->ip >> 63;

	if (!is_high)
		frame->mapping = pl_process_mapping(resolver->process, frame->ip, moment, span);
	if (frame->mapping)
		return;
	mapping = pl_process_mapping(kernel, frame->ip, moment, span);
	if (mapping && (mapping->start || is_high || answer->in_kernel_mode)) {
		frame->mapping = mapping;
		frame->cpumode = PERF_RECORD_MISC_KERNEL;
	}
}

static int find_answer(struct pl_resolver *resolver, u64 address, struct answer *answer)
{
	struct pl_frames *frames = resolver->namer.frames;
	struct pl_data_space space = { .pid = -1 };
	struct pl_span *span = &answer->span;
	struct pl_frame frame = { .ip = address, .cpumode = PERF_RECORD_MISC_USER };
	struct pl_data_image image = {};
	const struct pl_mapping *mapping;
	int err = 0;

	/* Addresses with the top bit set are the kernel's, whether or not a mapping says so. */
	span->start = address >> 63 << 63;
	span->end = address >> 63 ? UINT64_MAX : BIT_ULL(63);
	find_mapping(resolver, answer, &frame);
	mapping = frame.mapping;
	if (frame.cpumode == PERF_RECORD_MISC_USER && !(address >> 63))
		space.pid = answer->pid;
	err = pl_find_object(&resolver->namer, resolver->process, &frame);
	if (err)
		return err;

	if (frame.cpumode == PERF_RECORD_MISC_KERNEL) {
		image = (struct pl_data_image){ .dso = frame.dso, .is_kernel = true };
	} else if (mapping && mapping->is_shared && mapping->ino) {
		space = (struct pl_data_space){
			.ino = mapping->ino, .maj = mapping->maj, .min = mapping->min, .pid = -1,
		};
		answer->data.position = mapping->pgoff - mapping->start;
	} else if (!(address >> 63)) {
		err = find_user_image(resolver, mapping, address, span, &image);
		if (mapping && mapping->kind == PL_MAPPING_FILE)
			space.file_start = mapping->start - mapping->pgoff;
	}
	space.is_mapped = !!mapping;
	if (image.dso)
		space.image = pl_frames_keep(frames, &image, sizeof(image));
	answer->data.space = pl_frames_keep(frames, &space, sizeof(space));
	answer->data.is_mapped = mapping && answer->in_kernel_mode == image.is_kernel;
	answer->data.object = answer->data.is_mapped ? frame.object->name :
			      pl_frames_string(frames, "[unknown]");
	if (!answer->data.space || !answer->data.object || (image.dso && !space.image))
		return -ENOMEM;
	return err;
}

static bool holds(const struct answer *answer, const struct answer *asked, u64 address, u64 time)
{
	return pl_span_holds(&answer->span, address, time) && answer->process == asked->process &&
	       answer->pid == asked->pid && answer->in_kernel_mode == asked->in_kernel_mode;
}

static int refill(struct pl_resolver *resolver, struct answer *slot, struct answer *asked,
		  u64 address)
{
	struct pl_data_cache *cache = resolver->data_cache;
	int err;

	for (size_t i = 0; i < NR_NEWEST; i++) {
		if (holds(&cache->newest[i], asked, address, resolver->sampled->moment.time)) {
			*slot = cache->newest[i];
			return 0;
		}
	}
	asked->span = PL_WHOLE_SPAN;
	asked->data = (struct pl_data){};
	err = find_answer(resolver, address, asked);
	if (err)
		return err;
	cache->newest[cache->nr_found++ % NR_NEWEST] = *asked;
	*slot = *asked;
	return 0;
}

int pl_resolve_data(struct pl_resolver *resolver, u64 address, struct pl_data *data)
{
	const struct pl_sampled *sampled = resolver->sampled;
	struct answer asked, *slot;
	u64 hash;

	if (unlikely(!resolver->data_cache)) {
		resolver->data_cache = calloc(1, sizeof(*resolver->data_cache));
		if (!resolver->data_cache)
			return -ENOMEM;
	}
	asked.process = resolver->process;
	asked.pid = sampled->sample->id.pid;
	asked.in_kernel_mode = sampled->cpumode == PERF_RECORD_MISC_KERNEL;
	hash = pl_hash_word(2ULL * asked.pid + asked.in_kernel_mode, address >> GRANULE_BITS);
	slot = &resolver->data_cache->by_address[hash >> (64 - CACHE_BITS)];
	if (!holds(slot, &asked, address, sampled->moment.time)) {
		int err = refill(resolver, slot, &asked, address);

		if (err)
			return err;
	}
	*data = slot->data;
	data->position += address;
	return 0;
}

const char *pl_data_variable(const struct pl_data_image *image, u64 address, u64 *offset)
{
	struct pl_symbol symbol;
	int found;

	if (!image)
		return NULL;
	address -= image->bias;
	if (image->is_kernel)
		found = pl_dso_symbol(image->dso, address, &symbol);
	else
		found = pl_dso_variable(image->dso, address, &symbol);
	if (found <= 0)
		return NULL;
	*offset = address - symbol.start;
	return symbol.name;
}

bool pl_put_data_variable(struct pl_buffer *out, const struct pl_data_image *image, u64 address)
{
	u64 offset;
	const char *name = pl_data_variable(image, address, &offset);

	if (!name)
		return false;
	pl_puts_safe(out, name);
	pl_puts(out, "+0x");
	pl_put_hex(out, offset, 0, ' ');
	return true;
}

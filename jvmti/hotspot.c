// SPDX-License-Identifier: GPL-2.0-only
#include <dlfcn.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "jvmti/hotspot.h"

/* In a code heap's map of segments, this marks one that is free. */
#define FREE_SEGMENT		0xff

/* Where an interpreted frame keeps its caller's stack pointer, in words from the frame pointer. */
#define SENDER_SP_SLOT		(-1)
#define LAST_SP_SLOT		(-2)

/* One of the exported tables. Each row starts with a name, and the last row has none. */
struct table {
	uintptr_t rows, stride;
};

struct field {
	bool exists;
	uintptr_t offset;	/* of a static field, its address */
	size_t size;
};

static struct {
	void *library;
	struct table fields, types, constants;

	bool can_find_blobs;
	struct field heaps, array_length, array_data;
	struct field heap_memory, heap_map, segment_bits, low, high;
	struct field code_begin, code_offset, frame_size, level;
	size_t block_header_size;
} vm;

static uint64_t exported(const char *symbol)
{
	const uint64_t *value = dlsym(vm.library, symbol);

	return value ? *value : 0;
}

static uintptr_t word_at(uintptr_t address)
{
	return *(const uintptr_t *)address;
}

static const void *pointer_at(uintptr_t address)
{
	return *(const void *const *)address;
}

static bool is_text(uintptr_t address, const char *text)
{
	return pointer_at(address) && !strcmp(pointer_at(address), text);
}

static struct table find_table(const char *rows, const char *stride)
{
	const uintptr_t *first = dlsym(vm.library, rows);
	struct table table = { .stride = exported(stride) };

	if (first && table.stride)
		table.rows = *first;
	return table;
}

#define for_each_row(row, table, column) \
	for (uintptr_t row = (table).rows; row && word_at(row + (column)); row += (table).stride)

static size_t type_size(const char *type)
{
	uintptr_t name_column = exported("gHotSpotVMTypeEntryTypeNameOffset");

	for_each_row(row, vm.types, name_column) {
		if (is_text(row + name_column, type))
			return *(const uint64_t *)(row + exported("gHotSpotVMTypeEntrySizeOffset"));
	}
	return 0;
}

/* A constant that the table lacks does not differ. */
static bool constant_differs(const char *name, int32_t value)
{
	uintptr_t name_column = exported("gHotSpotVMIntConstantEntryNameOffset");
	uintptr_t value_column = exported("gHotSpotVMIntConstantEntryValueOffset");

	for_each_row(row, vm.constants, name_column) {
		if (is_text(row + name_column, name))
			return *(const int32_t *)(row + value_column) != value;
	}
	return false;
}

static struct field field_of_row(uintptr_t row)
{
	const char *type = pointer_at(row + exported("gHotSpotVMStructEntryTypeStringOffset"));
	struct field field = { .exists = true };

	if (*(const int32_t *)(row + exported("gHotSpotVMStructEntryIsStaticOffset")))
		field.offset = word_at(row + exported("gHotSpotVMStructEntryAddressOffset"));
	else
		field.offset = *(const uint64_t *)(row +
						   exported("gHotSpotVMStructEntryOffsetOffset"));
	/* The table of types leaves out most pointers. */
	field.size = type ? type_size(type) : 0;
	if (!field.size)
		field.size = sizeof(void *);
	return field;
}

static struct field find_field(const char *type, const char *name)
{
	uintptr_t type_column = exported("gHotSpotVMStructEntryTypeNameOffset");
	uintptr_t name_column = exported("gHotSpotVMStructEntryFieldNameOffset");

	for_each_row(row, vm.fields, type_column) {
		if (is_text(row + type_column, type) && is_text(row + name_column, name))
			return field_of_row(row);
	}
	return (struct field){};
}

/* Reads a signed integer or a pointer. For a static field, @object is 0. */
static intptr_t get(uintptr_t object, struct field field)
{
	uintptr_t address = object + field.offset;

	switch (field.size) {
	case 1:
		return *(const int8_t *)address;
	case 2:
		return *(const int16_t *)address;
	case 4:
		return *(const int32_t *)address;
	default:
		return word_at(address);
	}
}

static bool need(struct field *field, const char *type, const char *name)
{
	*field = find_field(type, name);
	return field->exists;
}

static bool learn_code_cache(void)
{
	/* Up to JDK 22 a blob has the address of its code, and after that an offset. */
	bool has_code = need(&vm.code_begin, "CodeBlob", "_code_begin") ||
			need(&vm.code_offset, "CodeBlob", "_code_offset");
	bool has_length = need(&vm.array_length, "GrowableArrayBase", "_len") ||
			  need(&vm.array_length, "GenericGrowableArray", "_len");

	vm.block_header_size = type_size("HeapBlock");
	return has_code && has_length && vm.block_header_size &&
	       need(&vm.array_data, "GrowableArray<int>", "_data") &&
	       need(&vm.heaps, "CodeCache", "_heaps") &&
	       need(&vm.heap_memory, "CodeHeap", "_memory") &&
	       need(&vm.heap_map, "CodeHeap", "_segmap") &&
	       need(&vm.segment_bits, "CodeHeap", "_log2_segment_size") &&
	       need(&vm.low, "VirtualSpace", "_low") &&
	       need(&vm.high, "VirtualSpace", "_high") &&
	       need(&vm.frame_size, "CodeBlob", "_frame_size") &&
	       need(&vm.level, "nmethod", "_comp_level");
}

void hotspot_init(jvmtiEnv *jvmti)
{
	Dl_info jvm;

	/* A program that embeds the JVM may have loaded it with RTLD_LOCAL. */
	if (!dladdr((void *)(*jvmti)->GetPhase, &jvm))
		return;
	vm.library = dlopen(jvm.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
	if (!vm.library)
		return;
	vm.fields = find_table("gHotSpotVMStructs", "gHotSpotVMStructEntryArrayStride");
	vm.types = find_table("gHotSpotVMTypes", "gHotSpotVMTypeEntryArrayStride");
	vm.constants = find_table("gHotSpotVMIntConstants",
				  "gHotSpotVMIntConstantEntryArrayStride");
	vm.can_find_blobs = learn_code_cache();
}

/* A heap's map has a byte for each segment: how far to step back towards the start of its block. */
static uintptr_t blob_in_heap(uintptr_t heap, uintptr_t address)
{
	uintptr_t memory = heap + vm.heap_memory.offset, low = get(memory, vm.low);
	const uint8_t *map = pointer_at(heap + vm.heap_map.offset + vm.low.offset);
	unsigned int bits = get(heap, vm.segment_bits);
	size_t segment = (address - low) >> bits;

	if (address < low || address >= (uintptr_t)get(memory, vm.high))
		return 0;
	for (;;) {
		uint8_t step = __atomic_load_n(&map[segment], __ATOMIC_RELAXED);

		if (step == FREE_SEGMENT || step > segment)
			return 0;
		if (!step)
			return low + (segment << bits) + vm.block_header_size;
		segment -= step;
	}
}

static uintptr_t blob_at(uintptr_t code)
{
	uintptr_t heaps = get(0, vm.heaps), blob = 0;

	for (int i = 0; heaps && !blob && i < get(heaps, vm.array_length); i++)
		blob = blob_in_heap(word_at(get(heaps, vm.array_data) + i * sizeof(void *)), code);
	/* The header lies before the code, which is known to be readable. */
	if (!blob || blob + vm.frame_size.offset >= code)
		return 0;
	if (vm.code_begin.exists)
		return (uintptr_t)get(blob, vm.code_begin) == code ? blob : 0;
	return blob + get(blob, vm.code_offset) == code ? blob : 0;
}

bool hotspot_find_blob(const void *code, bool is_method, struct hotspot_blob *blob)
{
	uintptr_t found = vm.can_find_blobs ? blob_at((uintptr_t)code) : 0;
	intptr_t words;

	*blob = (struct hotspot_blob){};
	if (!found)
		return false;
	words = get(found, vm.frame_size);
	if (words > 0)
		blob->frame_size = words * sizeof(void *);
	if (is_method)
		blob->level = get(found, vm.level);
	return true;
}

bool hotspot_flag(const char *name)
{
	struct field flags, nr_flags, flag_name, flag_address;
	size_t size = type_size("JVMFlag");

	if (!size || !need(&flags, "JVMFlag", "flags") || !need(&nr_flags, "JVMFlag", "numFlags") ||
	    !need(&flag_name, "JVMFlag", "_name") || !need(&flag_address, "JVMFlag", "_addr"))
		return false;
	for (intptr_t i = 0; i < get(0, nr_flags); i++) {
		uintptr_t flag = get(0, flags) + i * size;
		const bool *value = pointer_at(flag + flag_address.offset);

		if (is_text(flag + flag_name.offset, name))
			return value && *value;
	}
	return false;
}

size_t hotspot_method_entries(struct hotspot_entry *entries, size_t max)
{
	struct field code, buffer, begin, end, size, description;
	size_t header_size = type_size("InterpreterCodelet"), nr = 0;
	uintptr_t queue, at, limit;

	if (!need(&code, "AbstractInterpreter", "_code") ||
	    !need(&buffer, "StubQueue", "_stub_buffer") ||
	    !need(&begin, "StubQueue", "_queue_begin") || !need(&end, "StubQueue", "_queue_end") ||
	    !need(&size, "InterpreterCodelet", "_size") ||
	    !need(&description, "InterpreterCodelet", "_description"))
		return 0;
	queue = get(0, code);
	if (!queue)
		return 0;
	at = get(queue, buffer) + get(queue, begin);
	limit = get(queue, buffer) + get(queue, end);
	for (; at < limit && get(at, size) > 0 && nr < max; at += get(at, size)) {
		const char *text = pointer_at(at + description.offset);

		if (!text || !strstr(text, "method entry point"))
			continue;
		entries[nr].start = (const uint8_t *)at + header_size;
		entries[nr++].end = (const uint8_t *)at + get(at, size);
	}
	return nr;
}

/*
 * Copies memory through the two @ends of a pipe, so that a wrong address is an error. Sandboxes
 * that forbid process_vm_readv() allow this.
 */
static bool peek(const int *ends, void *to, uintptr_t from, size_t size)
{
	return write(ends[1], (const void *)from, size) == (ssize_t)size &&
	       read(ends[0], to, size) == (ssize_t)size;
}

static bool peek_field(const int *ends, void *to, size_t size, uintptr_t object,
		       const char *type, const char *name)
{
	struct field field = find_field(type, name);

	return field.exists && peek(ends, to, object + field.offset, size);
}

/* Follows @id to the Method, to its constant part, to its constant pool, and to its name there. */
static bool leads_to_name(const int *ends, jmethodID id, const char *name)
{
	uintptr_t method, constant, pool, symbol;
	size_t length = strlen(name);
	uint16_t index;
	char text[64];

	return length <= sizeof(text) &&
	       peek(ends, &method, (uintptr_t)id, sizeof(method)) &&
	       peek_field(ends, &constant, sizeof(constant), method, "Method", "_constMethod") &&
	       peek_field(ends, &pool, sizeof(pool), constant, "ConstMethod", "_constants") &&
	       peek_field(ends, &index, sizeof(index), constant, "ConstMethod", "_name_index") &&
	       peek(ends, &symbol, pool + type_size("ConstantPool") + index * sizeof(symbol),
		    sizeof(symbol)) &&
	       peek_field(ends, text, length, symbol, "Symbol", "_body") &&
	       !memcmp(text, name, length);
}

bool hotspot_ids_point_to_methods(jmethodID id, const char *name)
{
	int ends[2];
	bool they_do;

	/* Only the JVMs for x86 export these. */
	if (constant_differs("frame::interpreter_frame_sender_sp_offset", SENDER_SP_SLOT) ||
	    constant_differs("frame::interpreter_frame_last_sp_offset", LAST_SP_SLOT) ||
	    pipe2(ends, O_CLOEXEC | O_NONBLOCK))
		return false;
	they_do = leads_to_name(ends, id, name);
	close(ends[0]);
	close(ends[1]);
	return they_do;
}

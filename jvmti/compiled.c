// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <jni.h>
#include <jvmticmlr.h>

#include "jvmti/compiled.h"
#include "jvmti/hotspot.h"
#include "jvmti/names.h"
#include "jvmti/unwind.h"
#include "util/libjitdump/jvm.h"

#define NO_POSITION		(-1)

#define LEVEL_NATIVE		0
#define LEVEL_OPTIMISED		4

/* The positions form a tree, in which an inlined call is the parent of its callee's lines. */
struct links {
	int32_t first_child, next_sibling;
};

/* Where each part of one compiled method came from. Each buffer holds an array. */
struct origins {
	struct methods *methods;
	JNIEnv *jni;
	struct jitdump_out positions;	/* struct jitdump_position */
	struct jitdump_out links;	/* struct links, one for each position */
	struct jitdump_out ranges;	/* struct jitdump_range */
	struct jitdump_out lines;	/* struct jitdump_line */
	int32_t first_outermost;
	bool has_inlined;
	/* The stack before this one, how many of its frames have positions, and the innermost. */
	const PCStackInfo *last_stack;
	jint last_depth;
	int32_t last_position;
};

#define ARRAY_OF(type, out)	((struct type *)(out).data)
#define NR_OF(type, out)	((out).size / sizeof(struct type))

static void free_origins(struct origins *origins)
{
	jitdump__out_free(&origins->positions);
	jitdump__out_free(&origins->links);
	jitdump__out_free(&origins->ranges);
	jitdump__out_free(&origins->lines);
}

static int32_t *first_child(struct origins *origins, int32_t caller)
{
	if (caller == NO_POSITION)
		return &origins->first_outermost;
	return &ARRAY_OF(links, origins->links)[caller].first_child;
}

/* Finds or adds a position, and returns its index. Without memory, it returns NO_POSITION. */
static int32_t position_of(struct origins *origins, int32_t caller, const struct method *method,
			   uint32_t line)
{
	const struct links links = {
		.first_child = NO_POSITION,
		.next_sibling = *first_child(origins, caller),
	};
	const struct jitdump_position position = {
		.function = method->name,
		.file = method->file,
		.caller = caller,
		.line = line,
	};
	int32_t index;

	for (index = links.next_sibling; index != NO_POSITION;
	     index = ARRAY_OF(links, origins->links)[index].next_sibling) {
		const struct jitdump_position *known;

		known = &ARRAY_OF(jitdump_position, origins->positions)[index];
		if (known->line == line && known->function == method->name)
			return index;
	}
	index = NR_OF(links, origins->links);
	out_bytes(&origins->positions, &position, sizeof(position));
	out_bytes(&origins->links, &links, sizeof(links));
	if (origins->positions.err || origins->links.err)
		return NO_POSITION;
	*first_child(origins, caller) = index;
	origins->has_inlined |= caller != NO_POSITION;
	return index;
}

/* The JVM lists the innermost frame first. @depth counts from the outermost. */
static jint frame_at(const PCStackInfo *stack, jint depth)
{
	return stack->numstackframes - 1 - depth;
}

/* Neighbouring addresses share most of their frames, and those need not be looked up again. */
static jint shared_depth(const struct origins *origins, const PCStackInfo *stack)
{
	const PCStackInfo *last = origins->last_stack;
	jint depth;

	for (depth = 0; depth < origins->last_depth && depth < stack->numstackframes; depth++) {
		jint now = frame_at(stack, depth), before = frame_at(last, depth);

		if (stack->methods[now] != last->methods[before] ||
		    stack->bcis[now] != last->bcis[before])
			break;
	}
	return depth;
}

/* A method that the JVM no longer knows ends the chain. */
static int32_t innermost_position(struct origins *origins, const PCStackInfo *stack)
{
	jint depth = shared_depth(origins, stack);
	int32_t position = origins->last_position;

	for (; origins->last_depth > depth; origins->last_depth--)
		position = ARRAY_OF(jitdump_position, origins->positions)[position].caller;
	for (; depth < stack->numstackframes; depth++) {
		jint frame = frame_at(stack, depth);
		const struct method *method;
		int32_t callee;

		method = methods_find(origins->methods, origins->jni, stack->methods[frame]);
		if (!method)
			break;
		callee = position_of(origins, position, method,
				     method_line(method, stack->bcis[frame]));
		if (callee == NO_POSITION)
			break;
		position = callee;
	}
	origins->last_stack = stack;
	origins->last_depth = depth;
	origins->last_position = position;
	return position;
}

static void add_line(struct origins *origins, uint32_t offset, const struct jitdump_position *from)
{
	size_t nr = NR_OF(jitdump_line, origins->lines);
	struct jitdump_line line = { .offset = offset, .line = from->line, .file = from->file };
	struct jitdump_line last = {};

	if (nr)
		last = ARRAY_OF(jitdump_line, origins->lines)[nr - 1];
	/* An entry needs a file even to say that the code has no source. */
	if (!line.file) {
		line.file = last.file;
		line.line = 0;
	}
	if (line.file != last.file || line.line != last.line)
		out_bytes(&origins->lines, &line, sizeof(line));
}

static void add_range(struct origins *origins, uint32_t offset, int32_t position)
{
	const struct jitdump_range range = { .offset = offset, .position = position };
	size_t nr = NR_OF(jitdump_range, origins->ranges);

	if (position == NO_POSITION ||
	    (nr && ARRAY_OF(jitdump_range, origins->ranges)[nr - 1].position == range.position))
		return;
	out_bytes(&origins->ranges, &range, sizeof(range));
	add_line(origins, offset, &ARRAY_OF(jitdump_position, origins->positions)[position]);
}

static const jvmtiCompiledMethodLoadInlineRecord *find_stacks(const void *compile_info)
{
	const jvmtiCompiledMethodLoadRecordHeader *header = compile_info;

	while (header && (header->kind != JVMTI_CMLR_INLINE_INFO ||
			  header->majorinfoversion != JVMTI_CMLR_MAJOR_VERSION_1))
		header = header->next;
	return (const jvmtiCompiledMethodLoadInlineRecord *)header;
}

/*
 * Each of the JVM's addresses is the end of the code that it describes, as a return address is the
 * end of its call. The code after the last one, such as exception handlers, has no line.
 */
static void find_origins(struct origins *origins, const struct compiled_method *compiled,
			 const struct method *method)
{
	const jvmtiCompiledMethodLoadInlineRecord *stacks = find_stacks(compiled->compile_info);
	size_t start = 0;

	for (jint i = 0; stacks && i < stacks->numpcs; i++) {
		size_t end = (uintptr_t)stacks->pcinfo[i].pc - (uintptr_t)compiled->code;

		if (end <= start || end > compiled->size)
			continue;
		add_range(origins, start, innermost_position(origins, &stacks->pcinfo[i]));
		start = end;
	}
	if (start && start < compiled->size)
		add_range(origins, start, position_of(origins, NO_POSITION, method, 0));
}

static const char *tier_mark(int level)
{
	static const char *best;
	const char *mark;

	if (level == LEVEL_NATIVE)
		return JVM_MARK_NATIVE;
	if (level < LEVEL_OPTIMISED)
		return JVM_MARK_C1;
	mark = __atomic_load_n(&best, __ATOMIC_RELAXED);
	if (!mark) {
		mark = hotspot_flag("UseJVMCICompiler") ? JVM_MARK_GRAAL : JVM_MARK_C2;
		__atomic_store_n(&best, mark, __ATOMIC_RELAXED);
	}
	return mark;
}

static int load_with_origins(struct jitdump *dump, struct jitdump_function *function,
			     const struct origins *origins, bool with_inlines)
{
	const struct jitdump_inlines inlines = {
		JITDUMP_INLINES_SIZES,
		.positions = ARRAY_OF(jitdump_position, origins->positions),
		.nr_positions = NR_OF(jitdump_position, origins->positions),
		.ranges = ARRAY_OF(jitdump_range, origins->ranges),
		.nr_ranges = NR_OF(jitdump_range, origins->ranges),
	};

	if (origins->positions.err || origins->links.err || origins->ranges.err ||
	    origins->lines.err)
		return -ENOMEM;
	function->lines = ARRAY_OF(jitdump_line, origins->lines);
	function->nr_lines = NR_OF(jitdump_line, origins->lines);
	if (with_inlines && origins->has_inlined)
		return jitdump_load_inlined(dump, function, &inlines, NULL);
	return jitdump_load(dump, function, NULL);
}

int log_compiled_method(struct jitdump *dump, struct methods *methods, JNIEnv *jni,
			const struct compiled_method *compiled, bool with_inlines)
{
	struct jitdump_function function = { .code = compiled->code, .size = compiled->size };
	struct origins origins __attribute__((__cleanup__(free_origins))) = {
		.methods = methods,
		.jni = jni,
		.first_outermost = NO_POSITION,
		.last_position = NO_POSITION,
	};
	JITDUMP_SCOPED_OUT(tables, 512);
	JITDUMP_SCOPED_OUT(name, 512);
	const struct method *method;
	struct hotspot_blob blob;

	if (!compiled->size)
		return 0;
	methods_trim(methods);
	method = methods_find(methods, jni, compiled->id);
	/* Even with no name, the load must end that of the code which lay here before. */
	put_text(&name, method ? method->name : "unknown Java method");
	if (hotspot_find_blob(compiled->code, true, &blob)) {
		put_text(&name, tier_mark(blob.level));
		/* Only the adapters of method handles have no frame. */
		unwind_describe(&function, &tables, blob.frame_size ? CODE_FRAMED : CODE_FRAMELESS,
				blob.frame_size);
	}
	out_le(&name, 0, 1);
	if (name.err)
		return name.err;
	function.name = (const char *)name.data;
	if (method)
		find_origins(&origins, compiled, method);
	return load_with_origins(dump, &function, &origins, with_inlines);
}

/* Stubs that need care, by the start of their names. */
static const struct special_stub {
	const char *prefix;
	enum code_kind kind;
	bool is_left_out;
} special_stubs[] = {
	{ .prefix = JVM_INTERPRETER, .kind = CODE_INTERPRETER },
	{ .prefix = "I2C/C2I adapters", .kind = CODE_ADAPTERS },
	{ .prefix = "vtable stub", .kind = CODE_FRAMELESS },
	{ .prefix = "itable stub", .kind = CODE_FRAMELESS },
	{ .prefix = "InlineCacheBuffer", .kind = CODE_FRAMELESS },
	/* These would cover the stubs inside them, which are reported one by one. */
	{ .prefix = "StubRoutines", .is_left_out = true },
	{ .prefix = "MethodHandles adapters", .is_left_out = true },
	/* The compilers' scratch space is large, and never runs. */
	{ .prefix = "C1 temporary CodeBuffer", .is_left_out = true },
	{ .prefix = "Compile::scratch_buffer", .is_left_out = true },
	/* Every name starts with this. */
	{ .prefix = "", .kind = CODE_FRAMED },
};

int log_stub(struct jitdump *dump, const char *name, const void *code, size_t size)
{
	struct jitdump_function function = { .name = name, .code = code, .size = size };
	const struct special_stub *stub = special_stubs;
	JITDUMP_SCOPED_OUT(tables, 512);
	struct hotspot_blob blob;

	if (!name || !name[0] || !code || !size)
		return 0;
	while (strncmp(name, stub->prefix, strlen(stub->prefix)))
		stub++;
	if (stub->is_left_out)
		return 0;
	hotspot_find_blob(code, false, &blob);
	unwind_describe(&function, &tables, stub->kind, blob.frame_size);
	return jitdump_load(dump, &function, NULL);
}

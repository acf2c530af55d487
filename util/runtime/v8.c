// SPDX-License-Identifier: GPL-2.0-only
/* V8, the engine of node and deno. Its names look like "JS:*parse /srv/app.js:7:15". */
#include <unistd.h>

#include "util/runtime/internal.h"
#include "util/runtime/stack.h"

const struct pl_runtime_output pl_v8_outputs[] = {
	PL_DUMP_OUTPUT(.flags = PL_PATTERNS("--perf-prof")),
	PL_MAP_OUTPUT(.flags = PL_PATTERNS("--perf-basic-prof")),
	{
		.kind = PL_OUTPUT_LOG,
		.name = "isolate-*-PID-v8.log",
		.signature = "v8-version,",
		/* A process may end before its flags are read, or set them while it runs. */
		.own_lines = PL_PATTERNS("v8-version,", "v8-platform,", "new,", "delete,",
					 "heap-capacity,", "heap-available,"),
		.flags = PL_PATTERNS("--prof ", "--prof,", "--prof-cpp", "--ll-prof", "--perf-prof",
				     "--perf-basic-prof", "--log ", "--log,", "--log-all",
				     "--log-code", "--log-deopt", "--log-feedback-vector",
				     "--log-function-events", "--log-ic", "--log-internal-timer",
				     "--log-maps", "--log-source-", "--log-timer-events"),
	},
	{}
};

/* If V8 cannot create its log, it prints that among the program's output. */
const char *pl_v8_find_obstacle(void)
{
	if (!access(".", W_OK))
		return NULL;
	return "V8 needs to write into the current folder; record from one that is writable";
}

/*
 * Inline caches and the interpreter's handlers make no frame and have no unwind tables. The frame
 * pointer is then still that of the JavaScript function that called them, and following it skips
 * that very function. On x86-64, its return address is on top of the stack.
 */
int pl_v8_mend_stack(struct pl_runtime_stack *stack)
{
	struct pl_runtime_frame leaf = stack->frames.at[0], *frames;
	const struct pl_mapping *own, *callers;
	u64 top, below_fp;

	if (stack->leaf_has_rules || pl_arch_find(stack->timeline->rec->header.env.arch) !=
				     &pl_arch_x86 ||
	    !pl_stack_dump_read(&stack->dump, leaf.sp, sizeof(u64), &top) ||
	    !pl_stack_dump_read(&stack->dump, leaf.fp - sizeof(u64), sizeof(u64), &below_fp))
		return 0;
	/* A JavaScript frame starts with an odd pointer, and a builtin's own with an even mark. */
	if (!(below_fp & 1))
		return 0;
	own = pl_process_mapping(stack->process, leaf.address, stack->moment, NULL);
	callers = pl_process_mapping(stack->process, top, stack->moment, NULL);
	if (!own || own->kind != PL_MAPPING_FILE || !callers || callers->kind != PL_MAPPING_ANON ||
	    !callers->is_executable)
		return 0;
	if (pl_vec_reserve(&stack->frames, stack->frames.nr + 1))
		return -ENOMEM;
	frames = stack->frames.at;
	memmove(frames + 1, frames, stack->frames.nr++ * sizeof(*frames));
	frames[1].address = top - 1;
	frames[1].sp += sizeof(u64);
	return 0;
}

/* Up to node 18, the tag of a function says what made V8 compile it. */
static const struct pl_tier_mark function_tags[] = {
	{ .text = "JS:" },
	{ .text = "LazyCompile:" },
	{ .text = "Function:" },
	{ .text = "InterpretedFunction:", .tier = PL_TIER_INTERPRETED },
	{}
};

static const struct pl_tier_mark eval_tag[] = { { .text = "Eval:" }, {} };
static const struct pl_tier_mark script_tag[] = { { .text = "Script:" }, {} };

/*
 * An "o" marks code that was compiled for on-stack replacement, to be entered in the middle of a
 * loop. A prime marks code that is specialised for one closure.
 */
#define WITH_VARIANTS(mark, its_tier)			\
	{ .text = "o" mark "'", .tier = its_tier },	\
	{ .text = "o" mark, .tier = its_tier },		\
	{ .text = mark "'", .tier = its_tier },		\
	{ .text = mark, .tier = its_tier }

static const struct pl_tier_mark javascript_tiers[] = {
	WITH_VARIANTS("~", PL_TIER_INTERPRETED),	/* Ignition */
	WITH_VARIANTS("^", PL_TIER_BASELINE),		/* Sparkplug */
	WITH_VARIANTS("+", PL_TIER_MIDDLE),		/* Maglev */
	WITH_VARIANTS("*", PL_TIER_OPTIMISED),		/* TurboFan */
	{}
};

static const struct pl_tier_mark webassembly_tiers[] = {
	{ .text = "-liftoff", .tier = PL_TIER_BASELINE },
	{ .text = "-turbofan", .tier = PL_TIER_OPTIMISED },
	{}
};

bool pl_v8_split_tier(struct pl_tiered_name *name)
{
	if (pl_take_tier_prefix(name, function_tags))
		name->tag = "JS:";
	else if (pl_take_tier_prefix(name, eval_tag))
		name->tag = "Eval:";
	else if (pl_take_tier_prefix(name, script_tag))
		name->tag = "Script:";
	else
		return pl_take_tier_suffix(name, webassembly_tiers);

	pl_take_tier_prefix(name, javascript_tiers);
	pl_take_tier_suffix(name, webassembly_tiers);
	return true;
}

/* Both the function's name and the path may have spaces. Returns the one between them. */
static const char *find_space_before_file(const struct pl_tiered_name *name)
{
	static const char *const starts[] = {
		" /", " file:", " node:", " ext:", " http:", " https:",
	};
	const char *first = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++) {
		const char *found = memmem(name->text, name->length, starts[i], strlen(starts[i]));

		if (found && (!first || found < first))
			first = found;
	}
	return first ?: memrchr(name->text, ' ', name->length);
}

static bool parse_name(struct pl_source_name *source, struct pl_tiered_name name)
{
	struct pl_tiered_name file = name;
	const char *space;

	if (strcmp(name.tag, "JS:") && strcmp(name.tag, "Script:") && strcmp(name.tag, "Eval:"))
		return false;
	/* WebAssembly has no place, and node 18 gives no column. */
	if (pl_take_last_number(&file, ':', &source->line)) {
		u32 column = source->line;

		if (pl_take_last_number(&file, ':', &source->line))
			source->column = column;
	}
	space = find_space_before_file(&file);
	pl_put_bytes(&source->function, name.text,
		     space ? (size_t)(space - name.text) : file.length);
	if (!space)
		return true;
	file.length -= space + 1 - file.text;
	file.text = space + 1;
	pl_take_prefix(&file, "file://");
	pl_put_bytes(&source->file, file.text, file.length);
	return true;
}

#define V8 "v8::internal::"

const struct pl_language pl_v8_language = {
	.parse_name = parse_name,
	.stubs = PL_PATTERNS("Builtin:*", "BytecodeHandler:*", "Handler:*", "Stub:*", "RegExp:*",
			     "RegExp.[<>]*", "Callback:*", "JS:wasm-to-js*", "JS:js-to-wasm*"),
	.interpreters = PL_PATTERNS("Builtins_InterpreterEntryTrampoline*",
				    "Builtin:InterpreterEntryTrampoline*"),
	.collecting.symbols = PL_PATTERNS(V8 "Heap::*Garbage*", V8 "Heap::Scavenge*",
					  V8 "Scaveng*", V8 "MarkCompact*", V8 "MinorMark*",
					  V8 "*Marking::*", V8 "*MarkingVisitor*", V8 "Sweeper*",
					  V8 "*Sweeper::*", V8 "*Evacuat*", V8 "*UpdatingJob*",
					  V8 "*UpdatingItem*", V8 "*MarkingJob*", V8 "*GCJob*",
					  V8 "MemoryAllocator::Unmapper*", "cppgc::*"),
	.compiling.symbols = PL_PATTERNS(V8 "compiler::*", V8 "maglev::*", V8 "baseline::*",
					 V8 "Compiler::*", V8 "*CompilationJob::*",
					 V8 "OptimizingCompile*", V8 "Parser*", V8 "PreParser*",
					 V8 "parsing::*", V8 "interpreter::BytecodeGenerator*",
					 V8 "RegExpCompiler*", V8 "CodeSerializer*",
					 V8 "wasm::*Compil*", V8 "*PerfJitLogger*"),
};

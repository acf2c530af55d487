// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A tiny JIT for x86-64 and arm64 that tells perf about its code.
 *
 *	cc -O2 -g -o tiny-jit tiny-jit.c $(pkg-config --cflags --libs libjitdump)
 *	perf record -k mono --call-graph dwarf ./tiny-jit
 *	perf-lite inject -j -i perf.data -o jit.data
 *	perf-lite report -i jit.data --sort symbol,srcline
 *
 * Its language has two statements: SPIN counts down for a while, and CALL calls
 * the function that was passed as the second argument. The programs are at the
 * end of this file, and the line tables point there.
 */
#include <jitdump.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define SLOT_SIZE	4096
#define MAX_STATEMENTS	16

enum operation { OP_END, OP_SPIN, OP_CALL };

struct statement {
	enum operation operation;
	uint32_t line;
};

#define SPIN	{ OP_SPIN, __LINE__ }
#define CALL	{ OP_CALL, __LINE__ }
#define END	{ OP_END, __LINE__ }

struct instructions {
	const char *bytes;
	size_t size;
};

#define CODE(bytes) { bytes, sizeof(bytes) - 1 }

#if defined(__x86_64__)
/* push rbp; mov rbp, rsp; push rdi; push rsi */
static const struct instructions prologue = CODE("\x55\x48\x89\xe5\x57\x56");
static const struct instructions templates[] = {
	/* mov rax, [rbp - 8]; 1: dec rax; jnz 1b */
	[OP_SPIN] = CODE("\x48\x8b\x45\xf8\x48\xff\xc8\x75\xfb"),
	/* mov rdi, [rbp - 8]; call [rbp - 16] */
	[OP_CALL] = CODE("\x48\x8b\x7d\xf8\xff\x55\xf0"),
	/* leave; ret */
	[OP_END] = CODE("\xc9\xc3"),
};
#elif defined(__aarch64__)
/* stp fp, lr, [sp, #-32]!; mov fp, sp; stp x0, x1, [sp, #16] */
static const struct instructions prologue =
	CODE("\xfd\x7b\xbe\xa9\xfd\x03\x00\x91\xe0\x07\x01\xa9");
static const struct instructions templates[] = {
	/* ldr x0, [sp, #16]; 1: subs x0, x0, #1; b.ne 1b */
	[OP_SPIN] = CODE("\xe0\x0b\x40\xf9\x00\x04\x00\xf1\xe1\xff\xff\x54"),
	/* ldp x0, x1, [sp, #16]; blr x1 */
	[OP_CALL] = CODE("\xe0\x07\x41\xa9\x20\x00\x3f\xd6"),
	/* ldp fp, lr, [sp], #32; ret */
	[OP_END] = CODE("\xfd\x7b\xc2\xa8\xc0\x03\x5f\xd6"),
};
#else
#error "This example knows x86-64 and arm64."
#endif

static struct jitdump *dump;

static void check(long result, const char *action)
{
	if (result < 0) {
		fprintf(stderr, "tiny-jit: cannot %s: %s\n", action, strerror(-result));
		exit(1);
	}
}

static size_t emit(char *code, size_t at, const struct instructions *instructions)
{
	memcpy(code + at, instructions->bytes, instructions->size);
	return at + instructions->size;
}

static struct jitdump_loaded compile(char *slot, const char *name, const struct statement *program)
{
	struct jitdump_function function = { .name = name, .code = slot };
	struct jitdump_line lines[MAX_STATEMENTS];
	struct jitdump_loaded loaded;
	size_t size = emit(slot, 0, &prologue), tables;

	/* The prologue counts as part of the first statement. */
	do {
		lines[function.nr_lines] = (struct jitdump_line){
			.offset = function.nr_lines ? size : 0,
			.line = program->line,
			.file = __FILE__,
		};
		function.nr_lines++;
		size = emit(slot, size, &templates[program->operation]);
	} while (program++->operation != OP_END);
	__builtin___clear_cache(slot, slot + size);
	function.size = size;
	function.lines = lines;

	/* Stock perf uses unwind tables only if they lie right behind the code. */
	tables = JITDUMP_UNWIND_OFFSET(size);
	check(jitdump_frame_pointer_unwind(&function, 0, slot + tables, SLOT_SIZE - tables),
	      "build unwind tables");
	check(jitdump_load(dump, &function, &loaded), "log a function");
	return loaded;
}

static void move(struct jitdump_loaded *loaded, const char *from, char *to)
{
	memcpy(to, from, SLOT_SIZE);
	__builtin___clear_cache(to, to + loaded->size);
	check(jitdump_move(dump, loaded, (uintptr_t)to), "log a new address");
}

static __attribute__((noinline)) void run(char *function, char *callee)
{
	for (int i = 0; i < 100; i++)
		((void (*)(long, char *))function)(1000000, callee);
}

static const struct statement outer[] = {
	SPIN,
	CALL,
	END
};

static const struct statement inner[] = {
	SPIN,
	SPIN,
	END
};

static const struct statement inner_optimized[] = {
	SPIN,
	END
};

int main(void)
{
	char (*slots)[SLOT_SIZE] = mmap(NULL, 3 * SLOT_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
					MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct jitdump_loaded loaded;

	if (slots == MAP_FAILED) {
		perror("tiny-jit: cannot map memory for code");
		return 1;
	}
	check(jitdump_open(&dump, NULL, 0), "open the dump");

	compile(slots[0], "outer", outer);
	loaded = compile(slots[1], "inner", inner);
	run(slots[0], slots[1]);

	/* As a garbage collector would. */
	move(&loaded, slots[1], slots[2]);
	run(slots[0], slots[2]);

	/* To replace code, load something else at its address. */
	compile(slots[2], "inner_optimized", inner_optimized);
	run(slots[0], slots[2]);

	check(jitdump_close(dump), "close the dump");
	return 0;
}

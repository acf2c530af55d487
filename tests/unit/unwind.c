// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>
#include <kselftest_harness.h>

#include "tests/lib/random.h"
#include "util/base/buffer.h"
#include "util/symbol/frame.h"
#include "util/symbol/unwinder.h"

#define BYTES(...) ((struct pl_bytes){ (const u8[]){ __VA_ARGS__ }, sizeof((u8[]){ __VA_ARGS__ }) })

#define STACK		0x7000000
#define FUNCTION_SIZE	0x100
#define FUNCTION(n)	(0x40000 + 0x1000 * (n))

/* JIT functions, each with its tables or none, and a sample in them. */
struct scene {
	const struct pl_frame_abi *abi;
	bool swap;
	struct pl_buffer tables[4];
	u64 registers[PL_MAX_FRAME_REGISTERS], stack[32];
	u64 chain[16];
	size_t depth;		/* 0: as many as ->chain holds */
	enum pl_stack_end end;
	struct pl_frame_pointers last;
};

static int find_code(void *context, u64 address, struct pl_unwind_code *code)
{
	struct scene *scene = context;
	u64 number = (address - FUNCTION(0)) / 0x1000;

	if (number >= ARRAY_SIZE(scene->tables))
		return 0;
	code->eh_frame = pl_buffer_bytes(&scene->tables[number]);
	code->eh_frame_address = FUNCTION(number) + FUNCTION_SIZE;
	return 1;
}

static void describe(struct scene *scene, int number, const char *letters, struct pl_bytes program)
{
	struct pl_buffer *out = &scene->tables[number];
	bool is_x86 = scene->abi == pl_arch_x86.frame_abi;
	struct pl_bytes start = is_x86 ? BYTES(16, 1, 0x1b, DW_CFA_def_cfa, 7, 8,
					       DW_CFA_offset | 16, 1) :
					 BYTES(30, 1, 0x1b, DW_CFA_def_cfa, 31, 0);

	out->swap = scene->swap;
	pl_put32(out, 8 + strlen(letters) + start.size);
	pl_put32(out, 0);
	pl_put8(out, 1);
	pl_put_string(out, letters);
	pl_put_uleb(out, 1);
	pl_put_sleb(out, -8);
	pl_put_bytes(out, start.data, start.size);

	pl_put32(out, 13 + program.size);
	pl_put32(out, out->size);
	pl_put32(out, -FUNCTION_SIZE - out->size);
	pl_put32(out, FUNCTION_SIZE);
	pl_put8(out, 0);
	pl_put_bytes(out, program.data, program.size);
}

static int unwind(struct scene *scene, u64 pc)
{
	const struct pl_frame_abi *abi = scene->abi;
	struct pl_unwinder *unwinder = pl_unwinder_new(abi, scene->swap, find_code, scene);
	struct pl_attr attr = { .sample_regs_user = BIT_ULL(PL_MAX_FRAME_REGISTERS) - 1 };
	u64 registers[PL_MAX_FRAME_REGISTERS] = {}, stack[ARRAY_SIZE(scene->stack)];
	struct pl_sample sample = {
		.user_regs = { PERF_SAMPLE_REGS_ABI_64,
			       { (u8 *)registers, ARRAY_SIZE(registers), scene->swap } },
		.user_stack = { (u8 *)stack, sizeof(stack) },
		.user_stack_used = sizeof(stack),
	};
	int nr;

	scene->registers[abi->pc] = pc;
	scene->registers[abi->sp] = STACK;
	for (size_t i = 0; i < abi->nr_registers; i++)
		pl_store64(&registers[abi->perf_numbers[i]], scene->registers[i], scene->swap);
	for (size_t i = 0; i < ARRAY_SIZE(stack); i++)
		pl_store64(&stack[i], scene->stack[i], scene->swap);
	nr = pl_unwind(unwinder, &attr, &sample, scene->chain,
		       scene->depth ?: ARRAY_SIZE(scene->chain));
	scene->end = pl_unwind_details(unwinder)->end;
	scene->last = pl_unwind_details(unwinder)->frames[nr - 1];
	pl_unwinder_free(unwinder);
	return nr;
}

/* The harness defines a fixture's functions without prototypes. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wmissing-declarations"

FIXTURE(stack) {
	struct scene scene;
};

FIXTURE_VARIANT(stack) {
	bool swap;
};

FIXTURE_VARIANT_ADD(stack, host_order) { false };
FIXTURE_VARIANT_ADD(stack, other_order) { true };

FIXTURE_SETUP(stack)
{
	self->scene = (struct scene){ pl_arch_x86.frame_abi, variant->swap };
}

FIXTURE_TEARDOWN(stack)
{
	for (size_t i = 0; i < ARRAY_SIZE(self->scene.tables); i++)
		pl_buffer_free(&self->scene.tables[i]);
}

#define EXPECT_CHAIN(...) do {							\
	const u64 chain[] = { __VA_ARGS__ };					\
										\
	ASSERT_EQ(ARRAY_SIZE(chain), unwind(&self->scene, chain[0]));		\
	for (size_t i = 0; i < ARRAY_SIZE(chain); i++)				\
		EXPECT_EQ(chain[i], self->scene.chain[i]);			\
} while (0)

/* "push %rbp" at 0, and an early "pop %rbp; ret" at 0x10. */
#define PUSHES_RBP BYTES(DW_CFA_advance_loc | 1, DW_CFA_def_cfa_offset, 16, DW_CFA_offset | 6, 2, \
			 DW_CFA_advance_loc | 0x10, DW_CFA_remember_state,			\
			 DW_CFA_def_cfa_offset, 8, DW_CFA_advance_loc | 1, DW_CFA_restore_state)

TEST_F(stack, tables_then_frame_pointers)
{
	struct scene *scene = &self->scene;

	describe(scene, 0, "zR", PUSHES_RBP);
	scene->registers[6] = 0xbad;
	scene->stack[0] = STACK + 4 * 8;
	scene->stack[1] = FUNCTION(1) + 0x21;
	scene->stack[5] = FUNCTION(2) + 0x31;
	EXPECT_CHAIN(FUNCTION(0) + 1, FUNCTION(1) + 0x20, FUNCTION(2) + 0x30);
	EXPECT_CHAIN(FUNCTION(0) + 0x12, FUNCTION(1) + 0x20, FUNCTION(2) + 0x30);
}

TEST_F(stack, before_the_push_and_after_the_pop)
{
	struct scene *scene = &self->scene;

	describe(scene, 0, "zR", PUSHES_RBP);
	scene->registers[6] = STACK + 4 * 8;
	scene->stack[0] = FUNCTION(1) + 0x21;
	scene->stack[5] = FUNCTION(2) + 0x31;
	EXPECT_CHAIN(FUNCTION(0), FUNCTION(1) + 0x20, FUNCTION(2) + 0x30);
	EXPECT_CHAIN(FUNCTION(0) + 0x11, FUNCTION(1) + 0x20, FUNCTION(2) + 0x30);
}

TEST_F(stack, the_expression_of_a_plt)
{
	struct scene *scene = &self->scene;

	describe(scene, 0, "zR", BYTES(DW_CFA_def_cfa_expression, 11, DW_OP_breg7, 8, DW_OP_breg16,
				       0, DW_OP_lit15, DW_OP_and, DW_OP_lit11, DW_OP_ge, DW_OP_lit3,
				       DW_OP_shl, DW_OP_plus));
	scene->stack[0] = FUNCTION(1) + 1;
	scene->stack[1] = FUNCTION(2) + 1;
	EXPECT_CHAIN(FUNCTION(0) + 10, FUNCTION(1));
	EXPECT_CHAIN(FUNCTION(0) + 11, FUNCTION(2));
}

TEST_F(stack, a_signal_frame_gives_the_exact_address)
{
	struct scene *scene = &self->scene;

	describe(scene, 0, "zRS", BYTES(DW_CFA_def_cfa_expression, 3, DW_OP_breg7, 8, DW_OP_deref,
					DW_CFA_expression, 16, 2, DW_OP_breg7, 16));
	describe(scene, 1, "zR", PUSHES_RBP);
	scene->stack[1] = STACK + 10 * 8;
	scene->stack[2] = FUNCTION(1);
	scene->stack[10] = FUNCTION(2) + 1;
	EXPECT_CHAIN(FUNCTION(0), FUNCTION(1), FUNCTION(2));
}

TEST_F(stack, a_signal_handler_on_a_stack_above_the_interrupted_one)
{
	struct scene *scene = &self->scene;

	describe(scene, 0, "zRS", BYTES(DW_CFA_def_cfa_expression, 3, DW_OP_breg7, 8, DW_OP_deref,
					DW_CFA_expression, 16, 2, DW_OP_breg7, 16));
	describe(scene, 1, "zR", PUSHES_RBP);
	scene->stack[1] = STACK - 0x100000;
	scene->stack[2] = FUNCTION(1);
	EXPECT_CHAIN(FUNCTION(0), FUNCTION(1));
	EXPECT_EQ(PL_STACK_NO_RULE, scene->end);
}

TEST_F(stack, how_a_stack_ends)
{
	struct scene *scene = &self->scene;

	describe(scene, 0, "zR", PUSHES_RBP);
	describe(scene, 1, "zR", BYTES(DW_CFA_undefined, 16));
	describe(scene, 2, "zR", BYTES(DW_CFA_def_cfa_offset, 0x80, 0x02));
	scene->stack[0] = 0x1234;
	scene->stack[1] = FUNCTION(1) + 1;
	scene->depth = 2;
	EXPECT_CHAIN(FUNCTION(0) + 1, FUNCTION(1));
	EXPECT_EQ(PL_STACK_COMPLETE, scene->end);
	EXPECT_EQ(STACK + 16, scene->last.sp);
	EXPECT_EQ(0x1234, scene->last.fp);

	scene->stack[1] = FUNCTION(2) + 1;
	EXPECT_CHAIN(FUNCTION(0) + 1, FUNCTION(2));
	EXPECT_EQ(PL_STACK_DUMP_ENDED, scene->end);

	scene->stack[1] = FUNCTION(3) + 1;
	EXPECT_CHAIN(FUNCTION(0) + 1, FUNCTION(3));
	EXPECT_EQ(PL_STACK_NO_RULE, scene->end);

	scene->depth = 1;
	EXPECT_CHAIN(FUNCTION(0) + 1);
	EXPECT_EQ(PL_STACK_TOO_DEEP, scene->end);
}

/* The frame has 16 bytes and one vector: its size is 16 + 8 * VG. */
TEST_F(stack, arm64_with_sve_locals)
{
	struct scene *scene = &self->scene;

	scene->abi = pl_arch_arm64.frame_abi;
	describe(scene, 0, "zR", BYTES(DW_CFA_nop));
	describe(scene, 1, "zR", BYTES(DW_CFA_def_cfa_expression, 8, DW_OP_breg31, 16, DW_OP_lit8,
				       DW_OP_bregx, 46, 0, DW_OP_mul, DW_OP_plus,
				       DW_CFA_offset | 30, 1));
	scene->registers[30] = FUNCTION(1) + 4;
	scene->registers[46] = 4;
	scene->stack[5] = FUNCTION(2) + 8;
	EXPECT_CHAIN(FUNCTION(0), FUNCTION(1) + 3, FUNCTION(2) + 7);
}

TEST_F(stack, loops_and_strays_end_the_chain)
{
	struct scene *scene = &self->scene;

	scene->registers[6] = STACK;
	scene->stack[0] = STACK;
	scene->stack[1] = FUNCTION(1) + 1;
	EXPECT_CHAIN(FUNCTION(0), FUNCTION(1));
	scene->stack[1] = 0x1234;
	EXPECT_CHAIN(FUNCTION(0));
	scene->registers[6] = STACK + sizeof(scene->stack) - 8;
	EXPECT_CHAIN(FUNCTION(0));
}

/* A leaf; then no tables; then a frame with its record at the bottom, as GCC lays it out. */
TEST_F(stack, arm64_with_signed_return_addresses)
{
	struct scene *scene = &self->scene;

	scene->abi = pl_arch_arm64.frame_abi;
	describe(scene, 0, "zR", BYTES(DW_CFA_nop));
	describe(scene, 2, "zRB", BYTES(DW_CFA_AARCH64_negate_ra_state, DW_CFA_def_cfa_offset, 48,
					DW_CFA_offset | 29, 6, DW_CFA_offset | 30, 5));
	describe(scene, 3, "zR", BYTES(DW_CFA_def_cfa_offset, 16));
	scene->registers[30] = FUNCTION(1) + 4;
	scene->registers[29] = STACK;
	scene->stack[0] = STACK + 8 * 8;
	scene->stack[1] = (FUNCTION(2) + 8) | 0x7f000000000000;	/* 48-bit addresses */
	scene->stack[9] = (FUNCTION(3) + 12) | 0x5aa58000000000;	/* 39-bit addresses */
	EXPECT_CHAIN(FUNCTION(0), FUNCTION(1) + 3, FUNCTION(2) + 7, FUNCTION(3) + 11);
}

TEST_F(stack, damaged_tables_do_no_harm)
{
	struct scene *scene = &self->scene;
	struct pl_buffer *tables = &scene->tables[0];
	u64 seed = 1, nr_stepped = 0;

	for (size_t i = 0; i < ARRAY_SIZE(scene->stack); i++)
		scene->stack[i] = FUNCTION(0) + 1 + i;
	for (int i = 0; i < 20000; i++) {
		u8 program[12];
		int nr;

		for (size_t at = 0; at < sizeof(program); at++)
			program[at] = random_below(&seed, at < 6 ? 0x18 : 0x100);
		pl_buffer_free(tables);
		describe(scene, 0, "zR", i % 2 ? PUSHES_RBP : (struct pl_bytes){ program, 12 });
		tables->data[random_below(&seed, tables->size)] = random_next(&seed);
		nr = unwind(scene, FUNCTION(0) + random_below(&seed, FUNCTION_SIZE));
		ASSERT_LE(1, nr);
		nr_stepped += nr > 1;
	}
	EXPECT_LT(1000, nr_stepped);
}

static bool evaluate(struct pl_bytes expression, u64 *result)
{
	struct pl_frame_registers registers = { BIT_ULL(3), { [3] = 100 } };
	struct pl_stack_dump stack = {
		.bytes = BYTES(1, 2, 3, 4), .address = 100, .swap = pl_needs_swap(false),
	};

	return pl_frame_evaluate(expression, &registers, &stack, NULL, result);
}

#define EXPECT_VALUE(expected, ...) do {			\
	u64 result;						\
								\
	ASSERT_TRUE(evaluate(BYTES(__VA_ARGS__), &result));	\
	EXPECT_EQ((u64)(expected), result);			\
} while (0)

TEST(expressions)
{
	u64 none;

	EXPECT_VALUE(-3, DW_OP_const2s, 0xfa, 0xff, DW_OP_lit2, DW_OP_div);
	EXPECT_VALUE(0xfffa, DW_OP_const2u, 0xfa, 0xff);
	EXPECT_VALUE(-1, DW_OP_const1s, 0x80, DW_OP_lit9, DW_OP_shra);
	EXPECT_VALUE(0x403, DW_OP_breg3, 2, DW_OP_deref_size, 2);
	EXPECT_VALUE(4, DW_OP_lit1, DW_OP_lit5, DW_OP_swap, DW_OP_minus);
	EXPECT_VALUE(3, DW_OP_lit1, DW_OP_lit2, DW_OP_lit3, DW_OP_rot, DW_OP_pick, 2);
	EXPECT_VALUE(7, DW_OP_lit7, DW_OP_lit1, DW_OP_bra, 1, 0, DW_OP_lit8);
	EXPECT_VALUE(8, DW_OP_lit7, DW_OP_lit0, DW_OP_bra, 1, 0, DW_OP_lit8);
	EXPECT_FALSE(evaluate(BYTES(DW_OP_skip, 0xfd, 0xff), &none));
	EXPECT_FALSE(evaluate(BYTES(DW_OP_lit1, DW_OP_lit0, DW_OP_mod), &none));
	EXPECT_FALSE(evaluate(BYTES(DW_OP_breg4, 0), &none));
	EXPECT_FALSE(evaluate(BYTES(DW_OP_breg3, 0, DW_OP_deref), &none));
	EXPECT_FALSE(evaluate(BYTES(DW_OP_lit1, DW_OP_plus), &none));
}

TEST_HARNESS_MAIN

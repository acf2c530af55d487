// SPDX-License-Identifier: GPL-2.0-only
// libjitdump's batches against LLVM's own code.
//   orc wire      LLVM's serialiser and ours read each other's bytes
//   orc OBJECT    ORC links the object and calls its entry(); its perf plugin sends us the batch
#include <jitdump.h>

#include <llvm/ExecutionEngine/Orc/Core.h>
#include <llvm/ExecutionEngine/Orc/Debugging/DebugInfoSupport.h>
#include <llvm/ExecutionEngine/Orc/Debugging/PerfSupportPlugin.h>

using namespace llvm;
using namespace llvm::orc;
using Wire = shared::SPSArgList<shared::SPSPerfJITRecordBatch>;

#define CHECK(condition) ((condition) || (errs() << "failed: " #condition "\n", exit(1), 0))

static std::string serialize(const PerfJITRecordBatch &batch)
{
	std::string bytes(Wire::size(batch), 0);
	shared::SPSOutputBuffer out(bytes.data(), bytes.size());

	CHECK(Wire::serialize(out, batch));
	return bytes;
}

static std::string serialize(const jitdump_batch *batch)
{
	std::string bytes(jitdump_batch_size(batch), 0);

	CHECK(!jitdump_batch_serialize(batch, bytes.data(), bytes.size()));
	return bytes;
}

static void compare_wire_forms(bool with_unwinding)
{
	using Type = PerfJITRecordType;
	const jitdump_line lines[] = { { 0, 3, "a.c", 0 }, { 4, 5, "dir/b.c", 2 } };
	const jitdump_function f = { "f", nullptr, 16, 0x1000 };
	const jitdump_function gee = { "gee", nullptr, 8, 0x2000, lines, 2 };
	const jitdump_batch_unwind unwind = { 0x3000, 100, 0, 4, "h\0dr" };
	PerfJITRecordBatch theirs = {}, received;
	jitdump_batch *ours, *copy;

	theirs.CodeLoadRecords = {
		{ { Type::JIT_CODE_LOAD, 56 + 2 + 16 }, 0, 0, 0x1000, 0x1000, 16, 0, "f" },
		{ { Type::JIT_CODE_LOAD, 56 + 4 + 8 }, 0, 0, 0x2000, 0x2000, 8, 1, "gee" },
	};
	theirs.DebugInfoRecords = { { { Type::JIT_CODE_DEBUG_INFO, 32 + 20 + 24 + 24 }, 0x2000, {
		{ 0x2000, 3, 0, "a.c" }, { 0x2004, 5, 2, "dir/b.c" }, { 0x2008, 5, 2, "dir/b.c" },
	} } };
	theirs.UnwindingRecord.Prefix.Id = Type::JIT_CODE_UNWINDING_INFO;
	CHECK(!jitdump_batch_new(&ours) && !jitdump_batch_add(ours, &f) && !jitdump_batch_add(ours, &gee));
	if (with_unwinding) {
		theirs.UnwindingRecord = { { Type::JIT_CODE_UNWINDING_INFO, 40 + 104 }, 104, 4, 0, 0,
					   std::string("h\0dr", 4), 0x3000 };
		CHECK(!jitdump_batch_set_unwind(ours, &unwind));
	}

	std::string our_bytes = serialize(ours), their_bytes = serialize(theirs);
	shared::SPSInputBuffer in(our_bytes.data(), our_bytes.size());

	CHECK(our_bytes == their_bytes);
	CHECK(Wire::deserialize(in, received) && serialize(received) == their_bytes);
	CHECK(!jitdump_batch_deserialize(&copy, their_bytes.data(), their_bytes.size()));
	CHECK(serialize(copy) == their_bytes);
	jitdump_batch_free(ours);
	jitdump_batch_free(copy);
}

static jitdump *dump;

static shared::CWrapperFunctionResult start(const char *, size_t)
{
	CHECK(!jitdump_open(&dump, nullptr, 0));
	return {};
}

static shared::CWrapperFunctionResult finish(const char *, size_t)
{
	CHECK(!jitdump_close(dump));
	return {};
}

static shared::CWrapperFunctionResult receive(const char *data, size_t size)
{
	jitdump_batch *batch;

	CHECK(!jitdump_batch_deserialize(&batch, data, size));
	CHECK(!jitdump_load_batch(dump, batch));
	jitdump_batch_free(batch);
	return shared::WrapperFunctionResult::copyFrom("", 1).release();	// "no error"
}

static void run_object(const char *path)
{
	ExecutionSession session(cantFail(SelfExecutorProcessControl::Create()));
	ObjectLinkingLayer linker(session);
	JITDylib &library = session.createBareJITDylib("main");

	linker.addPlugin(std::make_unique<DebugInfoPreservationPlugin>());
	linker.addPlugin(std::make_unique<PerfSupportPlugin>(
		session.getExecutorProcessControl(), ExecutorAddr::fromPtr(start),
		ExecutorAddr::fromPtr(finish), ExecutorAddr::fromPtr(receive), true, true));
	cantFail(linker.add(library, cantFail(errorOrToExpected(MemoryBuffer::getFile(path)))));
	cantFail(session.lookup({ &library }, "entry")).getAddress().toPtr<void (*)()>()();
	cantFail(session.endSession());
}

int main(int argc, char **argv)
{
	CHECK(argc == 2);
	if (std::string(argv[1]) != "wire") {
		run_object(argv[1]);
		return 0;
	}
	compare_wire_forms(false);
	compare_wire_forms(true);
}

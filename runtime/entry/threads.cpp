#include "plugin/abi/threads.h"

#include "emulator/launch/launch.h"
#include "plugin/table/table.h"

#define NPUSAN_PLATFORM_HEADER "emulator/launch/platform.h"
#include "plugin/record/recorder.h"

namespace npusan::model {
namespace {

u16 opcodeNamed(std::string_view name) {
  return std::ranges::find(table::rows(), name, &table::Row::name) - table::rows().begin();
}

u16 opcodeOfAccess(ThreadOp op) {
  static const u16 kLoad = opcodeNamed("thread_load");
  static const u16 kStore = opcodeNamed("thread_store");
  static const u16 kAtomic = opcodeNamed("thread_atomic");
  return isAtomic(op) ? kAtomic : isStore(op) ? kStore : kLoad;
}

template <class Record>
u16 opcodeOfThreads(const Record& record) {
  static const u16 kBarrier = opcodeNamed("asc_syncthreads");
  if constexpr (requires { record.lanes; }) return opcodeOfAccess(record.op);
  if constexpr (std::is_same_v<Record, LaneClash>) return opcodeOfAccess(ThreadOp::Store);
  if constexpr (std::is_same_v<Record, ThreadsStuck>)
    return record.state < ThreadState::AtBarrier ? opcodeOfAccess(ThreadOp::Load) : kBarrier;
  static const u16 kOwn = opcodeNamed(std::is_same_v<Record, ThreadBarrier> ? "asc_syncthreads"
                                      : std::is_same_v<Record, ThreadFence> ? "asc_threadfence"
                                      : std::is_same_v<Record, ThreadFlush> ? "thread_dcci"
                                      : std::is_same_v<Record, ThreadTrap>  ? "thread_trap"
                                                                            : "asc_vf_call");
  return kOwn;
}

void writeThreadRecord(u64 site, const ThreadRecord& any) {
  std::visit(
      [site](const auto& record) {
        Recorder(current.rings->memInfo(), current.seat, site, opcodeOfThreads(record)).write(record);
      },
      any);
}

void startThreadsOfCore(u64 site, ThreadCode code, Dim3 threads, Dim3 blocks, std::function<void()> body) {
  insistOnTurn();
  const Registers& registers = currentCore().core.state.registers;
  const u32 block = registers[Register::BlockIndex] * registers[Register::SubBlockCount] +
                    registers[Register::SubBlockIndex];
  const ThreadsBegin begin{threads, code.launchBounds, code.hasFences != 0};
  const ThreadRecordSink sink = current.rings != nullptr ? writeThreadRecord : nullptr;
  if (sink != nullptr) sink(site, begin);
  currentCore().startThreads({begin, site, blocks, block, std::move(body), sink, current.schedule});
}

Dim3 coresAsGrid() {
  const LaunchShape& shape = current.plan->shape;
  return {shape.blocks * shape.vectorsPerBlock, 1, 1};
}

[[gnu::always_inline]] inline ThreadBlock& runningThreads() {
  ThreadBlock* threads = ThreadBlock::running();
  if (threads != nullptr) [[likely]]
    return *threads;
  std::fputs("npusan: a function for SIMT threads was called outside a SIMT vector function\n", stderr);
  std::abort();
}

[[gnu::always_inline]] inline LaneStep& beginStep(StepKind kind, u64 site, u32 op = 0) {
  LaneStep& step = runningThreads().step();
  step.kind = kind;
  step.site = site;
  step.op = op;
  return step;
}

void takePlainStep(StepKind kind, u64 site, u32 position, u32 op = 0) {
  beginStep(kind, site, op);
  runningThreads().wait(position);
}

// No buffer is larger, and the model needs room for a stray access.
u64 boundedSize(u64 size) { return std::min<u64>(size, u64{1} << 28U); }

}  // namespace
}  // namespace npusan::model

using namespace npusan;
using namespace npusan::model;

void __npusan_start_threads(u64 site, ThreadCode code, void (*body)(const void*), const void* arguments,
                            u32 size, u32 x, u32 y, u32 z) {
  // The copy is as aligned as the widest vector.
  struct alignas(32) Block {
    std::array<u8, 32> bytes;
  };
  std::vector<Block> copy(ceilDiv(size, sizeof(Block)));
  std::memcpy(copy.data(), arguments, size);
  startThreadsOfCore(site, code, {x, y, z}, coresAsGrid(),
                     [body, copy = std::move(copy)] { body(copy.data()); });
}

u32 __npusan_start_grid_threads(u64 site, ThreadCode code) {
  if (ThreadBlock::running() != nullptr) return 0;
  const LaunchPlan* plan = current.plan;
  startThreadsOfCore(site, code, plan->threads.threads, plan->threads.blocks,
                     [plan] { plan->kernel(CoreKind::Vector); });
  return 1;
}

u64 __npusan_model_shared_bytes() { return current.plan->threads.sharedUbBytes; }
u64 __npusan_model_dynamic_ub() { return roundUp(current.plan->threads.staticUbBytes, kBlockBytes); }

void* __npusan_step_access(u64 site, u32 position, u32 op, u32 space, u64 address, u64 size) {
  LaneStep& step = beginStep(StepKind::Access, site, op);
  const Address place = runningThreads().locate(static_cast<Space>(space), address);
  step.space = place.space;
  step.address = place.offset;
  step.size = size;
  runningThreads().wait(position);
  return runningThreads().lane().bytes;
}

void __npusan_step_copy(u64 site, u32 position, u32 dstSpace, u64 dst, u64 size, u32 srcSpace, u64 src) {
  size = boundedSize(size);
  std::vector<u8>& copied = runningThreads().lane().copied;
  const auto* from = static_cast<u8*>(
      __npusan_step_access(site, position, indexOf(ThreadOp::LoadBytes), srcSpace, src, size));
  copied.assign(from, from + size);
  std::ranges::copy(copied, static_cast<u8*>(__npusan_step_access(
                                site, position + 1, indexOf(ThreadOp::StoreBytes), dstSpace, dst, size)));
}

void __npusan_step_fill(u64 site, u32 position, u32 space, u64 address, u64 size, u32 value) {
  size = boundedSize(size);
  void* bytes = __npusan_step_access(site, position, indexOf(ThreadOp::StoreBytes), space, address, size);
  std::fill_n(static_cast<u8*>(bytes), size, value);
}

LaneValue __npusan_step_warp_call(u64 site, u32 position, u32 operation, u64 value, u32 operand, u32 width,
                                  u32 unset) {
  LaneStep& step = beginStep(StepKind::WarpCall, site, operation);
  step.value = {value, unset};
  step.operand = operand;
  step.width = width;
  runningThreads().wait(position);
  return step.value;
}

void __npusan_step_barrier(u64 site, u32 position) { takePlainStep(StepKind::Barrier, site, position); }
void __npusan_step_trap(u64 site, u32 position) { takePlainStep(StepKind::Trap, site, position); }
void __npusan_step_join(u64 site, u32 position) { takePlainStep(StepKind::Join, site, position); }

void __npusan_step_fence(u64 site, u32 position, u32 wholeDevice) {
  takePlainStep(StepKind::Fence, site, position, wholeDevice);
}

void __npusan_step_flush(u64 site, u32 position, u64 address, u32 entireCache) {
  runningThreads().step().address = runningThreads().locate(Space::GM, address).offset;
  takePlainStep(StepKind::Flush, site, position, entireCache);
}

void __npusan_step_call(u64 site, u32 position) {
  takePlainStep(runningThreads().hasStackForCall() ? StepKind::Join : StepKind::Overflow, site, position);
  ++runningThreads().lane().calls;
}

void __npusan_step_stack(u64 site, u32 position, u64 bytes) {
  takePlainStep(bytes <= current.plan->threads.stackBytes ? StepKind::Join : StepKind::Overflow, site,
                position);
}

void __npusan_thread_return() { --runningThreads().lane().calls; }

void __npusan_thread_indices(ThreadIndices* indices) {
  if (const ThreadBlock* threads = ThreadBlock::running()) {
    *indices = threads->indices();
    return;
  }
  const u32 block = currentCore().core.state.registers[Register::BlockIndex];
  *indices = {{}, {block, 0, 0}, {1, 1, 1}, coresAsGrid()};
}

u32 __npusan_space_of(const void* pointer) {
  return indexOf(runningThreads().locate(Space::GM, std::bit_cast<u64>(pointer)).space);
}

void __npusan_thread_unset(void* /*memInfo*/, u64 /*file*/, u64 /*line*/, u64 site, u32 use, u64 firstSite,
                           u32 source, u64 target) {
  const ThreadBlock& threads = runningThreads();
  const UnsetValue value{static_cast<ValueUse>(use), source == 0 ? 0 : firstSite + source - 1};
  if (value.use != ValueUse::Store || threads.locate(Space::GM, target).space != Space::Stack)
    threads.record(site, ThreadUnset{threads.thread(), value});
}

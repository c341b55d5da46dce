#include "plugin/abi/abi.h"

#include <fmt/format.h>

#include <array>

#include "runtime/acl/call.h"
#include "runtime/acl/launch.h"
#include "runtime/process/relaunch.h"
#include "runtime/recording/thread_data.h"

using namespace npusan;
using namespace npusan::model;

namespace {

// Deeper host frames are left out of stacks.
constexpr u64 kHostStackDepth = 64;
struct HostCalls {
  std::array<u32, kHostStackDepth> sites;
  std::array<u64, kHostStackDepth> stackPointers;
  std::array<u64, kHostStackDepth> code;  // that has noted each
};
thread_local constinit u64 hostDepth = 0;

// A kernel's stub has been called, and what <<<>>> says comes next.
struct StagedLaunch {
  StagedLaunch() = default;
  StagedLaunch(const StagedLaunch&) = delete;
  StagedLaunch& operator=(const StagedLaunch&) = delete;
  ~StagedLaunch() { drop(); }  // NOLINT(bugprone-exception-escape): the thread is ending

  void drop() {
    const Kernel* dropped = std::exchange(kernel, nullptr);
    if (dropped == nullptr) return;
    const Process::Locked process = Process::lock();
    process->fail(fmt::format("{} was called without <<<>>>, and did not run",
                              process->libraries().knows(dropped) ? dropped->name : "a kernel"));
  }

  const Kernel* kernel = nullptr;
  std::vector<u8> arguments;
};
thread_local StagedLaunch staged;

void launchStaged(KernelCall call, void* stream) {
  const Kernel* kernel = std::exchange(staged.kernel, nullptr);
  if (kernel == nullptr)
    return Process::lock()->fail("a function that is not __global__ was launched with <<<>>>");
  call.kernel = *kernel;
  call.library = Process::lock()->libraries().holding(kernel);
  call.arguments = std::move(staged.arguments);
  launchKernel(std::move(call), stream);
}

Address addressOf(const Core& core, u32 space, u64 pointer) {
  return core.state.address(static_cast<Space>(space), pointer);
}

// An exception that an interpreter has caught leaves calls behind whose functions no longer run.
u64 firstRunningCall(const Unwinder& unwinder) {
  if (hostDepth == 0) return 0;
  const std::vector<PointerRange> running = unwinder.runningCode();
  for (u64 call = 0; call < std::min(hostDepth, kHostStackDepth); ++call) {
    if (std::ranges::any_of(
            running, [call](PointerRange code) { return code.contains(threadData<HostCalls>().code[call]); }))
      return call;
  }
  return hostDepth = 0;
}

}  // namespace

HostStack npusan::model::hostStack() {
  const Process::Locked process = Process::lock();
  Unwinder& unwinder = process->unwinder();
  const bool checked = process->channel().connected();
  const HostCalls& calls = threadData<HostCalls>();
  HostStack stack;
  u64 first = 0;
  if (checked && unwinder.hasInterpreter()) {
    unwinder.addScriptFrames(stack);
    first = firstRunningCall(unwinder);
  }
  stack.insert(stack.end(), calls.sites.begin() + first,
               calls.sites.begin() + std::min(hostDepth, kHostStackDepth));
  if (checked && hostDepth <= kHostStackDepth && (hostDepth == 0 || thisThread.inUnseenCode))
    unwinder.addFramesBelow(hostDepth > 0 ? calls.stackPointers[hostDepth - 1] : ~u64{0}, stack);
  return stack;
}

// Instrumented code notes only its calls.
HostStack npusan::model::hostStackAtFault() {
  HostStack stack;
  Process::lock()->unwinder().addFramesBelow(~u64{0}, stack);
  return stack;
}

u64 __npusan_register_sites(const char* table, u64 bytes, u64 sites) {
  relaunchUnderChecker();
  return __npusan_register_host_sites(table, bytes, sites);
}

u64 __npusan_register_host_sites(const char* table, u64 bytes, u64 sites) {
  const Process::Locked process = Process::lock();
  const u32 first = process->channel().addSites(process->libraries().keepTable({table, bytes}), sites);
  process->machine().schedule.learnSites(first, {table, bytes});
  return first;
}

void __npusan_register_module(const u8* module, u32 chip) {
  const Process::Locked process = Process::lock();
  process->libraries().holding(module);
  process->noteChip(static_cast<Chip>(chip));
}

void __npusan_register_variable(const u8* module, const u8* address, u64 size) {
  const Process::Locked process = Process::lock();
  process->libraries().addVariable(*process->libraries().holding(module), std::bit_cast<u64>(address), size);
}

void __npusan_register_kernel(const Kernel* kernel, const void* stub, const char* symbol,
                              const ArgumentPiece* pieces, u64 count, u64 packedBytes) {
  const Process::Locked process = Process::lock();
  process->libraries().holding(kernel)->kernels.push_back(
      {*kernel, stub, symbol, {pieces, pieces + count}, packedBytes});
}

void __npusan_unregister_module(const u8* module) { Process::unload(module); }

u64 __npusan_host_depth() { return hostDepth; }

void __npusan_host_call(u64 depth, u64 site) {
  if (depth < kHostStackDepth) {
    HostCalls& calls = threadData<HostCalls>();
    calls.sites[depth] = site;
    calls.stackPointers[depth] = std::bit_cast<u64>(__builtin_dwarf_cfa());
    calls.code[depth] = std::bit_cast<u64>(__builtin_return_address(0));
  }
  hostDepth = depth + 1;
}

void __npusan_host_return(u64 depth) { hostDepth = depth; }

// It comes before the access, so what that acquires is worked out later.
void __npusan_host_synchronise() {
  HostThreads::release(0);
  thisThread.mayAcquire = true;
}

void __npusan_host_locked(const void* mutex) { HostThreads::acquire(std::bit_cast<u64>(mutex)); }
void __npusan_host_unlock(const void* mutex) { HostThreads::release(std::bit_cast<u64>(mutex)); }
void __npusan_host_joined() { thisThread.maySynchronise = true; }

u32 __npusan_host_enter_unseen() {
  HostThreads::release(0);
  return std::exchange(thisThread.inUnseenCode, true) ? 1 : 0;
}

void __npusan_host_leave_unseen(u32 wasUnseen) {
  thisThread.inUnseenCode = wasUnseen != 0;
  thisThread.mayAcquire = true;
}

// What comes before a thread's first function is its start, which is judged apart.
u32 __npusan_host_enter_seen() {
  HostThread& self = thisThread;
  const bool isFirstFunction = !std::exchange(self.hasRunSeenCode, true) && !self.hasEnteredRuntime;
  self.mayAcquire |= self.inUnseenCode && !isFirstFunction;
  self.callsFromUnseenCode += self.inUnseenCode ? 1 : 0;
  return std::exchange(self.inUnseenCode, false) ? 1 : 0;
}

// And what comes after it is the thread's end, which only a join follows.
void __npusan_host_leave_seen(u32 wasUnseen) {
  HostThread& self = thisThread;
  self.inUnseenCode = wasUnseen != 0;
  if (self.inUnseenCode && (--self.callsFromUnseenCode > 0 || !self.startWasSeen)) HostThreads::release(0);
}

void __npusan_host_begin_start() { HostThreads::beginStart(); }

void __npusan_host_finish_start(const pthread_t* child) { Process::lock()->threads().finishStart(*child); }

void __npusan_stage_kernel(const Kernel* kernel, const u8* arguments, u64 size) {
  staged.drop();
  staged.kernel = kernel;
  staged.arguments = {arguments, arguments + size};
}

void __npusan_start_launch(u32 blocks, void* stream) { launchStaged({.blocks = blocks}, stream); }

void __npusan_start_sized_launch(u32 blocks, u64 dynamicUbBytes, void* stream) {
  launchStaged({.blocks = blocks, .dynamicUbBytes = dynamicUbBytes}, stream);
}

void __npusan_start_grid(Dim3 blocks, Dim3 threads, u64 dynamicUbBytes, void* stream) {
  launchStaged({.blocks = static_cast<u32>(std::min<u64>(blocks.count(), ~0U)),
                .dynamicUbBytes = dynamicUbBytes,
                .grid = blocks,
                .threads = threads},
               stream);
}

MemInfo* __npusan_mem_info() { return current.rings != nullptr ? current.rings->memInfo() : nullptr; }

void* __npusan_model_locate(u32 space, u64 address, u64 size, u32 forWriting) {
  RunningCore& running = currentCore();
  running.countScalarAccess();
  const ScalarUse use{addressOf(running.core, space, address), size, forWriting != 0};
  running.prepareScalar({use});
  if (u8* bytes = running.core.view(use.address, size, use.writes))
    return running.hasStartedThreads() ? running.loadBesideThreads(use, bytes) : bytes;
  // A wild access goes to scratch bytes. A load that is only partly outside still gets the bytes inside.
  std::vector<u8>& scratch = running.core.scratch;
  scratch.assign(size, 0);
  if (!use.writes) running.core.read(use.address, scratch.data(), size);
  return scratch.data();
}

void __npusan_model_copy(u32 dstSpace, u64 dst, u64 size, u32 srcSpace, u64 src) {
  Core& core = currentCore().core;
  const Address to = addressOf(core, dstSpace, dst);
  const Address from = addressOf(core, srcSpace, src);
  currentCore().prepareScalar({{from, size, false}, {to, size, true}});
  core.copy(to, from, size);
}

void __npusan_model_fill(u32 space, u64 address, u64 size, u32 value) {
  Core& core = currentCore().core;
  const Address to = addressOf(core, space, address);
  currentCore().prepareScalar({{to, size, true}});
  core.fill(to, value, size);
}

void* __npusan_model_core_variable(u8* global, u64 size, u64 alignment, void (*initialise)(u8*)) {
  if (current.running == nullptr) return global;
  if (u8* copy = current.running->variables.copyOf(global, size, alignment, initialise)) return copy;
  Process::lock()->fail(fmt::format("a kernel's __BLOCK_LOCAL__ variables need more than {} MiB",
                                    CoreVariables::kMostBytes >> 20U));
  current.running->abandon();
}

void __npusan_model_insist_on_turn() { insistOnTurn(); }

void __npusan_model_poll(u32 endless) { currentCore().poll(endless != 0); }
void __npusan_model_may_wait() { currentCore().noteTestedRead(); }
void __npusan_model_polled_ssbuffer(u64 address) { currentCore().noteSsBufferPoll(address); }

u64 __npusan_model_block_index() { return currentCore().core.state.registers[Register::BlockIndex]; }
u64 __npusan_model_block_count() { return currentCore().core.state.registers[Register::BlockCount]; }

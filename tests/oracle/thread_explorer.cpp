#include "tests/oracle/thread_explorer.h"

#include <algorithm>
#include <bit>
#include <set>
#include <span>

namespace npusan::oracle {
namespace {

using WarpKind = WarpInstruction::Kind;

// How far an access has come.
enum class Stage : u8 { NotIssued, UnderWay, DoneForBlock, Done };

struct ThreadsState {
  std::vector<u8> next;       // by warp
  std::vector<Stage> stages;  // by access
  auto operator<=>(const ThreadsState&) const = default;
};

class ThreadExplorer {
 public:
  explicit ThreadExplorer(const ThreadProgram& program) : program_(program) {
    for (u32 warp = 0; warp < program.warps.size(); ++warp) {
      bool afterFence = false;
      for (u32 place = 0; place < program.warps[warp].size(); ++place) {
        const auto& [kind, access, number] = program.warps[warp][place];
        if (kind == WarpKind::Access)
          accesses_.push_back({warp, place, access, bytesOf(access), afterFence && isStore(access.op)});
        if (kind == WarpKind::Raise || (kind == WarpKind::Access && access.op != ThreadOp::Load))
          afterFence = false;
        afterFence |= kind == WarpKind::BlockFence || kind == WarpKind::DeviceFence;
      }
    }
  }

  Outcome run() {
    visit({std::vector<u8>(program_.warps.size()), std::vector<Stage>(accesses_.size())});
    outcome_.states = seen_.size();
    return outcome_;
  }

 private:
  struct Made {
    u32 warp;
    u32 place;
    WarpAccess access;
    std::set<u64> bytes;
    bool mayUnlock;  // the first store after a fence, which atomics may race with
  };

  static std::set<u64> bytesOf(const WarpAccess& access) {
    std::set<u64> bytes;
    for (int lane = 0; lane < std::popcount(access.lanes); ++lane) {
      for (u64 byte = 0; byte < access.size; ++byte)
        bytes.insert(access.address.offset + (i64{lane} * access.stride) + byte);
    }
    return bytes;
  }

  u32 blockOf(u32 warp) const { return warp / program_.warpsPerBlock; }
  bool sharesMemory(u32 a, u32 b, Space space) const {
    return space == Space::GM || blockOf(a) == blockOf(b);
  }

  bool conflict(const Made& a, const Made& b) const {
    const auto commutes = [](const Made& one, const Made& other) {
      return isAtomic(one.access.op) && (isAtomic(other.access.op) || other.mayUnlock);
    };
    return a.warp != b.warp && a.access.address.space == b.access.address.space &&
           sharesMemory(a.warp, b.warp, a.access.address.space) &&
           (a.access.op != ThreadOp::Load || b.access.op != ThreadOp::Load) && !commutes(a, b) &&
           !commutes(b, a) && std::ranges::any_of(a.bytes, [&b](u64 byte) { return b.bytes.contains(byte); });
  }

  const WarpInstruction* nextOf(const ThreadsState& state, u32 warp) const {
    return state.next[warp] < program_.warps[warp].size() ? &program_.warps[warp][state.next[warp]] : nullptr;
  }

  u32 valueOfFlag(const ThreadsState& state, u32 reader, Address flag) const {
    u32 value = 0;
    for (u32 warp = 0; warp < program_.warps.size(); ++warp) {
      for (const WarpInstruction& done : std::span(program_.warps[warp]).first(state.next[warp])) {
        const Address raised = done.access.address;
        if (done.kind == WarpKind::Raise && raised.space == flag.space && raised.offset == flag.offset &&
            sharesMemory(warp, reader, flag.space))
          ++value;
      }
    }
    return value;
  }

  template <class Chosen>
  void force(ThreadsState& state, Stage from, Stage to, Chosen chosen) const {
    for (size_t i = 0; i < accesses_.size(); ++i) {
      if (state.stages[i] == from && chosen(accesses_[i].warp)) state.stages[i] = to;
    }
  }

  void issue(ThreadsState& state, u32 warp) {
    const auto own = std::ranges::find_if(
        accesses_, [&](const Made& made) { return made.warp == warp && made.place == state.next[warp]; });
    for (size_t i = 0; i < accesses_.size() && !outcome_.races; ++i) {
      const Stage needed = blockOf(accesses_[i].warp) == blockOf(warp) ? Stage::DoneForBlock : Stage::Done;
      outcome_.races =
          state.stages[i] != Stage::NotIssued && state.stages[i] < needed && conflict(*own, accesses_[i]);
    }
    state.stages[own - accesses_.begin()] = Stage::UnderWay;
  }

  bool passBarrier(ThreadsState& state, u32 warp, u32 barrier) const {
    const u32 first = blockOf(warp) * program_.warpsPerBlock;
    for (u32 other = first; other < first + program_.warpsPerBlock; ++other) {
      const WarpInstruction* next = nextOf(state, other);
      if (next == nullptr || next->kind != WarpKind::Barrier || next->number != barrier) return false;
      ++state.next[other];
    }
    force(state, Stage::UnderWay, Stage::DoneForBlock,
          [&](u32 maker) { return blockOf(maker) == blockOf(warp); });
    return true;
  }

  // False if the warp has to wait.
  bool step(ThreadsState& state, u32 warp, const WarpInstruction& instruction) {
    const WarpKind kind = instruction.kind;
    if (kind == WarpKind::Barrier) return passBarrier(state, warp, instruction.number);
    if (kind == WarpKind::Await && valueOfFlag(state, warp, instruction.access.address) < instruction.number)
      return false;
    if (kind == WarpKind::Access) issue(state, warp);
    if (kind == WarpKind::BlockFence || kind == WarpKind::DeviceFence)
      force(state, Stage::UnderWay, Stage::DoneForBlock, [warp](u32 maker) { return maker == warp; });
    if (kind == WarpKind::DeviceFence)
      force(state, Stage::DoneForBlock, Stage::Done,
            [&](u32 maker) { return blockOf(maker) == blockOf(warp); });
    ++state.next[warp];
    return true;
  }

  void visit(const ThreadsState& state) {
    if (!seen_.insert(state).second) return;
    bool anyLeft = false;
    bool anyMoved = false;
    for (u32 warp = 0; warp < program_.warps.size(); ++warp) {
      const WarpInstruction* instruction = nextOf(state, warp);
      if (instruction == nullptr) continue;
      anyLeft = true;
      if (ThreadsState after = state; step(after, warp, *instruction)) {
        anyMoved = true;
        visit(after);
      }
    }
    outcome_.hangs |= anyLeft && !anyMoved;
  }

  const ThreadProgram& program_;
  std::vector<Made> accesses_;
  std::set<ThreadsState> seen_;
  Outcome outcome_;
};

}  // namespace

Outcome explore(const ThreadProgram& program) { return ThreadExplorer(program).run(); }

}  // namespace npusan::oracle

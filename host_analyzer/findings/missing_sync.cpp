#include "host_analyzer/findings/missing_sync.h"

#include "host_analyzer/base/words.h"
#include "recorder/chip/chip_info.h"

namespace npusan {
namespace {

// The chips have more pairs than Ascend C's HardEvent names.
constexpr FlagRoutes kHardEvents =
    FlagRoutes::among(Pipe::S, Pipe::V, Pipe::MTE2, Pipe::MTE3) |
    FlagRoutes::among(Pipe::M, Pipe::MTE1, Pipe::MTE2, Pipe::FIX) |
    FlagRoutes::among(Pipe::V, Pipe::M, Pipe::MTE1) | FlagRoutes::among(Pipe::MTE1, Pipe::MTE3) |
    FlagRoutes::oneWay(Pipe::FIX, Pipe::S) | FlagRoutes::oneWay(Pipe::M, Pipe::S) |
    FlagRoutes::oneWay(Pipe::FIX, Pipe::MTE3);

std::string memoryBarrierIn(Dialect dialect, u32 earlier, u32 later) {
  constexpr std::string_view kShort[] = {"VLD", "VST", "LD", "ST"};
  constexpr std::string_view kLong[] = {"VEC_LOAD", "VEC_STORE", "SCALAR_LOAD", "SCALAR_STORE"};
  if (dialect != Dialect::AscendC) return fmt::format("mem_bar({}_{});", kShort[earlier], kShort[later]);
  return fmt::format("{0}LocalMemBar<{0}MemType::{1}, {0}MemType::{2}>();", "AscendC::Reg::", kLong[earlier],
                     kLong[later]);
}

}  // namespace

std::vector<std::string> codeOf(const Sync& sync, Dialect dialect) {
  if (sync.streams)
    return {memoryBarrierIn(dialect, indexOf(sync.streams->first), indexOf(sync.streams->second))};
  const bool inC = dialect == Dialect::C;
  if (!sync.eventId) {
    const std::string_view pipe = nameOf(sync.pipeOfBarrier());
    if (dialect == Dialect::AscendC) return {fmt::format("AscendC::PipeBarrier<PIPE_{}>();", pipe)};
    return {fmt::format("{}(PIPE_{});", inC ? "asc_sync_pipe" : "pipe_barrier", pipe)};
  }
  const std::string_view from = nameOf(sync.from);
  const std::string_view to = nameOf(sync.to);
  if (dialect == Dialect::AscendC && kHardEvents.has(sync.from, sync.to)) {
    const std::string event =
        fmt::format("<AscendC::HardEvent::{}_{}>(EVENT_ID{});", from, to, *sync.eventId);
    return {"AscendC::SetFlag" + event, "AscendC::WaitFlag" + event};
  }
  const std::string flag = fmt::format("(PIPE_{}, PIPE_{}, EVENT_ID{});", from, to, *sync.eventId);
  return {(inC ? "asc_sync_notify" : "set_flag") + flag, (inC ? "asc_sync_wait" : "wait_flag") + flag};
}

void RaceCauses::add(const RaceCauses& other) {
  own.insert(other.own.begin(), other.own.end());
  inherited.insert(other.inherited.begin(), other.inherited.end());
  betweenCores |= other.betweenCores;
}

}  // namespace npusan

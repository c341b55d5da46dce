// Takes an instruction that touches memory through the checkers, in turn.
#pragma once

#include <forward_list>

#include "host_analyzer/checkers/bounds.h"
#include "host_analyzer/checkers/initialisation.h"
#include "host_analyzer/checkers/options.h"
#include "host_analyzer/checkers/races.h"
#include "host_analyzer/checkers/tensors.h"
#include "host_analyzer/footprint/scalar.h"

namespace npusan {

// An issued instruction, with what its earlier records have said about it.
struct Operation {
  Actor actor;
  Record record;  // filled in only if it has to wait
  std::vector<u32> data;
  std::vector<Tensor> tensors;
  bool inSoftSync = false;  // part of the library's own polling, which races on purpose
  bool illegal = false;     // this core has no such instruction
  u32 releasesBefore = 0;   // of a buffer lock
};

class MemoryChecks {
 public:
  MemoryChecks(const Scene& scene, Allocations& allocations, InitChecker& init,
               const AnalysisOptions& options)
      : scene_(&scene),
        allocations_(&allocations),
        init_(&init),
        checksInit_(options.has(Tool::initcheck)),
        // The initialisation check has to know which reads race.
        checksRaces_(checksInit_ || options.has(Tool::racecheck)),
        bounds_(scene),
        races_(scene) {}

  // `clocks` is null if the order of events is unknown, because records were lost.
  MemoryEvent check(const Operation& operation, const Record& record, const Footprint& footprint,
                    CoreClocks* clocks, CoreRaceState& state);

  // A short way for a legal scalar access that lies in its buffer, is aligned and reads nothing
  // undefined, and so can at most race. False for any other, with nothing done.
  [[gnu::always_inline]] bool checkPlain(const Operation& operation, const ScalarAccess& access,
                                         CoreClocks& clocks, CoreRaceState& state) {
    const Operand operand = operandOf(access);
    const Region region = regionOf(access);
    Buffer* buffer = bufferOf(operation.actor.core, operand, region);
    if (region.empty() || !BoundsChecker::isSound(operand, region, buffer) || allocations_->watched() ||
        !operation.tensors.empty())
      return false;
    const bool followsValues = checksInit_ && init_->trusted();
    if (followsValues && operand.mode != Mode::Write && !buffer->values.allDefined(region)) return false;
    if (checksRaces_ && !operation.inSoftSync)
      races_.check({operation.actor, {buffer, &operand, region}, {}, clocks, state});
    if (followsValues && operand.mode == Mode::Write) buffer->values.define(region);
    return true;
  }

  void declareVariable(u32 core, const StackVariable& variable);

  // Frees the on-chip state of a block whose cores have all finished.
  void retire(u32 block) {
    blocks_.erase(block);
    lastCore_ = LaunchShape::kNoCore;
  }

  RaceChecker& races() { return races_; }

 private:
  using CoreBuffers = std::array<std::unique_ptr<Buffer>, kEnumSize<Space>>;
  using BlockBuffers = std::array<CoreBuffers, 3>;  // by member of the group

  [[gnu::always_inline]] Buffer* bufferOf(u32 core, const Operand& operand, const Region& region) {
    const Space space = operand.start.space;
    Buffer* buffer = nullptr;
    if (space == Space::GM) {
      buffer =
          allocations_->near(std::clamp(static_cast<i64>(operand.start.offset), -Region::kFar, Region::kFar));
    } else if (core == lastCore_ && operand.owner == Owner::Self) {
      buffer = (*lastBuffers_)[indexOf(space)].get();
    }
    return buffer != nullptr ? buffer : findBuffer(core, operand, region.span().begin);
  }
  Buffer* findBuffer(u32 core, const Operand& operand, i64 firstByte);
  Buffer* onChip(u32 core, Space space);
  [[gnu::cold]] void skip(const Actor& actor);
  void touchInside(Buffer* buffer, const Operand& operand, const Region& region);

  const Scene* scene_;
  Allocations* allocations_;
  InitChecker* init_;
  bool checksInit_;
  bool checksRaces_;
  BoundsChecker bounds_;
  RaceChecker races_;
  std::unordered_map<u32, BlockBuffers> blocks_;
  u32 lastCore_ = LaunchShape::kNoCore;
  CoreBuffers* lastBuffers_ = nullptr;
  std::vector<Touch> touches_;
  std::forward_list<Region> clipped_;  // what touches of stray accesses refer to
};

}  // namespace npusan

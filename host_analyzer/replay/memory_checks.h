// Takes an instruction that touches memory through the checkers, in turn.
#pragma once

#include <forward_list>

#include "host_analyzer/checkers/bounds.h"
#include "host_analyzer/checkers/initialisation.h"
#include "host_analyzer/checkers/races.h"
#include "host_analyzer/checkers/tensors.h"
#include "host_analyzer/replay/options.h"

namespace npusan {

// An issued instruction, with what its earlier records have said about it.
struct Operation {
  Actor actor;
  Record record;
  std::vector<u32> data;
  std::vector<Tensor> tensors;
  bool inSoftSync = false;  // part of the library's own polling, which races on purpose
  u32 releasesBefore = 0;   // of a buffer lock
};

class MemoryChecks {
 public:
  MemoryChecks(const Scene& scene, Allocations& allocations, InitChecker& init,
               const AnalysisOptions& options)
      : scene_(&scene),
        allocations_(&allocations),
        init_(&init),
        options_(&options),
        bounds_(scene),
        races_(scene) {}

  // Gives the footprint for describe() to fill.
  Footprint& begin(const Operation& operation) {
    footprint_.reset(scene_->soc.chip, operation.data);
    return footprint_;
  }
  // `clocks` is null if the order of events is unknown, because records were lost.
  MemoryEvent check(const Operation& operation, bool illegal, CoreClocks* clocks, CoreRaceState& state);

  void declareVariable(u32 core, const StackVariable& variable);

  // Frees the on-chip state of a block whose cores have all finished.
  void retire(u32 block) {
    blocks_.erase(block);
    lastBlock_ = nullptr;
  }

  RaceChecker& races() { return races_; }

 private:
  // By member of the group, then by space.
  using BlockBuffers = std::array<std::array<std::unique_ptr<Buffer>, kEnumSize<Space>>, 3>;

  Buffer* bufferOf(u32 core, const Operand& operand, const Region& region);
  Buffer* onChip(u32 core, Space space);

  const Scene* scene_;
  Allocations* allocations_;
  InitChecker* init_;
  const AnalysisOptions* options_;
  BoundsChecker bounds_;
  RaceChecker races_;
  std::unordered_map<u32, BlockBuffers> blocks_;
  BlockBuffers* lastBlock_ = nullptr;
  u32 lastFirstCore_ = 0;
  Footprint footprint_;
  std::vector<Touch> touches_;
  std::forward_list<Region> clipped_;  // what touches of stray accesses refer to
};

}  // namespace npusan

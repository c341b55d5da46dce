// All that replay tells the checkers of a launch. A checker has an `on(event)` for each event that it wants,
// or an `on(event, PerCore&)` if it keeps a struct of that name for each core. replay/checkers.h lists them.
#pragma once

#include "host_analyzer/checkers/options.h"
#include "host_analyzer/checkers/tasks/open_launch.h"
#include "host_analyzer/checkers/tensor_origins.h"
#include "host_analyzer/checkers/undefined_data.h"
#include "host_analyzer/order/unit_flags.h"
#include "host_analyzer/shadow/launch_memory.h"
#include "recorder/dump/any_record.h"

namespace npusan {

// What a checker is made from.
struct CheckerInputs {
  const LaunchContext& context;
  const AnalysisOptions& options;
  LaunchMemory& memory;
  OpenLaunch& launch;
  UndefinedData& undefined;
};

// A record that touches no memory, in its core's program order.
template <class Family>
struct Issued {
  const Actor& actor;
  const Family& record;
  bool dropped = false;  // a checker may set it, and replay then takes no further notice of the record
};

// The same, when it has reached the head of its pipe's queue and could run.
template <class Family>
struct Started {
  const Actor& actor;
  const Family& record;
  std::span<const u32> data;  // from OperandData records
};

// A wait has taken a set.
struct FlagPassed {
  const Actor& set;
  const Actor& wait;
};

// The core does not have the instruction that it issues.
struct Unavailable {
  const Actor& actor;
  const InstructionInfo& instruction;
};

// An instruction that touches memory is issued. It then starts at once, or is held up behind a wait.
struct AccessIssued {
  const Actor& actor;
};
struct AccessHeld {
  const Actor& actor;
};

// Comes before AccessIssued, for all but the scalar unit's loads and stores.
struct FootprintKnown {
  const Actor& actor;
  const Footprint& footprint;
};
// What the trial after a Narrowing would have touched.
struct Tried {
  const Footprint& footprint;
};

// How values pass from an instruction's sources to its destinations.
class ValueFlow {
 public:
  ValueFlow() = default;
  ValueFlow(const Record& record, const Footprint& footprint) : record_(&record), footprint_(&footprint) {}
  // False if how they pass is not known.
  bool trace(Flow& flow) const;
  Footprint::Sampled sampled() const {
    return footprint_ != nullptr ? footprint_->sampled : Footprint::Sampled{};
  }
  std::span<const u32> data() const { return footprint_->data; }
  // Null for a plain scalar access.
  const Record* record() const { return record_; }

 private:
  const Record* record_ = nullptr;
  const Footprint* footprint_ = nullptr;
};

// An instruction that touches memory, as it starts. Rare paths take it by value: as long as no call has its
// address, the compiler drops all that a scalar access does not need.
struct MemoryEvent {
  const Actor& actor;
  std::span<const Touch> touches;  // grouped by operand
  // Null if the order of events is unknown, because records were lost. Auto-sync and polling order things
  // that the program does not spell out, so a checker may add to them.
  CoreClocks* clocks;
  bool inSoftSync;  // part of the library's own polling, which races on purpose
  // It has been reported already, so the rest of what it does is not held against the program.
  bool faulty = false;
  Footprint::CubeOrder cube;
  std::span<const Stray> strays;
  std::string_view violated;  // the rule that an operand breaks
  ValueFlow values;
  // Set if it overruns a tensor: the touches without the excess, whose races would only repeat that finding.
  const std::vector<Touch>* withinTensors = nullptr;
  const UnitFlags* units = nullptr;        // as the instruction finds them; null for a plain scalar access
  const TensorOrigins* tensors = nullptr;  // set if it was given any
};

// What one instruction of a steady loop does to GM in the turns that replay would skip.
struct RepeatedAccess {
  Buffer* buffer;
  Operand operand;
  Series series;  // its step may be 0
  Region reach;   // with the turns after those

  Region skipped() const { return series.members(0, series.count); }
};

// The turn that began at `latestTurn` has given no finding, and many more follow that differ from it only in
// their offsets in GM. A checker refuses if those could matter to it, or if it counts events.
struct TurnsProposed {
  std::span<const RepeatedAccess> accesses;
  Epoch latestTurn;
  bool refused = false;
};
// No checker has refused, and no other event comes of these turns.
struct TurnsSkipped {
  std::span<const RepeatedAccess> accesses;
};

// Something may have written memory in a way that replay cannot follow.
struct UnseenWrite {};
// The rest of the launch is not known, nor what it would have explained.
struct OutcomeUnknown {};

// The kernel has returned on this core, and its pipes are empty.
struct CoreEnded {};
struct LaunchEnded {};

}  // namespace npusan

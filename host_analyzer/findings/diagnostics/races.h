// Conflicts between the accesses of kernels, and their cures.
#pragma once

#include <span>

#include "host_analyzer/base/memory_object.h"
#include "host_analyzer/base/mode.h"
#include "host_analyzer/findings/finding.h"

namespace npusan::fault {

// The unsettled rule of the hardware that a race rests on. docs/ordering.md lists them.
enum class Assumption : u8 {
  None,
  MixedAtomics,
  DataBarrierIsNoFlag,
  ScalarLoadOvertaken,
  L1WritesOutOfOrder,
  SmallMad,
  VirtualFlag,
  VectorReadOvertaken,
  StreamsOfFunction
};

struct Race {
  static constexpr Kind kKind = Kind::Race;
  const MemoryObject& object;
  Range bytes;
  FindingSite later;
  Mode laterMode;
  FindingSite earlier;
  Mode earlierMode;
  Assumption assumption;
  std::string tensor;  // such as "tensor x", if the source shows the name of one that holds the bytes
};
Finding describe(const Race& fault);

// A mem_bar would order the two.
struct RaceInFunction {
  static constexpr Kind kKind = Kind::Race;
  Race race;
  MissingSync missing;
  Frame before;
};
Finding describe(const RaceInFunction& fault);

// For a kernel that locks mutexes itself.
struct MutexCure {
  // Lock the mutex of the first access around the second too, make a lock of it block, or use a spare one.
  enum class Step : u8 { Share, Block, Add };

  Step step;
  u8 id;
  Dialect api;
  Frame lock;  // that the step refers to
};

// What would order two instructions of one core.
struct CureInsideCore {
  Pipe from;
  Pipe to;
  std::optional<int> eventId;  // a barrier has none
  bool inLibraryTerms;
  Frame before;
  std::optional<MutexCure> mutex;  // in place of the flag
};

// The scalar unit reads a register that a vector instruction may not have filled yet.
struct ResultReadEarly {
  static constexpr Kind kKind = Kind::Race;
  FindingSite read;
  FindingSite write;
  MissingSync missing;
  Frame readersLine;
};
Finding describe(const ResultReadEarly& fault);

// Why the signals from one core to another leave two accesses unordered.
struct CureBetweenCores {
  enum class Lack : u8 { WaitOnOtherPipe, SignalOnOtherPipe, SignalTooEarly, NoSignal };

  Lack lack;
  std::string sender;
  Pipe sendersAccess;
  std::string receiver;
  Pipe receiversAccess;
  Frame receiversLine;
  Pipe otherPipe;
  bool couldAccumulate;  // both are one instruction, which writes
};

std::string describeCures(std::span<const CureInsideCore> insideCore,
                          const std::optional<CureBetweenCores>& betweenCores);

enum class Hazard : u8 { NotWrittenBack, FalseSharing, NotInvalidated, StaleWriteBack };

struct CacheHazard {
  static constexpr Kind kKind = Kind::CacheHazard;
  Hazard hazard;
  const Stacks& stacks;
  const MemoryObject& allocation;
  i64 line;
  FindingSite access;
  Mode mode;
  FindingSite write;
  std::string writersTask;  // if it is not the same launch
};
Finding describe(const CacheHazard& fault);

// An ND-DMA copy reads bytes again that have been written since its cache took them.
struct StaleNdDma {
  static constexpr Kind kKind = Kind::CacheHazard;
  const Stacks& stacks;
  const MemoryObject& allocation;
  Range bytes;
  FindingSite read;
  FindingSite write;
};
Finding describe(const StaleNdDma& fault);

// A store that is still in the data cache at a dci, or when a kernel that does not write it back ends.
struct DroppedStore {
  static constexpr Kind kKind = Kind::CacheHazard;
  const Stacks& stacks;
  const MemoryObject& allocation;
  i64 line;
  FindingSite store;
  FindingSite dropper;  // the dci or the launch
};
Finding describe(const DroppedStore& fault);

}  // namespace npusan::fault

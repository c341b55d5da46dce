// A launch's records as they were written, for showing them. Nothing is checked here.
#pragma once

#include <functional>
#include <map>

#include "host_analyzer/footprint/footprint.h"
#include "host_analyzer/trace/program.h"
#include "recorder/dump/any_record.h"

namespace npusan {

struct ListedInstruction {
  u32 core;
  u32 epoch;  // as findings number it
  const Record& record;
  const std::string& name;
  Pipe pipe;
  StackId stack;
  std::span<const u32> data;  // from the OperandData records before it
};

class InstructionReader {
 public:
  explicit InstructionReader(const LaunchBegin& launch) : chip_(launch.soc.chip), shape_(launch.shape) {}

  Chip chip() const { return chip_; }
  const LaunchShape& shape() const { return shape_; }
  // Throws MalformedData if the launch has no such core.
  std::string nameOfCore(u32 core) const;

  // False if it skipped records of a kind that this version does not know.
  bool read(const CoreRecords& chunk, Program& program,
            const std::function<void(const ListedInstruction&)>& consume);

 private:
  struct Core {
    u32 epoch = 0;
    std::vector<u32> data;
  };

  void requireCore(u32 core) const;

  Chip chip_;
  LaunchShape shape_;
  std::map<u32, Core> cores_;
};

// The bytes that an instruction reads and writes.
class ListedAccesses {
 public:
  ListedAccesses(const InstructionReader& launch, const ListedInstruction& instruction);

  // Sorted and merged, by the name of their space.
  std::map<std::string_view, std::vector<Range>> ranges(Mode side) const;
  // Such as "GM 0x1000+96 x5 every 160", or "aiv1:UB 0x0+32" in another core.
  std::string text(Mode side) const;
  // The names of the other cores whose buffers it reaches.
  const std::map<Owner, std::string>& owners() const { return owners_; }

 private:
  Footprint footprint_;
  std::map<Owner, std::string> owners_;
};

}  // namespace npusan

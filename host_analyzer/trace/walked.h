// Processes, launches and instructions, as the walker of dumps shows them to its readers.
#pragma once

#include <span>

#include "host_analyzer/base/actor.h"
#include "host_analyzer/findings/finding.h"
#include "host_analyzer/trace/program.h"
#include "recorder/dump/any_record.h"

namespace npusan {

struct WalkedProcess {
  u32 number;  // counted from 0, in the order in which processes begin
  u32 id;      // the operating system's
  Program program;
};

struct WalkedLaunch {
  LaunchId id;
  Chip chip;
  LaunchShape shape;

  std::string nameOfCore(u32 core) const { return coreName(chip, shape, core); }
};

// A record as it was written. Nothing about it has been checked.
struct WalkedInstruction {
  const WalkedLaunch& launch;
  const Actor& actor;  // as findings name it
  const std::string& name;
  const Record& record;
  std::span<const u32> data;  // from the OperandData records before it
  bool synchronises;
  bool isBookkeeping;  // it says something about the program, and keeps no pipe busy

  template <class Family>
  const Family* as() const {
    return std::get_if<Family>(&record);
  }
};

}  // namespace npusan

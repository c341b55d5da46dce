// What a process has said about itself: its instruction set, its source sites and its names.
#pragma once

#include "host_analyzer/base/stacks.h"
#include "recorder/dump/messages.h"
#include "recorder/dump/site_table.h"

namespace npusan {

class Program {
 public:
  struct Site {
    StackId stack = kNoStack;
    SiteTraits traits;
  };

  Program(ProcessBegin begin, Stacks& stacks) : info_(std::move(begin)), stacks_(&stacks) {}

  const std::string& name() const { return info_.program; }
  Level level() const { return info_.level; }
  bool hasChecksums() const { return info_.checksums; }
  Stacks& stacks() const { return *stacks_; }

  void add(const ModuleSites& module);
  void add(const InternedName& name) { names_[name.id] = name.text; }

  // Null if no name has this id.
  const std::string* findName(u64 id) const {
    const auto known = names_.find(id);
    return known == names_.end() ? nullptr : &known->second;
  }

  const InstructionInfo& instruction(u16 opcode) const {
    if (opcode >= info_.instructions.size())
      throw MalformedData("a record names an instruction that is not listed");
    return info_.instructions[opcode];
  }

  // A pc that is no site's id is a machine address, and its stack is just that.
  Site siteAt(u64 pc) {
    return pc < sites_.size() && sites_[pc].stack != kNoStack ? sites_[pc] : resolve(pc);
  }
  StackId stackOf(const HostStack& calls);

  // Whether any kernel has a polling loop.
  bool polls() const { return polls_; }

 private:
  Site resolve(u64 pc);

  ProcessBegin info_;
  Stacks* stacks_;
  std::map<u64, SiteTable> modules_;  // by their first id
  std::vector<Site> sites_{1};        // filled in on first use
  std::map<u64, std::string> names_;
  bool polls_ = false;
};

// Such as "aiv3".
std::string coreName(Chip chip, const LaunchShape& shape, u32 core);

}  // namespace npusan

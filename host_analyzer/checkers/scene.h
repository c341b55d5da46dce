// What the checkers of a launch share: where they are, and the event in front of them.
#pragma once

#include <unordered_set>

#include "host_analyzer/base/words.h"
#include "host_analyzer/findings/verdict.h"
#include "host_analyzer/footprint/footprint.h"
#include "host_analyzer/shadow/buffer.h"
#include "host_analyzer/trace/program.h"

namespace npusan {

// The part of an access that lies inside its buffer.
struct Touch {
  Buffer* buffer;
  const Operand* operand;
  const Region& region;

  Mode mode() const { return operand->mode; }
};

// An instruction that touches memory, as it starts.
struct MemoryEvent {
  const Actor& actor;
  const Footprint& footprint;
  std::span<const Touch> touches;  // grouped by operand
};

struct Scene {
  Verdict& verdict;
  Program& program;
  // Reads that race. What they saw depends on the schedule, so they are not also uninitialised.
  std::unordered_set<StackId>& racingReads;
  std::string kernel;
  Soc soc;
  LaunchShape shape;
  bool autoSync;
  StackId launchedAt;
  LaunchId launch;

  std::string nameOfCore(u32 core) const { return coreName(soc.chip, shape, core); }
  const std::string& instructionOf(const Actor& actor) const {
    return program.instruction(actor.opcode).name;
  }
  const Frame& userFrameOf(const Actor& actor) const {
    return verdict.stacks.top(verdict.stacks.userPart(actor.stack));
  }

  FindingSite siteOf(const Actor& actor, std::string_view access, std::optional<Range> bytes = {}) const {
    return {nameOfCore(actor.core),
            std::string(nameOf(actor.pipe)),
            std::string(access),
            instructionOf(actor),
            actor.stack,
            bytes,
            Execution{launch, shape.blockOf(actor.core), actor.core, actor.epoch}};
  }

  Finding finding(Kind kind, std::string message, std::vector<FindingSite> sites) const {
    return {.kind = kind, .message = std::move(message), .sites = std::move(sites), .kernel = kernel};
  }

  // Reports a fault of one instruction.
  template <class Make>
  void report(Kind kind, const Actor& actor, Make make, u32 aspect = 0) const {
    if (!actor.traits.unchecked) verdict.add({kind, actor.stack, kNoStack, aspect}, make);
  }

  // Reports a conflict between two accesses.
  template <class Make>
  Finding* reportPair(Kind kind, const Actor& a, Mode modeA, const Actor& b, Mode modeB, Make make) const {
    if (modeA != Mode::Write) racingReads.insert(a.stack);
    if (modeB != Mode::Write) racingReads.insert(b.stack);
    return a.traits.unchecked || b.traits.unchecked ? nullptr : verdict.add({kind, a.stack, b.stack}, make);
  }
};

// Says which bytes of which buffer a finding is about.
inline Finding at(const Buffer& buffer, Range bytes, Finding finding) {
  finding.space = buffer.space;
  finding.bytes = bytes;
  if (buffer.space == Space::Stack) return finding;
  const std::string size = counted(buffer.bounds.size(), "byte");
  finding.buffer = {buffer.space == Space::GM ? fmt::format("{} of GM at {:#x}", size, buffer.bounds.begin)
                                              : fmt::format("{}, {}", nameOf(buffer.space), size),
                    buffer.bounds, buffer.allocatedAt};
  return finding;
}

}  // namespace npusan

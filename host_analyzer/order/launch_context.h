// The launch that is being checked: how to name its cores and instructions, and where its findings go.
#pragma once

#include "host_analyzer/base/actor.h"
#include "host_analyzer/base/words.h"
#include "host_analyzer/findings/verdict.h"
#include "host_analyzer/trace/program.h"

namespace npusan {

struct LaunchContext {
  Verdict& verdict;
  Program& program;
  std::string kernel;
  Soc soc;
  LaunchShape shape;
  bool autoSync;
  StackId launchedAt;
  LaunchId id;
  bool dropsCache = false;
  u32 stackBytes = kDefaultChipStackBytes;
  u32 reservedUbBytes = 0;
  u32 ubScratch = 0;
  bool ubIsDeclared = false;
  Dim3 grid{};
  mutable u64 faultsStated = 0;

  bool isPureSimt() const { return grid.count() > 0; }
  std::string nameOfCore(u32 core) const { return coreName(soc.chip, shape, core); }
  const std::string& instructionOf(const Actor& actor) const {
    return program.instruction(actor.opcode).name;
  }
  const Frame& userFrameOf(const Actor& actor) const {
    return verdict.stacks.top(verdict.stacks.userPart(actor.stack));
  }

  // The launch's stack if it comes from a script. Every site goes on into that, since it chose the tensors.
  StackId script() const { return verdict.stacks.scripted(launchedAt) ? launchedAt : kNoStack; }

  FindingSite siteOf(const Actor& actor, std::string_view access, std::optional<Range> bytes = {}) const {
    FindingSite site{nameOfCore(actor.core),
                     std::string(nameOf(actor.pipe)),
                     std::string(access),
                     instructionOf(actor),
                     verdict.stacks.concatenate(script(), actor.stack),
                     bytes,
                     Execution{id, shape.blockOf(actor.core), actor.core, actor.epoch}};
    if (const ThreadParty party = actor.party; party.isNamed != 0) {
      site.thread = {static_cast<u32>(party.x), static_cast<u32>(party.y), static_cast<u32>(party.z)};
      if (isPureSimt()) site.threadBlock = grid.placeOf(actor.core);
    }
    return site;
  }
  // Where the other side of a finding is another task, a kernel's stack goes on into the line that launched
  // it.
  FindingSite withLaunch(FindingSite site) const {
    if (script() == kNoStack) site.stack = verdict.stacks.concatenate(launchedAt, site.stack);
    return site;
  }

  // `state` gives one of the structs in findings/diagnostics, and is called only if that has to be worded.
  template <class State>
  Finding* add(const FindingKey& key, State state, u64 occurrences = 1) const {
    ++faultsStated;
    const auto word = [&] {
      Finding finding = describe(state());
      finding.kernel = kernel;
      return finding;
    };
    return verdict.add(key, word, occurrences);
  }
  // Reports a fault of one instruction.
  template <class State>
  void report(const Actor& actor, State state, u32 aspect = 0) const {
    if (!actor.traits.unchecked) add({decltype(state())::kKind, actor.stack, kNoStack, aspect}, state);
  }
  // Reports a conflict between two accesses.
  template <class State>
  Finding* reportPair(const Actor& a, const Actor& b, State state) const {
    if (a.traits.unchecked || b.traits.unchecked) return nullptr;
    return add({decltype(state())::kKind, a.stack, b.stack}, state);
  }
};

}  // namespace npusan

#include "host_analyzer/report/known/fingerprint.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

namespace npusan {
namespace {

using SideTexts = std::array<std::string, 2>;

// Which side of a race was seen first is an accident.
u64 hashOfSides(Kind kind, SideTexts sides) {
  std::ranges::sort(sides);
  return stableHash(fmt::format("{}\n{}\n{}", infoOf(kind).name, sides[0], sides[1]));
}

std::string firstLineOf(const Frame& frame) {
  std::string code(frame.text.substr(0, frame.text.find("//")));
  std::erase_if(code, [](unsigned char letter) { return std::isspace(letter) != 0; });
  return code;
}

std::vector<std::vector<Frame>> fingerprintedSides(const Finding& finding, const Stacks& stacks) {
  std::vector<std::vector<Frame>> sides;
  for (size_t i = 0; i < std::min<size_t>(2, finding.sites.size()); ++i) {
    std::erase_if(sides.emplace_back(stacks.frames(finding.sites[i].stack)),
                  [](const Frame& frame) { return frame.library || frame.unwound(); });
  }
  return sides;
}

template <class CodeOf>
PlaceHash fingerprintWith(Kind kind, const std::vector<std::vector<Frame>>& sides, CodeOf codeOf) {
  SideTexts texts;
  bool hasSource = true;
  for (size_t i = 0; i < sides.size(); ++i) {
    hasSource = hasSource && !sides[i].empty();
    for (const Frame& frame : sides[i]) {
      const std::string code = codeOf(frame);
      hasSource = hasSource && !code.empty();
      texts[i] += fmt::format("{} {} {} {}\n", fileNameOf(frame.file), frame.function, code, frame.pc);
    }
  }
  return {hashOfSides(kind, texts), hasSource};
}

// Debug information gives a local function no scope or return type, and its symbol does.
std::string_view bareNameOf(std::string_view function) {
  function = function.substr(0, function.find('<'));
  return function.substr(function.find_last_of(": ") + 1);
}

}  // namespace

// FNV-1a.
u64 stableHash(std::string_view text) {
  u64 hash = 0xCBF29CE484222325;
  for (const char byte : text) hash = (hash ^ static_cast<u8>(byte)) * 0x100000001B3;
  return hash;
}

std::string fingerprintOf(const Finding& finding, const Stacks& stacks) {
  return fmt::format("{:016x}",
                     fingerprintWith(finding.kind, fingerprintedSides(finding, stacks), firstLineOf).value);
}

std::vector<PlaceHash> possibleFingerprints(const Finding& finding, const Stacks& stacks) {
  const std::vector<std::vector<Frame>> sides = fingerprintedSides(finding, stacks);
  // Each file has a bit, which says that it was not found. Past the limit they share the last.
  constexpr size_t kMaxFiles = 6;
  std::map<std::string_view, size_t> bits;
  bool onFirstLine = false;
  for (const std::vector<Frame>& frames : sides) {
    for (const Frame& frame : frames) {
      if (!frame.text.empty()) bits.try_emplace(frame.file, std::min(bits.size(), kMaxFiles - 1));
      onFirstLine = onFirstLine || frame.line == 1;
    }
  }
  std::vector<PlaceHash> hashes;
  for (size_t missing = 0; missing < size_t{1} << std::min(bits.size(), kMaxFiles); ++missing) {
    hashes.push_back(fingerprintWith(finding.kind, sides, [&](const Frame& frame) {
      return frame.text.empty() || (missing >> bits.at(frame.file) & 1U) != 0 ? "" : firstLineOf(frame);
    }));
  }
  if (onFirstLine) {
    hashes.push_back(fingerprintWith(finding.kind, sides, [](const Frame& frame) {
      return (frame.line == 1 ? "\uFEFF" : "") + firstLineOf(frame);
    }));
  }
  return hashes;
}

PlaceHash statementsOf(StackId stack, const Stacks& stacks) {
  std::vector<Frame> frames = stacks.frames(stack);
  if (frames.empty()) return {};
  if (!std::ranges::all_of(frames, &Frame::library)) std::erase_if(frames, std::mem_fn(&Frame::library));
  std::string text;
  bool hasSource = true;
  for (const Frame& frame : frames) {
    // Dumps before format 1.2 have no statements.
    if (frame.statement.empty() && !frame.library && !frame.unwound()) return {};
    const std::string code = frame.statement.empty() ? firstLineOf(frame) : std::string(frame.statement);
    hasSource = hasSource && !code.empty();
    // An offset into a module would change with any edit.
    text += fmt::format("{} {} {}\n", fileNameOf(frame.file), frame.function, code);
  }
  return {stableHash(text), hasSource};
}

PlaceHash statementsOf(const Finding& finding, const Stacks& stacks) {
  SideTexts sides;
  bool hasSource = true;
  size_t next = 0;
  for (const StackId stack : {finding.key.first, finding.key.second}) {
    if (stack == kNoStack) continue;
    const PlaceHash side = statementsOf(stack, stacks);
    if (side.value == 0) return {};
    sides[next++] = std::to_string(side.value);
    // Debug information gives one line of a call, which may not be all of it.
    hasSource = hasSource && side.hasSource && !stacks.top(stack).unwound();
  }
  return next == 0 ? PlaceHash{} : PlaceHash{hashOfSides(finding.kind, sides), hasSource};
}

FunctionHashes functionsOf(const Finding& finding, const Stacks& stacks) {
  SideTexts sides;
  bool unwound = false;
  bool described = true;
  size_t side = 0;
  for (const StackId stack : {finding.key.first, finding.key.second}) {
    const std::vector<Frame> frames = stacks.frames(stack);
    for (size_t i = 0; i < frames.size(); ++i) {
      const Frame& frame = frames[i];
      if (!frame.unwound()) {
        if (!frame.library) sides[side] += fmt::format("{} {}\n", frame.function, frame.statement);
        continue;
      }
      unwound = true;
      described = described && (frame.library || !frame.file.empty());
      // Only debug information shows an inlined call.
      if (i + 1 == frames.size() || frames[i + 1].pc != frame.pc || frames[i + 1].module != frame.module)
        sides[side] += fmt::format("{}\n", bareNameOf(frame.function));
    }
    ++side;
  }
  if (!unwound) return {};
  const u64 hash = hashOfSides(finding.kind, sides);
  return described ? FunctionHashes{hash, ~hash} : FunctionHashes{~hash, hash};
}

}  // namespace npusan

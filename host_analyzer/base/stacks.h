// Source stacks, each stored once. Equal stacks have equal ids, whichever module or process they are from.
#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "recorder/dump/site_table.h"

namespace npusan {

struct Frame {
  std::string_view directory;  // that `file` is relative to
  std::string_view file;       // empty if only the pc is known
  std::string_view function;
  std::string_view text;
  u32 line = 0;
  u32 column = 0;
  bool library = false;
  u64 pc = 0;
  std::string_view statement;   // all of it, without comments and layout; empty before format 1.2
  std::string_view mappedFile;  // `file` under the build's -ffile-prefix-map, or empty if that is the same
  u32 roles = 0;
  std::string_view module;  // only of host code that another compiler built; `pc` is an offset into it

  bool unwound() const { return !module.empty(); }
  // A line of an interpreted language, which `module` names.
  bool scripted() const { return unwound() && pc == 0; }
  bool is(FrameRole role) const { return (roles & bitOf(role)) != 0; }
  auto operator<=>(const Frame&) const = default;
};

inline std::string_view fileNameOf(std::string_view path) { return path.substr(path.rfind('/') + 1); }

using StackId = u32;
constexpr StackId kNoStack = 0;

class Stacks {
 public:
  // Deeper frames are left out.
  static constexpr u32 kMaxDepth = 256;

  // Keeps its own copy of the frame's strings.
  StackId push(StackId callers, Frame frame);
  // The frames of `inner`, called from those of `outer`.
  StackId concatenate(StackId outer, StackId inner);

  const Frame& top(StackId stack) const { return nodes_[stack].frame; }
  StackId callersOf(StackId stack) const { return nodes_[stack].callers; }
  // Without the library frames at its top, unless it has no others.
  StackId userPart(StackId stack) const {
    return nodes_[stack].userPart == kNoStack ? stack : nodes_[stack].userPart;
  }
  // Whether it begins in an interpreted language.
  bool scripted(StackId stack) const { return nodes_[stack].scripted; }
  // Innermost first.
  std::vector<Frame> frames(StackId stack) const;

  // The user frame of `stack` at which it parts from `other`.
  const Frame& partingFrame(StackId stack, StackId other) const;

 private:
  struct Node {
    Frame frame;
    StackId callers = kNoStack;
    StackId userPart = kNoStack;
    u32 depth = 0;
    bool scripted = false;
  };

  std::vector<Node> nodes_{1};
  std::set<std::string, std::less<>> strings_;
  std::map<std::pair<StackId, Frame>, StackId> ids_;
  std::unordered_map<u64, StackId> concatenations_;
};

}  // namespace npusan

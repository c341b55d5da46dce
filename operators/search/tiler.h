// Asks the operator's host code about a sketch.
#pragma once

#include "operators/cases/sketch.h"
#include "operators/tiling/server.h"

namespace npusan::op {

// What a case may have that none before it had, from the most to the least.
enum class Novelty { Key, WideStride, Family, Path, Edge, None };

struct Trait {
  u64 hash;
  Novelty kind;
};

struct Trial {
  bool accepted() const { return answer.tiled.accepted; }
  bool failed() const { return answer.failure != Failure::None; }
  bool workspaceHasWrapped() const { return static_cast<i64>(answer.tiled.workspaceBytes) < 0; }
  u64 key() const { return answer.tiled.key; }

  Sketch sketch;
  Case concrete;  // has no tensors if the sketch comes to none
  Answer answer;
  u32 family = 0;
  std::vector<Trait> traits;  // these two if the search has come upon it
  Novelty novelty = Novelty::None;
  bool idle = false;  // every output is empty, so the vendor's aclnn call would neither tile nor launch
};

class Tiler {
 public:
  Tiler(const Signature& operatorSignature, TilingServer& server, u32 secondsForCall)
      : signature(operatorSignature), server_(server), secondsForCall_(secondsForCall) {}

  // A case of more than `mostBytes` is not accepted.
  Trial tile(const Sketch& sketch, u64 mostBytes = kMostSearchedBytes);
  u64 calls() const { return calls_; }
  // Why the last case was refused, as far as the host code has said.
  std::string reason() const;

  static constexpr u64 kMostSearchedBytes = u64{128} << 20U;
  static constexpr u64 kMostWorkspaceBytes = u64{16} << 30U;
  const Signature& signature;

 private:
  TilingServer& server_;
  u32 secondsForCall_;
  u64 calls_ = 0;
};

}  // namespace npusan::op

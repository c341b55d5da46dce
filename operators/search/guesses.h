// Finds sketches that an operator accepts, knowing only its definition. Names give the first ones, and the
// branches that its checks take lead to the others.
#pragma once

#include <functional>

#include "operators/cases/statement.h"
#include "operators/search/random.h"
#include "operators/search/tiler.h"

namespace npusan::op {

struct Guesses {
  std::vector<Trial> accepted;  // each with another rank, set of inputs or tiling key
  std::vector<Trial> failed;    // of the first guesses, those on which the host code fails
  Trial nearest;                // of the refused, the one that got furthest
};

// The first guess for a rank, with all optional inputs or with none.
Sketch sketchOfRank(const Statement& statement, const Signature& signature, u32 rank, bool withOptional);

// `words` are what a string attribute may be.
Guesses guessSketches(const Statement& statement, Tiler& tiler, const Words& words, Random& random,
                      const std::function<bool()>& hasTime);

// Which optional tensors it has.
std::vector<bool> presenceOf(const Sketch& sketch);
// Also sets the attributes that name the type of an output.
void setRow(Sketch& sketch, u32 row, const Statement& statement, const Signature& signature);
// Whether its tensors have the ranks that their formats name.
bool fitsFormats(const Sketch& sketch, const Signature& signature);

}  // namespace npusan::op

// Varies the sizes, rows and attributes of families, with tiling alone, and keeps the cases that are worth a
// launch.
#pragma once

#include <deque>
#include <set>
#include <unordered_map>

#include "operators/search/families.h"

namespace npusan::op {

// What a case has that none before it had, from the most to the least.
enum class Novelty { Key, Path, Edge, None };

class Explorer {
 public:
  // `take` gets each accepted case that is new, and each that the host code fails on.
  Explorer(const std::deque<Family>& families, Tiler& tiler, u32 cores, Random& random,
           std::function<void(Trial, Novelty)> take)
      : families_(families), tiler_(tiler), cores_(cores), random_(random), take_(std::move(take)) {}

  // Each family with each of its rows.
  void tilePlainCases();
  // One more case. With `everything`, it is taken even if it has nothing new.
  void step(bool everything);
  // It has reached new lines of the kernel.
  void favour(const Trial& trial) { parents_.push_back(trial); }

 private:
  Trial attempt(const Sketch& sketch, u32 family, bool everything);
  Novelty noveltyOf(const Trial& trial);
  bool improves(u64 feature, u64 elements);
  i64 edgeSize(const Trial& parent, u32 size);
  void bisect(Trial low, Trial high, u32 size);
  std::array<i64, 12> landmarks(const Trial& trial) const;

  const std::deque<Family>& families_;
  Tiler& tiler_;
  i64 cores_;
  Random& random_;
  std::function<void(Trial, Novelty)> take_;
  std::deque<Trial> parents_;
  std::unordered_map<u64, u64> smallest_;  // by feature: the elements of the smallest case with it
  std::set<u64> tried_;
};

// Sketches like this one with one size smaller, or with all of them so.
std::vector<Sketch> smallerSketches(const Sketch& sketch, const Statement& statement);

}  // namespace npusan::op

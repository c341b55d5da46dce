// Varies the sizes, rows and attributes of families, with tiling alone, and keeps the cases that are worth a
// launch.
#pragma once

#include <deque>
#include <set>
#include <unordered_map>

#include "operators/search/families.h"

namespace npusan::op {

class Explorer {
 public:
  // `take` gets each accepted case that is new, and each that the host code fails on.
  Explorer(const std::deque<Family>& families, Tiler& tiler, u32 cores, Random& random,
           std::function<void(Trial)> take)
      : families_(families), tiler_(tiler), cores_(cores), random_(random), take_(std::move(take)) {}

  // Each family with each of its rows.
  void tilePlainCases();
  // Forgets the cases that their families no longer allow, so that others can bring their traits. False if
  // there is none.
  bool forgetWrongGuesses();
  // One more case. With `everything`, it is taken even if it has nothing new.
  void step(bool everything);
  // It has something new, so cases near it are tried.
  void favour(const Trial& trial) { parents_[trial.key()].push_back(trial); }

 private:
  Trial attempt(const Sketch& sketch, u32 family, bool everything);
  std::vector<Trait> traitsOf(const Trial& trial) const;
  void changePaddings(Sketch& sketch);
  bool improves(u64 feature, u64 elements);
  i64 edgeSize(const Trial& parent, u32 size);
  void bisect(Trial low, Trial high, u32 size);
  std::array<i64, 12> landmarks(const Trial& trial) const;

  const std::deque<Family>& families_;
  Tiler& tiler_;
  i64 cores_;
  Random& random_;
  std::function<void(Trial)> take_;
  std::map<u64, std::deque<Trial>> parents_;  // by tiling key
  std::unordered_map<u64, u64> smallest_;     // by feature: the elements of the smallest case with it
  std::set<u64> tried_;
};

// Sketches like this one with one size smaller, or with all of them so.
std::vector<Sketch> smallerSketches(const Sketch& sketch, const Statement& statement);

}  // namespace npusan::op

#include "emulator/launch/core_pool.h"

#include <algorithm>

namespace npusan::model {

void CorePool::forgetClaims() {
  claims_.clear();
  for (auto* cores : {&cubes_, &vectors_}) {
    for (PhysicalCore& core : *cores) core.holder = nullptr;
  }
}

void CorePool::distribute() {
  for (CoreClaim* claim : claims_) claim->takeFreePlaces();
}

CoreClaim::CoreClaim(CorePool& pool, const Soc& soc, const LaunchShape& shape, LaunchNumber launch)
    : pool_(&pool),
      shape_(shape),
      launch_(launch),
      places_(soc.residentBlocks({LaunchShape::kMaxBlocks, shape.cubesPerBlock, shape.vectorsPerBlock})),
      wanted_(std::min(shape.blocks, places_)) {
  pool.claims_.push_back(this);
  takeFreePlaces();
}

CoreClaim::~CoreClaim() {
  std::erase(pool_->claims_, this);
  for (u32 place = 0; holdsAny() && place < places_; ++place) {
    if (anyHeldBy(place, this)) setHolder(place, nullptr);
  }
  pool_->distribute();
}

void CoreClaim::giveBack(u32 place) {
  setHolder(place, nullptr);
  pool_->distribute();
}

Fiber& CoreClaim::fiber(u32 place, u32 member) {
  std::unique_ptr<Fiber>& fiber = coreAt(place, member).fiber;
  if (!fiber) fiber = std::make_unique<Fiber>();
  return *fiber;
}

const CoreClaim* CoreClaim::rival() const {
  for (const CoreClaim* other : pool_->claims_) {
    if (other->waitsFor(*this)) return other;
  }
  for (const CoreClaim* other : pool_->claims_) {
    if (waitsFor(*other)) return other;
  }
  return nullptr;
}

CorePool::PhysicalCore& CoreClaim::coreAt(u32 place, u32 member) const {
  const bool cube = shape_.kindOf(member) == CoreKind::Cube;
  const u32 index = cube || shape_.groupSize() == 1 ? place : 2 * place + shape_.subBlockOf(member);
  std::vector<CorePool::PhysicalCore>& cores = cube ? pool_->cubes_ : pool_->vectors_;
  if (index >= cores.size()) cores.resize(index + 1);
  return cores[index];
}

bool CoreClaim::anyHeldBy(u32 place, const CoreClaim* holder) const {
  for (u32 member = 0; member < shape_.groupSize(); ++member) {
    if (coreAt(place, member).holder == holder) return true;
  }
  return false;
}

bool CoreClaim::isFree(u32 place) const {
  for (u32 member = 0; member < shape_.groupSize(); ++member) {
    if (coreAt(place, member).holder != nullptr) return false;
  }
  return true;
}

void CoreClaim::setHolder(u32 place, const CoreClaim* holder) {
  for (u32 member = 0; member < shape_.groupSize(); ++member) coreAt(place, member).holder = holder;
  holder != nullptr ? ++held_ : --held_;
}

void CoreClaim::takeFreePlaces() {
  for (u32 place = 0; wantsMore() && place < places_; ++place) {
    if (!isFree(place)) continue;
    setHolder(place, this);
    fresh_.push_back(place);
  }
}

bool CoreClaim::waitsFor(const CoreClaim& other) const {
  for (u32 place = 0; &other != this && wantsMore() && place < places_; ++place) {
    if (anyHeldBy(place, &other)) return true;
  }
  return false;
}

}  // namespace npusan::model

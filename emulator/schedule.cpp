#include "emulator/schedule.h"

#include <cstdlib>
#include <string_view>

namespace npusan::model {

Schedule Schedule::fromEnvironment() {
  constexpr std::string_view kSeed = "seed:";
  Schedule schedule;
  const char* text = std::getenv("NPUSAN_SCHEDULE");
  const std::string_view name = text != nullptr ? text : "";
  if (name == "late") schedule.kind_ = Kind::Late;
  if (name.starts_with(kSeed)) {
    schedule.kind_ = Kind::Seeded;
    schedule.state_ = std::strtoull(text + kSeed.size(), nullptr, 10);
  }
  return schedule;
}

// SplitMix64, whose state is one word, and whose numbers do not depend on the standard library.
u64 Schedule::draw(u64 bound) {
  u64 mixed = state_ += 0x9E3779B97F4A7C15;
  mixed = (mixed ^ mixed >> 30U) * 0xBF58476D1CE4E5B9;
  mixed = (mixed ^ mixed >> 27U) * 0x94D049BB133111EB;
  return (mixed ^ mixed >> 31U) % bound;
}

}  // namespace npusan::model

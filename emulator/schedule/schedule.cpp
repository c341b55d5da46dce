#include "emulator/schedule/schedule.h"

#include "recorder/dump/wire.h"

namespace npusan::model {
namespace {

// SplitMix64, whose state is one word, and whose numbers do not depend on the standard library.
constexpr u64 kGoldenGamma = 0x9E3779B97F4A7C15;
u64 mixed(u64 word) {
  word = (word ^ word >> 30U) * 0xBF58476D1CE4E5B9;
  word = (word ^ word >> 27U) * 0x94D049BB133111EB;
  return word ^ word >> 31U;
}

}  // namespace

Schedule::Schedule(const ScheduleName& name)
    : kind_(name.kind), state_(name.number), sites_(std::make_shared<Sites>(name)) {}

u64 Schedule::draw(u64 bound) { return mixed(state_ += kGoldenGamma) % bound; }

Schedule Schedule::forLaunch() {
  Schedule launch = *this;
  launch.salt_ = launch.state_ = draw(~u64{0});
  return launch;
}

// A race shows when one of its sides is slow and the other is not, so a seed holds whole sites: a
// quarter, a half or three quarters of them, or all.
bool Schedule::holds(const Site& site, u32 queue) const {
  if (!seeded()) return late() || site.onLateLine;
  return mixed(salt_ + (site.id << 8U | queue) * kGoldenGamma) % 4 <= salt_ % 4;
}

void Schedule::learnSites(u64 firstId, std::string_view encodedTable) {
  if (!defersInstructions()) return;
  SiteTable table;
  FieldReader(encodedTable).read(table);
  const std::vector<bool> onLine = sites_->name.sitesOnLine(table);
  sites_->byId.resize(firstId);
  for (size_t i = 0; i < onLine.size(); ++i)
    sites_->byId.push_back({firstId + i, table.entries[i].traits, onLine[i]});
}

}  // namespace npusan::model

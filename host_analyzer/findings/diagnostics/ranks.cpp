#include "host_analyzer/findings/diagnostics/ranks.h"

#include <fmt/ranges.h>
#include <span>

#include "host_analyzer/base/words.h"

namespace npusan::fault {
namespace {

std::string describeSizes(const CollectivePart& sender, const CollectivePart& receiver) {
  return fmt::format("{} on rank {} sends {} to rank {}, which expects {}", sender.call, sender.record.rank,
                     counted(sender.bytesTo(receiver), "byte"), receiver.record.rank,
                     receiver.bytesFrom(sender));
}

std::string describeDifference(Difference difference, const CollectivePart& a, const CollectivePart& b) {
  const Collective& x = a.record;
  const Collective& y = b.record;
  const auto contrast = [&](std::string_view what, auto ofA, auto ofB) {
    return fmt::format("{} on rank {} has {} {}, where {} on rank {} has {}", a.call, x.rank, what, ofA,
                       b.call, y.rank, ofB);
  };
  switch (difference) {
    case Difference::Call:
      return fmt::format("rank {} calls {} where rank {} calls {}", x.rank, a.call, y.rank, b.call);
    case Difference::Type: return contrast("type", nameOf(x.type), nameOf(y.type));
    case Difference::Operator: return contrast("operator", nameOf(x.reduce), nameOf(y.reduce));
    case Difference::Root: return contrast("root", x.partner, y.partner);
    case Difference::Count: return contrast("count", x.count, y.count);
    case Difference::BytesSent: return describeSizes(a, b);
    case Difference::BytesReceived: return describeSizes(b, a);
  }
  return {};
}

// Goes on from describeWait().
std::string whyItHangs(const HostWait& wait) {
  const Stuck& stuck = wait.record;
  if (wait.partner == HostWait::Partner::ComesTooLate)
    return ", which is recorded only after the host has waited for it";
  if (stuck.group == 0) return stuck.notify.turn == 0 ? "" : ", which nothing records";
  const char* ending = wait.ranks.size() == 1 ? "s" : "";
  return stuck.cause == StuckCause::Left ? fmt::format(", which end{} without the matching call", ending)
                                         : fmt::format(", which never make{} the matching call", ending);
}

}  // namespace

std::string describeRanks(const std::vector<u32>& ranks) {
  constexpr size_t kListed = 8;
  if (ranks.size() <= 1) return fmt::format("rank {}", fmt::join(ranks, ""));
  const std::span first(ranks.data(), std::min(ranks.size() - 1, kListed));
  return fmt::format("ranks {} and {}", fmt::join(first, ", "),
                     first.size() + 1 == ranks.size() ? std::to_string(ranks.back())
                                                      : fmt::format("{} more", ranks.size() - first.size()));
}

Finding describe(const CollectiveMismatch& fault) {
  const auto& [part, earlier] = std::tie(fault.part, fault.earlier);
  return {
      .kind = fault.kKind,
      .message = fmt::format("{} ({} {} of {})", describeDifference(fault.difference, part, earlier),
                             fault.pairwise ? "message" : "collective", part.record.sequence, fault.group),
      .sites = {hostSite("call", part.call, part.stack),
                hostSite("other rank's call", earlier.call, earlier.stack)},
      .fix =
          "make the same calls in the same order on every rank, with the same count, type, operator and "
          "root"};
}

std::string describeWait(const HostWait& wait) {
  const Stuck& stuck = wait.record;
  if (stuck.group != 0)
    return fmt::format("{} on rank {} of {} waits for {}", wait.call, stuck.rank, wait.group,
                       describeRanks(wait.ranks));
  return fmt::format(
      "{} on stream {} waits for {}", wait.call, stuck.stream,
      stuck.notify.turn == 0 ? "an event that is not recorded" : fmt::format("notify {}", stuck.notify.id));
}

Finding describe(const HostDeadlock& fault) {
  Finding finding{.kind = fault.kKind,
                  .fix = "give each wait its partner, and queue them in an order in which they can meet"};
  std::vector<std::string> texts;
  for (const HostWait& wait : fault.waits) {
    texts.push_back(describeWait(wait));
    finding.sites.push_back(hostSite("wait", wait.call, wait.stack));
  }
  const HostWait& first = fault.waits.front();
  finding.message = first.partner == HostWait::Partner::Unknown
                        ? fmt::format("these wait for each other: {}", fmt::join(texts, "; "))
                        : texts.front() + whyItHangs(first);
  return finding;
}

}  // namespace npusan::fault

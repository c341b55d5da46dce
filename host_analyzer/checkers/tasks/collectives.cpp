#include "host_analyzer/checkers/tasks/collectives.h"

#include <fmt/ranges.h>

#include "host_analyzer/checkers/pools.h"
#include "recorder/dump/wire.h"

namespace npusan {
namespace {

using Part = Collectives::Part;

template <class Value>
std::string contrast(std::string_view what, const Part& a, Value ofA, const Part& b, Value ofB) {
  return fmt::format("{} on rank {} has {} {}, where {} on rank {} has {}", a.call, a.record.rank, what, ofA,
                     b.call, b.record.rank, ofB);
}

std::string sizesOf(const Part& sender, const Part& receiver) {
  const auto bytes = [](const std::vector<u64>& sizes, u32 rank) {
    return rank < sizes.size() ? sizes[rank] : 0;
  };
  const u64 sent = bytes(sender.record.bytesTo, receiver.record.rank);
  const u64 expected = bytes(receiver.record.bytesFrom, sender.record.rank);
  if (sent == expected) return "";
  return fmt::format("{} on rank {} sends {} to rank {}, which expects {}", sender.call, sender.record.rank,
                     counted(sent, "byte"), receiver.record.rank, expected);
}

// Empty if they agree. Both make the same call, or are a send and its receive.
std::string disagreement(const Part& a, const Part& b, bool pairwise) {
  const Collective& x = a.record;
  const Collective& y = b.record;
  if (x.type != y.type) return contrast("type", a, nameOf(x.type), b, nameOf(y.type));
  if (x.reduce != y.reduce) return contrast("operator", a, nameOf(x.reduce), b, nameOf(y.reduce));
  if (!pairwise && x.partner != y.partner) return contrast("root", a, x.partner, b, y.partner);
  if (x.bytesTo.empty()) return x.count != y.count ? contrast("count", a, x.count, b, y.count) : "";
  const std::string outward = sizesOf(a, b);
  return !outward.empty() ? outward : sizesOf(b, a);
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

Collectives::Series Collectives::Series::of(CollectiveOp op, u32 rank, u32 partner) {
  if (op == CollectiveOp::Send) return {rank, partner};
  return op == CollectiveOp::Recv ? Series{partner, rank} : Series{};
}

void Collectives::join(const Communicator& communicator, std::string name, u32 process) {
  if (communicator.ranks > kMaxRanks || communicator.rank >= communicator.ranks)
    throw MalformedData("a communicator has too many ranks, or a rank outside it");
  Group& joined = groups_[communicator.group];
  if (joined.name.empty()) joined.name = name.empty() ? "a communicator" : std::move(name);
  joined.ranks = std::max(joined.ranks, communicator.ranks);
  if (!joined.members.try_emplace(communicator.rank, Party{process, communicator.device}).second)
    verdict_->noteGap(fmt::format("rank {} of {} is in the dumps twice", communicator.rank, joined.name));
}

Collectives::Group& Collectives::group(u64 identity) {
  const auto found = groups_.find(identity);
  if (found == groups_.end()) throw MalformedData("a collective belongs to no communicator");
  return found->second;
}

void Collectives::begin(const Collective& collective, StackId stack) {
  Group& own = group(collective.group);
  const auto member = own.members.find(collective.rank);
  if (member == own.members.end()) throw MalformedData("a collective comes from no rank of its communicator");
  const Series series = Series::of(collective.op, collective.rank, collective.partner);
  member->second.begun[series] = collective.sequence;
  if (own.outOfStep) return;

  std::vector<Part>& parts = own.open[{series, collective.sequence}];
  Part& part = parts.emplace_back(collective, std::string(collective.call), stack);
  part.record.call = {};
  // Where sizes are given for each pair, every pair has to agree; otherwise all agree with the first.
  const size_t compared = collective.bytesTo.empty() ? 1 : parts.size();
  for (const Part& earlier : std::span(parts).first(compared)) compare(own, part, earlier);
  if (parts.size() >= (series == Series{} ? own.ranks : 2)) own.open.erase({series, collective.sequence});
}

void Collectives::compare(Group& group, const Part& part, const Part& earlier) {
  const Collective& record = part.record;
  const bool pairwise = Series::of(record.op, record.rank, record.partner) != Series{};
  const bool sameCall = pairwise || record.op == earlier.record.op;
  const std::string cause = sameCall ? disagreement(part, earlier, pairwise)
                                     : fmt::format("rank {} calls {} where rank {} calls {}", record.rank,
                                                   part.call, earlier.record.rank, earlier.call);
  if (cause.empty()) return;
  group.outOfStep |= !sameCall;
  verdict_->add({Kind::CollectiveMismatch, part.stack, earlier.stack}, [&] {
    return Finding{.kind = Kind::CollectiveMismatch,
                   .message = fmt::format("{} ({} {} of {})", cause, pairwise ? "message" : "collective",
                                          record.sequence, group.name),
                   .sites = {hostSite("call", part.call, part.stack),
                             hostSite("other rank's call", earlier.call, earlier.stack)},
                   .fix =
                       "make the same calls in the same order on every rank, with the same count, type, "
                       "operator and root"};
  });
}

void Collectives::noteMissingRanks() const {
  std::vector<const Group*> partial;
  for (const auto& [identity, group] : groups_) {
    if (group.members.size() < group.ranks && !group.neverFormed) partial.push_back(&group);
  }
  // The identities are random, and the messages should not be.
  std::ranges::sort(partial, {},
                    [](const Group* group) { return std::pair(group->name, group->members.begin()->first); });
  for (const Group* group : partial) {
    std::vector<u32> missing;
    for (u32 rank = 0; rank < group->ranks; ++rank) {
      if (!group->members.contains(rank)) missing.push_back(rank);
    }
    const auto namesakes = std::ranges::equal_range(partial, group->name, {}, &Group::name);
    verdict_->noteGap(fmt::format(
        "the records of {} of {} are missing: {}", describeRanks(missing), group->name,
        namesakes.size() > 1 ? "the dumps come from different runs, and were not joined"
                             : "run every rank with --dump, and give all the dumps to npusan check"));
  }
}

}  // namespace npusan

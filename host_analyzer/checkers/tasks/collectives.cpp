#include "host_analyzer/checkers/tasks/collectives.h"

#include <fmt/format.h>

namespace npusan {
namespace {

// `pairwise` is for a send and its receive.
std::optional<fault::Difference> differenceOf(const Collectives::Part& a, const Collectives::Part& b,
                                              bool pairwise) {
  using enum fault::Difference;
  const Collective& x = a.record;
  const Collective& y = b.record;
  if (!pairwise && x.op != y.op) return Call;
  if (x.type != y.type) return Type;
  if (x.reduce != y.reduce) return Operator;
  if (!pairwise && x.partner != y.partner) return Root;
  if (x.bytesTo.empty()) return x.count != y.count ? std::optional(Count) : std::nullopt;
  if (a.bytesTo(b) != b.bytesFrom(a)) return BytesSent;
  return b.bytesTo(a) != a.bytesFrom(b) ? std::optional(BytesReceived) : std::nullopt;
}

}  // namespace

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
  const std::optional<fault::Difference> difference = differenceOf(part, earlier, pairwise);
  if (!difference) return;
  group.outOfStep |= difference == fault::Difference::Call;
  verdict_->add({Kind::CollectiveMismatch, part.stack, earlier.stack}, [&] {
    return describe(fault::CollectiveMismatch{*difference, part, earlier, group.name, pairwise});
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
    verdict_->noteMissingPeer(fmt::format(
        "the records of {} of {} are missing: {}", fault::describeRanks(missing), group->name,
        namesakes.size() > 1 ? "the dumps come from different runs, and were not joined"
                             : "run every rank with --dump, and give all the dumps to npusan check"));
  }
}

}  // namespace npusan

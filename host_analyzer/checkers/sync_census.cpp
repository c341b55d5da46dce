#include "host_analyzer/checkers/sync_census.h"

#include "host_analyzer/findings/diagnostics/flags.h"

namespace npusan {

bool isWrittenByUser(const Stacks& stacks, const Actor& actor) {
  const StackId user = stacks.userPart(actor.stack);
  const Frame* call = nullptr;
  for (StackId stack = actor.stack; stack != user; stack = stacks.callersOf(stack)) call = &stacks.top(stack);
  return call == nullptr || call->is(FrameRole::BareSync);
}

void SyncCensus::noteBarrier(const LaunchContext& context, const Actor& barrier) {
  const std::pair key(placeOf(barrier), placeOf(barrier));
  if (!isWrittenByUser(*stacks_, barrier)) insideLibrary_.insert(key.first);
  if (seen_.contains(key)) return;
  remember(key, context, {context.siteOf(barrier, "barrier")});
}

void SyncCensus::notePair(const LaunchContext& context, const Actor& set, const Actor& wait) {
  const std::pair key(placeOf(set), placeOf(wait));
  if (!isWrittenByUser(*stacks_, set) || !isWrittenByUser(*stacks_, wait))
    insideLibrary_.insert({key.first, key.second});
  if (seen_.contains(key)) return;
  remember(key, context, {context.siteOf(set, "set"), context.siteOf(wait, "wait")});
}

void SyncCensus::remember(const std::pair<Place, Place>& key, const LaunchContext& context,
                          std::vector<FindingSite> sites) {
  Finding& note = seen_.emplace(key, describe(fault::RedundantSync{std::move(sites)})).first->second;
  note.kernel = context.kernel;
}

// A set that also releases another wait cannot go with just one of them.
std::vector<SyncCensus::Candidate> SyncCensus::candidates() const {
  std::map<Place, int> uses;
  for (const auto& [key, note] : seen_) {
    for (const Place& place : std::set{key.first, key.second}) ++uses[place];
  }
  std::vector<Candidate> result;
  for (const auto& [key, note] : seen_) {
    Candidate candidate{{key.first, key.second}, note};
    const auto standsAlone = [&](const Place& place) {
      return uses[place] == 1 && !insideLibrary_.contains(place);
    };
    if (std::ranges::all_of(candidate.places, standsAlone)) result.push_back(std::move(candidate));
  }
  return result;
}

}  // namespace npusan

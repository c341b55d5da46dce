#include "host_analyzer/checkers/sync_census.h"

namespace npusan {

// A flag inside EnQue, say, is not the user's to remove.
bool SyncCensus::writtenByUser(const Actor& actor) const {
  const StackId user = stacks_->userPart(actor.stack);
  std::string_view call;
  for (StackId stack = actor.stack; stack != user; stack = stacks_->callersOf(stack))
    call = stacks_->top(stack).function;
  return call.empty() || call == "PipeBarrier" || call == "SetFlag" || call == "WaitFlag";
}

void SyncCensus::noteBarrier(const Scene& scene, const Actor& barrier) {
  const std::pair key(placeOf(barrier), placeOf(barrier));
  if (!writtenByUser(barrier)) insideLibrary_.insert(key.first);
  if (seen_.contains(key)) return;
  seen_.emplace(key,
                scene.finding(Kind::RedundantSync, "this barrier orders nothing that needs it in this run",
                              {scene.siteOf(barrier, "barrier")}));
}

void SyncCensus::notePair(const Scene& scene, const Actor& set, const Actor& wait) {
  const std::pair key(placeOf(set), placeOf(wait));
  if (!writtenByUser(set) || !writtenByUser(wait)) insideLibrary_.insert({key.first, key.second});
  if (seen_.contains(key)) return;
  seen_.emplace(key,
                scene.finding(Kind::RedundantSync, "this flag pair orders nothing that needs it in this run",
                              {scene.siteOf(set, "set"), scene.siteOf(wait, "wait")}));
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
    candidate.note.fix = "remove it, and check again before removing another";
    const auto standsAlone = [&](const Place& place) {
      return uses[place] == 1 && !insideLibrary_.contains(place);
    };
    if (std::ranges::all_of(candidate.places, standsAlone)) result.push_back(std::move(candidate));
  }
  return result;
}

}  // namespace npusan

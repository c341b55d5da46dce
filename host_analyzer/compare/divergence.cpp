#include "host_analyzer/compare/divergence.h"

#include <fmt/format.h>

#include <deque>
#include <set>

#include "host_analyzer/base/words.h"

namespace npusan::compare {
namespace {

// Communications are all that orders the operations of different tracks.
struct Moment {
  u64 communications = 0;
  u64 position = 0;

  auto operator<=>(const Moment&) const = default;
};

struct Seen {
  Moment moment;
  Sighting sighting;
};

// Whether the inputs matched, for each member and each of its turns.
using Channel = std::vector<std::pair<const Track*, std::vector<bool>>>;

struct Turn {
  const Channel* channel;
  u64 index;
  u32 members;
};

// A communication whose outputs differ though this member's inputs match. The other members decide.
struct Suspect {
  Moment moment;
  std::vector<Turn> turns;
};

// Why a suspect is not at fault.
struct Alibi {
  std::string reason;
  bool fromPeer;  // the difference is known to have begun on another track
};

struct TrackState {
  const Track* track;
  Moment now;
  std::optional<Seen> culprit;
  std::optional<Seen> module;
  std::optional<Seen> firstDifference;
  std::deque<Suspect> suspects;  // before the culprit
  std::string lastEqual;         // before the first difference
  bool excludedDiffers = false;
};

std::optional<Alibi> alibiOf(const Suspect& suspect) {
  std::optional<Alibi> alibi;
  for (const Turn& turn : suspect.turns) {
    u64 present = 0;
    for (const auto& [track, matched] : *turn.channel) {
      if (turn.index >= matched.size()) continue;
      if (!matched[turn.index]) {
        return Alibi{fmt::format("the inputs of another member differ ({})",
                                 track->place.empty() ? track->file : describe(track->place)),
                     true};
      }
      ++present;
    }
    if (present < turn.members) {
      alibi = {
          "its inputs match here and its outputs differ, but not every member of it is in the data, so the "
          "difference may come from another rank",
          false};
    }
  }
  return alibi;
}

std::string reasonFor(const Operation& operation, bool afterExcluded) {
  if (!operation.unpaired.empty()) return operation.unpaired;
  if (!operation.has(Role::input, Match::different))
    return "its outputs differ, but its inputs are not known to match";
  return afterExcluded
             ? "its inputs differ, after an excluded operation that differs"
             : "its inputs differ, so the cause is in something that was not recorded before it, or "
               "in another rank, stream or thread";
}

class Search {
 public:
  Search(Survey& survey, const std::vector<std::string>& excluded)
      : survey_(&survey), excluded_(&excluded), unusedPrefixes_(excluded.begin(), excluded.end()) {}

  // False once there is no need to go on.
  bool examine(const Round& round) {
    channels_.clear();
    ranks_ = round.ranks;
    std::vector<TrackState> states;
    for (const std::unique_ptr<Track>& track : round.tracks) {
      TrackState& state = states.emplace_back(track.get());
      survey_->attempt(track->file, [&] {
        track->read(*survey_, [&](const Operation& operation) { follow(state, operation); });
      });
    }
    if (survey_->refused()) return false;
    conclude(states);
    return result_.culprits.empty();
  }

  Divergence finish() {
    for (const std::string& prefix : unusedPrefixes_)
      survey_->note(fmt::format("--exclude-api {} matches no operation that was compared", prefix));
    if (result_.compared == 0 && result_.excluded > 0)
      survey_->noteGap("--exclude-api excludes every operation, so nothing was compared");
    if (unknown_ > 0) {
      survey_->noteGap(
          fmt::format("one run lacks a checksum that the other has, in {}", counted(unknown_, "operation")));
    }
    if (unrecorded_ > 0) {
      survey_->note(fmt::format("some operands have no checksum in either run, in {}",
                                counted(unrecorded_, "operation")));
    }
    return std::move(result_);
  }

 private:
  bool isExcluded(const Operation& operation) {
    bool found = false;
    for (const std::string& prefix : *excluded_) {
      if (!operation.name.starts_with(prefix)) continue;
      unusedPrefixes_.erase(prefix);
      found = true;
    }
    return found;
  }

  std::vector<Turn> takeTurns(const Track* track, const Operation& operation, bool inputsMatch) {
    std::vector<Turn> turns;
    for (const Exchange& exchange : operation.exchanges) {
      Channel& channel = channels_[exchange.channel];
      if (channel.empty() || channel.back().first != track) channel.emplace_back(track, 0);
      std::vector<bool>& matched = channel.back().second;
      turns.push_back(
          {&channel, matched.size(), exchange.members == Exchange::kEveryRank ? ranks_ : exchange.members});
      matched.push_back(inputsMatch);
    }
    return turns;
  }

  void follow(TrackState& state, const Operation& operation) {
    const bool inputsMatch = operation.unpaired.empty() && !operation.has(Role::input, Match::different) &&
                             !operation.has(Role::input, Match::unknown);
    std::vector<Turn> turns = takeTurns(state.track, operation, inputsMatch);
    const Moment moment = state.now;
    state.now = {moment.communications + (turns.empty() ? 0 : 1), moment.position + 1};
    if (isExcluded(operation)) {
      ++result_.excluded;
      state.excludedDiffers |= operation.differs();
      return;
    }
    ++result_.compared;
    unknown_ += std::ranges::count(operation.operands, Match::unknown, &Operand::match) > 0 ? 1 : 0;
    unrecorded_ += std::ranges::count(operation.operands, Match::unrecorded, &Operand::match) > 0 ? 1 : 0;
    if (!operation.differs()) {
      if (!state.firstDifference) state.lastEqual = operation.name;
      return;
    }

    // A module may owe its outputs to an excluded operation or a communication inside it.
    const bool explained = operation.module && (state.excludedDiffers || !state.suspects.empty());
    if (inputsMatch && explained) return;
    ++result_.differing;
    if (!state.firstDifference) {
      state.firstDifference = {
          moment, {state.track, operation, inputsMatch ? "" : reasonFor(operation, state.excludedDiffers)}};
    }
    if (!inputsMatch || state.culprit) return;
    if (!turns.empty()) {
      state.suspects.push_back({moment, std::move(turns)});
    } else if (std::optional<Seen>& first = operation.module ? state.module : state.culprit; !first) {
      first = {moment, {state.track, operation}};
    }
  }

  // Suspects can be many, so their operands are not kept.
  static Seen recall(const TrackState& state, Moment moment) {
    if (state.firstDifference->moment == moment) return *state.firstDifference;
    Seen seen{moment, {state.track}};
    Survey again;
    u64 position = 0;
    state.track->read(again, [&](const Operation& operation) {
      if (position++ == moment.position) seen.sighting.operation = operation;
    });
    return seen;
  }

  // A module is at fault only if nothing smaller is.
  static std::optional<Seen> culpritOf(const TrackState& state) {
    for (const Suspect& suspect : state.suspects) {
      if (!alibiOf(suspect)) return recall(state, suspect.moment);
    }
    return state.culprit ? state.culprit : state.module;
  }

  void conclude(std::vector<TrackState>& states) {
    // Modules come last among the culprits, and differences that came from a peer among the others.
    std::multimap<std::pair<bool, Moment>, Sighting> culprits;
    std::multimap<std::pair<bool, Moment>, const TrackState*> others;
    for (TrackState& state : states) {
      if (!state.firstDifference) continue;
      Seen& first = *state.firstDifference;
      const std::optional<Seen> culprit = culpritOf(state);
      if (culprit)
        culprits.emplace(std::pair(culprit->sighting.operation.module, culprit->moment), culprit->sighting);
      if (culprit && culprit->moment == first.moment) continue;
      const bool suspected = !state.suspects.empty() && state.suspects.front().moment == first.moment;
      const std::optional<Alibi> alibi = suspected ? alibiOf(state.suspects.front()) : std::nullopt;
      if (alibi) first.sighting.reason = alibi->reason;
      if (first.sighting.reason.empty())
        first.sighting.reason = "its inputs match and its outputs differ, and it is a module";
      others.emplace(std::pair(alibi && alibi->fromPeer, first.moment), &state);
    }
    if (!others.empty() && !result_.firstDifference) {
      const auto& [order, state] = *others.begin();
      if (culprits.empty() || order < std::pair(false, culprits.begin()->first.second)) {
        result_.firstDifference = state->firstDifference->sighting;
        result_.lastEqual = state->lastEqual;
      }
    }
    for (auto& [order, culprit] : culprits) result_.culprits.push_back(std::move(culprit));
  }

  Survey* survey_;
  const std::vector<std::string>* excluded_;
  std::set<std::string> unusedPrefixes_;
  std::map<std::string, Channel> channels_;
  u32 ranks_ = 0;
  u64 unknown_ = 0;
  u64 unrecorded_ = 0;
  Divergence result_;
};

}  // namespace

Divergence findDivergence(Runs& runs, const std::vector<std::string>& excluded) {
  Search search(runs.survey, excluded);
  for (const Round& round : runs.rounds) {
    if (!search.examine(round)) break;
  }
  Divergence divergence = search.finish();
  const auto locate = [&runs](Sighting& sighting) {
    sighting.context = sighting.track->contextOf(sighting.operation, runs.survey);
  };
  // Ranks mostly run the same code, so one context serves for each name.
  std::set<std::string> names;
  for (Sighting& culprit : divergence.culprits) {
    if (names.insert(culprit.operation.name).second) locate(culprit);
  }
  if (divergence.culprits.empty() && divergence.firstDifference) locate(*divergence.firstDifference);
  return divergence;
}

}  // namespace npusan::compare

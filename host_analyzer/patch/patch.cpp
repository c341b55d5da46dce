#include "host_analyzer/patch/patch.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "host_analyzer/base/files.h"
#include "host_analyzer/base/words.h"
#include "host_analyzer/findings/own_lines.h"
#include "host_analyzer/patch/sources.h"

namespace npusan {
namespace {

constexpr size_t kMostInsertionsOfRace = 16;
// Trials stop when both are past.
constexpr u64 kTrialsGranted = 8;
constexpr u64 kRecordsGranted = 200'000'000;

// Why a cure is not taken. Empty if it is.
using Objection = std::string;

std::set<FindingKey> keysOfRace(const Finding& race) {
  std::set<FindingKey> keys{race.key};
  for (const Finding& folded : race.folded) keys.insert(folded.key);
  return keys;
}

// The frames of the second access before which a cure could go, the best first. That is where the stacks
// part: further in, it would run for the helper's other calls too, and further out it may not come after the
// first.
std::vector<StackId> placesFor(const MissingSync& missing, const Stacks& stacks) {
  const Frame& parting = stacks.partingFrame(missing.second, missing.first);
  std::vector<StackId> inner;
  std::vector<StackId> outer;
  bool parted = false;
  for (StackId frame = missing.second; frame != kNoStack; frame = stacks.callersOf(frame)) {
    const Frame& top = stacks.top(frame);
    // A helper in another file has no part in the fault.
    if (!isLibraryCode(top) && (parted || top.file == parting.file))
      (parted ? outer : inner).push_back(frame);
    parted |= &top == &parting;
  }
  // The calls in one macro share a place, so their stacks part only inside the functions that they call.
  if (std::ranges::count(stacks.frames(missing.first), parting.function, &Frame::function) == 0) return outer;
  std::ranges::reverse(inner);
  // Other programs may include that header too.
  inner.insert(parting.is(FrameRole::Imported) ? inner.begin() : inner.end(), outer.begin(), outer.end());
  return inner;
}

// In a mixed kernel the other kind of core may pass the same place, and lacks those pipes.
void keepToOneKind(std::vector<std::string>& code, CoreKind kind) {
  const bool cube = kind == CoreKind::Cube;
  const bool isAscendC = code.front().find('<') != std::string::npos;
  if (isAscendC) {
    code = {fmt::format("if ASCEND_IS_{} {{ {} }}", cube ? "AIC" : "AIV", fmt::join(code, " "))};
  } else {
    code.insert(code.begin(), cube ? "#ifdef __DAV_CUBE__" : "#ifdef __DAV_VEC__");
    code.emplace_back("#endif");
  }
}

class Patcher {
 public:
  Patcher(Stacks& stacks, const RecordedRun& run, const SourceTree& tree)
      : stacks_(&stacks),
        run_(&run),
        unpatched_(tryOnRecords(run, {}, {}, stacks)),
        current_(unpatched_),
        files_(tree, stacks, unpatched_->sources) {}

  u64 records() const { return unpatched_->verdict.records; }

  void cure(const std::vector<Finding*>& races) {
    std::map<Finding*, std::pair<size_t, size_t>> curedBy;  // a range of the insertions
    for (Finding* race : races) {
      if (curedBy.contains(race)) continue;
      const size_t before = insertions_.size();
      if (const Objection objection = cure(*race); !objection.empty()) {
        race->patchNote = "none, because " + objection;
        continue;
      }
      for (Finding* each : races) {
        if (isOpen(*each, *unpatched_) && !isOpen(*each, *current_))
          curedBy.try_emplace(each, before, insertions_.size());
      }
    }
    for (const auto& [race, range] : curedBy) {
      race->edits = editsOf(range.first, range.second, false);
      std::vector<std::string> steps;
      for (size_t i = range.first; i < range.second; ++i)
        steps.push_back(
            fmt::format("`{}` before {}", fmt::join(spelt_[i].code, " "), lineOf(spelt_[i].place)));
      race->patchNote = fmt::format("adds {}{}", fmt::join(steps, ", and "),
                                    race->causes.betweenCores ? "; the race between cores remains" : "");
    }
  }

  std::vector<EditedFile> patch() { return editsOf(0, insertions_.size(), true); }

 private:
  struct Spelt {
    Frame place;
    std::vector<std::string> code;
  };

  static bool isOpen(const Finding& race, const CureTrial& trial) {
    return std::ranges::any_of(keysOfRace(race), [&trial](const FindingKey& key) {
      const auto known = trial.verdict.keys().find(key);
      return known != trial.verdict.keys().end() && trial.verdict.findings[known->second].causes.insideCore();
    });
  }

  // All of it or nothing. An access that is ordered no longer hides the races behind it, so those join in.
  Objection cure(const Finding& race) {
    if (!isOpen(race, *unpatched_)) return "the race does not show when the records are read again";
    const std::set<FindingKey> keys = keysOfRace(race);
    const std::shared_ptr<const CureTrial> start = current_;
    const size_t kept = insertions_.size();
    Objection objection;
    while (objection.empty()) {
      const Finding* next = nullptr;
      for (const Finding& left : current_->verdict.findings) {
        if (!left.causes.insideCore() || (!keys.contains(left.key) && start->verdict.has(left.key))) continue;
        if (next == nullptr || (next->causes.own.empty() && !left.causes.own.empty())) next = &left;
      }
      if (next == nullptr) return {};
      objection = insertions_.size() - kept < kMostInsertionsOfRace
                      ? order(*next)
                      : fmt::format("{} flags and barriers are not enough", kMostInsertionsOfRace);
    }
    current_ = start;
    insertions_.resize(kept);
    spelt_.resize(kept);
    return objection;
  }

  // A flag pair holds up one pipe and a barrier all, so that comes last.
  Objection order(const Finding& race) {
    const MissingSync missing = *(race.causes.own.empty() ? race.causes.inherited : race.causes.own).begin();
    const std::vector<StackId> places = placesFor(missing, *stacks_);
    if (places.empty()) return "both accesses are in a library's code";
    Objection first;
    for (const bool byFlag : {true, false}) {
      for (const StackId place : places) {
        const Frame frame = stacks_->top(place);
        const EditableFile& file = files_.fileOf(frame);
        if (!file.source) return first.empty() ? file.refusal : first;
        Sync sync = missing.sync;
        if (byFlag) sync.eventId = freeEventId(race.kernel, sync, *file.source);
        if (byFlag && !sync.eventId) continue;
        const Objection objection = tryBefore(place, sync, missing, race.key);
        if (objection.empty()) return {};
        if (first.empty()) first = objection;
      }
    }
    return first;
  }

  // Code that has not run may use one too. A kernel that counts its ids goes upwards for larger inputs, so on
  // a route that it uses the search goes downwards.
  std::optional<int> freeEventId(const std::string& kernel, Sync sync, const SourceFile& source) const {
    std::vector<int> free;
    bool routeIsUsed = false;
    for (int id = 0; id < kUserEventIds && sync.from != sync.to; ++id) {
      const auto spelt = [&](fmt::format_string<std::string_view, std::string_view, int&> form) {
        return source.layout().spells(fmt::format(form, nameOf(sync.from), nameOf(sync.to), id));
      };
      const bool ran = unpatched_->flagsOfKernels.contains({kernel, sync.from, sync.to, id});
      routeIsUsed |= ran;
      if (!ran && !spelt("PIPE_{},PIPE_{},EVENT_ID{}") && !spelt("::{}_{}>(EVENT_ID{}")) free.push_back(id);
    }
    if (free.empty()) return std::nullopt;
    return routeIsUsed ? free.back() : free.front();
  }

  Objection tryBefore(StackId place, const Sync& sync, const MissingSync& missing, FindingKey key) {
    const Frame frame = stacks_->top(place);
    const Statement* statement = files_.statementAt(frame);
    if (statement == nullptr) return fmt::format("no statement begins at {}", lineOf(frame));
    if (!statement->obstacle.empty()) return fmt::format("{} {}", lineOf(frame), statement->obstacle);
    if (!run_->goOn()) return "npusan was interrupted";
    if (++trials_ > kTrialsGranted && trials_ * unpatched_->verdict.records > kRecordsGranted)
      return "the run is too long to try more cures: apply these, and run it again";

    std::vector<Insertion> insertions = insertions_;
    insertions.push_back({statement, sync, onlyRepeatsWhole(place, missing.second)});
    std::shared_ptr<const CureTrial> trial =
        tryOnRecords(*run_, insertions, std::bind_front(&EditableFiles::statementAt, &files_), *stacks_);
    std::vector<std::string> code =
        codeInStyleOf(*files_.fileOf(frame).source, *statement, sync, missing.inLibraryTerms);
    const bool namesPipes = !sync.streams && (sync.eventId || sync.pipeOfBarrier() != Pipe::ALL);
    if (namesPipes && trial->kinds.size() == 1) keepToOneKind(code, *trial->kinds.begin());
    if (const Objection harm = harmIn(*trial, missing, key); !harm.empty())
      return fmt::format("`{}` before {} {}", fmt::join(code, " "), lineOf(frame), harm);
    for (const StackId caller : trial->callers) {
      if (!racesUnder(caller, frame))
        return fmt::format("the cure would go into {} at {}, which is right for its call at {}",
                           frame.function, lineOf(frame), lineOf(stacks_->top(caller)));
    }
    insertions_ = std::move(insertions);
    spelt_.push_back({frame, std::move(code)});
    current_ = std::move(trial);
    return {};
  }

  Objection harmIn(const CureTrial& trial, const MissingSync& missing, const FindingKey& key) const {
    const Verdict& before = current_->verdict;
    for (const Finding& finding : trial.verdict.findings) {
      const RaceCauses& causes = finding.causes;
      if (!before.has(finding.key) && (!causes.insideCore() || causes.betweenCores))
        return fmt::format("would bring a new {}: {}", infoOf(finding.kind).name, finding.message);
    }
    for (const std::string& gap : trial.verdict.gaps) {
      if (std::ranges::count(before.gaps, gap) == 0) return "would leave the check incomplete: " + gap;
    }
    const bool remains = std::ranges::any_of(trial.verdict.findings, [&](const Finding& finding) {
      return finding.key == key &&
             (finding.causes.own.contains(missing) || finding.causes.inherited.contains(missing));
    });
    return remains ? "would not come between the two accesses" : "";
  }

  // Whether the statement can run several times in a row, and has no loop inside that would look the same.
  bool onlyRepeatsWhole(StackId place, StackId access) {
    const auto inLoop = [this](StackId frame) {
      const Statement* statement = files_.statementAt(stacks_->top(frame));
      return statement != nullptr && statement->inLoop;
    };
    for (StackId callee = kNoStack, frame = access;;
         callee = std::exchange(frame, stacks_->callersOf(frame))) {
      if (isMacroCall(stacks_->top(frame), stacks_->top(callee))) return false;
      if (frame == place) break;
      if (inLoop(frame)) return false;
    }
    while (place != kNoStack && !inLoop(place)) place = stacks_->callersOf(place);
    return place != kNoStack;
  }

  // PTO's functions are in capitals too, but have frames of their own.
  static bool isMacroCall(const Frame& frame, const Frame& callee) {
    if (isLibraryCode(frame) || frame.column == 0 || frame.column > frame.text.size()) return false;
    std::string_view name = frame.text.substr(frame.column - 1);
    name = name.substr(0, name.find_first_of("(<"));
    return name != callee.function &&
           std::ranges::none_of(name, [](u8 letter) { return std::islower(letter) != 0; });
  }

  // Whether any race has an access in this call of the frame's function.
  bool racesUnder(StackId caller, const Frame& inside) const {
    for (const Verdict* verdict : {&unpatched_->verdict, &current_->verdict}) {
      for (const Finding& race : verdict->findings) {
        if (!race.causes.insideCore()) continue;
        for (StackId frame : {race.key.first, race.key.second}) {
          while (frame != kNoStack && stacks_->callersOf(frame) != caller) frame = stacks_->callersOf(frame);
          if (frame != kNoStack && stacks_->top(frame).function == inside.function) return true;
        }
      }
    }
    return false;
  }

  std::vector<EditedFile> editsOf(size_t begin, size_t end, bool forDiff) {
    std::map<std::string, std::map<const Statement*, std::vector<std::string>>> code;
    std::map<std::string, const EditableFile*> files;
    for (size_t i = begin; i < end; ++i) {
      const EditableFile& file = files_.fileOf(spelt_[i].place);
      files[file.path] = &file;
      std::ranges::copy(spelt_[i].code, std::back_inserter(code[file.path][insertions_[i].before]));
    }
    std::vector<EditedFile> edited;
    for (const auto& [path, file] : files) {
      EditedFile& result =
          edited.emplace_back(forDiff ? path : file->link, forDiff ? file->source->bytes() : "");
      for (const auto& [statement, lines] : code.at(path)) {
        for (const SourceEdit& edit : file->source->insertBefore(*statement, lines))
          result.edits.insert(std::ranges::upper_bound(result.edits, edit.offset, {}, &SourceEdit::offset),
                              edit);
      }
    }
    return edited;
  }

  Stacks* stacks_;
  const RecordedRun* run_;
  std::shared_ptr<const CureTrial> unpatched_;
  std::shared_ptr<const CureTrial> current_;  // with the insertions
  EditableFiles files_;
  std::vector<Insertion> insertions_;
  std::vector<Spelt> spelt_;  // for each of those
  u64 trials_ = 0;
};

}  // namespace

void planPatch(Verdict& verdict, const RecordedRun& run, const SourceTree& tree, bool explain) {
  const bool readable = std::ranges::all_of(run.dumps, isRegularFile);
  std::vector<Finding*> races;
  for (Finding& finding : verdict.findings) {
    if (finding.kind != Kind::Race) continue;
    finding.patchNote = finding.causes.insideCore()
                            ? "none, because the records come from a pipe, and cannot be read again"
                            : "none, because only a race between the pipes of one core gets one";
    if (readable && finding.causes.insideCore()) races.push_back(&finding);
  }
  if (!races.empty()) {
    Patcher patcher(verdict.stacks, run, tree);
    // A cure that was tried on a part of the run may harm the rest.
    if (patcher.records() >= run.records) {
      patcher.cure(races);
    } else {
      for (Finding* race : races)
        race->patchNote = "none, because only a part of the records could be read again";
    }
    verdict.patch = patcher.patch();
  }
  if (!explain) {
    for (Finding& finding : verdict.findings) finding.patchNote.clear();
  } else if (std::ranges::any_of(verdict.patch,
                                 [](const EditedFile& file) { return file.path.starts_with("../"); })) {
    verdict.noteRemark("the patch names files outside this folder, so it needs `git apply --unsafe-paths`");
  }
}

}  // namespace npusan

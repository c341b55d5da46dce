#include "operators/sweep/evidence.h"

#include "operators/search/explorer.h"

namespace npusan::op {
namespace {

constexpr u32 kMostBlocks = 65535;
constexpr size_t kMostSmallerCases = 32;
// More than that is the start of its process.
constexpr double kMostSecondsPerElement = 1e-4;

std::string messageFor(const Trial& trial) {
  switch (trial.answer.failure) {
    case Failure::DivisionByZero: return "the host code divides by zero";
    case Failure::Crash: return "the host code crashes";
    case Failure::Abort: return "the host code aborts, or throws an exception";
    case Failure::Endless: return "the host code does not return";
    case Failure::Exit: return "the host code ends the process";
    default: break;
  }
  const u32 blocks = trial.answer.tiled.blocks;
  if (blocks == 0) return "tiling accepts the case, and asks for no blocks";
  if (blocks > kMostBlocks) return fmt::format("tiling asks for more than {} blocks", kMostBlocks);
  if (trial.workspaceHasWrapped()) return "tiling asks for a workspace whose size is below zero";
  return fmt::format("tiling gives the key {}, which the kernel does not have", trial.key());
}

}  // namespace

bool cannotLaunch(const Trial& trial, Subject& subject) {
  const u32 blocks = trial.answer.tiled.blocks;
  return blocks == 0 || blocks > kMostBlocks || trial.workspaceHasWrapped() ||
         subject.kernels.lacks(subject.choiceOf(trial));
}

size_t Evidence::Example::axes() const {
  size_t count = 0;
  for (const std::vector<Shape>& shapes : trial.concrete.tensors) {
    for (const Shape& shape : shapes) count += shape.size();
  }
  return count;
}

void Evidence::add(const TrialRun& run, bool doubted) {
  const double seconds =
      std::min(run.seconds, kMostSecondsPerElement * static_cast<double>(run.trial.concrete.elements() + 1));
  std::vector<Doubt> doubts;
  // The other findings of a run may follow from an overrun.
  bool overrunIsDoubted = false;
  for (const Sighting& sighting : run.sightings) {
    const bool inDoubt = doubts.emplace_back(doubtAbout(run.trial, &sighting, subject_)).reasons > 0;
    overrunIsDoubted |= inDoubt && sighting.isError && sighting.kind == "out-of-bounds";
  }
  for (const auto& [sighting, doubt] : llvm::zip(run.sightings, doubts)) {
    Example example{run.trial, std::move(doubt), sighting.isError, run.stopped, seconds};
    if (overrunIsDoubted && !example.doubt.assumptions.empty()) ++example.doubt.reasons;
    if (doubted) {
      example.shrunk = true;
      ++example.doubt.reasons;
      if (!llvm::is_contained(example.doubt.assumptions, kMeantCase))
        example.doubt.assumptions.emplace_back(kMeantCase);
    }
    const auto [known, added] = findings_.try_emplace(sighting.fingerprint, example);
    if (example.rank() < known->second.rank()) known->second = example;
  }
}

// The symbolizer prints a function and a place for each frame.
const std::vector<SourcePlace>& Evidence::placesOf(const std::vector<u64>& stack) {
  const auto [known, added] = places_.try_emplace(stack);
  if (!added) return known->second;
  Words command = {fs::path(NPUSAN_CLANG).replace_filename("llvm-symbolizer"),
                   "--obj=" + subject_.host.server->library().native()};
  for (const u64 offset : stack) command.push_back(fmt::format("{:#x}", offset));
  const Words lines = stack.empty() ? Words() : partsOf(Jobs(1).run(command).output, '\n');
  for (size_t next = 0; next + 1 < lines.size(); next += 2) {
    const auto [line, column] = StringRef(lines[next + 1]).rsplit(':');
    const fs::path file = fs::path(line.rsplit(':').first.str()).lexically_normal();
    if (!file.native().starts_with(subject_.root.native())) continue;
    const StringRef function = StringRef(lines[next]).split('(').first;
    SourcePlace place = placeAt(file, std::atoi(line.rsplit(':').second.str().c_str()),
                                function.substr(function.find_last_of(": ") + 1).str());
    column.getAsInteger(10, place.column);
    known->second.push_back(place);
  }
  if (known->second.empty())
    known->second.push_back(placeOfOperator(subject_.signature.definition, subject_.host));
  return known->second;
}

void Evidence::addHostFault(const Trial& trial, bool doubted) {
  const std::vector<SourcePlace>& stack = placesOf(trial.answer.stack);
  if (trial.answer.failure == Failure::MissingCode) {
    missingCode_.insert(fmt::format("{}:{}", stack[0].file, stack[0].line));
    return;
  }
  const std::string message = messageFor(trial);
  // A timer stops a loop anywhere in it.
  const u32 line = trial.answer.failure == Failure::Endless ? 0 : stack[0].line;
  HostFault& fault = hostFaults_[fmt::format("{} {}:{}", message, line == 0 ? "" : stack[0].file, line)];
  if (fault.count++ == 0) fault = {message, stack, 1};
  Example example{trial, doubtAbout(trial, nullptr, subject_)};
  example.shrunk = doubted;
  if (doubted) ++example.doubt.reasons;
  const auto [known, added] = fault.byFamily.try_emplace(trial.family, example);
  if (example.rank() < known->second.rank()) known->second = example;
}

// The smallest first.
std::vector<Trial> Evidence::untriedSmallerCases(const Trial& larger) {
  const Family& family = subject_.families[larger.family];
  std::vector<Sketch> sketches = smallerSketches(larger.sketch, *family.statement);
  for (const auto& [place, value] : llvm::enumerate(family.plain.sketch.attributes)) {
    if (value != larger.sketch.attributes[place])
      sketches.emplace_back(larger.sketch).attributes[place] = value;
  }
  std::vector<Trial> smaller;
  for (const Sketch& sketch : sketches) {
    Trial trial = subject_.tiler.tile(sketch);
    trial.family = larger.family;
    if (trial.accepted() && !trial.idle && subject_.kernelOf(trial) != nullptr &&
        !cannotLaunch(trial, subject_) && trial.concrete.elements() <= larger.concrete.elements() &&
        !triedSmaller_.contains(subject_.shapesOf(trial.concrete)))
      smaller.push_back(std::move(trial));
  }
  std::ranges::sort(smaller, {}, [](const Trial& trial) { return trial.concrete.elements(); });
  return smaller;
}

// A process takes longer to start than many small cases to run, so several findings share one.
std::vector<Trial> Evidence::nextSmallerCases(double seconds) {
  std::vector<Example*> examples;
  for (auto& [fingerprint, example] : findings_) {
    if (!example.shrunk) examples.push_back(&example);
  }
  std::ranges::sort(examples, {}, &Example::rank);
  std::vector<Trial> cases;
  for (Example* example : examples) {
    if (seconds <= 0 || cases.size() >= kMostSmallerCases) break;
    std::vector<Trial> smaller = untriedSmallerCases(example->trial);
    const size_t count = std::clamp<double>(seconds / example->seconds, 1, kMostSmallerCases);
    example->shrunk = smaller.size() <= count;
    for (Trial& trial : llvm::MutableArrayRef(smaller).take_front(count)) {
      seconds -= example->seconds;
      if (triedSmaller_.insert(subject_.shapesOf(trial.concrete)).second) cases.push_back(std::move(trial));
    }
  }
  return cases;
}

void Evidence::shrinkHostFaults() {
  for (auto& [place, fault] : hostFaults_) {
    for (auto& [family, example] : fault.byFamily) {
      // Each try at an endless loop takes seconds.
      while (example.trial.answer.failure != Failure::Endless && !std::exchange(example.shrunk, true)) {
        for (const Sketch& sketch :
             smallerSketches(Sketch(example.trial.sketch), *subject_.families[family].statement)) {
          Trial trial = subject_.tiler.tile(sketch);
          trial.family = family;
          if (trial.answer.failure == example.trial.answer.failure &&
              trial.answer.stack == example.trial.answer.stack &&
              (trial.failed() || (trial.accepted() && !trial.idle && cannotLaunch(trial, subject_))))
            addHostFault(trial);
        }
      }
    }
  }
}

Witness Evidence::witnessOf(const std::string& fingerprint, const Example& example) const {
  const Case& concrete = example.trial.concrete;
  return {fingerprint, subject_.shapesOf(concrete), subject_.commandFor(concrete),
          llvm::join(example.doubt.assumptions, "; "), example.doubt.reasons > 0};
}

void Evidence::report(OperatorResult& result, std::vector<std::pair<u64, Launch>>& launches) {
  const std::string& type = subject_.signature.definition.type;
  for (const auto& [fingerprint, example] : findings_) {
    result.witnesses.push_back(witnessOf(fingerprint, example));
    launches.emplace_back(example.trial.concrete.elements(), subject_.launchOf(example.trial));
  }
  for (auto& [place, fault] : hostFaults_)
    std::erase_if(fault.byFamily,
                  [this](const auto& entry) { return subject_.families[entry.first].discarded; });
  shrinkHostFaults();
  for (const auto& [place, fault] : hostFaults_) {
    const auto best =
        std::ranges::min_element(fault.byFamily, {}, [](const auto& entry) { return entry.second.rank(); });
    if (best != fault.byFamily.end())
      result.faults.push_back({type, fault.message, fault.stack, fault.count, witnessOf("", best->second)});
  }
  for (const std::string& place : missingCode_)
    result.gaps.push_back(
        fmt::format("{} calls a function that is in no source of the project or the toolkit, so some cases "
                    "of {} were not tiled",
                    place, type));
}

}  // namespace npusan::op

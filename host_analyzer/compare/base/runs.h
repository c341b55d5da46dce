// Two runs, laid side by side for comparison, and what is known about their data.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <variant>

#include "host_analyzer/compare/base/operation.h"
#include "host_analyzer/findings/verdict.h"

namespace npusan::compare {

// Why a file does not support `diff`.
class Refusal : public std::runtime_error {
 public:
  explicit Refusal(const std::string& cause, std::string remedy = "")
      : std::runtime_error(cause), fix(std::move(remedy)) {}

  std::string fix;
};

struct Problem {
  std::string file;
  std::string cause;
  std::string fix;
  bool partial = false;  // the rest can still be compared
  u64 otherFiles = 0;    // with the same cause
};

struct Fact {
  std::string_view name;
  std::variant<u64, std::string, std::vector<u64>, std::vector<std::string>> value;
};

struct Survey {
  // A repeated cause is kept once.
  void add(Problem problem);
  void noteGap(const std::string& cause);
  void note(const std::string& text);

  // Runs `read`, and records its refusal. False if there was one.
  bool attempt(const std::string& file, const std::function<void()>& read);
  bool refused() const { return !std::ranges::all_of(problems, &Problem::partial); }

  std::vector<Problem> problems;
  std::vector<std::string> gaps;  // why a comparison is incomplete
  std::vector<std::string> notes;
  // Of msprobe data, as far as it has been read.
  std::string level;
  u64 operations = 0;
  u64 checksums = 0;
};

// Where an operation was called from, and what was found in it.
struct Context {
  std::vector<std::string> modules;      // outermost first
  std::vector<std::string> pythonStack;  // innermost first
  std::shared_ptr<const Verdict> verdict;
};

using Visitor = std::function<void(const Operation&)>;

// The operations of one rank or device.
class Track {
 public:
  Track(std::string path, Place coordinates) : file(std::move(path)), place(std::move(coordinates)) {}
  virtual ~Track() = default;

  // In the order in which the target ran them. May be called again. Throws Refusal.
  virtual void read(Survey& survey, const Visitor& visit) const = 0;
  virtual Context contextOf(const Operation& operation, Survey& survey) const = 0;

  const std::string file;
  const Place place;
};

// Tracks that ran together: one training step, or a whole run.
struct Round {
  std::vector<std::unique_ptr<Track>> tracks;
  u32 ranks = 0;  // that the job is known to have had
};

struct Runs {
  // Once it has been read: a rank may have done nothing in a step, but not every rank in every step.
  void refuseIfEmpty();

  std::string_view kind;  // such as "msprobe dump.json"
  bool paired = true;     // false if there is only one run
  std::vector<Round> rounds;
  Survey survey;
  std::vector<std::vector<Fact>> dumps;  // about each npusan dump
  std::unique_ptr<Stacks> stacks = std::make_unique<Stacks>();
};

// `golden` is empty if there is none. Throws UsageError unless the paths hold data of one known kind.
Runs openRuns(const std::string& target, const std::string& golden);

// Such as "step 3, rank 0".
std::string describe(const Place& place);

}  // namespace npusan::compare

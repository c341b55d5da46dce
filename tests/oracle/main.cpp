// Prints the explorer's verdict on each launch of a dump. Usage: schedule-oracle DUMP
#include <fmt/format.h>

#include "host_analyzer/trace/walker.h"
#include "tests/oracle/explorer.h"

using namespace npusan;

namespace {

class LaunchJudge : public LaunchReader {
 public:
  LaunchJudge(const Program& table, const LaunchBegin& begin)
      : table_(&table),
        kernel_(begin.kernel),
        program_{begin.shape, std::vector<std::vector<oracle::Instruction>>(begin.shape.cores())} {}

  // The explorer works out each instruction's queue for itself.
  void on(const WalkedInstruction& instruction) override {
    const Actor& actor = instruction.actor;
    program_.cores[actor.core].push_back({table_->instruction(actor.opcode).pipe, instruction.record});
  }

  void finish(const LaunchEnd* end) override {
    if (end == nullptr) return;
    const oracle::Outcome outcome = explore(program_);
    fmt::print("{} {}\n", kernel_, outcome.races ? "races" : outcome.hangs ? "hangs" : "correct");
  }

 private:
  const Program* table_;
  std::string kernel_;
  oracle::Program program_;
};

class Judge : public ProcessReader {
 public:
  explicit Judge(const Program& table) : table_(&table) {}

  std::unique_ptr<LaunchReader> open(const WalkedLaunch& /*launch*/, const LaunchBegin& begin) override {
    return std::make_unique<LaunchJudge>(*table_, begin);
  }

 private:
  const Program* table_;
};

}  // namespace

int main(int argc, char** argv) try {
  Stacks stacks;
  const auto judge = [](WalkedProcess& process) { return std::make_unique<Judge>(process.program); };
  return argc == 2 && walkDump(argv[1], stacks, 0, judge).causes().empty() ? 0 : 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "schedule-oracle: %s\n", error.what());
  return 2;
}

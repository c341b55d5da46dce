// Prints the explorer's verdict on each launch of a dump. Usage: schedule-oracle DUMP
#include <fmt/format.h>

#include "host_analyzer/base/files.h"
#include "host_analyzer/trace/dump_reader.h"
#include "recorder/dump/messages.h"
#include "tests/oracle/explorer.h"

using namespace npusan;

namespace {

class Judge {
 public:
  void on(const ProcessBegin& begin) { instructions_ = begin.instructions; }

  void on(const LaunchBegin& begin) {
    kernel_ = begin.kernel;
    program_ = {begin.shape, std::vector<std::vector<oracle::Instruction>>(begin.shape.cores())};
  }

  void on(const CoreRecords& chunk) {
    RecordHead head{};
    Record record;
    for (std::string_view rest = chunk.records; !rest.empty() && decodeRecord(rest, head, record);) {
      program_.cores.at(chunk.core).push_back({instructions_.at(head.opcode).pipe, record});
    }
  }

  void on(const LaunchEnd& /*end*/) const {
    const oracle::Outcome outcome = explore(program_);
    fmt::print("{} {}\n", kernel_, outcome.races ? "races" : outcome.hangs ? "hangs" : "correct");
  }

  void on(const auto& /*other*/) const {}

 private:
  std::vector<InstructionInfo> instructions_;
  std::string kernel_;
  oracle::Program program_;
};

}  // namespace

int main(int argc, char** argv) try {
  Judge judge;
  const auto consume = [&judge](const Chunk& chunk) {
    std::visit([&judge](const auto& message) { judge.on(message); }, decodeMessage(chunk).value());
  };
  return argc == 2 && !readDump(argv[1], consume) ? 0 : 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "schedule-oracle: %s\n", error.what());
  return 2;
}

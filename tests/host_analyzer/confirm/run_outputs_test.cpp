// Where `--confirm` says that a change begins, when launches run side by side.
#include "host_analyzer/confirm/run_outputs.h"

#include <gmock/gmock.h>

namespace npusan {
namespace {

// Each kernel has a stream of its own, whose number is also the launch's.
class SideBySide {
 public:
  explicit SideBySide(Stacks& stacks) : outputs(stacks) { send(ProcessBegin{"made"}); }

  SideBySide& begin(std::string_view kernel, u32 stream) {
    return send(LaunchBegin{.kernel = kernel, .shape = {1, 0, 1}, .stream = stream, .launch = stream});
  }
  SideBySide& end(u32 stream, u32 read, u32 written) {
    return send(LaunchEnd{.launch = stream}).send(Checksums{stream, {{0, 4, read}}, {{0, 4, written}}});
  }

  std::vector<std::string> originsOfChangesFrom(const SideBySide& other) const {
    std::vector<std::string> kernels;
    for (const Change& change : outputs.changesFrom(other.outputs)) {
      if (change.beginsHere) kernels.push_back(change.operation.what);
    }
    return kernels;
  }

  RunOutputs outputs;

 private:
  template <class Payload>
  SideBySide& send(const Payload& payload) {
    std::string bytes;
    appendChunk(bytes, 1, payload);
    outputs.consume({Payload::kTag, 1, bytes});
    return *this;
  }
};

TEST(RunOutputs, AnotherInterleavingIsNoChange) {
  Stacks stacks;
  SideBySide eager(stacks);
  SideBySide late(stacks);
  eager.begin("k", 1).end(1, 10, 11).begin("k", 2).end(2, 20, 21);
  late.begin("k", 2).begin("k", 1).end(2, 20, 21).end(1, 10, 11);
  EXPECT_TRUE(late.outputs.ran("k"));
  EXPECT_THAT(late.outputs.changesFrom(eager.outputs), testing::IsEmpty());
}

TEST(RunOutputs, AChangeBeginsInTheProducerWhicheverEndsFirst) {
  Stacks stacks;
  SideBySide eager(stacks);
  SideBySide producerFirst(stacks);
  SideBySide consumerFirst(stacks);
  for (SideBySide* run : {&eager, &producerFirst, &consumerFirst})
    run->begin("consumer", 1).begin("producer", 2);
  eager.end(2, 1, 2).end(1, 2, 3);
  producerFirst.end(2, 1, 20).end(1, 20, 30);
  consumerFirst.end(1, 20, 30).end(2, 1, 20);
  EXPECT_THAT(producerFirst.originsOfChangesFrom(eager), testing::ElementsAre("producer"));
  EXPECT_THAT(consumerFirst.originsOfChangesFrom(eager), testing::ElementsAre("producer"));
}

}  // namespace
}  // namespace npusan

// Feeds the analyzer records that no program wrote.
#pragma once

#include "host_analyzer/replay/run_replay.h"
#include "recorder/dump/any_record.h"

namespace npusan::test {

// One launch, with one GM allocation that nothing has written. An instruction's opcode is its pipe.
class SyntheticRun {
 public:
  static constexpr u64 kGm = u64{1} << 44U;
  static constexpr u64 kGmBytes = u64{1} << 20U;

  static AnalysisOptions withoutInitcheck() {
    AnalysisOptions options;
    options.tools.reset(indexOf(Tool::initcheck));
    return options;
  }

  explicit SyntheticRun(LaunchShape shape, AnalysisOptions options = withoutInitcheck(), Dim3 grid = {})
      : options_(options), pending_(shape.cores()) {
    ProcessBegin begin{"synthetic"};
    for (u32 pipe = 0; pipe < kEnumSize<Pipe>; ++pipe)
      begin.instructions.push_back({"op", static_cast<Pipe>(pipe), Units{0xFF}, true});
    send(begin);
    send(Allocate{kGm, kGmBytes});
    LaunchBegin launch{"k", defaultSoc(Chip::Ascend910B), shape, 1, true, false};
    launch.grid = grid;
    send(launch);
  }

  void add(u32 core, u64 pc, Pipe pipe, const Record& record) {
    u8 bytes[kMaxRecordBytes];
    const RecordHead head{pc, static_cast<u16>(pipe)};
    const u32 size =
        std::visit([&](const auto& fields) { return encodeRecord(bytes, head, fields); }, record);
    pending_[core].append(reinterpret_cast<const char*>(bytes), size);
  }

  void drain(u32 core, bool returned = false) {
    send(CoreRecords{core, 0, returned, std::exchange(pending_[core], {})});
  }

  const Verdict& finish() {
    for (u32 core = 0; core < pending_.size(); ++core) drain(core, true);
    send(LaunchEnd{});
    send(ProcessEnd{});
    send(RunEnd{0, 0, chunks_});
    replay_.finish(std::nullopt);
    return verdict_;
  }

 private:
  template <class Payload>
  void send(const Payload& payload) {
    std::string bytes;
    appendChunk(bytes, 1, payload);
    replay_.consume({Payload::kTag, 1, bytes});
    ++chunks_;
  }

  Stacks stacks_;
  Verdict verdict_{stacks_};
  AnalysisOptions options_;
  RunReplay replay_{verdict_, options_};
  std::vector<std::string> pending_;
  u64 chunks_ = 0;
};

inline bool has(const Verdict& verdict, Kind kind) {
  return std::ranges::count(verdict.findings, kind, &Finding::kind) > 0;
}

}  // namespace npusan::test

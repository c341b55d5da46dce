#include "host_analyzer/trace/launch_walk.h"

#include <algorithm>

namespace npusan {
namespace {

template <class... Families>
bool hasTag(TypeList<Families...> /*unused*/, u8 tag) {
  return ((tag == Families::kTag) || ...);
}

}  // namespace

bool isBookkeeping(u8 tag, const Record& record) {
  if (const auto* access = std::get_if<ScalarAccess>(&record)) return access->address.space == Space::Stack;
  // A vector function is one piece of work, however many threads it has.
  return hasTag(RecordsOfThreads{} + TensorRecords{} +
                    TypeList<StackVariable, StackDepth, UnsetValue, SetRegister, CallFrame>{},
                tag);
}

bool LaunchWalk::take(const CoreRecords& chunk) {
  if (chunk.core >= returned_.size() || returned_[chunk.core])
    throw MalformedData("records come from a core that is not running");
  returned_[chunk.core] = chunk.returned;
  bool allKnown = true;
  if (reader_ && reader_->wants(chunk)) {
    const auto core = cores_.try_emplace(chunk.core, Core{CoreWalk(*program_), {.core = chunk.core}}).first;
    allKnown = read(core->second, chunk.records);
  }
  if (chunk.returned) cores_.erase(chunk.core);
  return allKnown;
}

bool LaunchWalk::read(Core& core, std::string_view records) {
  RecordHead head{};
  Record record;
  bool allKnown = true;
  while (!records.empty()) {
    const RawRecord raw = RawRecord::takeFrom(records);
    if (!raw.decode(head, record)) {
      allKnown = false;
      continue;
    }
    const InstructionInfo& instruction = core.walk.advance(core.actor, head);
    if (const auto* data = std::get_if<OperandData>(&record)) {
      core.data.insert(core.data.end(), data->values,
                       data->values + std::min<u32>(data->count, OperandData::kCapacity));
      continue;
    }
    if (std::exchange(core.trialFollows, raw.tag == Narrowing::kTag)) {
      core.data.clear();
      continue;
    }
    std::visit([&core](const auto& fields) { core.walk.follow(core.actor, fields); }, record);
    reader_->on({launch_, core.actor, instruction.name, record, core.data, hasTag(SyncRecords{}, raw.tag),
                 isBookkeeping(raw.tag, record)});
    core.data.clear();
  }
  return allKnown;
}

void LaunchWalk::finish(const LaunchEnd* end) {
  if (reader_) reader_->finish(end);
}

}  // namespace npusan

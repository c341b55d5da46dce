#include "host_analyzer/timeline/labels.h"

#include <fmt/format.h>

#include "recorder/base/names.h"

namespace npusan::timeline {
namespace {

// What msprof writes for an id that does not apply.
constexpr u32 kNoId = ~0U;

template <class Enum>
std::string_view typeName(Enum value) {
  return value == Enum::None ? "INVALID_TYPE" : nameOf(value);
}

void addAddress(Args& args, std::string_view key, u64 address) {
  if (address != 0) args.addHex(key, address);
}

void addReduction(Args& args, Reduction reduce) {
  if (reduce != Reduction::None) args.add("reduce", nameOf(reduce));
}

}  // namespace

std::string Labels::text(u64 name) const {
  const std::string* known = program_->findName(name);
  return known != nullptr ? known->substr(0, kMaxNameBytes) : fmt::format("{:#x}", name);
}

Labels::Group Labels::groupOf(u64 group) const {
  const auto known = groups_.find(group);
  return known != groups_.end() ? known->second : Group{group, 0};
}

Label Labels::of(const Allocate& allocate) const {
  return label(Allocate::kName, "memory", allocate.stack,
               Args()
                   .addHex("address", allocate.address)
                   .add("size", allocate.size)
                   .add("kind", nameOf(allocate.kind)));
}

Label Labels::of(const Free& free) const {
  return label(Free::kName, "memory", free.stack, Args().addHex("address", free.address));
}

Label Labels::of(const HostTransfer& transfer) const {
  Args args;
  addAddress(args, "dst", transfer.dst != 0 ? transfer.dst : transfer.pinnedDst);
  addAddress(args, "src", transfer.src != 0 ? transfer.src : transfer.pinnedSrc);
  return label(transfer.call, "copy", transfer.stack, args.add("size", transfer.size));
}

Label Labels::of(const PoolChange& change) const {
  return label(
      PoolChange::kName, "memory", change.stack,
      Args().add("op", nameOf(change.op)).addHex("address", change.address).add("value", change.value));
}

Label Labels::of(const PeerAccess& access) const {
  return label(PeerAccess::kName, "memory", access.stack,
               Args().add("peer", access.peer).add("enabled", access.enabled ? "yes" : "no"));
}

Label Labels::of(const RefusedCall& refusal) const {
  return label(refusal.call, "call", refusal.stack, Args().add("error", static_cast<u32>(refusal.code)));
}

Label Labels::of(const SharedMemory& shared) const {
  return label(SharedMemory::kName, "memory", shared.stack,
               Args().addHex("key", shared.key).addHex("address", shared.address));
}

Label Labels::of(const RecordingWindow& window) const {
  return label(window.open ? "recording starts" : "recording stops", "window", window.stack, {});
}

Label Labels::of(const Communicator& member) const {
  return label(
      Communicator::kName, "communicator", member.stack,
      Args().add("group", text(member.name)).add("rank", member.rank).add("rank_size", member.ranks));
}

Label Labels::of(const Mc2Communicator& member) const {
  Args args;
  args.add("group", text(member.groupName)).add("rank", member.rank).add("rank_size", member.ranks);
  args.add("parent rank", member.parentRank)
      .add("kfc stream", member.kfcStream)
      .add("streams", member.streams);
  return label(Mc2Communicator::kName, "mc2", member.stack, args);
}

Label Labels::of(const Stuck& stuck) const {
  Args args;
  args.add("call", stuck.call).add("cause", nameOf(stuck.cause));
  if (stuck.group != 0) args.add("group", nameOfGroup(stuck.group)).add("absent ranks", stuck.absentRanks);
  return label(Stuck::kName, "stuck", stuck.stack, args);
}

Label Labels::of(const LaunchBegin& launch, u64 number) const {
  return label(launch.kernel, "kernel", launch.stack,
               Args().add("launch", number).add("blocks", launch.shape.blocks).add("soc", launch.soc.name));
}

// Such as hcom_allReduce__428_0_1: the operator, the end of the group's id, its index and the iteration.
Label Labels::of(const Collective& collective) {
  const Group group = groupOf(collective.group);
  operation_ = fmt::format("{}_{:03}_{}_1", text(collective.name), group.name % 1000,
                           std::max<u64>(collective.sequence, 1) - 1);
  Args args;
  args.add("rank_size", group.ranks).add("model id", kNoId).add("data_type", typeName(collective.type));
  args.add("alg_type", nameOf(collective.algorithm)).add("count", collective.count);
  args.add("relay", "no").add("retry", "no").add("rank", collective.rank);
  if (collective.partner != kNoRank) args.add("partner", collective.partner);
  addReduction(args, collective.reduce);
  addAddress(args, "src", collective.src);
  addAddress(args, "dst", collective.dst);
  return label(operation_, "collective", collective.stack, args);
}

// Nothing was timed, so the duration and the bandwidth are 0.
Label Labels::of(const TaskRecord& task, TaskPlace place) const {
  Args args;
  args.add("notify_id", fmt::to_string(task.notify.id)).add("duration estimated(us)", u64{0});
  args.add("stream id", place.stream).add("task id", place.number).add("context id", kNoId);
  args.add("task type", nameOf(task.kind)).add("src rank", task.rank).add("dst rank", task.remoteRank);
  args.add("transport type", typeName(task.transport)).add("size(Byte)", task.size);
  args.add("data type", typeName(task.type)).add("link type", typeName(task.link));
  args.add("bandwidth(GB/s)", u64{0}).add("model id", kNoId);
  if (program_->findName(task.groupName) != nullptr) args.add("group", text(task.groupName));
  addReduction(args, task.reduce);
  addAddress(args, "src", task.src);
  addAddress(args, "dst", task.dst);
  const bool onDpu = nameOf(task.kind).starts_with("Dpu_");
  if (onDpu) {
    args.add("dpu task", task.dpu.task).add("aicpu task", task.dpu.aicpuTask);
    args.add("npu device", task.dpu.npuDevice).add("dpu device", task.dpu.dpuDevice);
  }
  return label(nameOf(task.kind), onDpu ? "dpu" : "task", task.stack, args);
}

Label Labels::of(const CcuTask& task) const {
  Args args;
  args.add("name", text(task.name)).add("group", text(task.groupName));
  args.add("rank", task.rank).add("rank_size", task.ranks).add("task id", task.task);
  args.add("die", task.die).add("mission", task.mission).add("instruction", task.instruction);
  if (task.kind == CcuKind::Ccu_Wait_Signal) args.add("cke", task.cke).addHex("mask", task.mask);
  if (task.kind == CcuKind::Ccu_Group) {
    addReduction(args, task.reduce);
    args.add("input type", typeName(task.inputType)).add("output type", typeName(task.outputType));
    args.add("size(Byte)", task.size);
  }
  if (task.kind != CcuKind::Ccu_Task)
    args.add("channels", task.channels).add("remote ranks", task.remoteRanks);
  return label(nameOf(task.kind), "ccu", task.stack, args);
}

}  // namespace npusan::timeline

#include "runtime/hccl/group.h"

#include <unistd.h>

#include "runtime/process/process.h"

namespace npusan::model {

std::shared_ptr<Rank> Rank::join(std::shared_ptr<SharedFile> file, u32 rank, u32 ranks, u32 device,
                                 std::string name) {
  auto& group = file->as<GroupState>();
  u32 agreed = 0;
  if (!group.ranks.compare_exchange_strong(agreed, ranks) && agreed != ranks) return nullptr;
  if (rank == 0 && group.members[0].process == 0) name.copy(group.name.data(), group.name.size() - 1);
  if (pid_t none = 0; !group.members[rank].process.compare_exchange_strong(none, getpid())) return nullptr;
  Process::lock()->streams().wake();
  return std::shared_ptr<Rank>(new Rank(std::move(file), rank, ranks, device, std::move(name)));
}

Rank::~Rank() {
  GroupState::Member& member = group().members[rank];
  if (member.process == getpid()) member.left = true;
  Process::lock()->streams().wake();
}

bool Rank::hasLeft(u32 other) const {
  const GroupState::Member& member = group().members[other];
  const pid_t process = member.process;
  return member.left || (process != 0 && process != getpid() && !stateOf(process).alive);
}

u64 Rank::nameId() const { return Process::lock()->recording().intern(name); }

}  // namespace npusan::model

// The ways to make a communicator, and the questions about one.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>
#include <filesystem>

#include "hccl/hccl_comm.h"
#include "runtime/acl/call.h"
#include "runtime/hccl/group.h"
#include "runtime/hccl/rank_table.h"

using namespace npusan;
using namespace npusan::model;

namespace {

using Ranks = Handles<std::shared_ptr<Rank>>;

// Guarded by the process's lock.
struct Groups {
  // Of root infos, until the ranks have met.
  std::set<std::shared_ptr<SharedFile>> offered;
  // How often each rank has used a meeting point, so that a second group does not join the first.
  std::map<std::pair<std::string, u32>, u32> visits;
  u32 named = 0;
  bool creationFailed = false;
};

Groups& groups() {
  static Groups& all = *new Groups;  // outlives the program's destructors
  return all;
}

std::shared_ptr<SharedFile> meetAt(const std::string& place, u32 rank) {
  return SharedFile::meet(fmt::format("{} {}", place, ++groups().visits[{place, rank}]), sizeof(GroupState));
}

std::string nameFrom(const HcclCommConfig* config) {
  return config != nullptr
             ? std::string(config->hcclCommName, strnlen(config->hcclCommName, COMM_NAME_MAX_LENGTH - 1))
             : "";
}

std::string nextName() { return fmt::format("group_{}", groups().named++); }

// The program cannot go on as it would on a device, so the check is incomplete.
HcclResult failUnlikeDevice(const Call& call, HcclResult result, std::string_view cause) {
  call->fail(fmt::format("{} failed: {}", call.name(), cause));
  groups().creationFailed = true;
  return result;
}

HcclResult refuseHccl(const Call& call, HcclResult result, std::string_view reason) {
  reportRefusal(call.name(), result, reason);
  return result;
}

HcclResult refuseNull(const Call& call) {
  if (someCreationHasFailed()) return HCCL_E_PTR;
  return refuseHccl(call, HCCL_E_PTR, "a pointer is null, or the communicator has been destroyed");
}

HcclResult checkSize(const Call& call, u32 rank, u32 ranks) {
  if (ranks > kMaxRanks)
    return failUnlikeDevice(call, HCCL_E_NOT_SUPPORT,
                            fmt::format("the model's limit is {} ranks", kMaxRanks));
  return rank < ranks
             ? HCCL_SUCCESS
             : refuseHccl(call, HCCL_E_PARA, fmt::format("there is no rank {} among {}", rank, ranks));
}

void announce(const Call& call, const Rank& rank) {
  call->device(rank.device).communicates = true;
  call->recording().postAlways(
      Communicator{rank.file->identity(), rank.nameId(), rank.rank, rank.ranks, rank.device, hostStack()});
}

// Returns when every rank has joined, or one never will.
bool awaitOthers(Call& call, Rank& rank) {
  const auto absent = [&rank] {
    std::vector<u32> ranks;
    for (u32 other = 0; other < rank.ranks; ++other) {
      if (rank.group().members[other].process == 0) ranks.push_back(other);
    }
    return ranks;
  };
  std::optional<StuckCause> stuck;
  call.wait({.done = [&] { return stuck || absent().empty(); },
             .giveUp = [&](StuckCause cause) { stuck = cause; }});
  if (rank.group().members[0].process != 0) rank.name = rank.group().name.data();
  announce(call, rank);
  thisThread.maySynchronise = true;
  if (!stuck) return true;
  groups().creationFailed = true;
  call->reportStuck(
      {call.name(), hostStack()},
      {.cause = *stuck, .group = rank.file->identity(), .rank = rank.rank, .absentRanks = absent()});
  return false;
}

HcclResult joinAndWait(Call& call, const std::shared_ptr<SharedFile>& file, u32 rank, u32 ranks,
                       const HcclCommConfig* config, HcclComm* handle) {
  if (currentContext() == nullptr) return refuseHccl(call, HCCL_E_RUNTIME, "this thread has set no device");
  if (!file || file->bytes().size() != sizeof(GroupState))
    return failUnlikeDevice(call, HCCL_E_TCP_CONNECT,
                            "the root is not a running process of this machine and user");
  std::string name = nameFrom(config);
  if (name.empty() && rank == 0) name = nextName();
  const std::shared_ptr<Rank> joined = Rank::join(file, rank, ranks, currentDevice(), name);
  if (!joined)
    return failUnlikeDevice(
        call, HCCL_E_PARA,
        fmt::format("rank {} is taken, or others have named another size than {}", rank, ranks));
  const bool complete = awaitOthers(call, *joined);
  groups().offered.erase(file);
  if (!complete) return HCCL_E_TIMEOUT;
  *handle = Ranks::add(joined);
  return HCCL_SUCCESS;
}

HcclResult initFromRoot(const char* name, u32 ranks, const HcclRootInfo* root, u32 rank,
                        const HcclCommConfig* config, HcclComm* handle) {
  Call call(name);
  if (root == nullptr || handle == nullptr) return refuseNull(call);
  if (const HcclResult error = checkSize(call, rank, ranks); error != HCCL_SUCCESS) return error;
  const std::string_view key(root->internal, strnlen(root->internal, sizeof root->internal));
  return joinAndWait(call, SharedFile::open(key).first, rank, ranks, config, handle);
}

HcclResult initFromTable(const char* name, const char* path, u32 rank, const HcclCommConfig* config,
                         HcclComm* handle) {
  Call call(name);
  if (path == nullptr || handle == nullptr) return refuseNull(call);
  u32 ranks = 0;
  try {
    ranks = countRanks(path);
  } catch (const std::runtime_error& error) {
    return failUnlikeDevice(call, HCCL_E_PARA, error.what());
  }
  if (const HcclResult error = checkSize(call, rank, ranks); error != HCCL_SUCCESS) return error;
  return joinAndWait(call, meetAt(std::filesystem::weakly_canonical(path), rank), rank, ranks, config,
                     handle);
}

template <class Value, class Get>
HcclResult tell(const char* name, HcclComm handle, Value* result, Get get) {
  const Process::Locked lock = Process::lock();
  const std::shared_ptr<Rank> rank = findRank(handle);
  if (!rank || result == nullptr) return refuseNull(Call(name));
  get(*rank);
  return HCCL_SUCCESS;
}

}  // namespace

bool model::someCreationHasFailed() { return groups().creationFailed; }

std::shared_ptr<Rank> model::findRank(HcclComm handle) {
  const std::shared_ptr<Rank>* rank = Ranks::find(handle);
  return rank != nullptr ? *rank : nullptr;
}

void HcclCommConfigInit(HcclCommConfig* config) {
  if (config == nullptr) return;
  *config = {.hcclBufferSize = HCCL_COMM_BUFFSIZE_CONFIG_NOT_SET,
             .hcclDeterministic = HCCL_COMM_DETERMINISTIC_CONFIG_NOT_SET,
             .hcclRdmaTrafficClass = HCCL_COMM_TRAFFIC_CLASS_CONFIG_NOT_SET,
             .hcclRdmaServiceLevel = HCCL_COMM_SERVICE_LEVEL_CONFIG_NOT_SET,
             .hcclExecTimeOut = HCCL_COMM_EXECTIMEOUT_CONFIG_NOT_SET,
             .hcclQos = HCCL_COMM_QOS_CONFIG_NOT_SET,
             .hcclSymWinMaxMemSizePerRank = HCCL_DEFAULT_SYMMETRIC_MEMORY_STRIDE};
}

HcclResult HcclGetRootInfo(HcclRootInfo* root) {
  const Call call(__func__);
  if (root == nullptr) return refuseNull(call);
  const std::shared_ptr<SharedFile> file = SharedFile::create(sizeof(GroupState));
  if (!file) return failUnlikeDevice(call, HCCL_E_MEMORY, std::strerror(errno));
  groups().offered.insert(file);
  *root = {};
  file->key(0).copy(root->internal, sizeof root->internal - 1);
  return HCCL_SUCCESS;
}

HcclResult HcclCommInitRootInfo(uint32_t ranks, const HcclRootInfo* root, uint32_t rank, HcclComm* comm) {
  return initFromRoot(__func__, ranks, root, rank, nullptr, comm);
}
HcclResult HcclCommInitRootInfoConfig(uint32_t ranks, const HcclRootInfo* root, uint32_t rank,
                                      const HcclCommConfig* config, HcclComm* comm) {
  return initFromRoot(__func__, ranks, root, rank, config, comm);
}
HcclResult HcclCommInitClusterInfo(const char* rankTable, uint32_t rank, HcclComm* comm) {
  return initFromTable(__func__, rankTable, rank, nullptr, comm);
}
HcclResult HcclCommInitClusterInfoConfig(const char* rankTable, uint32_t rank, HcclCommConfig* config,
                                         HcclComm* comm) {
  return initFromTable(__func__, rankTable, rank, config, comm);
}

HcclResult HcclCommInitAll(uint32_t ranks, int32_t* devices, HcclComm* comms) {
  const Call call(__func__);
  if (devices == nullptr || comms == nullptr) return refuseNull(call);
  if (const HcclResult error = checkSize(call, 0, ranks); error != HCCL_SUCCESS) return error;
  const std::set<int32_t> distinct(devices, devices + ranks);
  if (distinct.size() != ranks || !std::ranges::all_of(distinct, Process::hasDevice))
    return refuseHccl(call, HCCL_E_PARA, "a device is named twice, or does not exist");
  const std::shared_ptr<SharedFile> file = SharedFile::create(sizeof(GroupState));
  if (!file) return failUnlikeDevice(call, HCCL_E_MEMORY, std::strerror(errno));
  const std::string name = nextName();
  for (u32 index = 0; index < ranks; ++index) {
    const std::shared_ptr<Rank> rank = Rank::join(file, index, ranks, devices[index], name);
    announce(call, *rank);
    comms[index] = Ranks::add(rank);
  }
  return HCCL_SUCCESS;
}

// The members know each other already, so this waits for none of them.
HcclResult HcclCreateSubCommConfig(HcclComm* parentHandle, uint32_t ranks, uint32_t* parentRanks, uint64_t id,
                                   uint32_t rank, HcclCommConfig* config, HcclComm* comm) {
  const Call call(__func__);
  const std::shared_ptr<Rank> parent = parentHandle != nullptr ? findRank(*parentHandle) : nullptr;
  if (!parent || parentRanks == nullptr || comm == nullptr) return refuseNull(call);
  if (rank >= ranks || ranks > parent->ranks || parentRanks[rank] != parent->rank)
    return refuseHccl(call, HCCL_E_PARA, "the list of ranks does not have this rank at its place");
  const std::shared_ptr<SharedFile> file =
      meetAt(fmt::format("{} {} {}", parent->file->identity(), id, std::span(parentRanks, ranks)), rank);
  std::string name = nameFrom(config);
  if (name.empty()) name = fmt::format("{}_sub_{}", parent->name, id);
  const std::shared_ptr<Rank> joined = file ? Rank::join(file, rank, ranks, parent->device, name) : nullptr;
  if (!joined) return failUnlikeDevice(call, HCCL_E_INTERNAL, "the other members cannot be reached");
  announce(call, *joined);
  *comm = Ranks::add(joined);
  return HCCL_SUCCESS;
}

// Queued collectives keep the communicator until they have run.
HcclResult HcclCommDestroy(HcclComm comm) {
  const Call call(__func__);
  if (comm == nullptr) return HCCL_E_PTR;  // as code that cleans up may pass, which loses nothing
  return Ranks::remove(comm) ? HCCL_SUCCESS : refuseNull(call);
}

HcclResult HcclGetRankSize(HcclComm comm, uint32_t* ranks) {
  return tell(__func__, comm, ranks, [ranks](const Rank& own) { *ranks = own.ranks; });
}
HcclResult HcclGetRankId(HcclComm comm, uint32_t* rank) {
  return tell(__func__, comm, rank, [rank](const Rank& own) { *rank = own.rank; });
}
HcclResult HcclGetCommName(HcclComm comm, char* name) {
  return tell(__func__, comm, name,
              [name](const Rank& own) { name[own.name.copy(name, COMM_NAME_MAX_LENGTH - 1)] = '\0'; });
}
HcclResult HcclGetCommAsyncError(HcclComm comm, HcclResult* error) {
  return tell(__func__, comm, error, [error](const Rank& own) { *error = own.asyncError; });
}

const char* HcclGetErrorString(HcclResult result) {
  switch (result) {
    case HCCL_SUCCESS: return "no error";
    case HCCL_E_PARA: return "a parameter is wrong";
    case HCCL_E_PTR: return "a pointer or handle is null or stale";
    case HCCL_E_MEMORY: return "out of memory";
    case HCCL_E_NOT_SUPPORT: return "not supported";
    case HCCL_E_TIMEOUT: return "another rank did not arrive";
    case HCCL_E_TCP_CONNECT: return "the root cannot be reached";
    case HCCL_E_REMOTE: return "another rank has failed";
    default: return "internal error";
  }
}

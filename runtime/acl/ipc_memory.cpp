// GM that another process can map. Any process of the same user may import it: pid lists are not enforced.
#include <cstring>

#include "runtime/acl/call.h"

using namespace npusan;
using namespace npusan::model;

namespace {

constexpr u64 kContentsOffset = sizeof(SharedGm::Head);

// An allocation whose bytes are a shared file. It lasts as long as the allocation does.
struct Mapping {
  std::weak_ptr<SharedFile> file;
  u32 imports = 0;  // 0 in the exporter
};

// By the allocation's address. Guarded by the process's lock.
std::map<u64, Mapping>& mappings() {
  static auto& all = *new std::map<u64, Mapping>;  // outlives the program's destructors
  std::erase_if(all, [](const auto& entry) { return entry.second.file.expired(); });
  return all;
}

std::shared_ptr<u8> contentsOf(const std::shared_ptr<SharedFile>& file) {
  return {file, file->bytes().data() + kContentsOffset};
}

// A device might have served the call.
aclError cannotShare(const Call& call) {
  call->fail(fmt::format("{} failed, as this machine has no memory or file descriptor for it", call.name()));
  return ACL_ERROR_RT_MEMORY_ALLOCATION;
}

auto findMapping(const std::shared_ptr<SharedFile>& file) {
  return std::ranges::find(mappings(), file, [](const auto& entry) { return entry.second.file.lock(); });
}

}  // namespace

aclError aclrtIpcMemGetExportKey(void* pointer, size_t size, char* key, size_t length, uint64_t /*flags*/) {
  Call call(__func__);
  const auto address = std::bit_cast<u64>(pointer);
  const Window allocation = call->machine().gm.near(address);
  if (!call.hasPlaceFor(key) ||
      !call.require(size > 0 && allocation.holds(address, size), ACL_ERROR_RT_PARAM_INVALID,
                    "the {} bytes are not part of one allocation", size))
    return call.error();
  std::shared_ptr<SharedFile> file = mappings()[allocation.begin].file.lock();
  if (!file) {
    file = SharedFile::create(kContentsOffset + allocation.end - allocation.begin);
    if (!file) return cannotShare(call);
    call->machine().gm.rehouse(allocation.begin, contentsOf(file));
    mappings()[allocation.begin] = {file};
    call->sharedGm().add(file);
    call->recording().postAlways(SharedMemory{file->identity(), allocation.begin, hostStack()});
  }
  call->threads().takeTurn(OrderOp::TellProcesses, *file);
  return call.giveText(file->key(address - allocation.begin), key, length);
}

aclError aclrtIpcMemSetImportPid(const char* key, int32_t* processes, size_t /*count*/) {
  Checks checks(__func__);
  checks.given(key, "the key");
  checks.given(processes, "the list of processes");
  return checks.error();
}

aclError aclrtIpcMemImportByKey(void** pointer, const char* key, uint64_t /*flags*/) {
  Call call(__func__);
  const auto [file, offset] = SharedFile::open(key != nullptr ? key : "");
  if (!call.hasPlaceFor(pointer) || call.context() == nullptr ||
      !call.require(file != nullptr, ACL_ERROR_RT_PARAM_INVALID,
                    "the key names no memory of a running process"))
    return call.error();
  if (const auto mapped = findMapping(file); mapped != mappings().end()) {
    mapped->second.imports += mapped->second.imports > 0 ? 1 : 0;
    return call.give(pointer, std::bit_cast<void*>(mapped->first + offset));
  }
  const u64 size = file->bytes().size() - kContentsOffset;
  const std::optional<u64> address = call->machine().gm.map(size, contentsOf(file));
  if (!address) return cannotShare(call);
  mappings()[*address] = {file, 1};
  call->sharedGm().add(file);
  call->threads().takeTurn(OrderOp::AwaitProcesses, *file);
  call->recording().keep(Allocate{*address, size, AllocationKind::Imported, hostStack(), currentDevice()});
  call->recording().postAlways(SharedMemory{file->identity(), *address, hostStack()});
  return call.give(pointer, std::bit_cast<void*>(*address + offset));
}

aclError aclrtIpcMemClose(const char* key) {
  Call call(__func__);
  const std::shared_ptr<SharedFile> file = SharedFile::open(key != nullptr ? key : "").first;
  const auto mapped = findMapping(file);
  // The exporter may have freed it, which leaves nothing to close.
  if (mapped == mappings().end()) return kNothingToRelease;
  if (mapped->second.imports == 0 || --mapped->second.imports > 0) return ACL_SUCCESS;
  call->machine().gm.release(mapped->first);
  call->recording().keep(Free{mapped->first, hostStack()});
  return ACL_SUCCESS;
}

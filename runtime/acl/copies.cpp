// ACL's copies and fills. A synchronous one acts at once, and waits for no stream.
#include "emulator/memory/gm_checksums.h"
#include "recorder/dump/checksum_scope.h"
#include "runtime/acl/call.h"

using namespace npusan;
using namespace npusan::model;

namespace {

// One end of a copy. Its address says whether it is on the device.
struct End {
  End(const Call& call, const void* start)
      : pointer(static_cast<u8*>(const_cast<void*>(start))), pinned(call->pinned().holding(start)) {}

  u64 address() const { return std::bit_cast<u64>(pointer); }
  u64 inGm() const { return GlobalMemory::contains(address()) ? address() : 0; }
  u64 inPinned() const { return pinned ? address() : 0; }
  bool pageable() const { return pointer != nullptr && inGm() == 0 && !pinned; }
  u64 clip(u64 size) const { return pinned ? pinned->clip(pointer, size) : size; }

  u8* pointer;
  std::shared_ptr<PinnedBlock> pinned;
};

// Rows of `width` bytes. With no source it is a fill.
struct Transfer {
  End dst;
  End src;
  u64 width;
  u8 value = 0;
  u64 height = 1;
  u64 dstPitch = 0;
  u64 srcPitch = 0;

  void run(const char* call, u32 stream, const HostStack& stack) const;
  void moveRow(Core& port) const;
};

void Transfer::run(const char* call, u32 stream, const HostStack& stack) const {
  const Process::Locked process = Process::lock();
  const bool recorded = process->recording().wants(Level::op);
  std::optional<SharedGm::Turn> turn;
  if (process->sharedGm().holds(dst.inGm()) || process->sharedGm().holds(src.inGm()))
    turn.emplace(process->sharedGm(), recorded);
  const Recording::WriteWatch watch(process->recording(), recorded);
  Core port = process->port();
  const bool summed =
      process->wantsChecksums() && setting(environment::kChecksums) == environment::kChecksumsOfCopiesToo;
  for (Transfer row = *this; row.height > 0; --row.height) {
    const HostTransfer record{call,   row.dst.inGm(), row.src.inGm(),     width,
                              stream, stack,          row.dst.inPinned(), row.src.inPinned()};
    if ((record.dst | record.src | record.pinnedDst | record.pinnedSrc) != 0)
      process->recording().post(Level::op, record);
    GmChecksums checksums(port.gm());
    port.checksums = summed ? &checksums : nullptr;
    row.moveRow(port);
    if (summed && (record.dst | record.src) != 0)
      process->recording().post(Level::op, checksums.finish(stream));
    row.dst.pointer += dstPitch;
    row.src.pointer += srcPitch;
  }
}

void Transfer::moveRow(Core& port) const {
  const Address to{Space::GM, dst.inGm()};
  const Address from{Space::GM, src.inGm()};
  const u64 size = dst.clip(src.clip(width));
  if (src.pointer == nullptr) {
    to.offset != 0 ? port.fill(to, value, size) : static_cast<void>(std::memset(dst.pointer, value, size));
  } else if (to.offset != 0) {
    from.offset != 0 ? port.copy(to, from, size) : port.write(to, src.pointer, size);
  } else {
    from.offset != 0 ? port.read(from, dst.pointer, size)
                     : static_cast<void>(std::memmove(dst.pointer, src.pointer, size));
  }
}

std::shared_ptr<void> expectChange(const char* call, const End& dst) {
  return dst.pinned ? Process::lock()->pinned().expectChange(dst.pinned.get(), call) : nullptr;
}

aclError runNow(const Call& call, const Transfer& transfer) {
  const std::shared_ptr<void> change = expectChange(call.name(), transfer.dst);
  transfer.run(call.name(), 0, hostStack());
  call->threads().tellProcesses();
  if (transfer.src.inGm() != 0) call->streams().noteDownload();
  return ACL_SUCCESS;
}

aclError queue(Call& call, const Transfer& transfer, aclrtStream handle) {
  const aclError error = call.submit(handle, [transfer, name = call.name()](Stream& /*stream*/) {
    if (transfer.height == 1)
      Process::lock()->pinned().watchSource(transfer.src.pointer, transfer.width, name);
    return taskThat([transfer, change = expectChange(name, transfer.dst)](const Origin& origin) {
      transfer.run(origin.call, origin.stream->id, origin.stack);
    });
  });
  // The device cannot reach pageable memory, so such a copy returns only when it is done.
  if (error != ACL_SUCCESS || !(transfer.dst.pageable() || transfer.src.pageable())) return error;
  return call.synchronise(*findStream(handle));
}

bool validCopy(const void* dst, size_t dstSize, const void* src, size_t size) {
  return dst != nullptr && src != nullptr && size <= dstSize;
}

}  // namespace

aclError aclrtMemcpy(void* dst, size_t dstSize, const void* src, size_t size, aclrtMemcpyKind /*kind*/) {
  if (size == 0) return ACL_SUCCESS;
  if (!validCopy(dst, dstSize, src, size)) return ACL_ERROR_INVALID_PARAM;
  const Call call(__func__);
  return runNow(call, {{call, dst}, {call, src}, size});
}

aclError aclrtMemcpyAsync(void* dst, size_t dstSize, const void* src, size_t size, aclrtMemcpyKind /*kind*/,
                          aclrtStream stream) {
  if (size == 0) return ACL_SUCCESS;
  if (!validCopy(dst, dstSize, src, size)) return ACL_ERROR_INVALID_PARAM;
  Call call(__func__, Call::Queues{});
  return queue(call, {{call, dst}, {call, src}, size}, stream);
}

aclError aclrtMemcpy2d(void* dst, size_t dstPitch, const void* src, size_t srcPitch, size_t width,
                       size_t height, aclrtMemcpyKind /*kind*/) {
  if (!validCopy(dst, std::min(dstPitch, srcPitch), src, width)) return ACL_ERROR_INVALID_PARAM;
  const Call call(__func__);
  return runNow(call, {{call, dst}, {call, src}, width, 0, height, dstPitch, srcPitch});
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dstPitch, const void* src, size_t srcPitch, size_t width,
                            size_t height, aclrtMemcpyKind /*kind*/, aclrtStream stream) {
  if (!validCopy(dst, std::min(dstPitch, srcPitch), src, width)) return ACL_ERROR_INVALID_PARAM;
  Call call(__func__, Call::Queues{});
  return queue(call, {{call, dst}, {call, src}, width, 0, height, dstPitch, srcPitch}, stream);
}

aclError aclrtMemset(void* dst, size_t dstSize, int32_t value, size_t size) {
  if (dst == nullptr || size > dstSize) return ACL_ERROR_INVALID_PARAM;
  const Call call(__func__);
  return runNow(call, {{call, dst}, {call, nullptr}, size, static_cast<u8>(value)});
}

aclError aclrtMemsetAsync(void* dst, size_t dstSize, int32_t value, size_t size, aclrtStream stream) {
  if (dst == nullptr || size > dstSize) return ACL_ERROR_INVALID_PARAM;
  Call call(__func__, Call::Queues{});
  return queue(call, {{call, dst}, {call, nullptr}, size, static_cast<u8>(value)}, stream);
}

// All of a device's cores and copies see GM through the one L2 cache, so filling or cleaning it changes no
// value.
aclError aclrtCmoAsync(void* pointer, size_t size, aclrtCmoType /*type*/, aclrtStream stream) {
  Call call(__func__, Call::Queues{});
  if (!call.given(pointer, "the address") ||
      !call.require(size > 0, ACL_ERROR_INVALID_PARAM, "the size is 0"))
    return call.error();
  return call.submit(stream, [](Stream& /*stream*/) { return taskThat([](const Origin& /*origin*/) {}); });
}

// ACL's copies and fills. A synchronous one acts at once, and waits for no stream.
#include "emulator/memory/gm_checksums.h"
#include "recorder/chip/platform_figures.h"
#include "recorder/dump/checksum_scope.h"
#include "runtime/acl/graphs.h"
#include "runtime/acl/memory.h"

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

  // The bytes at the end that has this pitch, or 0 if its rows have gaps.
  u64 denseBytes(u64 pitch) const { return height == 1 || pitch == width ? width * height : 0; }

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
    for (const End* end : {&row.dst, &row.src})
      process->pinned().guards().open(end->pointer, end->pinned ? width : 0);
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

// The documents do not say whether the direction to open is that of the data or that of the device which
// copies, so either will do.
bool reachesBothEnds(Call& call, const Transfer& transfer) {
  const std::optional<u32> from = deviceHolding(transfer.src.pointer);
  const std::optional<u32> to = deviceHolding(transfer.dst.pointer);
  if (!from || !to || from == to || call->sharedGm().holds(transfer.src.address()) ||
      call->sharedGm().holds(transfer.dst.address()))
    return true;
  const Device& source = call->device(*from);
  const Device& target = call->device(*to);
  const std::string_view exempt = platformFiguresOf(source.soc->chip).copyWithoutPeerAccess;
  return call.require(source.peers.contains(*to) || (currentDevice() == to && target.peers.contains(*from)) ||
                          (source.communicates && target.communicates) ||
                          (!exempt.empty() && source.soc->name.starts_with(exempt)),
                      kNoPeerAccess,
                      "it copies from device {} to device {}, and no peer access leads that way", *from, *to);
}

aclError runNow(Call& call, const Transfer& transfer) {
  if (call.context() == nullptr || !mayBlock(call, ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT) ||
      !reachesBothEnds(call, transfer))
    return call.error();
  const std::shared_ptr<void> change = expectChange(call.name(), transfer.dst);
  transfer.run(call.name(), 0, hostStack());
  call->threads().tellProcesses();
  if (transfer.src.inGm() != 0) {
    call->pinned().guards().openAll();  // it may have read a flag
    call->streams().noteDownload();
  }
  return ACL_SUCCESS;
}

aclError queue(Call& call, const Transfer& transfer, aclrtStream handle) {
  // The device cannot reach pageable memory, so the host waits for the stream, of any context, and copies it.
  const bool blocks = transfer.dst.pageable() || transfer.src.pageable();
  const StreamEntry* entry = blocks ? call.stream(handle) : call.ownStream(handle);
  if (entry == nullptr || !reachesBothEnds(call, transfer)) return call.error();
  Stream& stream = *entry->stream;
  if (blocks && (!call.require(!isCaptured(&stream), ACL_ERROR_RT_PARAM_INVALID,
                               "pageable memory cannot be part of a capture") ||
                 !mayBlock(call, ACL_ERROR_RT_CAPTURE_MODE_BLOCK_ASYNC)))
    return call.error();
  call.submit(stream, [transfer, name = call.name()](Stream& on) {
    const StreamPoint copy{&on, on.submitted() + 1};
    if (const u64 size = transfer.denseBytes(transfer.srcPitch))
      Process::lock()->pinned().watchSource(transfer.src.pointer, size, name, copy);
    const std::shared_ptr<void> change = expectChange(name, transfer.dst);
    const std::function<void()> closeAgain = Process::lock()->pinned().watchDestination(
        transfer.dst.pointer, transfer.denseBytes(transfer.dstPitch), name, copy);
    return taskThat([transfer, change, closeAgain](const Origin& origin) {
      transfer.run(origin.call, origin.stream->id, origin.stack);
      closeAgain();
    });
  });
  return blocks ? call.synchronise(stream) : ACL_SUCCESS;
}

bool fitsDestination(Checks& checks, const void* dst, size_t dstSize, size_t size) {
  return checks.given(dst, "the destination") &&
         checks.require(size <= dstSize, ACL_ERROR_RT_PARAM_INVALID,
                        "it is to write {} bytes, and is told that the destination has {}", size, dstSize);
}

bool isKindAmong(Checks& checks, aclrtMemcpyKind kind, aclrtMemcpyKind first, aclrtMemcpyKind last) {
  return checks.require(kind >= first && kind <= last, ACL_ERROR_INVALID_PARAM, "it takes no copy of kind {}",
                        static_cast<int>(kind));
}

bool validCopy(Checks& checks, const void* dst, size_t dstSize, const void* src, size_t size,
               aclrtMemcpyKind kind) {
  return checks.given(src, "the source") &&
         isKindAmong(checks, kind, ACL_MEMCPY_HOST_TO_HOST, ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE) &&
         fitsDestination(checks, dst, dstSize, size);
}

bool validRows(Checks& checks, const Transfer& rows, aclrtMemcpyKind kind) {
  constexpr u64 kMostRows = u64{5} << 20U;
  constexpr u64 kLongestRow = 5'000'000;
  return checks.given(rows.dst.pointer, "the destination") && checks.given(rows.src.pointer, "the source") &&
         checks.require(rows.width <= std::min(rows.dstPitch, rows.srcPitch), ACL_ERROR_INVALID_PARAM,
                        "rows of {} bytes do not fit the pitches {} and {}", rows.width, rows.dstPitch,
                        rows.srcPitch) &&
         isKindAmong(checks, kind, ACL_MEMCPY_HOST_TO_DEVICE, ACL_MEMCPY_DEFAULT) &&
         checks.require(rows.height <= kMostRows && rows.width <= kLongestRow, ACL_ERROR_RT_PARAM_INVALID,
                        "it has {} rows of {} bytes, and the limits are {} and {}", rows.height, rows.width,
                        kMostRows, kLongestRow);
}

// The addresses overrule the kind, unless one is pageable.
bool involvesDevice(Checks& checks, const Transfer& copy, aclrtMemcpyKind kind) {
  const bool onHost =
      copy.dst.inGm() == 0 && copy.src.inGm() == 0 &&
      ((copy.dst.pinned && copy.src.pinned) || kind == ACL_MEMCPY_HOST_TO_HOST || kind == ACL_MEMCPY_DEFAULT);
  return checks.require(!onHost, ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                        "a copy from host to host cannot be queued");
}

}  // namespace

aclError aclrtMemcpy(void* dst, size_t dstSize, const void* src, size_t size, aclrtMemcpyKind kind) {
  if (size == 0) return ACL_SUCCESS;
  Call call(__func__);
  if (!validCopy(call, dst, dstSize, src, size, kind) || dst == src) return call.error();
  return runNow(call, {{call, dst}, {call, src}, size});
}

aclError aclrtMemcpyAsync(void* dst, size_t dstSize, const void* src, size_t size, aclrtMemcpyKind kind,
                          aclrtStream stream) {
  if (size == 0) return ACL_SUCCESS;
  Call call(__func__, Call::Queues{});
  const Transfer copy{{call, dst}, {call, src}, size};
  if (!validCopy(call, dst, dstSize, src, size, kind) || !involvesDevice(call, copy, kind) || dst == src)
    return call.error();
  return queue(call, copy, stream);
}

aclError aclrtMemcpy2d(void* dst, size_t dstPitch, const void* src, size_t srcPitch, size_t width,
                       size_t height, aclrtMemcpyKind kind) {
  if (width == 0 || height == 0) return ACL_SUCCESS;
  Call call(__func__);
  const Transfer rows{{call, dst}, {call, src}, width, 0, height, dstPitch, srcPitch};
  return validRows(call, rows, kind) &&
                 call.require(kind != ACL_MEMCPY_DEVICE_TO_DEVICE, ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                              "only aclrtMemcpy2dAsync copies from device to device")
             ? runNow(call, rows)
             : call.error();
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dstPitch, const void* src, size_t srcPitch, size_t width,
                            size_t height, aclrtMemcpyKind kind, aclrtStream stream) {
  if (width == 0 || height == 0) return ACL_SUCCESS;
  Call call(__func__, Call::Queues{});
  const Transfer rows{{call, dst}, {call, src}, width, 0, height, dstPitch, srcPitch};
  return validRows(call, rows, kind) && involvesDevice(call, rows, kind) ? queue(call, rows, stream)
                                                                         : call.error();
}

aclError aclrtMemset(void* dst, size_t dstSize, int32_t value, size_t size) {
  if (size == 0) return ACL_SUCCESS;
  Call call(__func__);
  if (!fitsDestination(call, dst, dstSize, size)) return call.error();
  return runNow(call, {{call, dst}, {call, nullptr}, size, static_cast<u8>(value)});
}

aclError aclrtMemsetAsync(void* dst, size_t dstSize, int32_t value, size_t size, aclrtStream stream) {
  if (size == 0) return ACL_SUCCESS;
  Call call(__func__, Call::Queues{});
  if (!fitsDestination(call, dst, dstSize, size)) return call.error();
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

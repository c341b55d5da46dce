#include "host_analyzer/replay/process_replay.h"

namespace npusan {
namespace {

Region regionOf(u64 address, u64 size) {
  return {static_cast<i64>(address), static_cast<i64>(std::min<u64>(size, Region::kFar))};
}

}  // namespace

ProcessReplay::ProcessReplay(ProcessBegin begin, Verdict& verdict, const AnalysisOptions& options)
    : verdict_(&verdict),
      options_(&options),
      program_(std::move(begin), verdict.stacks),
      pools_(verdict, allocations_),
      init_(verdict, racingReads_, options.strictInit) {
  if (!options.has(Tool::initcheck)) init_.giveUp();
}

void ProcessReplay::on(const Allocate& allocate) {
  requireNoLaunch();
  if (allocate.size == 0 || allocate.size > Allocate::kMaxSize || allocate.address >= u64{Region::kFar}) {
    throw MalformedData("an allocation is empty or over the limit of 64 GiB");
  }
  const bool image = allocate.kind == AllocationKind::Image;
  Buffer& buffer = allocations_.add(regionOf(allocate.address, allocate.size).span(), image);
  buffer.image = image;
  buffer.allocatedAt = program_.stackOf(allocate.stack);
  if (options_->unusedMemory && !image) {
    buffer.used = std::make_unique<ByteSet>(buffer.bounds.size(), false);
    allocations_.watch();
  }
}

void ProcessReplay::on(const Free& free) {
  requireNoLaunch();
  const i64 address = regionOf(free.address, 1).span().begin;
  const StackId stack = program_.stackOf(free.stack);
  Buffer* buffer = allocations_.near(address);
  if (buffer != nullptr && (buffer->image || !buffer->bounds.contains(address))) buffer = nullptr;
  if (buffer != nullptr && buffer->bounds.begin == address && !buffer->freed) {
    retire(*buffer, false);
    buffer->freed = true;
    buffer->freedAt = stack;
    buffer->values = Definedness(buffer->bounds, true);
    return;
  }
  verdict_->add({Kind::InvalidFree, stack}, [&] {
    Finding finding{Kind::InvalidFree,
                    fmt::format("aclrtFree is given {:#x}, which ", free.address),
                    {hostSite("free", "aclrtFree", stack)}};
    if (buffer == nullptr) {
      finding.message += "aclrtMalloc did not return";
      return finding;
    }
    finding.message += buffer->freed ? "has been freed already"
                                     : fmt::format("is {} into an allocation",
                                                   counted(address - buffer->bounds.begin, "byte"));
    if (buffer->freed) finding.sites.push_back(hostSite("earlier free", "aclrtFree", buffer->freedAt));
    return at(*buffer, buffer->bounds, std::move(finding));
  });
}

void ProcessReplay::on(const PoolChange& change) {
  requireNoLaunch();
  pools_.apply(change, program_.stackOf(change.stack));
}

void ProcessReplay::on(const ProcessEnd& /*end*/) {
  ended_ = true;
  if (launch_) return;  // a kernel has called exit()
  for (auto& [address, buffer] : allocations_.all()) {
    if (!buffer.freed && !buffer.image) retire(buffer, true);
  }
}

void ProcessReplay::retire(Buffer& buffer, bool atExit) {
  if (options_->leakCheck) pools_.reportLeaks(buffer, atExit);
  pools_.reportUnused(buffer);
  buffer.pool.reset();
  buffer.used.reset();
}

Buffer* ProcessReplay::checkedBuffer(u64 address, u64 size, Mode mode, const FindingSite& site) {
  if (address == 0) return nullptr;
  const Region region = regionOf(address, size);
  Buffer* buffer = allocations_.near(region.span().begin);
  if (buffer == nullptr || buffer->freed || !buffer->bounds.contains(region.span())) {
    verdict_->add(keyOfStray(site.stack, buffer),
                  [&] { return describeStray(site, mode, Space::GM, region, buffer); });
  } else if (!checkPools(*verdict_, *buffer, region.span(), mode, site) && mode == Mode::Read) {
    return nullptr;
  }
  return buffer != nullptr && !buffer->freed && buffer->bounds.meets(region.span()) ? buffer : nullptr;
}

void ProcessReplay::on(const HostTransfer& transfer) {
  requireNoLaunch();
  if (transfer.size == 0) return;
  const StackId stack = program_.stackOf(transfer.stack);
  const FindingSite reader = hostSite("read", transfer.call, stack);
  const Range from = regionOf(transfer.src, transfer.size).span();
  const Range to = regionOf(transfer.dst, transfer.size).span();
  const Buffer* src = checkedBuffer(transfer.src, transfer.size, Mode::Read, reader);
  Buffer* dst =
      checkedBuffer(transfer.dst, transfer.size, Mode::Write, hostSite("write", transfer.call, stack));
  const bool cleanSource = src != nullptr && src->bounds.contains(from);
  if (cleanSource && transfer.dst == 0) init_.checkDownload(*src, from, reader);
  if (dst == nullptr) return;
  if (cleanSource && dst->bounds.contains(to)) {
    InitChecker::copyOnDevice(*dst, to.begin, *src, from);
  } else {
    dst->values.define({(to & dst->bounds).begin, (to & dst->bounds).size()});
  }
}

void ProcessReplay::on(const LaunchBegin& begin) {
  requireNoLaunch();
  if (!begin.shape.valid()) throw MalformedData("a launch has no cores, or more than the limit");
  const LaunchId id = verdict_->beginLaunch(begin.kernel, begin.shape.blocks, begin.instrumented);
  if (!begin.instrumented) {
    verdict_->noteGap(fmt::format("{} was not instrumented: compile it with npusan-cc --cce-enable-sanitizer",
                                  begin.kernel));
    init_.giveUp();
    inUncheckedLaunch_ = true;
    return;
  }
  ++verdict_->launches;
  launch_.emplace(Scene{*verdict_, program_, racingReads_, std::string(begin.kernel), begin.soc, begin.shape,
                        begin.autoSync, program_.stackOf(begin.stack), id},
                  allocations_, init_, *options_);
}

void ProcessReplay::on(const LaunchEnd& end) {
  if (!std::exchange(inUncheckedLaunch_, false)) currentLaunch().finish(end);
  launch_.reset();
  recoverFromUnseenWrites();
}

// Any byte that exists may have been written, but nothing that is allocated from now on.
void ProcessReplay::recoverFromUnseenWrites() {
  if (init_.trusted() || !options_->has(Tool::initcheck)) return;
  for (auto& [address, buffer] : allocations_.all()) buffer.values = Definedness(buffer.bounds, true);
  init_.resume();
}

void ProcessReplay::on(const DeviceFailure& failure) {
  verdict_->noteGap(std::string(failure.cause));
  init_.giveUp();
  if (!launch_) recoverFromUnseenWrites();
}

std::optional<std::string> ProcessReplay::finish() {
  if (launch_) {
    launch_->conclude();
    return fmt::format("{} in kernel {}", program_.name(), launch_->kernel());
  }
  return ended_ ? std::nullopt : std::optional(program_.name());
}

LaunchReplay& ProcessReplay::currentLaunch() {
  if (!launch_) throw MalformedData("a kernel's records lie outside any launch");
  return *launch_;
}

void ProcessReplay::requireNoLaunch() const {
  if (launch_ || inUncheckedLaunch_) throw MalformedData("a host call lies inside a launch");
}

}  // namespace npusan

#include "host_analyzer/checkers/undefined_data.h"

#include "host_analyzer/base/words.h"
#include "host_analyzer/findings/diagnostics/accesses.h"

namespace npusan {

template <class State>
void UndefinedData::report(const HostRead& read, State state) {
  const std::optional<Undefined> undefined =
      firstIn(read.buffer, Region(read.bytes.begin, read.bytes.size()));
  if (!undefined || read.races) return;
  Finding* finding =
      verdict_->add({Kind::UninitializedRead, read.stack, reads_->stackOf(undefined->origin)},
                    [&] { return describe(state(undefined->bytes, reads_->siteOf(undefined->origin))); });
  const OriginId use = reads_->noteUse(read.buffer, read.bytes, read.stack, read.task);
  reads_->noteSuspect({finding, 1, use, undefined->origin, process_, read.task});
}

void UndefinedData::checkDownload(const HostRead& read) {
  if (!trusted_) return;
  report(read, [&](Range bytes, const FindingSite* origin) {
    return fault::UndefinedDownload{hostSite("read", read.call, read.stack), read.buffer, bytes, origin,
                                    strict_};
  });
}

bool UndefinedData::checkSource(const HostRead& read, Mode mode) {
  const Definedness& values = read.buffer.values;
  const Region region(read.bytes.begin, read.bytes.size());
  if (!trusted_ || values.allDefined(region) || (!strict_ && values.anyDefined(region))) return true;
  report(read, [&](Range bytes, const FindingSite* origin) {
    return fault::UndefinedRead{
        hostSite(nounOf(mode), read.call, read.stack), Mode::Read, read.buffer, bytes, bytes, origin};
  });
  return false;
}

std::vector<Undefined> UndefinedData::partsOf(const HostRead& read, bool asOrigin) {
  std::vector<Undefined> parts;
  if (!trusted_ || read.races) return parts;
  read.buffer.values.forEachUndefined(read.bytes, [&](Range part, OriginId origin) {
    if (origin == kNeverWritten && asOrigin) {
      origin = reads_->noteOrigin(read.buffer, read.bytes, read.stack, read.task,
                                  [&] { return hostSite("first read", read.call, read.stack); });
    }
    parts.push_back({{part.begin - read.bytes.begin, part.end - read.bytes.begin}, origin});
  });
  return parts;
}

void UndefinedData::copyOnDevice(Buffer& dst, i64 to, const Buffer& src, Range from) {
  std::vector<Undefined> stretches;
  src.values.forEachUndefined(from,
                              [&](Range bytes, OriginId origin) { stretches.push_back({bytes, origin}); });
  dst.values.define(Region(to, from.size()));
  const i64 shift = to - from.begin;
  for (const auto& [bytes, origin] : stretches)
    dst.values.undefine({bytes.begin + shift, bytes.end + shift}, origin);
}

std::optional<Undefined> UndefinedData::firstIn(const Buffer& buffer, const Region& region) const {
  std::optional<Undefined> first;
  region.forEachRun([&](Range run) {
    if (first && first->origin != kNeverWritten) return;
    buffer.values.forEachUndefined(run, [&](Range bytes, OriginId origin) {
      if (reads_->races(origin)) return;
      if (!first || (first->origin == kNeverWritten && origin != kNeverWritten)) first = {bytes, origin};
    });
  });
  return first;
}

}  // namespace npusan

#include "host_analyzer/checkers/undefined_data.h"

#include "host_analyzer/base/words.h"

namespace npusan {

template <class State>
void UndefinedData::report(const HostRead& read, State state) {
  if (read.races) return;
  for (const auto& [bytes, origin] : faultsIn(read.buffer, Region(read.bytes.begin, read.bytes.size()))) {
    Finding* finding = verdict_->add({Kind::UninitializedRead, read.stack, reads_->stackOf(origin)},
                                     [&] { return describe(state(bytes, reads_->describe(origin))); });
    const OriginId use = reads_->noteUse(read.buffer, read.bytes, read.stack, read.task);
    reads_->noteSuspect({finding, 1, use, origin, process_, read.task});
  }
}

void UndefinedData::checkDownload(const HostRead& read) {
  if (!trusted_) return;
  report(read, [&](Range bytes, const fault::UndefinedOrigin& origin) {
    return fault::UndefinedDownload{hostSite("read", read.call, read.stack), read.buffer, bytes, origin,
                                    strict_};
  });
}

bool UndefinedData::checkSource(const HostRead& read, Mode mode) {
  const Definedness& values = read.buffer.values;
  const Region region(read.bytes.begin, read.bytes.size());
  if (!trusted_ || values.allDefined(region) || (!strict_ && values.anyDefined(region))) return true;
  report(read, [&](Range bytes, const fault::UndefinedOrigin& origin) {
    return fault::UndefinedRead{hostSite(nounOf(mode), read.call, read.stack),
                                Mode::Read,
                                read.buffer,
                                bytes,
                                bytes,
                                origin,
                                strict_};
  });
  return false;
}

std::vector<Undefined> UndefinedData::partsOf(const HostRead& read, bool asOrigin) {
  std::vector<Undefined> parts;
  if (!trusted_ || read.races) return parts;
  read.buffer.values.forEachUndefined(read.bytes, [&](Range part, OriginId origin) {
    if (origin == kNeverWritten && asOrigin) {
      origin = reads_->noteOrigin(
          read.buffer, read.bytes, read.stack, read.task, fault::Undefinedness::NeverWritten,
          [&] { return fault::UndefinedOrigin{.firstRead = hostSite("first read", read.call, read.stack)}; });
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

std::vector<Undefined> UndefinedData::faultsIn(const Buffer& buffer, const Region& region) const {
  std::vector<Undefined> faults;
  std::optional<Undefined> unread;
  region.forEachRun([&](Range run) {
    buffer.values.forEachUndefined(run, [&](Range bytes, OriginId origin) {
      origin &= ~UndefinedReads::kAsLoaded;
      const auto isAlike = [&](const Undefined& other) {
        return reads_->stackOf(other.origin) == reads_->stackOf(origin) &&
               reads_->causeOf(other.origin) == reads_->causeOf(origin);
      };
      if (isUnread(origin)) {
        if (!unread || origin < unread->origin) unread = {bytes, origin};
      } else if (!reads_->races(origin) && std::ranges::none_of(faults, isAlike)) {
        faults.push_back({bytes, origin});
      }
    });
  });
  if (faults.empty() && unread) faults.push_back(*unread);
  return faults;
}

}  // namespace npusan

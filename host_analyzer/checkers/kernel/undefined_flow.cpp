#include "host_analyzer/checkers/kernel/undefined_flow.h"

namespace npusan {
namespace {

// A gather has thousands of sources in one buffer, and the first then stands for them all.
constexpr u32 kTouchesTried = 4;

Range bytesAt(Address address, i64 size) { return Region(static_cast<i64>(address.offset), size).span(); }

}  // namespace

// The elements of a padded operand are listed apart from the bytes that it touches, and only those can race.
bool racesAt(const MemoryEvent& event, const Buffer* buffer, Range span) {
  return std::ranges::any_of(event.touches, [&](const Touch& touch) {
    return touch.races && touch.mode() != Mode::Write && touch.buffer == buffer &&
           touch.region.span().meets(span);
  });
}

UndefinedFlow::UndefinedFlow(const MemoryEvent& event, const LaunchContext& context, LaunchMemory& memory,
                             UndefinedReads& reads, TaskId task)
    : event_(&event), context_(&context), reads_(&reads), task_(task) {
  for (const Stray& stray : event.strays) {
    if (readsPadding(event.actor, stray, context.soc.chip))
      padded_ = memory.allocations().near(stray.buffer->bounds.begin);
  }
}

// The operand, and the part of the range that lies in its buffer.
std::pair<const Touch*, Range> UndefinedFlow::locate(Address address, i64 size, Mode unwanted,
                                                     Owner owner) const {
  const Range bytes = bytesAt(address, size);
  const Touch* found = nullptr;
  u32 tried = 0;
  for (const Touch& touch : event_->touches) {
    const bool matches =
        touch.mode() != unwanted && touch.buffer->space == address.space && touch.operand->owner == owner;
    if (!matches || !touch.buffer->bounds.meets(bytes)) continue;
    if (found == nullptr || touch.region.span().meets(bytes)) found = &touch;
    if (unwanted == Mode::Read || touch.region.span().meets(bytes) || ++tried == kTouchesTried) break;
  }
  return {found, found != nullptr ? bytes & found->buffer->bounds : Range{}};
}

bool UndefinedFlow::meetsPadding(Address src, i64 size) const {
  return padded_ != nullptr && src.space == Space::GM && size > 0 &&
         bytesAt(src, size).meets({padded_->bounds.end, padded_->paddedEnd(context_->soc.chip)});
}

bool UndefinedFlow::undefined(Address src, i64 size) {
  const auto [source, bytes] = locate(src, size, Mode::Write, Owner::Self);
  return (source != nullptr && !source->buffer->values.allDefined(Region(bytes.begin, bytes.size()))) ||
         meetsPadding(src, size);
}

bool UndefinedFlow::whollyUndefined(Address src, i64 size) {
  const auto [source, bytes] = locate(src, size, Mode::Write, Owner::Self);
  return source != nullptr && !source->buffer->values.anyDefined(Region(bytes.begin, bytes.size()));
}

// Calls `visit(bytes, origin, state)`, with the origin that the buffer had for them as `state`.
template <class Visitor>
void UndefinedFlow::visitUndefined(Address src, i64 size, Visitor visit) {
  if (const auto [source, bytes] = locate(src, size, Mode::Write, Owner::Self); source != nullptr) {
    source->buffer->values.forEachUndefined(bytes, [&](Range part, OriginId origin) {
      visit(part, originAfterReading(*source, origin), origin);
    });
  }
  if (!meetsPadding(src, size)) return;
  const Range padding = bytesAt(src, size) & Range{padded_->bounds.end, Region::kFar};
  visit(padding, noteOrigin(*padded_, padding, fault::Undefinedness::Padding), std::nullopt);
}

void UndefinedFlow::copy(Address dst, Address src, i64 size) {
  visitUndefined(src, size, [&](Range bytes, OriginId origin, std::optional<OriginId> state) {
    const Address to = dst + (bytes.begin - src.offset);
    if (src.space == Space::GM && dst.space != Space::GM && state == kNeverWritten) {
      reads_->noteLoaded(origin, bytes);
      origin |= UndefinedReads::kAsLoaded;
    } else if (dst.space == Space::GM && state == (origin | UndefinedReads::kAsLoaded) &&
               returnsUnwritten(origin, to, bytes.size())) {
      origin = kNeverWritten;
    }
    taint(to, bytes.size(), origin);
  });
}

bool UndefinedFlow::returnsUnwritten(OriginId origin, Address dst, i64 size) const {
  const auto [destination, bytes] = locate(dst, size, Mode::Read, dstOwner);
  return destination != nullptr && !reads_->races(origin) && reads_->wasLoadedFrom(origin, bytes) &&
         !destination->buffer->values.anyDefined(Region(bytes.begin, bytes.size()));
}

void UndefinedFlow::mix(Address dst, i64 dstSize, Address src, i64 srcSize) {
  std::optional<OriginId> first;
  visitUndefined(src, srcSize, [&first](Range /*bytes*/, OriginId origin, auto /*state*/) {
    first = first.value_or(origin);
  });
  if (first) taint(dst, dstSize, *first);
}

void UndefinedFlow::load(Address src, i64 size, const std::function<void(Range, OriginId)>& visit) {
  visitUndefined(src, size, [&](Range bytes, OriginId origin, auto /*state*/) { visit(bytes, origin); });
}

void UndefinedFlow::pad(Address dst, i64 size) {
  if (fillerUnset && size > 0) taint(dst, size, originOf(event_->values.sampled().filler));
}

void UndefinedFlow::spoilAll(const Touch& source) {
  std::optional<OriginId> first;
  const Range run{source.region.span().begin, source.region.span().begin + source.region.runLength()};
  source.buffer->values.forEachUndefined(
      run, [&first](Range /*bytes*/, OriginId origin) { first = first.value_or(origin); });
  if (first) taintAll(originAfterReading(source, *first));
}

void UndefinedFlow::spoilAll(Register unset) { taintAll(originOf(unset)); }

void UndefinedFlow::apply() const {
  for (const Taint& taint : taints_) taint.buffer->values.undefine(taint.bytes, taint.origin);
}

OriginId UndefinedFlow::originAfterReading(const Touch& source, OriginId origin) {
  if (!isUnread(origin)) return origin & ~UndefinedReads::kAsLoaded;
  if (const std::pair read(&source, origin); std::exchange(lastRead_, read) != read) {
    lastOrigin_ = racesAt(*event_, source.buffer, source.region.span())
                      ? UndefinedReads::kRacing
                      : noteOrigin(*source.buffer, source.region.span(), reads_->causeOf(origin));
  }
  return lastOrigin_;
}

OriginId UndefinedFlow::noteOrigin(Buffer& buffer, Range bytes, fault::Undefinedness cause) {
  const Actor& actor = event_->actor;
  return reads_->noteOrigin(
      buffer, bytes, actor.stack, task_, cause,
      [&] {
        return fault::UndefinedOrigin{cause, Register::Inert, context_->siteOf(actor, "first read"),
                                      context_->kernel};
      },
      context_->script());
}

OriginId UndefinedFlow::originOf(Register unset) {
  const Actor& actor = event_->actor;
  return reads_->noteRegister(actor.stack, [&] {
    return fault::UndefinedOrigin{fault::Undefinedness::UnsetRegister, unset,
                                  context_->siteOf(actor, "first read"), context_->kernel};
  });
}

void UndefinedFlow::taint(Address dst, i64 size, OriginId origin) {
  const auto [destination, bytes] = locate(dst, size, Mode::Read, dstOwner);
  if (destination == nullptr) return;
  Buffer* buffer = destination->buffer;
  Taint* last = taints_.empty() ? nullptr : &taints_.back();
  if (last != nullptr && last->buffer == buffer && last->origin == origin && last->bytes.end == bytes.begin) {
    last->bytes.end = bytes.end;
  } else {
    taints_.push_back({buffer, bytes, origin});
  }
}

void UndefinedFlow::taintAll(OriginId origin) {
  for (const Touch& touch : event_->touches) {
    if (givesValues(touch))
      touch.region.forEachRun([&](Range run) { taints_.push_back({touch.buffer, run, origin}); });
  }
}

}  // namespace npusan

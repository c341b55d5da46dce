#include "host_analyzer/checkers/moves/nd_dma_cache.h"

#include "host_analyzer/findings/diagnostics/races.h"

namespace npusan {
namespace {

// No source says which lines the cache evicts. A read is taken to be gone after this much has followed it.
constexpr i64 kNdDmaCacheBytes = 32 << 10;
constexpr size_t kNdDmaReadsKept = 64;
constexpr size_t kWritesKeptForRead = 256;

}  // namespace

void NdDmaCacheChecker::noteWrites(MemoryEvent event) {
  for (const Touch& touch : event.touches) {
    if (touch.mode() == Mode::Read || touch.buffer->space != Space::GM) continue;
    for (auto& [core, reads] : caches_) {
      for (Read& read : reads) {
        if (read.missed.size() < kWritesKeptForRead && read.region.overlap(touch.region))
          read.missed.push_back({event.actor, touch.region});
      }
    }
  }
}

void NdDmaCacheChecker::checkAgainst(const Read& earlier, const Actor& actor, const Touch& touch) {
  for (const Write& write : earlier.missed) {
    const std::optional<Range> bytes = write.region.overlap(touch.region);
    if (!bytes || !earlier.region.overlap(Region(bytes->begin, bytes->size()))) continue;
    context_->reportPair(actor, write.actor, [&] {
      return fault::StaleNdDma{context_->verdict.stacks, *touch.buffer, *bytes,
                               context_->siteOf(actor, "read", touch.region.span()),
                               context_->siteOf(write.actor, "write", write.region.span())};
    });
  }
}

void NdDmaCacheChecker::checkCopy(MemoryEvent event, PerCore& core) {
  const Actor& actor = event.actor;
  core.core = actor.core;
  std::deque<Read>& reads = caches_[actor.core];
  for (const Touch& touch : event.touches) {
    if (touch.buffer->space != Space::GM) continue;
    if (!touch.races && event.clocks != nullptr) {
      for (const Read& earlier : reads) checkAgainst(earlier, actor, touch);
    }
    reads.push_front({touch.region});
  }
  size_t kept = 0;
  for (i64 bytes = 0; kept < std::min(reads.size(), kNdDmaReadsKept) && bytes < kNdDmaCacheBytes; ++kept)
    bytes += reads[kept].region.runCount() * reads[kept].region.runLength();
  reads.erase(reads.begin() + static_cast<i64>(kept), reads.end());
}

}  // namespace npusan

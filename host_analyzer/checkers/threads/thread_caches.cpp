#include "host_analyzer/checkers/threads/thread_caches.h"

namespace npusan {

std::pair<ThreadCaches::Copy*, bool> ThreadCaches::load(u32 core, i64 line, Epoch now) {
  std::vector<Copy>& copies = lines_[line];
  if (const auto own = std::ranges::find(copies, core, &Copy::core); own != copies.end())
    return {&*own, false};
  filledBy_[core].push_back(line);
  hull_ = {std::min(hull_.begin, line), std::max(hull_.end, line + kThreadLine)};
  return {&copies.emplace_back(core, now), true};
}

void ThreadCaches::noteWriteOfPipe(const Actor& actor, const Region& region) {
  if (!region.span().meets(hull_)) return;
  region.forEachRun([&](Range run) {
    for (i64 line = run.begin & -kThreadLine; line < run.end; line += kThreadLine)
      noteWrite(actor.core, false, line, lineBytesOf(run, line), [&actor] { return actor; });
  });
}

void ThreadCaches::drop(u32 core, i64 line) {
  const auto found = lines_.find(line);
  if (found == lines_.end()) return;
  std::erase_if(found->second, [core](const Copy& copy) { return copy.core == core; });
  if (found->second.empty()) lines_.erase(found);
}

void ThreadCaches::dropAll(u32 core) {
  if (const auto filled = filledBy_.extract(core)) {
    for (const i64 line : filled.mapped()) drop(core, line);
  }
}

}  // namespace npusan

#include "host_analyzer/checkers/threads/thread_shadow.h"

namespace npusan {

Range firstRunOf(LineBytes bytes, i64 line) {
  const int begin = __builtin_ctzg(bytes, 0);
  return {line + begin, line + begin + __builtin_ctzg(~(bytes >> begin), static_cast<int>(kThreadLine))};
}

ThreadShadow::Line& ThreadShadow::lineAt(i64 line) {
  const i64 page = line & -(kPageLines * kThreadLine);
  if (lastLines_ == nullptr || page != lastPage_) lastLines_ = &pages_[lastPage_ = page];
  return (*lastLines_)[(line - page) / kThreadLine];
}

void ThreadShadow::add(List& list, const Entry& entry) {
  if (free_ == 0) {
    entries_.emplace_back();
    free_ = entries_.size();
  }
  const u32 number = std::exchange(free_, entries_[free_ - 1].next);
  entries_[number - 1] = entry;
  entries_[number - 1].next = std::exchange(list, number);
}

}  // namespace npusan

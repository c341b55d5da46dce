#include "host_analyzer/shadow/read_log.h"

namespace npusan {

OriginId& ReadLog::entryFor(StackId stack, TaskId task, Range bytes, bool exact, u8 cause) {
  Reads& reads = byStack_[{stack, cause}];
  const std::tuple key(bytes.begin, bytes.end, task);
  if (!exact || (reads.exact.size() >= kMaxExactReads && !reads.exact.contains(key)))
    return reads.anywhere[task];
  reads.widest = std::max(reads.widest, bytes.size());
  return reads.exact[key];
}

void ReadLog::extract(StackId stack, Range bytes, TaskId after, const std::function<void(OriginId)>& visit) {
  for (auto known = byStack_.lower_bound({stack, 0}); known != byStack_.end() && known->first.first == stack;
       ++known)
    known->second.extract(bytes, after, visit);
}

void ReadLog::Reads::extract(Range bytes, TaskId after, const std::function<void(OriginId)>& visit) {
  for (auto read = exact.lower_bound({bytes.begin - widest, 0, {}});
       read != exact.end() && std::get<0>(read->first) < bytes.end;) {
    const auto& [begin, end, task] = read->first;
    const bool taken = end > bytes.begin && task.lane == after.lane && task.tick > after.tick;
    if (taken) visit(read->second);
    read = taken ? exact.erase(read) : std::next(read);
  }
  for (auto read = anywhere.upper_bound(after); read != anywhere.end() && read->first.lane == after.lane;
       read = anywhere.erase(read))
    visit(read->second);
}

}  // namespace npusan

#include "host_analyzer/order/clock.h"

#include "host_analyzer/order/task_clock.h"

namespace npusan {

const CoreEpochs& SharedEpochs::of(u32 core) const {
  static constexpr CoreEpochs kNothing{};
  if (!known_) return kNothing;
  const auto row = std::ranges::lower_bound(known_->rows, core, {}, &Rows::value_type::first);
  return row != known_->rows.end() && row->first == core ? row->second : kNothing;
}

SharedEpochs SharedEpochs::with(u32 core, const CoreEpochs& epochs) const {
  SharedEpochs result({{core, epochs}}, nullptr);
  result.join(*this);
  return result;
}

SharedEpochs SharedEpochs::ofTasks(TaskClock tasks) {
  return {{}, std::make_shared<const TaskClock>(std::move(tasks))};
}

bool SharedEpochs::includes(const SharedEpochs& other) const {
  if (!other.known_ || other.known_ == known_) return true;
  if (!known_ || known_->rows.size() < other.known_->rows.size()) return false;
  const Rows& rows = known_->rows;
  auto row = rows.begin();
  for (const auto& [core, epochs] : other.known_->rows) {
    while (row != rows.end() && row->first < core) ++row;
    if (row == rows.end() || row->first != core) return false;
    CoreEpochs joined = row->second;
    raise(joined, epochs);
    if (joined != (row++)->second) return false;
  }
  return other.tasks() == nullptr || other.tasks() == tasks() ||
         (tasks() != nullptr && tasks()->includes(*other.tasks()));
}

// If one side already knows everything, the result shares its rows, and later joins are free.
void SharedEpochs::merge(const SharedEpochs& other) {
  if (other.includes(*this)) {
    known_ = other.known_;
    return;
  }
  if (includes(other)) return;
  const Rows& others = other.known_->rows;
  Rows merged;
  merged.reserve(std::max(known_->rows.size(), others.size()) + 1);
  auto theirs = others.begin();
  for (const auto& row : known_->rows) {
    for (; theirs != others.end() && theirs->first < row.first; ++theirs) merged.push_back(*theirs);
    merged.push_back(row);
    if (theirs != others.end() && theirs->first == row.first) raise(merged.back().second, (theirs++)->second);
  }
  merged.insert(merged.end(), theirs, others.end());
  std::shared_ptr<const TaskClock> learnt = tasks() != nullptr ? known_->tasks : other.known_->tasks;
  if (other.tasks() != nullptr && other.tasks() != learnt.get()) {
    auto both = std::make_shared<TaskClock>(*learnt);
    both->join(*other.tasks());
    learnt = std::move(both);
  }
  *this = {std::move(merged), std::move(learnt)};
}

}  // namespace npusan

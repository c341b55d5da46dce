#include "host_analyzer/order/clock.h"

namespace npusan {

const CoreEpochs& SharedEpochs::of(u32 core) const {
  static constexpr CoreEpochs kNothing{};
  if (!rows_) return kNothing;
  const auto row = std::ranges::lower_bound(*rows_, core, {}, &Rows::value_type::first);
  return row != rows_->end() && row->first == core ? row->second : kNothing;
}

SharedEpochs SharedEpochs::with(u32 core, const CoreEpochs& epochs) const {
  SharedEpochs result;
  result.rows_ = std::make_shared<const Rows>(1, std::pair(core, epochs));
  result.join(*this);
  return result;
}

bool SharedEpochs::includes(const Rows& rows, const Rows& others) {
  if (rows.size() < others.size()) return false;
  auto row = rows.begin();
  for (const auto& [core, epochs] : others) {
    while (row != rows.end() && row->first < core) ++row;
    if (row == rows.end() || row->first != core) return false;
    CoreEpochs joined = row->second;
    raise(joined, epochs);
    if (joined != (row++)->second) return false;
  }
  return true;
}

// If one side already knows everything, the result shares its rows, and later joins are free.
void SharedEpochs::merge(const SharedEpochs& other) {
  if (!rows_ || includes(*other.rows_, *rows_)) {
    rows_ = other.rows_;
    return;
  }
  if (includes(*rows_, *other.rows_)) return;
  Rows merged;
  merged.reserve(std::max(rows_->size(), other.rows_->size()) + 1);
  auto theirs = other.rows_->begin();
  for (const auto& row : *rows_) {
    for (; theirs != other.rows_->end() && theirs->first < row.first; ++theirs) merged.push_back(*theirs);
    merged.push_back(row);
    if (theirs != other.rows_->end() && theirs->first == row.first)
      raise(merged.back().second, (theirs++)->second);
  }
  merged.insert(merged.end(), theirs, other.rows_->end());
  rows_ = std::make_shared<const Rows>(std::move(merged));
}

}  // namespace npusan

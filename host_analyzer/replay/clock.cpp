#include "host_analyzer/replay/clock.h"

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

// If one side already knows everything, the result shares its rows, and later joins are free.
void SharedEpochs::merge(const SharedEpochs& other) {
  if (!rows_) {
    rows_ = other.rows_;
    return;
  }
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
  if (merged == *other.rows_) {
    rows_ = other.rows_;
  } else if (merged != *rows_) {
    rows_ = std::make_shared<const Rows>(std::move(merged));
  }
}

}  // namespace npusan

#include "host_analyzer/footprint/tensor_elements.h"

#include "recorder/dump/messages.h"
#include "recorder/dump/wire.h"

namespace npusan {

TensorElements::TensorElements(const TensorView& view)
    : address_(static_cast<i64>(view.address)),
      elementBytes_(view.elementBytes),
      spannedBytes_(view.elementBytes) {
  constexpr u64 kLimit = Allocate::kMaxSize;
  if (view.shape.size() != view.strides.size() || view.elementBytes == 0 || view.address >= u64{Region::kFar})
    throw MalformedData("a tensor has no valid layout");
  for (size_t axis = view.shape.size(); axis-- > 0;) {
    const u64 size = view.shape[axis];
    if (size == 1) continue;
    if (size == 0 || size > u64{Region::kFar} / count_ ||
        view.strides[axis] > kLimit / view.elementBytes / (size - 1) ||
        std::cmp_greater(spannedBytes_, kLimit))
      throw MalformedData("a tensor is empty or over the limit of 64 GiB");
    const Dim dim{static_cast<i64>(size), static_cast<i64>(view.strides[axis]) * elementBytes_};
    count_ *= dim.count;
    spannedBytes_ += (dim.count - 1) * dim.pitch;
    if (!dims_.empty() && dim.pitch == dims_.back().count * dims_.back().pitch) {
      dims_.back().count *= dim.count;
    } else {
      dims_.push_back(dim);
    }
  }
  if (!dims_.empty() && dims_.front().pitch == elementBytes_) rowLength_ = dims_.front().count;
}

Region TensorElements::region() const {
  const Region span(address_, spannedBytes_);
  if (dims_.size() > Region::kMaxRank) return span;
  const Region exact(address_, elementBytes_, dims_);
  return exact.runCount() <= spannedBytes_ ? exact : span;
}

i64 TensorElements::addressOf(i64 element) const {
  i64 address = address_;
  for (const Dim& dim : dims_) {
    address += element % dim.count * dim.pitch;
    element /= dim.count;
  }
  return address;
}

}  // namespace npusan

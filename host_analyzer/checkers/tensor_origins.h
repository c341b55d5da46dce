// The tensors that one core has made. An operand is a slice of one, and keeps only a part of what that knew.
#pragma once

#include <map>
#include <vector>

#include "host_analyzer/base/region.h"
#include "host_analyzer/base/stacks.h"
#include "recorder/records/tensors.h"

namespace npusan {

class TensorOrigins {
 public:
  struct Origin {
    Range bounds;
    StackId stack = kNoStack;
    Handle buffer = 0;
    i64 bufferEnd = Region::kFar;  // a view may claim more than its buffer has
  };

  void add(const TensorOrigin& origin, StackId stack);
  void add(const BufferCarved& buffer);
  // Empty if it is not known.
  Range boundsOfBuffer(Handle buffer) const;
  bool someTensorMeets(Space space, Range bytes) const;
  // Such as "tensor x", for the latest on chip that holds the bytes. Empty if its name is not known.
  std::string nameOf(Space space, Range bytes, const Stacks& stacks) const;
  bool remembersAll() const { return recent_.size() < kRecent; }
  // The tensor that an operand is a slice of. Nothing if it has no bounds.
  std::optional<Origin> find(const TensorOperand& operand) const;

 private:
  // Only the names of views, and what counts as free space, depend on this.
  static constexpr size_t kRecent = 64;

  void addGlobal(u64 count, const Origin& added);
  Origin findGlobal(u64 count, i64 start) const;
  std::optional<Origin> findLocal(const TensorOperand& operand, i64 whole) const;
  Origin findTile(Space space, Range bounds) const;

  // By element count and start. Those of one count end in the same order as they start.
  std::map<std::pair<u64, i64>, Origin> global_;
  // By the end that a slice shows, oldest first.
  std::map<std::pair<Space, i64>, std::vector<Origin>> local_;
  std::vector<std::pair<Space, Origin>> recent_;
  std::map<Handle, Range> buffers_;
};

// Addresses and sizes in records are not trusted.
inline i64 startOf(Address address) { return Region(static_cast<i64>(address.offset), 0).span().begin; }
inline Range rangeOf(Address address, u64 size) {
  return Region(static_cast<i64>(address.offset), static_cast<i64>(size)).span();
}

}  // namespace npusan

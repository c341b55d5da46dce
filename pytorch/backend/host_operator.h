// One of PyTorch's own operators, which the host computes in a stream's place. It works on the model's bytes
// through CPU tensors. The host does not follow the stream by it, so a missing wait is still a race.
#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <map>
#include <vector>

#include "devices.h"
#include "npusan_framework.h"
#include "selection.h"

namespace npusan::pytorch {

class HostOperator {
 public:
  // On the device's current stream.
  explicit HostOperator(c10::Device device);

  // The CPU tensor to compute with. A tensor that is not an npu's is given back as it is.
  at::Tensor use(const at::Tensor& tensor, bool reads, bool writes);
  // Of an npu tensor in a plain format, of which `use` has not been told that it is read or written.
  void usePart(const at::Tensor& npu, Selection selection, bool reads, bool writes);
  // The tensor that `use` has turned into this one.
  at::Tensor originalOf(const at::Tensor& host) const;
  // Resizes a tensor that `use` has given, and its original. False if that would move bytes.
  bool tryToResize(const at::Tensor& host, c10::IntArrayRef sizes);
  // The CPU tensor to compute into, for a new npu tensor that is laid out like this one.
  at::Tensor makeLike(const at::Tensor& values);
  // A new npu tensor with these values, which the operator writes.
  at::Tensor upload(const at::Tensor& values);

  // Whether the stream has a task that waits, perhaps for work that the program has yet to queue.
  bool isHeldUp() const { return heldUp_; }
  // Before the host computes, unless it leaves that to `computeInTurn`.
  void catchUp();
  // For a stream that is held up. `compute` may write only npu tensors, and not resize them.
  void computeInTurn(std::function<void()> compute);

  void finish(const std::string& name, NpusanFlow flow);
  void awaitStream() const;

 private:
  struct Operand {
    at::Tensor npu;
    at::Tensor host;
    const void* bytes;  // of the host's storage, before the operator could resize it
    bool reads;
    bool writes;
  };

  struct Part {
    at::Tensor npu;
    Selection selection;
    bool written;
  };

  at::Tensor hostViewOf(const at::Tensor& npu);
  void writeBack(Operand& operand);

  OnDevice scope_;
  c10::Device device_;
  aclrtStream stream_;
  bool heldUp_;
  std::vector<Operand> operands_;
  std::vector<Part> parts_;
  std::map<const void*, c10::Storage> hostStorages_;  // by address in GM, so that overlaps stay visible
};

}  // namespace npusan::pytorch

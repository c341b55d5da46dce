#include "host_operator.h"

#include <c10/core/CPUAllocator.h>
#include <c10/core/InferenceMode.h>
#include <c10/util/strides.h>

#include <algorithm>
#include <deque>

#include "memory.h"

namespace npusan::pytorch {
namespace {

c10::Storage hostBytesOf(const c10::Storage& npu) {
  void* bytes = npusanHostBytesOf(npu.data(), npu.nbytes());
  TORCH_CHECK(bytes != nullptr || npu.nbytes() == 0, "the ", npu.nbytes(), " bytes of an npu tensor at ",
              npu.data(), " are not inside one live allocation");
  return {c10::Storage::use_byte_size_t(), npu.nbytes(), c10::DataPtr(bytes, c10::kCPU),
          c10::GetCPUAllocator(), true};
}

at::Tensor cpuTensorOver(c10::Storage storage, caffe2::TypeMeta type, c10::IntArrayRef sizes,
                         c10::IntArrayRef strides, int64_t offset) {
  at::Tensor tensor = at::detail::make_tensor<c10::TensorImpl>(
      std::move(storage), c10::DispatchKeySet(c10::DispatchKey::CPU), type);
  tensor.unsafeGetTensorImpl()->set_sizes_and_strides(sizes, strides, offset);
  return tensor;
}

// The matrices of an NZ storage with their padding, as [..., row of blocks, row, column of blocks, column].
at::Tensor blocksOf(const at::Tensor& npu, const torch_npu::NPUStorageDesc& layout) {
  const c10::IntArrayRef sizes = layout.storage_sizes_;
  return cpuTensorOver(hostBytesOf(npu.storage()), layout.data_type_, sizes, c10::contiguous_strides(sizes),
                       0)
      .movedim(-4, -2);
}

at::Tensor withoutPadding(const at::Tensor& blocks, const torch_npu::NPUStorageDesc& layout) {
  return blocks.flatten(-2)
      .flatten(-3, -2)
      .narrow(-2, 0, layout.base_sizes_.end()[-2])
      .narrow(-1, 0, layout.base_sizes_.back());
}

// With the strides that repeat it over a larger shape, if it is broadcast to one.
c10::DimVector stridesOver(const at::Tensor& tensor, c10::IntArrayRef shape) {
  c10::DimVector strides(shape.size(), 0);
  for (int64_t axis = -tensor.dim(); axis < 0; ++axis) {
    if (tensor.size(axis) != 1) strides.end()[axis] = tensor.stride(axis);
  }
  return strides;
}

bool broadcastsTo(c10::IntArrayRef sizes, c10::IntArrayRef shape) {
  return sizes.size() <= shape.size() &&
         std::equal(sizes.rbegin(), sizes.rend(), shape.rbegin(),
                    [](int64_t own, int64_t wanted) { return own == 1 || own == wanted; });
}

const char* firstElementOf(const at::Tensor& npu) {
  return static_cast<const char*>(npu.storage().data()) + npu.storage_offset() * npu.itemsize();
}

// Python may change or own the tensor itself.
at::Tensor snapshotOf(const at::Tensor& cpu) {
  at::Tensor copy = cpu.detach().clone();
  if (cpu.unsafeGetTensorImpl()->is_wrapped_number()) copy.unsafeGetTensorImpl()->set_wrapped_number(true);
  return copy;
}

// Whatever thread comes by runs it, and none of that thread's modes may apply.
const char* computeAndDelete(void* state) {
  const std::unique_ptr<std::function<void()>> compute(static_cast<std::function<void()>*>(state));
  const c10::impl::ForceDispatchKeyGuard plain(c10::default_included_set, c10::default_excluded_set);
  const c10::InferenceMode noGradients;
  static thread_local std::string failure;
  try {
    (*compute)();
    return nullptr;
  } catch (const c10::Error& error) {
    failure = error.what_without_backtrace();
  } catch (const std::exception& error) {
    failure = error.what();
  }
  return failure.c_str();
}

}  // namespace

HostOperator::HostOperator(c10::Device device)
    : scope_(device),
      device_(deviceAt(-1)),
      stream_(currentStreamOf(device_)),
      heldUp_(!npusanTryToCatchUpWithStream(stream_)) {}

void HostOperator::catchUp() {
  if (std::exchange(heldUp_, false)) checkAcl(npusanCatchUpWithStream(stream_), "a built-in operator");
}

void HostOperator::computeInTurn(std::function<void()> compute) {
  std::vector<std::pair<at::Tensor, at::Tensor>> views;  // the second keeps its shape and strides
  views.reserve(operands_.size());
  for (const Operand& operand : operands_) views.emplace_back(operand.host, operand.host.alias());
  auto* checked = new std::function<void()>([compute = std::move(compute), views] {
    compute();
    for (const auto& [host, original] : views) {
      TORCH_CHECK(host.sizes() == original.sizes(), "it resizes its `out` argument");
      // Some give it their input's memory format.
      if (host.strides() != original.strides()) original.copy_(host.clone());
    }
  });
  // The task may run at any time from here on, so its tensors are no longer ours to look at.
  for (Operand& operand : operands_) operand.host.reset();
  hostStorages_.clear();
  checkAcl(npusanComputeInTurn(computeAndDelete, checked, stream_), "a built-in operator");
}

at::Tensor HostOperator::hostViewOf(const at::Tensor& npu) {
  c10::Storage own;
  c10::Storage& storage = npu.storage().data() != nullptr ? hostStorages_[npu.storage().data()] : own;
  if (const auto* layout = blockedLayoutOf(npu); layout != nullptr && !storage) {
    storage = withoutPadding(blocksOf(npu, *layout), *layout).clone(c10::MemoryFormat::Contiguous).storage();
  } else if (layout == nullptr && (!storage || storage.nbytes() < npu.storage().nbytes())) {
    storage = hostBytesOf(npu.storage());
  }
  at::Tensor host = cpuTensorOver(storage, npu.dtype(), npu.sizes(), npu.strides(), npu.storage_offset());
  host._set_conj(npu.is_conj());
  host._set_neg(npu.is_neg());
  return host;
}

at::Tensor HostOperator::use(const at::Tensor& tensor, bool reads, bool writes) {
  if (!tensor.defined()) return tensor;
  if (!tensor.is_privateuseone()) return heldUp_ && !writes ? snapshotOf(tensor) : tensor;
  if (blockedLayoutOf(tensor) != nullptr) catchUp();
  for (Operand& operand : operands_) {
    if (!operand.npu.is_same(tensor)) continue;
    operand.reads |= reads;
    operand.writes |= writes;
    return operand.host;
  }
  const at::Tensor host = hostViewOf(tensor);
  operands_.push_back({tensor, host, host.storage().data(), reads, writes});
  return host;
}

void HostOperator::usePart(const at::Tensor& npu, Selection selection, bool reads, bool writes) {
  if (reads) parts_.push_back({npu, selection, false});
  if (writes) parts_.push_back({npu, std::move(selection), true});
}

at::Tensor HostOperator::originalOf(const at::Tensor& host) const {
  for (const Operand& operand : operands_) {
    if (operand.host.is_same(host)) return operand.npu;
  }
  return host;
}

bool HostOperator::tryToResize(const at::Tensor& host, c10::IntArrayRef sizes) {
  if (host.sizes() == sizes) return true;
  const auto operand =
      std::ranges::find_if(operands_, [&host](const Operand& each) { return each.host.is_same(host); });
  if (operand == operands_.end() || operand->npu.storage().nbytes() > 0) return false;
  reshapeInPlace(operand->npu, sizes, c10::contiguous_strides(sizes), 0);
  operand->bytes = host.set_(hostViewOf(operand->npu)).storage().data();
  return true;
}

at::Tensor HostOperator::makeLike(const at::Tensor& values) {
  TORCH_CHECK_NOT_IMPLEMENTED(values.layout() == c10::kStrided && !values.is_quantized(),
                              "sparse and quantized npu tensors are not supported by npusan");
  const c10::DimVector strides = values.is_non_overlapping_and_dense()
                                     ? c10::DimVector(values.strides())
                                     : c10::contiguous_strides(values.sizes());
  return use(emptyStrided(values.sizes(), strides, values.scalar_type(), device_), false, true);
}

at::Tensor HostOperator::upload(const at::Tensor& values) {
  return values.defined() ? originalOf(makeLike(values).copy_(values)) : values;
}

void HostOperator::writeBack(Operand& operand) {
  const at::Tensor& npu = operand.npu;
  // An operator resizes an `out` argument as it needs.
  if (operand.host.storage().data() != operand.bytes || operand.host.sizes() != npu.sizes() ||
      operand.host.strides() != npu.strides()) {
    const at::Tensor values = operand.host.clone();
    hostStorages_.erase(npu.storage().data());
    if (values.sizes() != npu.sizes())
      reshapeInPlace(npu, values.sizes(), c10::contiguous_strides(values.sizes()), npu.storage_offset());
    // The move of its old bytes has to come first.
    npusanCatchUpWithStream(stream_);
    operand.host = hostViewOf(npu).copy_(values);
  }
  if (const auto* layout = blockedLayoutOf(npu)) {
    const at::Tensor blocks = blocksOf(npu, *layout);
    const at::Tensor padded = blocks.new_zeros(blocks.sizes());
    const c10::IntArrayRef sizes = layout->base_sizes_;
    withoutPadding(padded, *layout)
        .copy_(cpuTensorOver(operand.host.storage(), layout->data_type_, sizes,
                             c10::contiguous_strides(sizes), 0));
    blocks.copy_(padded);
  }
}

void HostOperator::finish(const std::string& name, NpusanFlow flow) {
  const at::Tensor* result = nullptr;
  for (Operand& operand : operands_) {
    if (operand.writes && operand.host.defined()) writeBack(operand);
    if (operand.writes && result == nullptr) result = &operand.npu;
    // Its elements are not followed through the blocks.
    if (blockedLayoutOf(operand.npu) != nullptr) flow = NPUSAN_FLOW_UNKNOWN;
  }
  const bool byElement = result != nullptr && (flow == NPUSAN_FLOW_COPY || flow == NPUSAN_FLOW_POINTWISE ||
                                               flow == NPUSAN_FLOW_MASKING);
  std::deque<c10::DimVector> axes;  // what the views point to
  std::vector<NpusanTensorView> views;
  for (const auto& [npu, selection, written] : parts_) {
    c10::DimVector& strides = axes.emplace_back(1, selection.step);
    strides.append(selection.strides);
    for (const Selection::Run& run : selection.runs) {
      c10::DimVector& shape = axes.emplace_back(1, run.slices);
      shape.append(selection.sizes);
      views.push_back({firstElementOf(npu) + run.offset * npu.itemsize(),
                       static_cast<uint32_t>(npu.itemsize()), static_cast<uint32_t>(shape.size()),
                       shape.data(), strides.data(), written, &run != &selection.runs.front()});
    }
  }
  for (const Operand& operand : operands_) {
    const at::Tensor& npu = operand.npu;
    c10::IntArrayRef shape = npu.sizes();
    const void* address = firstElementOf(npu);
    auto elementBytes = static_cast<uint32_t>(npu.itemsize());
    if (const auto* layout = blockedLayoutOf(npu)) {
      shape = layout->storage_sizes_;
      address = npu.storage().data();
      elementBytes = layout->data_type_.itemsize();
      axes.push_back(c10::contiguous_strides(shape));
    } else {
      if (byElement && !operand.writes && broadcastsTo(shape, result->sizes())) shape = result->sizes();
      axes.push_back(stridesOver(npu, shape));
    }
    for (const bool written : {false, true}) {
      if (written ? operand.writes : operand.reads)
        views.push_back({address, elementBytes, static_cast<uint32_t>(shape.size()), shape.data(),
                         axes.back().data(), written, false});
    }
  }
  checkAcl(npusanReportOperator(name.c_str(), flow, views.data(), views.size(), stream_), name.c_str());
}

void HostOperator::awaitStream() const {
  checkAcl(aclrtSynchronizeStream(stream_), "aclrtSynchronizeStream");
}

}  // namespace npusan::pytorch

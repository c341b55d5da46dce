// The operators that a device has to supply itself: those that make, resize and copy tensors.
#include <ATen/core/IListRef.h>
#include <ATen/ops/index_select.h>
#include <ATen/ops/take.h>
#include <c10/util/strides.h>
#include <torch/library.h>

#include "hooks.h"
#include "host_operator.h"
#include "memory.h"

namespace npusan::pytorch {
namespace {

using std::optional;

at::Tensor makeStrided(c10::IntArrayRef sizes, c10::IntArrayRef strides, optional<at::ScalarType> type,
                       optional<at::Layout> /*layout*/, optional<at::Device> device, optional<bool> pinned) {
  TORCH_CHECK(!pinned.value_or(false), "Only dense CPU tensors can be pinned");
  return emptyStrided(sizes, strides, c10::dtype_or_default(type), device.value_or(at::Device(kNpu)));
}

at::Tensor makeEmpty(c10::IntArrayRef sizes, optional<at::ScalarType> type, optional<at::Layout> layout,
                     optional<at::Device> device, optional<bool> pinned, optional<at::MemoryFormat> order) {
  at::Tensor tensor = makeStrided(sizes, c10::contiguous_strides(sizes), type, layout, device, pinned);
  if (order) tensor.unsafeGetTensorImpl()->empty_tensor_restride(*order);
  return tensor;
}

const at::Tensor& resize(const at::Tensor& self, c10::IntArrayRef sizes, optional<at::MemoryFormat> order) {
  if (self.sizes() != sizes)
    reshapeInPlace(self, sizes, c10::contiguous_strides(sizes), self.storage_offset());
  if (order) self.unsafeGetTensorImpl()->empty_tensor_restride(*order);
  return self;  // NOLINT(bugprone-return-const-ref-from-parameter): the operator's schema demands it
}

at::Tensor& setStorage(at::Tensor& self, c10::Storage storage, int64_t offset, c10::IntArrayRef sizes,
                       c10::IntArrayRef strides) {
  TORCH_CHECK(storage.device() == self.device(), "a tensor on ", self.device(), " cannot take a storage on ",
              storage.device());
  TORCH_CHECK(offset >= 0, "Tensor: invalid storage offset ", offset);
  self.unsafeGetTensorImpl()->set_storage_keep_dtype(std::move(storage));
  const c10::DimVector dense = c10::contiguous_strides(sizes);
  reshapeInPlace(self, sizes, strides.empty() ? c10::IntArrayRef(dense) : strides, offset);
  return self;
}

at::Tensor& dropStorage(at::Tensor& self) { return self.set_(self.new_empty({0})); }

bool haveSameBytes(const at::Tensor& a, const at::Tensor& b) {
  return a.dtype() == b.dtype() && a.sizes() == b.sizes() && a.is_conj() == b.is_conj() &&
         a.is_neg() == b.is_neg() && blockedLayoutOf(a) == nullptr && blockedLayoutOf(b) == nullptr &&
         (a.is_contiguous() ? b.is_contiguous()
                            : a.strides() == b.strides() && a.is_non_overlapping_and_dense());
}

at::Tensor copyFrom(const at::Tensor& src, const at::Tensor& dst, bool nonBlocking) {
  if (dst.numel() == 0) return dst;
  const c10::Device device = (dst.is_cpu() ? src : dst).device();
  const at::Tensor* onHost = dst.is_cpu() ? &dst : src.is_cpu() ? &src : nullptr;
  const bool blocks = onHost != nullptr && !(nonBlocking && isPinned(onHost->storage().data()));
  if (blocks && haveSameBytes(src, dst)) {
    // To ACL this host memory is pageable, so the call waits for the stream.
    checkAcl(aclrtMemcpyAsync(dst.data_ptr(), dst.nbytes(), src.const_data_ptr(), dst.nbytes(),
                              dst.is_cpu() ? ACL_MEMCPY_DEVICE_TO_HOST : ACL_MEMCPY_HOST_TO_DEVICE,
                              currentStreamOf(device)),
             "aclrtMemcpyAsync");
    return dst;
  }
  // A copy between devices is ordered with the current streams of both.
  const bool betweenDevices = onHost == nullptr && src.device() != device;
  if (betweenDevices) backend().getStream(src.device()).synchronize();
  HostOperator host(device);
  if (blocks || betweenDevices || dst.is_cpu()) host.catchUp();
  const auto copy = [values = host.use(src, true, false), place = host.use(dst, false, true)] {
    place.copy_(values);
  };
  host.isHeldUp() ? host.computeInTurn(copy) : copy();
  host.finish("aten::copy_", dst.is_cpu() ? NPUSAN_FLOW_TO_HOST : NPUSAN_FLOW_COPY);
  if (blocks || betweenDevices) host.awaitStream();
  return dst;
}

// As copies, so that each part keeps its own undefined elements.
at::Tensor& concatenate(const at::ITensorListRef& list, int64_t axis, at::Tensor& out) {
  std::vector<at::Tensor> parts;
  for (const at::Tensor& part : list) {
    TORCH_CHECK(part.device() == out.device(), "Expected all tensors to be on the same device, but found ",
                part.device(), " and ", out.device());
    // A tensor of shape [0] goes with any other.
    if (part.dim() != 1 || part.numel() != 0) parts.push_back(part);
  }
  if (parts.empty()) return out.resize_({0}), out;
  axis = c10::maybe_wrap_dim(axis, parts.front().dim(), false);
  c10::DimVector sizes(parts.front().sizes());
  sizes[axis] = 0;
  for (const at::Tensor& part : parts) sizes[axis] += part.size(axis);
  out.resize_(sizes);
  int64_t start = 0;
  for (const at::Tensor& part : parts) {
    const at::Tensor place = out.narrow(axis, start, part.size(axis));
    TORCH_CHECK(place.sizes() == part.sizes(), "Sizes of tensors must match except in dimension ", axis);
    start += place.copy_(part).size(axis);
  }
  return out;
}

// These two make their result first, as PyTorch does for other operators, so that they can be computed later.
at::Tensor selectByIndex(const at::Tensor& self, int64_t axis, const at::Tensor& index) {
  c10::DimVector sizes(self.sizes());
  if (!sizes.empty()) sizes[c10::maybe_wrap_dim(axis, self.dim())] = index.numel();
  at::Tensor out = self.new_empty(sizes);
  return at::index_select_out(out, self, axis, index);
}

at::Tensor takeByIndex(const at::Tensor& self, const at::Tensor& index) {
  at::Tensor out = self.new_empty(index.sizes());
  return at::take_out(out, self, index);
}

c10::Scalar scalarOf(const at::Tensor& self) { return self.cpu().item(); }

void recordStream(at::Tensor& self, c10::Stream stream) {
  TORCH_CHECK(stream.device_type() == kNpu, "record_stream needs an npu's stream");
  backend().recordDataPtrOnStream(self.storage().data_ptr(), stream);
}

int64_t formatOf(const at::Tensor& self) {
  return torch_npu::NPUBridge::GetNpuStorageImplDesc(self).npu_format_;
}

at::Tensor castFormat(const at::Tensor& self, int64_t format) {
  return formatOf(self) == format ? self : emptyInFormat(self.sizes(), self.options(), format).copy_(self);
}

at::Tensor makeLikeInFormat(const at::Tensor& like, c10::IntArrayRef sizes, int64_t format) {
  return emptyInFormat(sizes, like.options(), format);
}

}  // namespace

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  library.impl("empty.memory_format", makeEmpty);
  library.impl("empty_strided", makeStrided);
  library.impl("resize_", resize);
  library.impl("set_.source_Storage_storage_offset", setStorage);
  library.impl("set_", dropStorage);
  library.impl("_copy_from", copyFrom);
  library.impl("cat.out", concatenate);
  library.impl("index_select", selectByIndex);
  library.impl("take", takeByIndex);
  library.impl("_local_scalar_dense", scalarOf);
  library.impl("record_stream", recordStream);
}

// PyTorch would resolve these bits by a copy, and so come here again.
TORCH_LIBRARY_IMPL(aten, Conjugate, library) {
  library.impl("_copy_from", torch::CppFunction::makeFallthrough());
}
TORCH_LIBRARY_IMPL(aten, Negative, library) {
  library.impl("_copy_from", torch::CppFunction::makeFallthrough());
}

// Extensions add operators of their own to this namespace.
TORCH_LIBRARY_FRAGMENT(npu, library) {
  library.def("get_npu_format(Tensor self) -> int", formatOf);
  library.def("npu_format_cast(Tensor self, int acl_format) -> Tensor", castFormat);
  library.def("_new_empty_with_format(Tensor self, int[] size, int acl_format) -> Tensor", makeLikeInFormat);
}

}  // namespace npusan::pytorch

#include "memory.h"

#include <ATen/EmptyTensor.h>
#include <c10/util/strides.h>
#include <torch/version.h>

#include <map>
#include <mutex>
#include <unordered_map>

#include "devices.h"
#include "npusan_framework.h"

// torch.accelerator asks for more than an allocator.
#define NPUSAN_DEVICE_ALLOCATOR (TORCH_VERSION_MAJOR * 100 + TORCH_VERSION_MINOR >= 210)
#if NPUSAN_DEVICE_ALLOCATOR
#include <c10/core/CachingDeviceAllocator.h>
#endif

namespace npusan::pytorch {
namespace {

using torch_npu::NPUStorageDesc;
using torch_npu::NPUStorageImpl;

struct Ledger {
  std::mutex mutex;
  std::unordered_map<void*, std::pair<c10::DeviceIndex, int64_t>> blocks;
  std::map<c10::DeviceIndex, MemoryUse> use;
};
Ledger& ledger = *new Ledger;  // outlives static tensors

void endTensor(void* address) {
  if (address == nullptr || isInBadFork() || isFinalised()) return;
  npusanEndTensor(address);
  const std::lock_guard lock(ledger.mutex);
  if (const auto block = ledger.blocks.extract(address))
    ledger.use[block.mapped().first].now -= block.mapped().second;
}

c10::DataPtr allocateTensor(size_t bytes, c10::Device device, const std::string& description) {
  aclrtStream stream = currentStreamOf(device);
  void* address = nullptr;
  if (bytes > 0) {
    TORCH_CHECK_WITH(OutOfMemoryError,
                     npusanAllocateTensor(&address, bytes, description.c_str(), stream) == ACL_SUCCESS,
                     "NPU out of memory. Tried to allocate ", bytes, " bytes for ", description);
    const std::lock_guard lock(ledger.mutex);
    ledger.blocks[address] = {device.index(), bytes};
    MemoryUse& use = ledger.use[device.index()];
    use.peak = std::max(use.peak, use.now += static_cast<int64_t>(bytes));
  }
  return {address, address, endTensor, device};
}

void copyOnStream(void* dst, const void* src, size_t bytes, c10::Device device) {
  const OnDevice scope(device);
  checkAcl(aclrtMemcpyAsync(dst, bytes, src, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE, currentStreamOf(device)),
           "aclrtMemcpyAsync");
}

void moveStorage(const c10::Storage& storage, size_t bytes, const std::string& description) {
  TORCH_CHECK(storage.resizable(), "Trying to resize storage that is not resizable");
  c10::DataPtr data = allocateTensor(bytes, storage.device(), description);
  copyOnStream(data.get(), storage.data(), std::min(bytes, storage.nbytes()), storage.device());
  storage.set_data_ptr_noswap(std::move(data));
  storage.set_nbytes(bytes);
}

constexpr const char* kBareStorage = "a tensor's storage";

#if NPUSAN_DEVICE_ALLOCATOR
struct AllocatorBase : c10::DeviceAllocator {
  bool initialized() override { return isInitialised(); }
  void emptyCache(c10::MempoolId_t /*pool*/) override {}
  void recordStream(const c10::DataPtr& data, c10::Stream stream) override {
    backend().recordDataPtrOnStream(data, stream);
  }
  c10::CachingDeviceAllocator::DeviceStats getDeviceStats(c10::DeviceIndex device) override {
    c10::CachingDeviceAllocator::DeviceStats stats;
    const MemoryUse use = memoryUseOf(device);
    stats.allocated_bytes.front().current = stats.reserved_bytes.front().current = use.now;
    stats.allocated_bytes.front().peak = stats.reserved_bytes.front().peak = use.peak;
    return stats;
  }
  void resetAccumulatedStats(c10::DeviceIndex /*device*/) override {}
  void resetPeakStats(c10::DeviceIndex device) override { resetPeakOf(device); }
};
#else
using AllocatorBase = c10::Allocator;
#endif

struct NpuAllocator final : AllocatorBase {
  c10::DataPtr allocate(size_t bytes) override { return allocateTensor(bytes, deviceAt(-1), kBareStorage); }
  c10::DeleterFnPtr raw_deleter() const override { return endTensor; }
  void copy_data(void* dst, const void* src, size_t bytes) const override {
    copyOnStream(dst, src, bytes, deviceAt(-1));
  }
};

c10::intrusive_ptr<c10::StorageImpl> makeStorage(c10::StorageImpl::use_byte_size_t tag, c10::SymInt bytes,
                                                 c10::DataPtr data, c10::Allocator* allocator,
                                                 bool resizable) {
  if (!data && allocator != nullptr && data.device().is_cpu()) data = allocator->allocate(bytes.expect_int());
  return c10::make_intrusive<NPUStorageImpl>(tag, std::move(bytes), std::move(data), allocator, resizable);
}

NpuAllocator* const npuAllocator = [] {
  auto* allocator = new NpuAllocator;
  c10::SetAllocator(kNpu, allocator);
  c10::SetStorageImplCreate(kNpu, makeStorage);
  return allocator;
}();

std::string describeTensor(c10::IntArrayRef sizes, at::ScalarType type) {
  static const std::map<at::ScalarType, const char*> kNames = {{at::kByte, "uint8"},
                                                               {at::kChar, "int8"},
                                                               {at::kShort, "int16"},
                                                               {at::kInt, "int32"},
                                                               {at::kLong, "int64"},
                                                               {at::kHalf, "float16"},
                                                               {at::kFloat, "float32"},
                                                               {at::kDouble, "float64"},
                                                               {at::kComplexFloat, "complex64"},
                                                               {at::kComplexDouble, "complex128"}};
  std::string name = kNames.contains(type) ? kNames.at(type) : c10::toString(type);
  for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
  return c10::str(name.starts_with('i') ? "an " : "a ", name, " tensor of shape ", sizes);
}

aclFormat plainFormatFor(size_t rank) {
  return rank == 4 ? ACL_FORMAT_NCHW : rank == 5 ? ACL_FORMAT_NCDHW : ACL_FORMAT_ND;
}

NPUStorageDesc plainLayout(c10::IntArrayRef sizes, c10::IntArrayRef strides, at::ScalarType type) {
  return {.base_sizes_{sizes.begin(), sizes.end()},
          .base_strides_{strides.begin(), strides.end()},
          .storage_sizes_{sizes.begin(), sizes.end()},
          .origin_format_ = plainFormatFor(sizes.size()),
          .npu_format_ = plainFormatFor(sizes.size()),
          .data_type_ = c10::scalarTypeToTypeMeta(type)};
}

at::Tensor allocateWith(const NPUStorageDesc& layout, size_t bytes, c10::Device device) {
  at::detail::check_size_nonnegative(c10::IntArrayRef(layout.base_sizes_));
  const OnDevice scope(device);
  auto storage = c10::make_intrusive<NPUStorageImpl>(
      c10::StorageImpl::use_byte_size_t(), static_cast<int64_t>(bytes),
      allocateTensor(bytes, deviceAt(-1),
                     describeTensor(layout.base_sizes_, c10::typeMetaToScalarType(layout.data_type_))),
      npuAllocator, true);
  storage->npu_desc_ = layout;
  at::Tensor tensor = at::detail::make_tensor<c10::TensorImpl>(
      c10::Storage(std::move(storage)), c10::DispatchKeySet(c10::DispatchKey::PrivateUse1),
      layout.data_type_);
  tensor.unsafeGetTensorImpl()->set_sizes_and_strides(c10::IntArrayRef(layout.base_sizes_),
                                                      c10::IntArrayRef(layout.base_strides_));
  return tensor;
}

NPUStorageDesc* layoutOf(const at::Tensor& tensor) {
  auto* storage = dynamic_cast<NPUStorageImpl*>(tensor.storage().unsafeGetStorageImpl());
  return storage != nullptr ? &storage->npu_desc_ : nullptr;
}

}  // namespace

at::Tensor emptyStrided(c10::IntArrayRef sizes, c10::IntArrayRef strides, at::ScalarType type,
                        c10::Device device) {
  at::detail::check_size_nonnegative(sizes);
  return allocateWith(plainLayout(sizes, strides, type),
                      at::detail::computeStorageNbytes(sizes, strides, c10::elementSize(type)), device);
}

at::Tensor emptyInFormat(c10::IntArrayRef sizes, const c10::TensorOptions& options, int64_t format) {
  TORCH_CHECK(options.device().is_privateuseone(), "only an npu tensor has a storage format");
  TORCH_CHECK_NOT_IMPLEMENTED(isPlainFormat(format) || format == ACL_FORMAT_FRACTAL_NZ, "the storage format ",
                              format, " is not supported by npusan, which has the plain ones and FRACTAL_NZ");
  const at::ScalarType type = options.dtype().toScalarType();
  const c10::DimVector strides = c10::contiguous_strides(sizes);
  if (isPlainFormat(format) || sizes.size() < 2) return emptyStrided(sizes, strides, type, options.device());

  // Columns of blocks of 16 rows. A block's row has 32 bytes, or 16 elements of a wider type.
  constexpr int64_t kRows = 16;
  const int64_t columns = c10::elementSize(type) == 1 ? 32 : 16;
  NPUStorageDesc layout = plainLayout(sizes, strides, type);
  layout.npu_format_ = ACL_FORMAT_FRACTAL_NZ;
  layout.storage_sizes_.pop_back_n(2);
  layout.storage_sizes_.append(
      {(sizes.back() + columns - 1) / columns, (sizes.end()[-2] + kRows - 1) / kRows, kRows, columns});
  return allocateWith(
      layout, at::detail::computeStorageNbytesContiguous(layout.storage_sizes_, c10::elementSize(type)),
      options.device());
}

void reshapeInPlace(const at::Tensor& tensor, c10::IntArrayRef sizes, c10::IntArrayRef strides,
                    int64_t offset) {
  at::detail::check_size_nonnegative(sizes);
  const size_t bytes = at::detail::computeStorageNbytes(sizes, strides, tensor.itemsize(), offset);
  const bool grows = bytes > tensor.storage().nbytes();
  if (grows) moveStorage(tensor.storage(), bytes, describeTensor(sizes, tensor.scalar_type()));
  // A storage that is loaded or cloned is bare bytes until its first tensor.
  NPUStorageDesc* layout = layoutOf(tensor);
  if (layout != nullptr && (grows || (layout->data_type_ == at::kByte && layout->base_sizes_.size() <= 1)))
    *layout = plainLayout(sizes, strides, tensor.scalar_type());
  tensor.unsafeGetTensorImpl()->set_sizes_and_strides(sizes, strides, offset);
}

void resizeStorage(const c10::Storage& storage, size_t bytes) { moveStorage(storage, bytes, kBareStorage); }

const NPUStorageDesc* blockedLayoutOf(const at::Tensor& tensor) {
  const NPUStorageDesc* layout = layoutOf(tensor);
  return layout != nullptr && !isPlainFormat(layout->npu_format_) ? layout : nullptr;
}

MemoryUse memoryUseOf(c10::DeviceIndex device) {
  const std::lock_guard lock(ledger.mutex);
  return ledger.use[device];
}

void resetPeakOf(c10::DeviceIndex device) {
  const std::lock_guard lock(ledger.mutex);
  ledger.use[device].peak = ledger.use[device].now;
}

}  // namespace npusan::pytorch

#include "hooks.h"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/core/GeneratorForPrivateuseone.h>
#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <c10/core/impl/alloc_cpu.h>

#include <map>
#include <mutex>

#include "devices.h"
#include "memory.h"

namespace npusan::pytorch {
namespace {

// Ordinary memory. Pinning only decides whether a copy may leave the host without a wait.
class PinnedAllocator final : public c10::Allocator {
 public:
  static PinnedAllocator& instance() {
    static auto& allocator = *new PinnedAllocator;  // outlives static tensors
    return allocator;
  }

  c10::DataPtr allocate(size_t bytes) override {
    void* address = c10::alloc_cpu(bytes);
    const std::lock_guard lock(mutex_);
    ends_[address] = static_cast<char*>(address) + bytes;
    return {address, address, release, c10::kCPU};
  }
  void copy_data(void* dst, const void* src, size_t bytes) const override {
    default_copy_data(dst, src, bytes);
  }

  bool holds(const void* address) {
    const std::lock_guard lock(mutex_);
    const auto above = ends_.upper_bound(address);
    return above != ends_.begin() && address < std::prev(above)->second;
  }

 private:
  static void release(void* address) {
    const std::lock_guard lock(instance().mutex_);
    instance().ends_.erase(address);
    c10::free_cpu(address);
  }

  std::mutex mutex_;
  std::map<const void*, const void*> ends_;  // by start
};

class NpuGenerator final : public c10::GeneratorImpl {
 public:
  NpuGenerator(c10::Device device, at::Generator host)
      : GeneratorImpl(device, c10::DispatchKeySet(c10::DispatchKey::PrivateUse1)), host_(std::move(host)) {}

  const at::Generator& host() const { return host_; }

  void set_current_seed(uint64_t seed) override { host_.set_current_seed(seed); }
  uint64_t current_seed() const override { return host_.current_seed(); }
  uint64_t seed() override { return host_.seed(); }
  void set_offset(uint64_t offset) override { host_.set_offset(offset); }
  uint64_t get_offset() const override { return host_.get_offset(); }
  void set_state(const c10::TensorImpl& state) override { host_.unsafeGetGeneratorImpl()->set_state(state); }
  c10::intrusive_ptr<c10::TensorImpl> get_state() const override {
    return host_.unsafeGetGeneratorImpl()->get_state();
  }

 private:
  NpuGenerator* clone_impl() const override { return new NpuGenerator(device(), host_.clone()); }

  at::Generator host_;
};

at::Generator newGenerator(c10::DeviceIndex device) {
  return at::make_generator<NpuGenerator>(deviceAt(device), at::detail::createCPUGenerator());
}

at::Generator& defaultGenerator = *new at::Generator;  // outlives the interpreter

// PyTorch's versions differ in which of these they have, so none says `override`.
struct NpuHooks final : at::PrivateUse1HooksInterface {
  bool isBuilt() const { return true; }
  bool isAvailable() const { return true; }
  bool hasPrimaryContext(c10::DeviceIndex /*device*/) const { return isInitialised() && !isInBadFork(); }
  c10::DeviceIndex deviceCount() const { return backend().deviceCount(); }
  c10::DeviceIndex getCurrentDevice() const { return deviceAt(-1).index(); }
  void setCurrentDevice(c10::DeviceIndex device) const { backend().setDevice(deviceAt(device)); }
  c10::DeviceIndex exchangeDevice(c10::DeviceIndex device) const {
    return backend().exchangeDevice(deviceAt(device)).index();
  }
  c10::DeviceIndex maybeExchangeDevice(c10::DeviceIndex device) const { return exchangeDevice(device); }
  at::Device getDeviceFromPtr(void* data) const {
    aclrtPtrAttributes attributes{};
    checkAcl(aclrtPointerGetAttributes(data, &attributes), "aclrtPointerGetAttributes");
    return {kNpu, static_cast<c10::DeviceIndex>(attributes.location.id)};
  }

  bool isPinnedPtr(const void* data) const { return isPinned(data); }
  c10::Allocator* getPinnedMemoryAllocator() const { return &PinnedAllocator::instance(); }
  void resizePrivateUse1Bytes(const c10::Storage& storage, size_t bytes) const {
    resizeStorage(storage, bytes);
  }

  const at::Generator& getDefaultGenerator(c10::DeviceIndex /*device*/) const { return defaultGenerator; }
  at::Generator getNewGenerator(c10::DeviceIndex device) const { return newGenerator(device); }
};

template <class Interface>
bool registerHooks() {
  at::RegisterPrivateUse1HooksInterface(new NpuHooks);
  if constexpr (!requires(Interface& hooks) { hooks.getNewGenerator(0); }) {
    const at::_GeneratorRegister olderWay(newGenerator);
  }
  return true;
}

const bool kHooksRegistered = registerHooks<at::PrivateUse1HooksInterface>();

}  // namespace

bool isPinned(const void* address) { return PinnedAllocator::instance().holds(address); }

void setDefaultGenerator(at::Generator generator) {
  defaultGenerator = at::make_generator<NpuGenerator>(deviceAt(0), std::move(generator));
}

at::Generator hostGeneratorFor(const std::optional<at::Generator>& generator) {
  const at::Generator& own = generator && generator->defined() ? *generator : defaultGenerator;
  TORCH_CHECK(own.device().is_privateuseone(), "Expected a 'npu' device type for generator but found '",
              own.device().type(), "'");
  return own.get<NpuGenerator>()->host();
}

}  // namespace npusan::pytorch

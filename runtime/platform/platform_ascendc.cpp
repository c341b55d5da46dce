// The classes of Ascend C's tiling/platform/platform_ascendc.h, which tell host code about the modelled chip.
// Programs are compiled against that header, so the names, the enumerators' order and the layout are its.
#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "acl/acl.h"
#include "platform/soc_spec.h"
#include "recorder/chip/platform_figures.h"
#include "recorder/chip/soc.h"

namespace fe {

// Opaque to programs.
class PlatFormInfos {
 public:
  npusan::Soc soc;

  const npusan::ChipInfo& chip() const { return infoOf(soc.chip); }
  const npusan::PlatformFigures& figures() const { return platformFiguresOf(soc.chip); }
  const npusan::OuterMemory& memory() const { return outerMemoryOf(soc.chip, soc.name); }
};

}  // namespace fe

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT };
enum class SocVersion;
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };

class [[gnu::visibility("default")]] PlatformAscendC {
 public:
  explicit PlatformAscendC(fe::PlatFormInfos* platform) : platform_(platform) {}

  uint32_t GetCoreNum() const;
  uint32_t GetCoreNumAic() const;
  uint32_t GetCoreNumAiv() const;
  uint32_t GetCoreNumVector() const;
  uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const;
  uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const;
  uint32_t GetLibApiWorkSpaceSize() const;
  uint32_t GetResCubeGroupWorkSpaceSize() const;
  uint32_t GetResGroupBarrierWorkSpaceSize() const;
  void GetCoreMemSize(const CoreMemType& type, uint64_t& size) const;
  void GetCoreMemBw(const CoreMemType& type, uint64_t& rate) const;
  void ReserveLocalMemory(ReservedSize size);
  SocVersion GetSocVersion() const;
  NpuArch GetCurNpuArch() const;
  uint32_t GetVecRegLen() const;

 private:
  fe::PlatFormInfos* platform_;
  uint32_t reservedBytes_ = 0;
};

// The header's GetInstance takes the mutex, and calls the function for as long as the pointer is null.
class [[gnu::visibility("default")]] PlatformAscendCManager {
  static PlatformAscendC* platformInfo;
  static std::mutex platformInitMtx;
  static PlatformAscendC* PlatformAscendCManagerInit(const char* socName);
};

constexpr uint64_t kBytesInKiB = 1024;
constexpr uint64_t kBytesInMiB = 1024 * kBytesInKiB;

uint32_t PlatformAscendC::GetCoreNum() const { return GetCoreNumAiv(); }
uint32_t PlatformAscendC::GetCoreNumAiv() const { return platform_->soc.vectorCores; }
uint32_t PlatformAscendC::GetCoreNumVector() const { return platform_->figures().spareVectorCores; }
uint32_t PlatformAscendC::GetCoreNumAic() const {
  return platform_->chip().unifiedCores ? GetCoreNumAiv() : platform_->soc.cubeCores;
}

uint32_t PlatformAscendC::CalcTschBlockDim(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const {
  return CalcTschNumBlocks(slices, cubeCores, vectorCores);
}

// A block of a mixed kernel takes a slice for each of its vector cores. 0 says that they do not fit.
uint32_t PlatformAscendC::CalcTschNumBlocks(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const {
  const uint32_t perBlock = cubeCores == 0 ? 1 : std::max(vectorCores / cubeCores, 1U);
  const uint32_t blocks = (slices + perBlock - 1) / perBlock;
  return perBlock == 2 && blocks > cubeCores ? 0 : blocks;
}

uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const {
  return platform_->figures().libraryWorkspaceMiB * kBytesInMiB;
}

uint32_t PlatformAscendC::GetResCubeGroupWorkSpaceSize() const {
  const uint32_t size = platform_->figures().groupWorkspaceMiB * kBytesInMiB;
  return size == 0 ? UINT32_MAX : size;
}

uint32_t PlatformAscendC::GetResGroupBarrierWorkSpaceSize() const { return GetResCubeGroupWorkSpaceSize(); }

void PlatformAscendC::GetCoreMemSize(const CoreMemType& type, uint64_t& size) const {
  const npusan::BufferSizes& buffers = platform_->chip().bufferKiB;
  const npusan::PlatformFigures& figures = platform_->figures();
  size = 0;
  switch (type) {
    case CoreMemType::L0_A: size = buffers.l0a * kBytesInKiB; break;
    case CoreMemType::L0_B: size = buffers.l0b * kBytesInKiB; break;
    case CoreMemType::L0_C: size = buffers.l0c * kBytesInKiB; break;
    case CoreMemType::L1: size = buffers.l1 * kBytesInKiB - figures.reservedL1Bytes; break;
    case CoreMemType::L2: size = platform_->memory().l2MiB * kBytesInMiB; break;
    case CoreMemType::UB: size = buffers.ub * kBytesInKiB - figures.reservedUbBytes - reservedBytes_; break;
    case CoreMemType::HBM: size = platform_->memory().globalBytes; break;
    case CoreMemType::FB: size = buffers.fixpipeBuffer * kBytesInKiB; break;
    case CoreMemType::BT: size = buffers.biasTable * kBytesInKiB; break;
  }
}

void PlatformAscendC::GetCoreMemBw(const CoreMemType& type, uint64_t& rate) const {
  rate = 0;
  if (type == CoreMemType::L2) rate = platform_->figures().l2Rate;
  if (type == CoreMemType::HBM) rate = platform_->memory().globalRate;
}

void PlatformAscendC::ReserveLocalMemory(ReservedSize size) {
  switch (size) {
    case ReservedSize::RESERVED_SIZE_8K: reservedBytes_ = 8 * kBytesInKiB; break;
    case ReservedSize::RESERVED_SIZE_16K: reservedBytes_ = 16 * kBytesInKiB; break;
    case ReservedSize::RESERVED_SIZE_32K: reservedBytes_ = 32 * kBytesInKiB; break;
  }
}

SocVersion PlatformAscendC::GetSocVersion() const {
  return static_cast<SocVersion>(platform_->figures().socVersion);
}
NpuArch PlatformAscendC::GetCurNpuArch() const { return static_cast<NpuArch>(platform_->chip().npuArch); }
uint32_t PlatformAscendC::GetVecRegLen() const { return platform_->figures().vectorRegisterBytes; }

PlatformAscendC* PlatformAscendCManager::platformInfo = nullptr;
std::mutex PlatformAscendCManager::platformInitMtx;

PlatformAscendC* PlatformAscendCManager::PlatformAscendCManagerInit(const char* socName) {
  if (socName == nullptr) socName = aclrtGetSocName();
  const std::optional<npusan::Soc> soc = npusan::findSoc(socName);
  if (!soc) {
    fmt::print(stderr, "npusan: PlatformAscendCManager::GetInstance: unknown SoC {:?}\n", socName);
    return nullptr;
  }
  return platformInfo = new PlatformAscendC(new fe::PlatFormInfos{*soc});
}

}  // namespace platform_ascendc

"""PlatformAscendC. The figures are those of the vendor's platform files, less what Ascend C keeps back."""

# As Ascend C's header declares them.
SOURCE = r"""
#include <stdint.h>
#include <stdio.h>
enum class NpuArch : uint32_t;
namespace platform_ascendc {
enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K };
enum class SocVersion;
struct PlatformAscendC {
  uint32_t GetCoreNum() const, GetCoreNumAic() const, GetCoreNumAiv() const, GetLibApiWorkSpaceSize() const;
  uint32_t CalcTschNumBlocks(uint32_t, uint32_t, uint32_t) const;
  void GetCoreMemSize(const CoreMemType&, uint64_t&) const;
  void ReserveLocalMemory(ReservedSize);
  SocVersion GetSocVersion() const;
  NpuArch GetCurNpuArch() const;
};
struct PlatformAscendCManager {
  static PlatformAscendC* platformInfo;
  static PlatformAscendC* PlatformAscendCManagerInit(const char*);
};
}
using namespace platform_ascendc;
int main(int, char** words) {
  PlatformAscendCManager::PlatformAscendCManagerInit(words[1]);
  PlatformAscendC* chip = PlatformAscendCManager::platformInfo;
  if (chip == nullptr) return 1;
  printf("%d %u %u %u %u %u\n", int(chip->GetSocVersion()), uint32_t(chip->GetCurNpuArch()),
         chip->GetCoreNum(), chip->GetCoreNumAic(), chip->GetCoreNumAiv(), chip->GetLibApiWorkSpaceSize());
  uint64_t size;
  for (int type = 0; type < 9; ++type) chip->GetCoreMemSize(CoreMemType(type), size), printf("%lu ", size);
  chip->ReserveLocalMemory(ReservedSize::RESERVED_SIZE_16K);
  chip->GetCoreMemSize(CoreMemType::UB, size);
  printf("\n%lu %u %u %u\n", size, chip->CalcTschNumBlocks(7, 20, 40), chip->CalcTschNumBlocks(7, 0, 40),
         chip->CalcTschNumBlocks(41, 20, 40));
}
"""


def test_the_figures_are_those_of_the_modelled_or_the_named_chip(work):
    program = work.build(SOURCE)

    def figures(*options, name=()):
        return [line.strip() for line in work.run(program, *options, arguments=name).stdout.splitlines()]

    assert figures() == ["1 2201 48 24 48 16777216",
                         "65536 65536 131072 524032 201326592 196352 68719476736 2048 1024", "179968 4 7 0"]
    assert figures("--soc", "Ascend910B4")[:2] == [
        "1 2201 40 20 40 16777216", "65536 65536 131072 524032 100663296 196352 34359738368 2048 1024"]
    assert figures(name=["Ascend310P3"])[:2] == [
        "2 2002 8 8 8 2097152", "65536 65536 262144 1048576 16777216 262144 24000000000 0 0"]
    assert figures(name=["Ascend950PR_9599"])[:2] == [
        "4 3510 72 36 72 16777216", "65536 65536 262144 524288 134217728 253952 137438953472 4096 4096"]
    unknown = work.run(program, arguments=["Ascend1"])
    assert unknown.stdout == "" and 'unknown SoC "Ascend1"' in unknown.stderr

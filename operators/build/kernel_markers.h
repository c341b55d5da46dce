// What the vendor's build learns of a kernel by preprocessing it.
#pragma once

#include <set>

#include "operators/build/template_keys.h"

namespace npusan::op {

struct KernelMarkers {
  // Such as MIX_AIC_1_2. Empty if the instructions must tell.
  std::string kernelTypeOf(u64 key) const;

  Words entries;
  std::set<u64> keys;  // with the template keys; empty if the kernel tests none
  std::map<u64, TemplateKey> templates;
  std::map<u64, std::string> kernelTypes;
  std::string defaultKernelType;
  std::string tilingStruct;  // of REGISTER_TILING_DEFAULT
  bool mayUseCube = false;
};

// Before the kernel file, these make its markers show in the preprocessed text.
extern const char* const kMarkerMacros;

// Only files under `root` count.
KernelMarkers markersIn(StringRef preprocessed, const fs::path& root);

// The numbers that a source tests the key for, whatever conditions they stand under.
std::set<u64> keysNamedIn(StringRef source);

}  // namespace npusan::op

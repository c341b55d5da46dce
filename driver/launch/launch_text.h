// The C++ of a kernel's launch function, with which plain host code starts it:
//   __global__ void NAME(GM_ADDR x, uint32_t n, Tiling t)
//   uint32_t aclrtlaunch_NAME(uint32_t blocks, aclrtStream stream, void* x, uint32_t n, Tiling* t)
// A template's takes structs by reference, and exists for the instances that the source has.
#pragma once

#include <clang/AST/Decl.h>

#include <string>

namespace npusan::driver {

// Launch functions are told from the user's by this section.
constexpr const char* kLaunchSection = ".text.npusan.launch";

struct LaunchText {
  std::string headerName;
  std::string header;
  std::string definition;  // for the end of the kernel's source
  // Of the kernel itself, for the start of its source. Empty if it cannot stand there.
  std::string declaration;
};

// `kernel` may be a template's pattern.
LaunchText launchTextOf(const clang::FunctionDecl& kernel);

}  // namespace npusan::driver

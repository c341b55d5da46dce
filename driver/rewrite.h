// The few pieces of CCE syntax that Clang cannot be taught by macros. Rewrites keep every line
// number, and the columns of a launch's arguments.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>
#include <vector>

#include "compiler_pass/ir/growth.h"

namespace npusan::driver {

// The vendor's compiler lets a launch pass `void*` for any pointer. Converting the arguments does the same,
// but changes what a template deduces from a `void*`.
enum class LaunchArguments : uint8_t { AsWritten, Converted };

// Nothing if the source needs no change.
//   kernel<<<config>>>(arguments)   kernel(arguments) __npusan_then_launch(config)
//   __ubuf__ T array[N];            static __npusan_ub_variable __ubuf__ T array[N];
//   const_cast<__gm__ char*>(text)  (__gm__ char*)(text)
//   __attribute__((aic))            __attribute__((__npusan_aic)), and so for aiv and core_ratio
//   [[bisheng::core_ratio(1, 2)]]   [[clang::__npusan_core_ratio(1, 2)]]
//   [aicore]                        __aicore__
//   [host, aicore]                  nothing, as either side may call an unmarked function
std::optional<std::string> rewriteSource(llvm::StringRef source,
                                         LaunchArguments arguments = LaunchArguments::AsWritten);

// The same for a library's header, of which only those with that cast and those for SIMT code need it.
std::optional<std::string> rewriteLibrary(llvm::StringRef source);

// The same for the NAME=VALUE of a -D option.
std::string rewriteMacroOption(llvm::StringRef definition);

// Where rewriting makes the source longer or shorter, in order.
std::vector<pass::Growth> growthsOf(llvm::StringRef source,
                                    LaunchArguments arguments = LaunchArguments::AsWritten);

}  // namespace npusan::driver

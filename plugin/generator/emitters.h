// The text that each generated file holds.
#pragma once

#include <string>

namespace npusan::table {

// Typed declarations of the intrinsics, for kernels to call.
std::string emitPrototypes();

// __sanitizer_report_<intrinsic>(memInfo, fileNo, lineNo, pc, operands...), which the pass calls.
std::string emitHooks();

// __sanitizer_probe_<intrinsic>(memInfo, pc, block, operands...), for binary instrumentation.
std::string emitProbes();

// The intrinsics themselves, on the CPU model.
std::string emitModelEntries();

// docs/instructions.md.
std::string emitDocs();

}  // namespace npusan::table

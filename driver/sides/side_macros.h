// The macros that tell the parses of one source apart, and whether the source asks about them.
#pragma once

#include <clang/Lex/Preprocessor.h>

#include <optional>

#include "compiler_pass/ir/passes.h"
#include "recorder/chip/chips.h"

namespace npusan::driver {

// A kind of core, or nothing for the host.
using Side = std::optional<CoreKind>;

std::vector<std::string> macrosOf(Chip chip, Side side);

// In the user's own files.
struct MacroUse {
  bool asksForSide = false;
  bool asksForCube = false;
  bool usesDialect = false;
  bool gmInTemplateArgument = false;
  NPUSAN_FIELDS(asksForSide, asksForCube, usesDialect, gmInTemplateArgument)
};

void watchMacroUse(clang::Preprocessor& preprocessor, Chip chip, const pass::Options& options, MacroUse& use);

}  // namespace npusan::driver

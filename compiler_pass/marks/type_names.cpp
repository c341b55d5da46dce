#include "compiler_pass/marks/type_names.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace npusan::pass {

SmallVector<std::string> itemsOf(StringRef list) {
  SmallVector<std::string> items;
  int depth = 0;
  size_t start = 1;
  for (size_t i = 0; i < list.size(); ++i) {
    depth += is_contained({'(', '<', '[', '{'}, list[i])   ? 1
             : is_contained({')', '>', ']', '}'}, list[i]) ? -1
                                                           : 0;
    if (depth != 0 && (depth != 1 || list[i] != ',')) continue;
    if (i > start) items.push_back(list.slice(start, i).trim().str());
    if (depth == 0) break;
    start = i + 1;
  }
  return items;
}

SmallVector<std::string> templateArgumentsOf(StringRef type) { return itemsOf(type.substr(type.find('<'))); }

std::optional<uint64_t> numberIn(StringRef argument) {
  uint64_t number = 0;
  if (argument.substr(argument.rfind(')') + 1).rtrim("ul").getAsInteger(10, number)) return std::nullopt;
  return number;
}

uint64_t bytesOfElement(StringRef type) {
  type.consume_back(" const");
  type.consume_front("unsigned ");
  return StringSwitch<uint64_t>(type)
      .Cases("bool", "char", "signed char", 1)
      .Cases("short", "_Float16", "__bf16", 2)
      .Cases("int", "float", 4)
      .Cases("long", "long long", "double", 8)
      .Default(0);
}

}  // namespace npusan::pass

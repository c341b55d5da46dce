#include "compiler_pass/ascend_c/signature.h"

#include "compiler_pass/ascend_c/names.h"
#include "compiler_pass/ir/demangler.h"

using namespace llvm;

namespace npusan::pass {
namespace {

// The items of "(a, b<c, d>)" or "<a, b>".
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

}  // namespace

bool mayMention(const Function& function, ArrayRef<StringRef> words) {
  return any_of(words, [&function](StringRef word) { return function.getName().contains(word); });
}

// However its type is qualified, a class's name is mangled as its length and its letters.
bool mentionsClass(const Function& function, StringRef name) {
  return function.getName().contains((Twine(name.size()) + name).str());
}

std::optional<Signature> signatureOf(const Function& function) {
  std::string symbol = function.getName().str();
  // LLVM 19 cannot read the mangling of __bf16. That of _Float16 does as well here.
  for (size_t at = 0; (at = symbol.find("DF16b", at)) != std::string::npos;) symbol.replace(at, 5, "DF16_");
  const Demangler demangler(symbol);
  if (!demangler.understood()) return std::nullopt;
  const std::string context = demangler.scope();
  StringRef scope = context;
  if (!scope.consume_front(name::kNamespace)) return std::nullopt;
  scope.consume_front("::");
  Signature signature{scope.split('<').first.str(), itemsOf(scope.substr(scope.find('<'))),
                      demangler.baseName()};

  unsigned hidden = function.hasStructRetAttr() ? 1 : 0;
  if (hidden < function.arg_size() && function.getArg(hidden)->getName() == "this") signature.self = hidden++;
  const SmallVector<std::string> parameters = itemsOf(demangler.parameters());
  signature.arguments.resize(function.arg_size());
  // A small struct may take two arguments or none. Clang names the halves "x.coerce0" and "x.coerce1".
  const auto whole = [](const Argument& argument) { return !argument.getName().contains(".coerce1"); };
  const auto visible =
      to_vector(make_pointer_range(make_filter_range(drop_begin(function.args(), hidden), whole)));
  if (visible.size() != parameters.size()) return signature;
  for (const auto& [argument, type] : zip(visible, parameters))
    signature.arguments[argument->getArgNo()] = type;
  return signature;
}

bool isInstanceOf(StringRef type, StringRef name) {
  type = type.rtrim('&');
  type.consume_back(" const");
  return type.consume_front(name::kNamespace) && type.consume_front("::") && type.consume_front(name) &&
         type.starts_with("<") && type.ends_with(">");
}

}  // namespace npusan::pass

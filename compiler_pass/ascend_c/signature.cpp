#include "compiler_pass/ascend_c/signature.h"

#include "compiler_pass/ascend_c/names.h"
#include "compiler_pass/ir/demangler.h"
#include "compiler_pass/marks/type_names.h"

using namespace llvm;

namespace npusan::pass {

bool mayMention(const Function& function, ArrayRef<StringRef> words) {
  return any_of(words, [&function](StringRef word) { return function.getName().contains(word); });
}

// However its type is qualified, a class's name is mangled as its length and its letters.
bool mentionsClass(const Function& function, StringRef name) {
  return function.getName().contains((Twine(name.size()) + name).str());
}

std::optional<Signature> signatureOf(const Function& function) {
  const Demangler demangler(function.getName().str());
  if (!demangler.understood()) return std::nullopt;
  const std::string context = demangler.scope();
  StringRef scope = context;
  if (!scope.consume_front(name::kNamespace)) return std::nullopt;
  scope.consume_front("::");
  Signature signature{scope.split('<').first.str(), templateArgumentsOf(scope), demangler.baseName()};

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

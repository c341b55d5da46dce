#include "operators/package/aclnn_source.h"

#include "operators/base/element_types.h"

namespace npusan::op {
namespace {

// The C type of a parameter, and its npusanOperand::Kind.
struct OperandForm {
  std::string_view type;
  std::string_view kind;
};

constexpr OperandForm kBools = {"const aclBoolArray*", "Bools"};
constexpr OperandForm kFloats = {"const aclFloatArray*", "Floats"};
constexpr OperandForm kIntegers = {"const aclIntArray*", "Integers"};

OperandForm arrayOf(i32 type) {
  if (type == findElementType("bool")->number) return kBools;
  return type == findElementType("float32")->number ? kFloats : kIntegers;
}

OperandForm formOf(const Port& port) {
  switch (port.passing) {
    case Passing::Scalar: return {"const aclScalar*", "Scalar"};
    case Passing::ScalarList: return {"const aclScalarList*", "ScalarList"};
    case Passing::Array: return arrayOf(port.types.at(0));
    case Passing::Tensor: break;
  }
  if (port.presence == Presence::List) return {"const aclTensorList*", "TensorList"};
  return {"const aclTensor*", "Tensor"};
}

OperandForm formOf(const Attribute& attribute, std::string_view type) {
  switch (attribute.type) {
    case AttributeType::Bool: return {"bool", "Bool"};
    case AttributeType::Float: return {"double", "Double"};
    case AttributeType::Int: return {"int64_t", "Integer"};
    case AttributeType::String: return {"char*", "Text"};
    case AttributeType::ListBool: return kBools;
    case AttributeType::ListFloat: return kFloats;
    case AttributeType::ListInt: return kIntegers;
    case AttributeType::ListListInt: break;
  }
  throw UsageError(
      fmt::format("an aclnn call cannot take the attribute {} of {}, a list of lists", attribute.name, type));
}

// MatMulV2 gives mat_mul_v2, and LSTMGrad gives lstm_grad.
std::string snakeCaseOf(StringRef type) {
  std::string name;
  for (size_t at = 0; at < type.size(); ++at) {
    const bool followsWord =
        at > 0 && type[at - 1] != '_' &&
        (!llvm::isUpper(type[at - 1]) || (at + 1 < type.size() && llvm::isLower(type[at + 1])));
    if (llvm::isUpper(type[at]) && followsWord) name += '_';
    name += llvm::toLower(type[at]);
  }
  return name;
}

// Each name gets a suffix, so that none is a keyword.
class ParameterList {
 public:
  void add(std::string name, OperandForm form, std::string_view role) {
    std::ranges::replace_if(name, std::not_fn(llvm::isAlnum), '_');
    name += role;
    parameters += fmt::format("{} {}, ", form.type, name);
    operands.push_back(
        fmt::format("{{npusanOperand::{}, {}{}}}", form.kind, form.type.ends_with('*') ? "" : "&", name));
  }

  std::string parameters;
  Words operands;
};

ParameterList parameterListOf(const Definition& definition) {
  ParameterList signature;
  for (const Port& input : definition.inputs) signature.add(input.name, formOf(input), "In");
  for (const Attribute& attribute : definition.attributes)
    signature.add(attribute.name, formOf(attribute, definition.type), "Attribute");
  for (const Port& output : definition.outputs) {
    // One that is named like an input is that input.
    const auto input = std::ranges::find(definition.inputs, output.name, &Port::name);
    if (input == definition.inputs.end()) {
      signature.add(output.name, formOf(output), "Out");
    } else {
      signature.operands.push_back(signature.operands[input - definition.inputs.begin()]);
    }
  }
  return signature;
}

constexpr const char* kAclnnHeader = R"(// Written by npu_op_code_gen.
#pragma once

#include "aclnn/acl_meta.h"

#ifdef __cplusplus
extern "C" {{
#endif

__attribute__((visibility("default"))) {prepare};
__attribute__((visibility("default"))) {run};

#ifdef __cplusplus
}}
#endif
)";

constexpr const char* kAclnnSource = R"(// Written by npu_op_code_gen.
#include "{stem}.h"

#include "npusan_aclnn.h"

extern "C" const void* {bridge}();

{prepare} {{
  const npusanOperand operands[] = {{{operands}}};
  return npusanPrepareOperator(__func__, {bridge}(), "{type}", operands, {count}, workspaceSize, executor);
}}

{run} {{
  return npusanRunOperator(__func__, workspace, workspaceSize, executor, stream);
}}
)";

}  // namespace

AclnnFiles aclnnFilesOf(const Definition& definition, std::string_view bridgeFunction) {
  const ParameterList signature = parameterListOf(definition);
  const std::string stem = "aclnn_" + snakeCaseOf(definition.type);
  const std::string prepare =
      fmt::format("aclnnStatus aclnn{}GetWorkspaceSize({}uint64_t* workspaceSize, aclOpExecutor** executor)",
                  definition.type, signature.parameters);
  const std::string run = fmt::format(
      "aclnnStatus aclnn{}(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream "
      "stream)",
      definition.type);
  return {stem, fmt::format(kAclnnHeader, fmt::arg("prepare", prepare), fmt::arg("run", run)),
          fmt::format(kAclnnSource, fmt::arg("stem", stem), fmt::arg("bridge", bridgeFunction),
                      fmt::arg("prepare", prepare), fmt::arg("run", run), fmt::arg("type", definition.type),
                      fmt::arg("count", signature.operands.size()),
                      fmt::arg("operands", llvm::join(signature.operands, ", ")))};
}

}  // namespace npusan::op

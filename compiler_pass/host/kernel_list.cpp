#include "compiler_pass/host/kernel_list.h"

#include <llvm/IR/ValueSymbolTable.h>

#include "compiler_pass/host/launch_glue.h"
#include "compiler_pass/ir/annotations.h"
#include "compiler_pass/ir/runtime_call.h"
#include "plugin/abi/abi.h"

using namespace llvm;

namespace npusan::pass {
namespace {

constexpr StringLiteral kPieces = "npusan.pieces";

// The vendor's launch stubs align each argument to at least this.
constexpr Align kLeastArgumentAlignment = Align::Constant<4>();

// Clang calls the pieces of a parameter NAME.coerce, or NAME.coerce0 and NAME.coerce1, and its slot NAME.
const AllocaInst* structHolding(const Argument& piece) {
  const auto [name, number] = piece.getName().rsplit(".coerce");
  if (name.size() == piece.getName().size()) return nullptr;
  return dyn_cast_or_null<AllocaInst>(piece.getParent()->getValueSymbolTable()->lookup(name));
}

std::vector<model::ArgumentPiece> piecesOf(const Function& kernel) {
  constexpr u32 kRegisterBytes = 8;
  const DataLayout& layout = kernel.getDataLayout();
  StructType* packed = argumentsOf(kernel);
  std::vector<model::ArgumentPiece> pieces;
  for (const Argument& argument : kernel.args()) {
    llvm::Type* member = packed->getElementType(argument.getArgNo());
    model::ArgumentPiece piece = pieces.empty() ? model::ArgumentPiece{} : pieces.back();
    if (argument.getName().ends_with(".coerce1")) {
      piece.offset = kRegisterBytes;
    } else {
      const AllocaInst* slot = structHolding(argument);
      llvm::Type* whole = slot != nullptr ? slot->getAllocatedType() : member;
      piece.parameter += pieces.empty() ? 0 : 1;
      piece.parameterStart = alignTo(piece.parameterStart + piece.parameterBytes,
                                     std::max(layout.getABITypeAlign(whole), kLeastArgumentAlignment));
      piece.parameterBytes = layout.getTypeAllocSize(whole);
      piece.offset = 0;
    }
    const u32 left = piece.parameterBytes - std::min(piece.offset, piece.parameterBytes);
    piece.bytes = std::min<u32>(layout.getTypeAllocSize(member), left);
    piece.packedAt = layout.getStructLayout(packed)->getElementOffset(argument.getArgNo());
    pieces.push_back(piece);
  }
  return pieces;
}

}  // namespace

void rememberParameters(Module& module) {
  for (Function& kernel : module) {
    if (!isKernel(kernel) || kernel.isDeclaration()) continue;
    const std::vector<model::ArgumentPiece> pieces = piecesOf(kernel);
    const ArrayRef words(reinterpret_cast<const u32*>(pieces.data()),
                         pieces.size() * sizeof(model::ArgumentPiece) / sizeof(u32));
    LLVMContext& context = module.getContext();
    kernel.setMetadata(kPieces,
                       MDNode::get(context, ConstantAsMetadata::get(ConstantDataArray::get(context, words))));
  }
}

void listKernel(Function& stub, Constant* descriptor, const Function& device) {
  Module& module = *stub.getParent();
  auto* words = mdconst::extract<Constant>(device.getMetadata(kPieces)->getOperand(0));
  auto* pieces =
      new GlobalVariable(module, words->getType(), true, GlobalValue::PrivateLinkage, words, kPieces);
  runAtStartUp(module, [&](IRBuilder<>& builder) {
    callRuntime(builder, "__npusan_register_kernel", builder.getVoidTy(),
                {descriptor, &stub, builder.CreateGlobalString(device.getName()), pieces,
                 builder.getInt64(device.arg_size()), builder.getInt64(argumentBytesOf(device))});
  });
}

}  // namespace npusan::pass

#include "compiler_pass/ascend_c/call_rules.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include "compiler_pass/ascend_c/library_files.h"
#include "compiler_pass/ascend_c/names.h"
#include "compiler_pass/ascend_c/tensor_marks.h"
#include "compiler_pass/marks/type_names.h"

using namespace llvm;

namespace npusan::pass {
namespace {

// The basic and the high-level API share names such as Exp and ReduceSum.
enum class ApiLevel : u8 { Basic, High };
// What the last parameter says, if it is an integer.
enum class LastInteger : u8 { Other, Count };

struct CallRule {
  Rule rule;
  ApiLevel level;
  LastInteger last;
  StringLiteral calls;
};

constexpr CallRule kCallRules[] = {
    {Rule::WholeBlocks, ApiLevel::Basic, LastInteger::Count, "DataCopy"},
    {Rule::WholeRepeats, ApiLevel::Basic, LastInteger::Count, "Compare CompareScalar Compares"},
    {Rule::Issues, ApiLevel::Basic, LastInteger::Other, "Cast Compare CompareScalar Compares Select"},

    {Rule::SourceApart, ApiLevel::High, LastInteger::Count,
     "Acos Acosh Asin Asinh Atan Atanh Axpy BitwiseAnd BitwiseNot BitwiseOr BitwiseXor Ceil Clamp ClampMax "
     "ClampMin Cos Cosh Digamma Erf Erfc Exp Floor Fma Fmod Frac GeGLU Hypot IsFinite IsInf IsNan Lgamma Log "
     "Log10 Log2 LogicalAnd LogicalAnds LogicalNot LogicalOr LogicalOrs LogicalXor Power ReGlu Rint Sigmoid "
     "Sign Silu Sin SinCos Sinh SwiGLU Swish Tan Tanh Where Xor"},
    {Rule::SourceApart, ApiLevel::High, LastInteger::Other,
     "AntiQuantize AscendAntiQuant AscendDequant Dequantize LogSoftMax Mean Normalize Quantize ReduceAll "
     "ReduceAny ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum ReduceXorSum Sort Sum TopK TransData"},

    {Rule::ScratchApart, ApiLevel::High, LastInteger::Count,
     "Acos Acosh Asin Asinh Atan Atanh Axpy Ceil ClampMax ClampMin Cos Cosh Digamma Erfc Exp FasterGelu "
     "FasterGeluV2 Floor Fma Fmod GeGLU Gelu Hypot Lgamma ReGlu Rint Round Sigmoid Sign Sin SinCos Sinh "
     "SwiGLU "
     "Tan Tanh Trunc Xor"},
    {Rule::ScratchApart, ApiLevel::High, LastInteger::Other,
     "LogSoftMax Mean ReduceAll ReduceAny ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum ReduceXorSum "
     "SimpleSoftMax SoftMax SoftmaxFlash SoftmaxFlashV2 SoftmaxFlashV3 SoftmaxGrad SoftmaxGradFront Sort Sum "
     "TransData WelfordFinalize WelfordUpdate"},
};

// Their pages forbid it too, but they finish with an element of the source before they write its result.
constexpr StringLiteral kWorkInPlace = "Ceil Erf Floor Log Log10 Log2 Sigmoid Tanh";

bool isListed(StringRef names, StringRef name) { return is_contained(split(names, ' '), name); }

class RuleMarker {
 public:
  RuleMarker(CallInst& call, const Signature& callee) : call_(call), callee_(callee) {
    for (const auto& [parameter, type] : zip(call.getCalledFunction()->args(), callee.arguments)) {
      const bool local = isInstanceOf(type, name::kLocalTensor);
      if (!parameter.getType()->isPointerTy() || (!local && !isInstanceOf(type, name::kGlobalTensor)))
        continue;
      tensors_.push_back({call.getArgOperand(parameter.getArgNo()),
                          bytesOfElement(templateArgumentsOf(type).front()), local,
                          parameter.getName().contains_insensitive(name::kScratchParameter)});
    }
  }

  void apply(const CallRule& row) {
    if (tensors_.empty()) return;
    const bool counted =
        row.last == LastInteger::Count && is_contained({"int", "unsigned int"}, callee_.arguments.back());
    count_ = counted ? call_.getArgOperand(call_.arg_size() - 1) : nullptr;
    switch (row.rule) {
      case Rule::WholeBlocks: return markWholeUnits(row.rule, kBlockBytes);
      case Rule::WholeRepeats: return markWholeUnits(row.rule, kRepeatBytes);
      case Rule::Issues: return TensorMarker::inside(call_, call_.getNextNode()).rule(row.rule);
      default: return markOverlaps(row.rule);
    }
  }

 private:
  static constexpr u64 kRepeatBytes = 256;

  struct TensorArgument {
    Value* tensor;
    u64 elementBytes;  // 0 if not known
    bool local;
    bool scratch;
  };

  // Only the plainest form takes a count: nothing but its operands, and perhaps a mode.
  void markWholeUnits(Rule rule, u64 unitBytes) {
    const u64 elementBytes = tensors_.back().elementBytes;
    if (count_ == nullptr || elementBytes == 0 || (rule == Rule::WholeBlocks && call_.arg_size() != 3))
      return;
    TensorMarker::inside(call_, &call_)
        .rule(rule, count_, ConstantInt::get(count_->getType(), unitBytes / elementBytes));
  }

  // A tensor may be a slice that reaches to the end of its buffer, so without a count only its start is sure.
  TensorMarker::Extent extentOf(const TensorArgument& argument) const {
    return {argument.tensor, argument.scratch ? nullptr : count_, std::max<u64>(argument.elementBytes, 1)};
  }

  void markOverlaps(Rule rule) {
    const auto* const one = rule == Rule::ScratchApart
                                ? find_if(tensors_, [](const TensorArgument& each) { return each.scratch; })
                                : tensors_.begin();
    if (one == tensors_.end() || !one->local) return;
    const bool worksInPlace = rule == Rule::SourceApart && isListed(kWorkInPlace, callee_.name);
    for (const TensorArgument& other : tensors_) {
      if (&other == one || other.scratch || !other.local) continue;
      TensorMarker::inside(call_, &call_)
          .apart(rule, worksInPlace && one->elementBytes == other.elementBytes ? Rule::NotInPlace : rule,
                 extentOf(*one), extentOf(other));
    }
  }

  CallInst& call_;
  const Signature& callee_;
  SmallVector<TensorArgument> tensors_;
  Value* count_ = nullptr;
};

}  // namespace

void markCallRules(CallInst& call, const Signature& callee) {
  if (!callee.owner.empty()) return;
  const bool high = call.getCalledFunction()->getSubprogram()->getFilename().contains(file::kHighLevelFolder);
  for (const CallRule& row : kCallRules) {
    if (high == (row.level == ApiLevel::High) && isListed(row.calls, callee.name))
      RuleMarker(call, callee).apply(row);
  }
}

}  // namespace npusan::pass

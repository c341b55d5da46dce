// Operators that check little of what they are given.
#include "../op_kernel/tilings.h"
#include "register/op_def_registry.h"

static_assert(OP == 63, "the log's modules need no include");

namespace {

const gert::Shape& shapeOf(const gert::TilingContext* context, size_t input) {
  return context->GetInputShape(input)->GetStorageShape();
}

ge::graphStatus launch(gert::TilingContext* context, int64_t count) {
  context->GetTilingData<Count>()->count = count;
  context->SetBlockDim(1);
  return ge::GRAPH_SUCCESS;
}

// It sets no key for the usual ranks, and no size of its workspace.
ge::graphStatus tileSum(gert::TilingContext* context) {
  const int64_t count = shapeOf(context, 0).GetShapeSize();
  if (shapeOf(context, 0).GetDimNum() >= 3) context->SetTilingKey(1);
  size_t* workspace = context->GetWorkspaceSizes(1);
  if (count == 65) *workspace -= 64;
  return launch(context, count);
}

ge::graphStatus tileProduct(gert::TilingContext* context) {
  if (shapeOf(context, 0).GetDimNum() != 2 || shapeOf(context, 1).GetDimNum() != 2) return ge::GRAPH_FAILED;
  return launch(context, shapeOf(context, 0).GetDim(1) * shapeOf(context, 1).GetDim(1));
}

ge::graphStatus inferOneNumber(gert::InferShapeContext* context) {
  if (fe::PlatformInfoManager::compiledFor.empty()) return ge::GRAPH_FAILED;
  for (size_t output = 0; output < context->GetComputeNodeOutputNum(); ++output)
    context->GetOutputShape(output)->AppendDim(1);
  return ge::GRAPH_SUCCESS;
}

// A number for each pair of matrices.
ge::graphStatus inferBatch(gert::InferShapeContext* context) {
  const gert::Shape& factor = *context->GetInputShape(0);
  for (size_t axis = 0; axis + 2 < factor.GetDimNum(); ++axis)
    context->GetOutputShape(0)->AppendDim(factor.GetDim(axis));
  return ge::GRAPH_SUCCESS;
}

// It needs its optional input, and gives a key that does not exist for several outputs.
ge::graphStatus tileSpread(gert::TilingContext* context) {
  if (context->GetComputeNodeOutputNum() > 1) context->SetTilingKey(9);
  return launch(context, context->GetOptionalInputTensor(1)->GetStorageShape().GetShapeSize());
}

}  // namespace

namespace ops {

class Sum : public OpDef {
 public:
  explicit Sum(const char* name) : OpDef(name) {
    Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Input("other").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
    Input("extra").ParamType(OPTIONAL).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Output("z").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    AICore().SetTiling(tileSum).AddConfig("ascend910b");
  }
};

class Product : public OpDef {
 public:
  explicit Product(const char* name) : OpDef(name) {
    Input("a").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Input("b").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Output("z").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    SetInferShape(inferBatch);
    AICore().SetTiling(tileProduct).AddConfig("ascend910b");
  }
};

class Spread : public OpDef {
 public:
  explicit Spread(const char* name) : OpDef(name) {
    Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Input("extra").ParamType(OPTIONAL).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Output("parts").ParamType(DYNAMIC).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    SetInferShape(inferOneNumber);
    AICore().SetTiling(tileSpread).AddConfig("ascend910b");
  }
};

OP_ADD(Sum);
OP_ADD(Product);
OP_ADD(Spread);

}  // namespace ops

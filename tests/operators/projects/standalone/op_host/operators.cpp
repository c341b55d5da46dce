#include "../op_kernel/tilings.h"
#include "register/op_def_registry.h"

namespace {

ge::graphStatus inferPicked(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(1);
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus tilePicking(gert::TilingContext* context) {
  if (context->GetInputShape(0)->GetStorageShape().GetShapeSize() == 0) return ge::GRAPH_FAILED;
  if (context->GetDeterministic() != 0) return ge::GRAPH_FAILED;
  context->GetTilingData<PickTiling>()->count = context->GetInputShape(1)->GetStorageShape().GetShapeSize();
  context->SetTilingKey(context->GetOptionalInputTensor(2) != nullptr ? 1 : 0);
  context->SetBlockDim(1);
  context->GetWorkspaceSizes(1)[0] = (16 << 20) + sizeof(float) * *context->GetAttrs()->GetInt(0);
  return ge::GRAPH_SUCCESS;
}

// Lists of five have a key that the kernel lacks.
ge::graphStatus tileList(gert::TilingContext* context) {
  ListTiling& tiling = *context->GetTilingData<ListTiling>();
  for (tiling.tensors = 0; context->GetDynamicInputTensor(0, tiling.tensors) != nullptr; ++tiling.tensors)
    tiling.counts[tiling.tensors] =
        context->GetDynamicInputTensor(0, tiling.tensors)->GetStorageShape().GetShapeSize();
  const uint64_t tile = tiling.tensors == 5 ? 2 : tiling.counts[0] > 500 ? 1 : 0;
  context->SetTilingKey(context->GetInputDesc(0)->GetDataType() | tile << 8U);
  context->SetBlockDim(1);
  return ge::GRAPH_SUCCESS;
}

}  // namespace

namespace ops {

class PickItems : public OpDef {
 public:
  explicit PickItems(const char* name) : OpDef(name) {
    Input("table").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Input("indices").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
    Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Attr("held").AttrType(OPTIONAL).Int(1);
    SetInferShape(inferPicked);
    AICore().SetTiling(tilePicking).AddConfig("ascend910b");
  }
};

class CopyList : public OpDef {
 public:
  explicit CopyList(const char* name) : OpDef(name) {
    const std::vector<ge::DataType> types = {ge::DT_FLOAT, ge::DT_FLOAT16};
    Input("from").ParamType(DYNAMIC).DataType(types).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    Output("to").ParamType(DYNAMIC).DataType(types).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    AICore().SetTiling(tileList).AddConfig("ascend910b");
  }
};

OP_ADD(PickItems);
OP_ADD(CopyList);

}  // namespace ops

// Operators whose shapes and values follow conventions that they do not check.
#include "../op_kernel/tilings.h"
#include "register/op_def_registry.h"

namespace {

const gert::Shape& shapeOf(const gert::TilingContext* context) {
  return context->GetInputShape(0)->GetStorageShape();
}

ge::graphStatus launch(gert::TilingContext* context, int64_t count, int64_t other = 0) {
  *context->GetTilingData<Numbers>() = {static_cast<uint32_t>(count), static_cast<uint32_t>(other)};
  context->SetBlockDim(1);
  return ge::GRAPH_SUCCESS;
}

// It joins along the first axis, whatever it is asked.
ge::graphStatus tileJoin(gert::TilingContext* context) {
  int64_t rows = 0;
  for (size_t place = 0; const gert::Tensor* part = context->GetDynamicInputTensor(0, place); ++place)
    rows += part->GetStorageShape().GetDim(0);
  if (shapeOf(context).GetDimNum() != 2) return ge::GRAPH_FAILED;
  return launch(context, rows * shapeOf(context).GetDim(1));
}

ge::graphStatus tilePadGrad(gert::TilingContext* context) {
  if (shapeOf(context).GetDimNum() != 2) return ge::GRAPH_FAILED;
  return launch(context, shapeOf(context).GetDim(0), shapeOf(context).GetDim(1));
}

ge::graphStatus inferRoute(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  context->GetOutputShape(1)->AppendDim(0);
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus tileRoute(gert::TilingContext* context) {
  return launch(context, *context->GetAttrs()->GetInt(0), *context->GetAttrs()->GetInt(1));
}

ge::graphStatus inferNothing(gert::InferShapeContext* /*context*/) { return ge::GRAPH_SUCCESS; }

ge::graphStatus tileSteady(gert::TilingContext* context) {
  if (*context->GetAttrs()->GetFloat(0) == 0) return ge::GRAPH_FAILED;
  return launch(context, shapeOf(context).GetShapeSize(), context->GetDeterministic());
}

ge::graphStatus tileCross(gert::TilingContext* context) {
  const gert::Shape& shape = shapeOf(context);
  if (shape.GetDimNum() != 4 || shape.GetShapeSize() == 0) return ge::GRAPH_FAILED;
  const int64_t axis = *context->GetAttrs()->GetInt(0);
  if (axis < 0 || axis >= 4) return ge::GRAPH_FAILED;
  return launch(context, shape.GetShapeSize() / shape.GetDim(axis));
}

// The mask is to choose as many items as x has.
ge::graphStatus tileChoose(gert::TilingContext* context) {
  return launch(context, context->GetInputShape(1)->GetStorageShape().GetShapeSize(),
                shapeOf(context).GetShapeSize());
}

void declare(ops::OpParamDef& port, ops::Option presence = ops::REQUIRED, ge::DataType type = ge::DT_FLOAT) {
  port.ParamType(presence).DataType({type}).Format({ge::FORMAT_ND});
}

}  // namespace

namespace ops {

class Join : public OpDef {
 public:
  explicit Join(const char* name) : OpDef(name) {
    declare(Input("parts"), DYNAMIC);
    declare(Output("z"));
    Attr("concat_dim").Int(0);
    AICore().SetTiling(tileJoin).AddConfig("ascend910b");
  }
};

class PadGrad : public OpDef {
 public:
  explicit PadGrad(const char* name) : OpDef(name) {
    declare(Input("x"));
    declare(Input("paddings"), REQUIRED, ge::DT_INT32);
    declare(Output("z"));
    AICore().SetTiling(tilePadGrad).AddConfig("ascend910b");
  }
};

class Route : public OpDef {
 public:
  explicit Route(const char* name) : OpDef(name) {
    declare(Input("x"));
    declare(Input("sorted_experts"), REQUIRED, ge::DT_INT32);
    declare(Output("z"));
    declare(Output("extra"), OPTIONAL);
    Attr("count").Int(0);
    Attr("num_experts").Int(0);
    SetInferShape(inferRoute);
    AICore().SetTiling(tileRoute).AddConfig("ascend910b");
  }
};

class Steady : public OpDef {
 public:
  explicit Steady(const char* name) : OpDef(name) {
    declare(Input("x"));
    declare(Output("z"));
    Attr("limit").AttrType(OPTIONAL).Float(1);
    SetInferShape(inferNothing);
    AICore().SetTiling(tileSteady).AddConfig("ascend910b");
  }
};

class Cross : public OpDef {
 public:
  explicit Cross(const char* name) : OpDef(name) {
    declare(Input("x"));
    declare(Output("z"));
    Attr("dim").AttrType(OPTIONAL).Int(1);
    AICore().SetTiling(tileCross).AddConfig("ascend910b");
  }
};

class Choose : public OpDef {
 public:
  explicit Choose(const char* name) : OpDef(name) {
    declare(Input("x"));
    declare(Input("map"), REQUIRED, ge::DT_BOOL);
    declare(Output("z").Follow("map"));
    AICore().SetTiling(tileChoose).AddConfig("ascend910b");
  }
};

OP_ADD(Choose);
OP_ADD(Join);
OP_ADD(PadGrad);
OP_ADD(Route);
OP_ADD(Steady);
OP_ADD(Cross);

}  // namespace ops

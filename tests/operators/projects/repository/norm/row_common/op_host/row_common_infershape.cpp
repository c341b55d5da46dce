#include "register/op_def_registry.h"

static ge::graphStatus likeFirstInput(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return ge::GRAPH_SUCCESS;
}

IMPL_OP_INFERSHAPE(RowScale).InferShape(likeFirstInput);

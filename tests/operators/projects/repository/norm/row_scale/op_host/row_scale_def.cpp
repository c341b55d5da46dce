#include "register/op_def_registry.h"

namespace ops {

class RowScale : public OpDef {
 public:
  explicit RowScale(const char* name) : OpDef(name) {
    const std::vector<ge::DataType> types = {ge::DT_FLOAT, ge::DT_FLOAT16};
    Input("x").ParamType(REQUIRED).DataType(types).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    Input("factors").ParamType(REQUIRED).DataType(types).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    Output("y").ParamType(REQUIRED).DataType(types).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    Attr("mode").AttrType(OPTIONAL).String("plain");
    AICore().AddConfig("ascend910b");
  }
};

OP_ADD(RowScale);

}  // namespace ops

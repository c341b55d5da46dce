// ge::Shape and ge::TensorDesc, which metadef declares and the graph engine defines. `npusan toolkit`
// compiles this with metadef.
#include "graph/tensor.h"

#include <algorithm>

namespace ge {

class ShapeImpl {
 public:
  std::vector<int64_t> dims;

  bool has(int64_t dim) const { return std::find(dims.begin(), dims.end(), dim) != dims.end(); }
};

Shape::Shape() : impl_(std::make_shared<ShapeImpl>()) {}

Shape::Shape(const std::vector<int64_t>& dims) : Shape() {
  impl_->dims = dims;
  if (impl_->has(UNKNOWN_DIM_NUM)) impl_->dims = {UNKNOWN_DIM_NUM};
}

size_t Shape::GetDimNum() const { return impl_->has(UNKNOWN_DIM_NUM) ? 0 : impl_->dims.size(); }
int64_t Shape::GetDim(size_t index) const { return index < impl_->dims.size() ? impl_->dims[index] : 0; }
std::vector<int64_t> Shape::GetDims() const { return impl_->dims; }

graphStatus Shape::SetDim(size_t index, int64_t value) {
  if (index >= impl_->dims.size()) return GRAPH_FAILED;
  impl_->dims[index] = value;
  return GRAPH_SUCCESS;
}

// 0 also stands for a scalar and for an overflow.
int64_t Shape::GetShapeSize() const {
  if (impl_->has(UNKNOWN_DIM) || impl_->has(UNKNOWN_DIM_NUM)) return -1;
  int64_t size = impl_->dims.empty() ? 0 : 1;
  for (const int64_t dim : impl_->dims) {
    if (__builtin_mul_overflow(size, dim, &size)) return 0;
  }
  return size;
}

class TensorDescImpl {
 public:
  std::vector<int64_t> dims;
  std::vector<int64_t> originDims;
  Format format = FORMAT_ND;
  Format originFormat = FORMAT_ND;
  DataType type = DT_FLOAT;
};

TensorDesc::TensorDesc() : impl(std::make_shared<TensorDescImpl>()) {}
TensorDesc::TensorDesc(Shape shape, Format format, DataType type) : TensorDesc() {
  Update(shape, format, type);
}
TensorDesc::TensorDesc(const TensorDesc& other) : TensorDesc() { *impl = *other.impl; }
TensorDesc::TensorDesc(TensorDesc&& other) : TensorDesc(other) {}
TensorDesc& TensorDesc::operator=(const TensorDesc& other) { return *impl = *other.impl, *this; }
TensorDesc& TensorDesc::operator=(TensorDesc&& other) { return *this = other; }

void TensorDesc::Update(const Shape& shape, Format format, DataType type) {
  SetShape(shape);
  SetFormat(format);
  SetDataType(type);
}

Shape TensorDesc::GetShape() const { return Shape(impl->dims); }
Shape TensorDesc::GetOriginShape() const { return Shape(impl->originDims); }
Format TensorDesc::GetFormat() const { return impl->format; }
Format TensorDesc::GetOriginFormat() const { return impl->originFormat; }
DataType TensorDesc::GetDataType() const { return impl->type; }

void TensorDesc::SetShape(const Shape& shape) { impl->dims = shape.GetDims(); }
void TensorDesc::SetOriginShape(const Shape& shape) { impl->originDims = shape.GetDims(); }
void TensorDesc::SetFormat(Format format) { impl->format = format; }
void TensorDesc::SetOriginFormat(Format format) { impl->originFormat = format; }
void TensorDesc::SetDataType(DataType type) { impl->type = type; }

}  // namespace ge

// The graph engine's view of a node, as far as an operator's CheckSupport and OpSelectFormat functions use
// it. The graph engine is in none of the repositories that a toolkit takes in. Operators are built as C++11
// too.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <typeindex>
#include <utility>
#include <vector>

#include "graph/ascend_string.h"
#include "graph/tensor.h"
#include "graph/types.h"

namespace ge {

class Operator {
 public:
  Operator() = default;
  Operator(const char* name, const char* type) : name_(name), type_(type) {}

  std::string GetName() const { return name_; }
  std::string GetOpType() const { return type_; }
  graphStatus GetName(AscendString& name) const { return name = name_.c_str(), GRAPH_SUCCESS; }
  graphStatus GetOpType(AscendString& type) const { return type = type_.c_str(), GRAPH_SUCCESS; }

  size_t GetInputsSize() const { return inputs_.size(); }
  TensorDesc GetInputDesc(uint32_t index) const { return at(inputs_, index); }
  TensorDesc GetInputDesc(const std::string& name) const { return at(inputs_, find(inputs_, name)); }
  TensorDesc GetInputDescByName(const char* name) const { return GetInputDesc(std::string(name)); }
  graphStatus UpdateInputDesc(const std::string& name, const TensorDesc& desc) {
    return update(inputs_, name, desc);
  }

  size_t GetOutputsSize() const { return outputs_.size(); }
  TensorDesc GetOutputDesc(uint32_t index) const { return at(outputs_, index); }
  TensorDesc GetOutputDesc(const std::string& name) const { return at(outputs_, find(outputs_, name)); }
  TensorDesc GetOutputDescByName(const char* name) const { return GetOutputDesc(std::string(name)); }
  graphStatus UpdateOutputDesc(const std::string& name, const TensorDesc& desc) {
    return update(outputs_, name, desc);
  }

  template <class Value>
  Operator& SetAttr(const std::string& name, Value value) {
    attributes_[{name, typeid(Value)}] = std::make_shared<Value>(std::move(value));
    return *this;
  }

  // Fails unless it was set with that type.
  template <class Value>
  graphStatus GetAttr(const std::string& name, Value& value) const {
    const auto found = attributes_.find({name, typeid(Value)});
    if (found == attributes_.end()) return GRAPH_FAILED;
    value = *std::static_pointer_cast<Value>(found->second);
    return GRAPH_SUCCESS;
  }

 private:
  using Tensors = std::vector<std::pair<std::string, TensorDesc>>;

  static size_t find(const Tensors& tensors, const std::string& name) {
    size_t index = 0;
    while (index < tensors.size() && tensors[index].first != name) ++index;
    return index;
  }

  static TensorDesc at(const Tensors& tensors, size_t index) {
    return index < tensors.size() ? tensors[index].second : TensorDesc();
  }

  static graphStatus update(Tensors& tensors, const std::string& name, const TensorDesc& desc) {
    const size_t index = find(tensors, name);
    if (index == tensors.size()) tensors.emplace_back(name, desc);
    tensors[index].second = desc;
    return GRAPH_SUCCESS;
  }

  std::string name_;
  std::string type_;
  Tensors inputs_;
  Tensors outputs_;
  std::map<std::pair<std::string, std::type_index>, std::shared_ptr<void>> attributes_;
};

}  // namespace ge

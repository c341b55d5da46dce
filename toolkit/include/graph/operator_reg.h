// Prototypes of operators are for the graph engine, which npusan does not have. REG_OP(...) up to
// OP_END_FACTORY_REG(...) compiles, and registers nothing.
#pragma once

#include "graph/operator.h"

namespace ge {

struct IgnoredPrototype {
  constexpr IgnoredPrototype part() const { return {}; }
};

}  // namespace ge

#define REG_OP(type) \
  __attribute__((unused)) static constexpr auto kPrototypeOf##type = ::ge::IgnoredPrototype()
#define INPUT(...) part()
#define OPTIONAL_INPUT(...) part()
#define DYNAMIC_INPUT(...) part()
#define OUTPUT(...) part()
#define DYNAMIC_OUTPUT(...) part()
#define ATTR(...) part()
#define REQUIRED_ATTR(...) part()
#define DATATYPE(...) part()
#define GRAPH(...) part()
#define DYNAMIC_GRAPH(...) part()
#define OP_END_FACTORY_REG(type) part();

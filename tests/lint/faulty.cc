// scripts/lint makes sure that clang-tidy, as it is run there, finds each of these.
#include <string>
#include <vector>

namespace npusan {

size_t copied(std::string text) { return text.size(); }  // performance-unnecessary-value-param

template <class Value>
size_t moved(Value value) {
  const std::vector<Value> kept{std::move(value)};
  return value.size();  // bugprone-use-after-move
}
size_t instantiated() { return moved(std::string()); }

}  // namespace npusan

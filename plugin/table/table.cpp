#include "plugin/table/table.h"
#include "plugin/decode/scalar.h"

#include <sstream>

namespace npusan::table {

const Rows& rows() {
  static const Rows kRows = [] {
    Rows all;
    addScalarRows(all);
    addSyncRows(all);
    addThreadRows(all);
    addMoveRows(all);
    addVectorRows(all);
    addRegisterRows(all);
    return all;
  }();
  return kRows;
}

std::vector<Types> eachOf(std::initializer_list<Type> types) {
  std::vector<Types> overloads;
  for (const Type type : types) overloads.push_back({type, type, type});
  return overloads;
}

void addUnmodelled(Rows& rows, Units units, Pipe pipe, std::string_view spaceSeparatedNames) {
  std::istringstream names{std::string(spaceSeparatedNames)};
  for (std::string name; names >> name;) {
    rows.push_back({.name = name,
                    .units = units,
                    .evidence = Evidence::Unknown,
                    .pipe = pipe,
                    .forms = {NPUSAN_FORM(unmodelled)},
                    .returns = "int64_t",
                    .executed = false});
  }
}

}  // namespace npusan::table

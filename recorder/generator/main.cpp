// Derives the tables of the dump format from its declarations. Usage: npusan-formatgen PAGE
// What the page holds before its tables is kept.
#include <fmt/ranges.h>

#include <fstream>
#include <map>
#include <sstream>

#include "recorder/base/names.h"
#include "recorder/dump/any_record.h"
#include "recorder/dump/messages.h"
#include "recorder/dump/site_table.h"

namespace npusan {
namespace {

constexpr std::string_view kFirstHeading = "## Chunk layouts\n";

template <class Type>
std::string declaredName() {
  // Such as "... [Type = npusan::Pipe]".
  const std::string_view signature = __PRETTY_FUNCTION__;
  const size_t start = signature.rfind(':') + 1;
  return std::string(signature.substr(start, signature.rfind(']') - start));
}

class Layouts {
 public:
  template <class... Tagged>
  std::string taggedTable(std::type_identity<std::variant<Tagged...>> /*unused*/) {
    const std::map<unsigned, std::pair<std::string, std::string>> rows = {
        {Tagged::kTag, {Tagged::kName, fieldsOf<Tagged>()}}...};
    std::string table = "| Tag | Name | Fields |\n|---|---|---|\n";
    for (const auto& [tag, row] : rows)
      table += fmt::format("| {} | `{}` | {} |\n", tag, row.first, row.second);
    return table;
  }

  // Also notes the structs and enums that it is made of.
  template <class Type>
  std::string typeOf() {
    if constexpr (Text<Type>) {
      return "string";
    } else if constexpr (List<Type>) {
      return typeOf<typename Type::value_type>() + "[]";
    } else if constexpr (std::is_array_v<Type>) {
      return fmt::format("{}[{}]", typeOf<std::remove_extent_t<Type>>(), std::extent_v<Type>);
    } else if constexpr (std::is_class_v<Type>) {
      structs_.emplace(declaredName<Type>(), fieldsOf<Type>());
      return declaredName<Type>();
    } else if constexpr (std::is_enum_v<Type>) {
      enums_.emplace(declaredName<Type>(), numbered(enumerators(Type{})));
      return declaredName<Type>();
    } else if constexpr (std::is_same_v<Type, bool>) {
      return "bool";
    } else {
      return fmt::format("{}{}", std::is_signed_v<Type> ? 'i' : 'u', 8 * sizeof(Type));
    }
  }

  std::string structTable() const { return namedTable("| Struct | Fields |", structs_); }
  std::string enumTable() const { return namedTable("| Enum | Values |", enums_); }

 private:
  using Rows = std::map<std::string, std::string>;

  template <class Struct>
  std::string fieldsOf() {
    std::vector<std::string> fields;
    const Struct example{};
    forEachField(example, [&]<class Field>(std::string_view name, const Field& /*value*/) {
      fields.push_back(fmt::format("`{}: {}`", name, typeOf<Field>()));
    });
    return fmt::format("{}", fmt::join(fields, ", "));
  }

  static std::string numbered(const char* names) {
    std::vector<std::string> values(countNames(names));
    for (unsigned i = 0; i < values.size(); ++i) values[i] = fmt::format("{} `{}`", i, nthName(names, i));
    return fmt::format("{}", fmt::join(values, ", "));
  }

  static std::string namedTable(std::string_view heading, const Rows& rows) {
    std::string table = fmt::format("{}\n|---|---|\n", heading);
    for (const auto& [name, text] : rows) table += fmt::format("| `{}` | {} |\n", name, text);
    return table;
  }

  Rows structs_;
  Rows enums_;
};

std::string tables() {
  Layouts layouts;
  const std::string chunks = layouts.taggedTable(std::type_identity<Message>{});
  const std::string records = layouts.taggedTable(std::type_identity<Record>{});
  // No field has these types: they are found inside strings.
  layouts.typeOf<RecordHead>();
  layouts.typeOf<SiteTable>();
  return fmt::format("{}\n{}\n## Record layouts\n\n{}\n## Structs\n\n{}\n## Enums\n\n{}", kFirstHeading,
                     chunks, records, layouts.structTable(), layouts.enumTable());
}

}  // namespace
}  // namespace npusan

int main(int argc, char** argv) {
  std::ostringstream old;
  if (argc != 2 || !(old << std::ifstream(argv[1]).rdbuf())) {
    fmt::print(stderr, "usage: npusan-formatgen PAGE\n");
    return 2;
  }
  std::ofstream page(argv[1]);
  page << old.view().substr(0, old.view().find(npusan::kFirstHeading)) << npusan::tables() << std::flush;
  return page ? 0 : 1;
}

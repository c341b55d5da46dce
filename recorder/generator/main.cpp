// Derives the tables of the dump format from its declarations. Usage: npusan-formatgen PAGE
// What the page holds before its tables is kept.
#include <fmt/ranges.h>

#include <fstream>
#include <map>
#include <sstream>

#include "recorder/dump/any_record.h"
#include "recorder/dump/layout.h"
#include "recorder/dump/messages.h"
#include "recorder/dump/site_table.h"

namespace npusan {
namespace {

constexpr std::string_view kFirstHeading = "## Chunk layouts\n";

struct Tagged {
  unsigned tag;
  const char* name;
  const TypeLayout* layout;
};

template <class... Types>
std::vector<Tagged> taggedOf(std::type_identity<std::variant<Types...>> /*unused*/) {
  return {{Types::kTag, Types::kName, &kLayout<Types>}...};
}

class Layouts {
 public:
  std::string taggedTable(const std::vector<Tagged>& types) {
    std::map<unsigned, std::string> rows;
    for (const auto& [tag, name, layout] : types)
      rows[tag] = fmt::format("| {} | `{}` | {} |\n", tag, name, fieldsOf(*layout));
    std::string table = "| Tag | Name | Fields |\n|---|---|---|\n";
    for (const auto& [tag, row] : rows) table += row;
    return table;
  }

  // Also notes the structs and enums that it is made of.
  std::string typeOf(const TypeLayout& type) {
    using Kind = TypeLayout::Kind;
    switch (type.kind) {
      case Kind::Bool: return "bool";
      case Kind::Unsigned: return fmt::format("u{}", 8 * type.bytes);
      case Kind::Signed: return fmt::format("i{}", 8 * type.bytes);
      case Kind::Text: return "string";
      case Kind::List: return typeOf(*type.parts[0]) + "[]";
      case Kind::Array:
        return fmt::format("{}[{}]", typeOf(*type.parts[0]), type.bytes / type.parts[0]->bytes);
      case Kind::Enum: enums_.emplace(type.name, numbered(type.names)); break;
      case Kind::Struct: structs_.emplace(type.name, fieldsOf(type)); break;
    }
    return std::string(type.name);
  }

  std::string structTable() const { return namedTable("| Struct | Fields |", structs_); }
  std::string enumTable() const { return namedTable("| Enum | Values |", enums_); }

 private:
  using Rows = std::map<std::string, std::string>;

  std::string fieldsOf(const TypeLayout& type) {
    std::vector<std::string> fields(type.parts.size());
    for (size_t i = 0; i < fields.size(); ++i)
      fields[i] = fmt::format("`{}: {}`", nthName(type.names, i), typeOf(*type.parts[i]));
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
  const std::string chunks = layouts.taggedTable(taggedOf(std::type_identity<Message>{}));
  const std::string records = layouts.taggedTable(taggedOf(std::type_identity<Record>{}));
  // No field has these types: they are found inside strings.
  layouts.typeOf(kLayout<RecordHead>);
  layouts.typeOf(kLayout<SiteTable>);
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

// Writes what is derived from the instruction table. Usage: npusan-tablegen WHAT OUTPUT
#include <fmt/format.h>

#include <fstream>
#include <map>

#include "plugin/generator/emitters.h"

int main(int argc, char** argv) {
  using namespace npusan::table;
  const std::map<std::string_view, std::string (*)()> emitters = {{"prototypes", emitPrototypes},
                                                                  {"hooks", emitHooks},
                                                                  {"probes", emitProbes},
                                                                  {"model", emitModelEntries},
                                                                  {"docs", emitDocs}};
  if (argc != 3 || !emitters.contains(argv[1])) {
    fmt::print(stderr, "usage: npusan-tablegen prototypes|hooks|probes|model|docs OUTPUT\n");
    return 2;
  }
  std::ofstream output(argv[2]);
  output << emitters.at(argv[1])() << std::flush;
  return output ? 0 : 1;
}

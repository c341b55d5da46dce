// The changes that a patch makes. They only ever add text.
#pragma once

#include <string>
#include <vector>

#include "recorder/base/reflection.h"

namespace npusan {

struct SourceEdit {
  size_t offset;
  u32 line;
  u32 column;  // in characters, from 1
  std::string text;
};

struct EditedFile {
  std::string path;
  std::string bytes;              // as they are now; only where a diff is made of them
  std::vector<SourceEdit> edits;  // by offset
};

}  // namespace npusan

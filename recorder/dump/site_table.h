// Source locations as the compiler pass stores them in a program, and the program in its dump.
#pragma once

#include <string>
#include <vector>

#include "recorder/base/reflection.h"

namespace npusan {

// What the compiler knows about the instruction at a site.
struct SiteTraits {
  bool tensorApi = false;         // issued by a call on a LocalTensor or GlobalTensor, which auto-sync sees
  bool unchecked = false;         // inside a no_sanitize function
  bool polls = false;             // the read of a loop that only waits for GM to change
  bool neverInvalidates = false;  // and that loop has no dcci
  NPUSAN_FIELDS(tensorApi, unchecked, polls, neverInvalidates)
};

// One frame of a stack. Strings are indices into SiteTable::strings.
struct SiteEntry {
  u32 caller;  // 1 + the index of an earlier entry, or 0 for the outermost frame
  u32 file;
  u32 function;
  u32 text;  // the source line, so that a report needs no source file
  u32 line;
  u32 column;
  bool library;
  SiteTraits traits;
  NPUSAN_FIELDS(caller, file, function, text, line, column, library, traits)
};

// A site's id is its index here plus a base that the module is given when it is loaded.
struct SiteTable {
  std::string directory;  // that relative file names start from
  std::vector<std::string> strings;
  std::vector<SiteEntry> entries;
  NPUSAN_FIELDS(directory, strings, entries)
};

}  // namespace npusan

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

// What a frame's function is to the library that it belongs to. Dumps store the positions.
enum class FrameRole : u8 {
  BareSync,      // it only wraps one barrier, set, wait, lock or unlock
  ElementStore,  // it stores one element of a tensor
  Server,        // it serves other cores' messages, or the library called it for such a function
  Imported,      // it is in a header from outside the folder of the file that was compiled
};

constexpr u32 bitOf(FrameRole role) { return 1U << indexOf(role); }

// One of the user's files as it was compiled.
struct SourceDigest {
  u32 file;  // a string
  u64 digest;
  NPUSAN_FIELDS(file, digest)
};

// FNV-1a. It leaves out carriage returns, since a checkout may have other line ends than the build had.
constexpr u64 digestOfSource(std::string_view bytes) {
  u64 digest = 0xCBF29CE484222325;
  for (const u8 byte : bytes) {
    if (byte != '\r') digest = (digest ^ byte) * 0x100000001B3;
  }
  return digest;
}

// A site's id is its index here plus a base that the module is given when it is loaded.
struct SiteTable {
  std::string directory;  // that relative file names start from
  std::vector<std::string> strings;
  std::vector<SiteEntry> entries;
  // SiteEntry cannot grow, so each of these has one item for each entry. They are empty before format 1.2.
  std::vector<u32> statements;   // a string: the whole statement, without comments and layout
  std::vector<u32> mappedFiles;  // a string: the file's name under -ffile-prefix-map, if that differs
  std::vector<u32> roles;        // bitOf each FrameRole
  // Of a table that the runtime made for one call that it found by unwinding: the file name of the program or
  // library, and the address in that file.
  std::string module;
  u64 offset = 0;
  std::vector<SourceDigest> sources;
  NPUSAN_FIELDS(directory, strings, entries, statements, mappedFiles, roles, module, offset, sources)
};

}  // namespace npusan

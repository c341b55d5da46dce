// What compilers and linkers have made, kept in the user's cache folder for any number of runs at once.
//
// A file is named by its contents, so a damaged one shows. A step leads to the list of what it last read, and
// the step with the present state of those files leads to its product.
#pragma once

#include <map>
#include <set>

#include "operators/base/text.h"

namespace npusan::op {

// A run of a compiler or a linker. It gets -o, and the options that list what it reads.
struct Step {
  Words command;
  std::string suffix;     // of what it makes
  fs::path folder = "/";  // where it runs
  std::string salt;       // whatever else its result depends on
};

class BuildCache {
 public:
  BuildCache();

  // Empty if the step has to run.
  fs::path productOf(const Step& step);
  // Where the step should write.
  fs::path draftFor(const Step& step) const;
  // Takes the draft. `rule` is the one for Make that the step has written.
  fs::path keep(const Step& step, const fs::path& draft, StringRef rule);
  fs::path fileWith(StringRef text, std::string_view suffix);
  // Other builds prune what was used longest ago. This keeps all that has been handed out from being that.
  void renew() const;

 private:
  struct Input {
    std::string hash;  // empty if there is no such file
    Words probed;      // with __has_include
  };

  fs::path pathOf(StringRef hash, std::string_view suffix = "") const;
  std::string keyOf(const Step& step) const;
  bool isWhole(const fs::path& file, StringRef hash);
  const Input& inputAt(const std::string& file);
  Words namesakesOf(const Words& read, const Step& step);
  fs::path entryFor(const Step& step, const Words& read, const Words& namesakes);

  fs::path folder_;
  i64 start_;  // no input was looked at before
  std::map<std::string, Input> inputs_;
  std::map<fs::path, Words> listings_;
  std::set<fs::path> used_;
};

}  // namespace npusan::op

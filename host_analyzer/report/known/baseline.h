// The findings of an earlier JSON report, which are not new.
#pragma once

#include <map>
#include <string>

namespace npusan {

class Baseline {
 public:
  // Throws InputError.
  void add(const std::string& file, std::string_view text);

  // Each known finding excuses one, so a copy of a faulty line is new.
  bool take(const std::string& fingerprint) { return known_[fingerprint]-- > 0; }

 private:
  std::map<std::string, long> known_;
};

}  // namespace npusan

// The options of msSanitizer that have nothing to do here. They are accepted, and say why.
#pragma once

#include <string_view>

namespace npusan {

struct NeedlessOption {
  enum class Value { Switch, Number, Word };

  std::string_view name;
  Value value;
  std::string_view reason;
  std::string_view words = {};  // that it takes, with | between them
};

constexpr NeedlessOption kNeedlessOptions[] = {
    {"--cache-size", NeedlessOption::Value::Number,
     "records are drained while the kernel runs, so no buffer has to hold them all"},
    {"--padding", NeedlessOption::Value::Number, "GM allocations already lie megabytes apart"},
    {"--max-debuglog-size", NeedlessOption::Value::Number, "npusan writes no debug log"},
    {"--demangle", NeedlessOption::Value::Word, "functions always have the names that the source gives them",
     "full|simple|no"},
    {"--trace-non-default-spr-reg", NeedlessOption::Value::Word,
     "state-leak reports registers left changed, and `npusan print` shows every write to one", "vector"},
    {"--check-dcci", NeedlessOption::Value::Switch, "racecheck always checks the data cache"},
    {"--check-cross-npu-races", NeedlessOption::Value::Switch, "racecheck always checks between devices"},
};

}  // namespace npusan

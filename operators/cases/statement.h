// What a user says of a case, on the command line or in a file. See docs/operators.md for the words.
#pragma once

#include <map>

#include "operators/cases/sketch.h"

namespace npusan::op {

// Each table goes from a name to its text.
struct CaseText {
  bool empty() const { return inputs.empty() && outputs.empty() && attributes.empty() && sizes.empty(); }

  std::string origin;    // such as "cases.json: case 3"; empty for the command line
  std::string type;      // of the operator; may be empty
  bool foreign = false;  // it was written for other tools, and perhaps for other chips
  std::map<std::string, std::string> inputs;
  std::map<std::string, std::string> outputs;
  std::map<std::string, std::string> attributes;
  std::map<std::string, std::string> sizes;
  std::string flaw;  // why a foreign case cannot be used
};

struct SizeLimits {
  i64 nearest(i64 size) const;

  i64 least = 0;
  i64 most = i64{1} << 40U;
  i64 step = 1;
};

struct Statement {
  Sketch sketch;  // with defaults for all that is not stated
  bool hasShapes = false;
  bool foreign = false;
  std::vector<u32> rows;          // that have the stated types
  std::vector<bool> statesShape;  // by port
  std::vector<bool> statesAttribute;
  std::array<SizeLimits, kSizeCount> limits;
};

// Throws UsageError, which names what is wrong.
Statement readStatement(const CaseText& text, const Signature& signature);

// The options that state exactly this case.
Words optionsFor(const Case& concrete, const Signature& signature);

}  // namespace npusan::op

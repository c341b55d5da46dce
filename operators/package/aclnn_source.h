// The header and the source of an operator's aclnn call, with the names and parameters that the vendor gives
// them.
#pragma once

#include "operators/base/text.h"
#include "toolkit/op/bridge.h"

namespace npusan::op {

struct AclnnFiles {
  std::string stem;  // such as aclnn_add_custom
  std::string header;
  std::string source;
};

// `bridgeFunction` gives the bridge of the operator's package.
AclnnFiles aclnnFilesOf(const Definition& definition, std::string_view bridgeFunction);

}  // namespace npusan::op

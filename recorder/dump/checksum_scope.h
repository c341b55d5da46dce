// The values of environment::kChecksums.
#pragma once

namespace npusan::environment {

constexpr const char* kChecksumsOfOperations = "operations";
// For the reruns of `--confirm`, which have to see what the host is given. Dumps never hold these.
constexpr const char* kChecksumsOfCopiesToo = "copies";

}  // namespace npusan::environment

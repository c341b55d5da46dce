#pragma once

#include "recorder/base/reflection.h"

namespace npusan {

// How an access touches its bytes. An atomic update both reads and writes.
enum class Mode : u8 { Read, Write, Atomic };

}  // namespace npusan

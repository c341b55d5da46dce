#pragma once

#include <cstddef>

namespace npusan::pass {

// At this offset in the user's source, the text that Clang read has so many bytes more.
struct Growth {
  size_t offset;
  ptrdiff_t bytes;
};

}  // namespace npusan::pass

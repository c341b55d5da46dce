#include "recorder/dump/messages.h"

namespace npusan {

std::optional<Message> decodeMessage(const Chunk& chunk) {
  Message message;
  return decodeTagged(chunk.tag, FieldReader(chunk.payload()), message) ? std::optional(std::move(message))
                                                                        : std::nullopt;
}

}  // namespace npusan

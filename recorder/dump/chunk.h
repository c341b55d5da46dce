// The framing of dumps and of the live stream, little-endian. See docs/dump-format.md.
//
//   dump:  | "NPUSANRC" | major: u16 | minor: u16 | CRC-32 of those: u32 | chunk... |
//   chunk: | size: u32 | tag: u32 | process: u32 | CRC-32 of those and the payload: u32 | payload |
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "recorder/dump/wire.h"

namespace npusan {

constexpr std::string_view kDumpMagic = "NPUSANRC";
constexpr u16 kDumpMajorVersion = 1;
constexpr u16 kDumpMinorVersion = 2;
constexpr size_t kDumpHeaderBytes = 16;
constexpr size_t kChunkHeaderBytes = 16;
constexpr size_t kMaxChunkBytes = size_t{64} << 20U;

std::string dumpHeader();

// Throws MalformedData, naming the cause, unless `bytes` start a dump that this version can read.
void checkDumpHeader(std::string_view bytes);

// Fills in the header of the chunk that runs from `start` to the end of `out`.
void sealChunk(std::string& out, size_t start, u8 tag, u32 process);

template <class Payload>
void appendChunk(std::string& out, u32 process, const Payload& payload) {
  const size_t start = out.size();
  out.append(kChunkHeaderBytes, '\0');
  appendField(out, payload);
  sealChunk(out, start, Payload::kTag, process);
}

struct Chunk {
  u32 tag;
  u32 process;
  std::string_view bytes;  // header included

  std::string_view payload() const { return bytes.substr(kChunkHeaderBytes); }
};

// Cuts what is read from a file or socket into checked chunks.
class ChunkReader {
 public:
  // Reads once from `fd`, which invalidates earlier chunks. Returns the bytes read, or 0 at the end.
  size_t fill(int fd);

  // The next chunk, if all of it has been read. Throws MalformedData if it is damaged.
  std::optional<Chunk> next();

  bool insideChunk() const { return begin_ != end_; }

 private:
  std::string buffer_;
  size_t begin_ = 0;
  size_t end_ = 0;
};

}  // namespace npusan

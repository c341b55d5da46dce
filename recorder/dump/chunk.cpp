#include "recorder/dump/chunk.h"

#include <fmt/format.h>
#include <libdeflate.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

namespace npusan {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr size_t kChecksumOffset = 12;  // in both headers
constexpr size_t kReadBytes = size_t{256} << 10U;

template <class Integer>
Integer load(std::string_view bytes, size_t offset) {
  Integer value;
  std::memcpy(&value, &bytes[offset], sizeof value);
  return value;
}

template <class Integer>
void store(std::string& bytes, size_t offset, Integer value) {
  std::memcpy(&bytes[offset], &value, sizeof value);
}

// Of a header and what follows it, without the checksum itself.
u32 checksumOf(std::string_view bytes) {
  return libdeflate_crc32(libdeflate_crc32(0, bytes.data(), kChecksumOffset),
                          bytes.data() + kChunkHeaderBytes, bytes.size() - kChunkHeaderBytes);
}

}  // namespace

std::string dumpHeader() {
  std::string header(kDumpMagic);
  header.resize(kDumpHeaderBytes);
  store(header, 8, kDumpMajorVersion);
  store(header, 10, kDumpMinorVersion);
  store(header, kChecksumOffset, checksumOf(header));
  return header;
}

void checkDumpHeader(std::string_view bytes) {
  if (bytes.empty()) throw MalformedData("the file is empty");
  if (!kDumpMagic.starts_with(bytes.substr(0, kDumpMagic.size())))
    throw MalformedData("this is not an npusan dump");
  if (bytes.size() < kDumpHeaderBytes) throw MalformedData("the dump is truncated inside its header");
  if (load<u32>(bytes, kChecksumOffset) != checksumOf(bytes.substr(0, kDumpHeaderBytes))) {
    throw MalformedData("the dump's header is damaged");
  }
  if (const u16 major = load<u16>(bytes, 8); major != kDumpMajorVersion) {
    throw MalformedData(fmt::format("the dump has format version {}.{}, and this npusan reads version {}",
                                    major, load<u16>(bytes, 10), kDumpMajorVersion));
  }
}

void sealChunk(std::string& out, size_t start, u8 tag, u32 process) {
  store(out, start, static_cast<u32>(out.size() - start - kChunkHeaderBytes));
  store(out, start + 4, u32{tag});
  store(out, start + 8, process);
  store(out, start + kChecksumOffset, checksumOf(std::string_view(out).substr(start)));
}

size_t ChunkReader::fill(int fd) {
  if (begin_ > 0) std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  if (buffer_.size() < end_ + kReadBytes) buffer_.resize(end_ + kReadBytes);
  const ssize_t got = TEMP_FAILURE_RETRY(read(fd, &buffer_[end_], kReadBytes));
  if (got < 0) throw std::system_error(errno, std::generic_category());
  end_ += got;
  return got;
}

std::optional<Chunk> ChunkReader::next() {
  const std::string_view pending(buffer_.data() + begin_, end_ - begin_);
  if (pending.size() < kChunkHeaderBytes) return std::nullopt;
  const size_t size = load<u32>(pending, 0);
  if (size > kMaxChunkBytes) throw MalformedData("a chunk's size is over the limit");
  if (pending.size() < kChunkHeaderBytes + size) return std::nullopt;
  const std::string_view bytes = pending.substr(0, kChunkHeaderBytes + size);
  if (load<u32>(bytes, kChecksumOffset) != checksumOf(bytes))
    throw MalformedData("a chunk fails its checksum");
  begin_ += bytes.size();
  return Chunk{load<u32>(bytes, 4), load<u32>(bytes, 8), bytes};
}

}  // namespace npusan

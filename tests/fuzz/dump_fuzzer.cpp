// Any bytes as a dump: as they are, and again with their checksums made right.
#include <cstring>

#include "host_analyzer/commands/check.h"
#include "host_analyzer/listing/print.h"
#include "recorder/dump/chunk.h"
#include "tests/fuzz/harness.h"

namespace npusan::fuzz {
namespace {

// As far as the chunks are whole.
std::string resealed(std::string_view bytes) {
  std::string dump = dumpHeader();
  bytes.remove_prefix(std::min(bytes.size(), kDumpHeaderBytes));
  while (bytes.size() >= kChunkHeaderBytes) {
    struct {
      u32 size, tag, process;
    } header;
    std::memcpy(&header, bytes.data(), sizeof header);
    const std::string_view chunk = bytes.substr(0, kChunkHeaderBytes + header.size);
    const size_t start = dump.size();
    sealChunk(dump.append(chunk), start, header.tag, header.process);
    bytes.remove_prefix(chunk.size());
  }
  return dump;
}

void fuzzDump(std::string_view bytes) {
  const std::string whole = resealed(bytes);
  if (check(bytes) == ExitStatus::Clean)
    require(bytes.substr(kDumpHeaderBytes) == whole.substr(kDumpHeaderBytes), "damage is never clean");
  check(whole);
  if (whole.size() % 16 == 0) runOn(whole, [](const std::string& path) { return printCommand(path, false); });
}

}  // namespace
}  // namespace npusan::fuzz

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  npusan::fuzz::fuzzDump({bytes, size});
  return 0;
}

// See recorder/dump/counter_file.h.
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <span>

#include "recorder/dump/counter_file.h"
#include "runtime/process/process.h"

using namespace npusan;
using namespace npusan::model;

namespace {

// By file. They stay mapped, as a library may be loaded again.
std::map<std::string, std::span<u64>>& mappedCounters() {
  static auto& mapped = *new std::map<std::string, std::span<u64>>;
  return mapped;
}

// Processes that come at once write the same bytes. Empty if it fails.
std::span<u64> mapCounters(const std::string& path, std::string_view table, u64 counters) {
  const u64 words = ceilDiv(table.size(), sizeof(u64)) + counters;
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0) return {};
  errno = posix_fallocate(file, 0, static_cast<off_t>(words * sizeof(u64)));
  void* bytes = errno == 0 ? mmap(nullptr, words * sizeof(u64), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                           : MAP_FAILED;
  close(file);
  if (bytes == MAP_FAILED) return {};
  std::memcpy(bytes, table.data(), table.size());
  return std::span(static_cast<u64*>(bytes), words).last(counters);
}

}  // namespace

u64* __npusan_register_counters(const char* table, u64 bytes, u64 counters) {
  const Process::Locked process = Process::lock();
  const std::string_view folder = setting(environment::kCounts);
  if (folder.empty()) return nullptr;
  // A block that ran ahead may run again.
  process->machine().hostCores.forcedThreads = 1;
  const std::string path = fmt::format("{}/{:x}", folder, nameId({table, bytes}));
  std::span<u64>& mapped = mappedCounters()[path];
  if (mapped.empty()) mapped = mapCounters(path, {table, bytes}, counters);
  if (mapped.empty())
    process->fail(fmt::format("cannot count what kernels run in {}: {}", folder, std::strerror(errno)), true);
  return mapped.data();
}

u64 __npusan_reached_counters() {
  const Process::Locked process = Process::lock();
  u64 reached = 0;
  for (const auto& [path, counters] : mappedCounters())
    reached += counters.size() - std::ranges::count(counters, 0);
  return reached;
}

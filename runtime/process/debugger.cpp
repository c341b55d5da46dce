#include "runtime/process/debugger.h"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <sstream>
#include <thread>

#include "emulator/launch/record_stops.h"
#include "recorder/dump/checker_link.h"
#include "recorder/dump/debugger_link.h"

namespace npusan::model {
namespace {

// Empty if it cannot be reached.
std::string askDebugger(std::string_view path, const std::string& question) {
  const int link = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const sockaddr_un address = socketAddress(path);
  std::string answer;
  if (TEMP_FAILURE_RETRY(connect(link, reinterpret_cast<const sockaddr*>(&address), sizeof address)) == 0) {
    send(link, question.data(), question.size(), MSG_NOSIGNAL);
    shutdown(link, SHUT_WR);
    char block[BUFSIZ];
    for (ssize_t got = 0; (got = TEMP_FAILURE_RETRY(read(link, block, sizeof block))) > 0;)
      answer.append(block, got);
  }
  close(link);
  return answer;
}

}  // namespace

void prepareForDebugger(const Process::Locked& process, LaunchNumber launch) {
  const std::string_view path = setting(environment::kDebugger);
  if (path.empty()) return;
  process->machine().hostCores.forcedThreads = 1;
  std::istringstream answer(askDebugger(path, fmt::format("launch {} {}", getpid(), launch)));
  pid_t tracer = 0;
  if (!(answer >> tracer)) return;
  if (RecordStops::active == nullptr) RecordStops::active = new RecordStops;
  for (u32 core = 0, ordinal = 0, side = 0; answer >> core >> ordinal >> side;) {
    RecordStops::active->add({launch, core}, ordinal, [side] {
      __npusan_debug_side = side;
      __npusan_debug_stop();
    });
  }
  // Under Yama, only an ancestor may attach without this.
  prctl(PR_SET_PTRACER, tracer);
  constexpr std::chrono::milliseconds kPause(10);
  while (__npusan_debug_attached == 0) std::this_thread::sleep_for(kPause);
}

}  // namespace npusan::model

volatile npusan::u32 __npusan_debug_attached = 0;
volatile npusan::u32 __npusan_debug_side = 0;

[[gnu::noinline]] void __npusan_debug_stop() { asm volatile(""); }

const char* __npusan_debug_catch_up() {
  using namespace npusan::model;
  if (current.running == nullptr || current.rings == nullptr || current.rings->draining()) return "";
  RecordStops::drainUnasked([] { current.rings->drain(current.seat, false); });
  Process::lock()->channel().flush();
  static std::string place;
  return (place = fmt::format("{} {}", current.plan->number, current.running->index())).c_str();
}

const npusan::u8* __npusan_debug_read(npusan::u32 space, npusan::u64 address, npusan::u64 size) {
  static std::vector<npusan::u8> bytes;
  bytes.assign(size, 0);
  npusan::model::currentCore().core.read({static_cast<npusan::Space>(space), address}, bytes.data(), size);
  return bytes.data();
}

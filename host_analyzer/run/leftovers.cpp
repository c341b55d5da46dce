#include "host_analyzer/run/leftovers.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <ranges>
#include <sstream>

#include "host_analyzer/base/files.h"

namespace npusan {
namespace {

// A program names its libraries near its start.
constexpr size_t kSearchedBytes = size_t{4} << 20U;
// These start nothing.
constexpr std::string_view kInertPrograms[] = {"sleep", "cat", "tail",   "tee",
                                               "grep",  "top", "vmstat", "iostat"};
// These start one child, which is judged in their place.
constexpr std::string_view kWrapperPrograms[] = {"timeout", "time", "flock", "setsid", "sudo"};

std::string procFile(pid_t process, std::string_view name) {
  return fmt::format("/proc/{}/{}", process, name);
}

// As links in /proc/PID/fd name them. The columns are those of proc(5).
std::set<std::string> listeningSockets(pid_t process) {
  struct Table {
    const char* name;
    size_t stateColumn;
    std::string_view listening;
    size_t inodeColumn;
  };
  std::set<std::string> sockets;
  for (const Table& table :
       {Table{"net/tcp", 3, "0A", 9}, Table{"net/tcp6", 3, "0A", 9}, Table{"net/unix", 3, "00010000", 6}}) {
    std::ifstream rows(procFile(process, table.name));
    for (std::string row; std::getline(rows, row);) {
      std::istringstream words(row);
      const std::vector<std::string> columns(std::istream_iterator<std::string>(words), {});
      if (columns.size() > table.inodeColumn && columns[table.stateColumn] == table.listening)
        sockets.insert("socket:[" + columns[table.inodeColumn] + "]");
    }
  }
  return sockets;
}

bool listens(pid_t process) {
  const std::set<std::string> sockets = listeningSockets(process);
  std::error_code ended;
  for (std::filesystem::directory_iterator link(procFile(process, "fd"), ended), end; link != end;
       link.increment(ended)) {
    if (sockets.contains(read_symlink(link->path(), ended))) return true;
  }
  return false;
}

bool namesRuntimeUser(std::string text, const std::filesystem::path& folder, bool readsScripts) {
  std::ranges::replace_if(
      text,
      [](char letter) { return std::string_view("\0;&|()<>'\"`=,[]", 15).find(letter) != std::string::npos; },
      ' ');
  std::istringstream words(text);
  return std::ranges::any_of(
      std::set<std::string>(std::istream_iterator<std::string>(words), {}), [&](const std::string& word) {
        if (!isRegularFile(folder / word)) return false;
        const std::string content = readHead(folder / word, kSearchedBytes);
        if (content.starts_with("\177ELF"))
          return content.find(fmt::format("{0}libnpusan_rt.so{0}", '\0')) != content.npos;
        return readsScripts && content.find('\0') == content.npos && namesRuntimeUser(content, folder, false);
      });
}

bool mayLaunch(const ProcessStatus& process, bool serves, bool hasChild) {
  if (hasChild && std::ranges::count(kWrapperPrograms, process.name) > 0) return false;
  if (std::ranges::count(kInertPrograms, process.name) > 0) return false;
  return !serves || namesRuntimeUser(readHead(procFile(process.id, "cmdline"), kSearchedBytes),
                                     procFile(process.id, "cwd"), true);
}

}  // namespace

// Parents come before their children in `left`.
std::vector<ProcessStatus> unfinishedJobs(const std::vector<ProcessStatus>& left) {
  std::set<pid_t> serving;
  for (const ProcessStatus& process : left) {
    if (serving.contains(process.parent) || listens(process.id)) serving.insert(process.id);
  }
  // The subshell around a server has the command line of the whole script.
  std::map<pid_t, bool> wrapsServers;
  std::vector<ProcessStatus> jobs;
  for (const ProcessStatus& process : left | std::views::reverse) {
    const bool hasChild = wrapsServers.contains(process.id);
    const bool wrapper = wrapsServers[process.id];
    const bool serves = serving.contains(process.id);
    wrapsServers.try_emplace(process.parent, true).first->second &= wrapper || serves;
    if (!wrapper && mayLaunch(process, serves, hasChild)) jobs.push_back(process);
  }
  return jobs;
}

}  // namespace npusan

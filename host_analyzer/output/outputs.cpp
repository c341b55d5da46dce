#include "host_analyzer/output/outputs.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <random>
#include <sstream>

#include "host_analyzer/base/words.h"
#include "host_analyzer/output/console.h"
#include "host_analyzer/output/contents.h"

namespace npusan {
namespace {

using Way = Destination::Way;

std::string programFile(const std::string& name) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(name.find('/') != name.npos ? "" : path != nullptr ? path : "/bin:/usr/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    const std::string file = std::filesystem::path(folder) / name;
    if (isRegularFile(file) && access(file.c_str(), X_OK) == 0) return file;
  }
  return name;
}

// Replacing the file would lose what the stream writes to it. Text can join that.
void joinConsole(Destination& destination, std::string_view kind) {
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (destination.way != Way::Replace || !destination.id ||
        destination.id != fileIdOf(pathOfDescriptor(stream)))
      continue;
    if (kind != "text") {
      throw UsageError(fmt::format("{} is named twice: standard {} goes there too", destination.name,
                                   stream == STDOUT_FILENO ? "output" : "error"));
    }
    destination.way = Way::Descriptor;
    destination.descriptor = stream;
  }
}

void refuseToDestroy(const Destination& destination, std::string_view kind) {
  const bool isDescriptor = destination.way == Way::Descriptor;
  if (isDescriptor && takesNoWrites(destination.descriptor))
    throw UsageError(fmt::format("cannot write {}: it is not open for writing", destination.name));
  // The shell has decided what becomes of a file behind a standard stream.
  if (!S_ISREG(destination.mode) || destination.isStandardStream()) return;
  if (const std::optional<std::string_view> content = foreignContent(destination.path, kind)) {
    throw UsageError(fmt::format("the {}{} would overwrite {}, which is {}; name another file", kind,
                                 kind == kDumpKind || kind == kTimelineKind ? "" : " report",
                                 destination.name, *content));
  }
  // Root may write to anything, but has not asked to.
  if (!isDescriptor && ((destination.mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0 ||
                        faccessat(AT_FDCWD, destination.path.c_str(), W_OK, AT_EACCESS) != 0))
    throw UsageError(
        fmt::format("cannot write {}: Permission denied, the file is read-only", destination.name));
}

}  // namespace

Outputs::Outputs(const std::vector<std::string>& command, std::set<std::string> sharedNames)
    : sharedNames_(std::move(sharedNames)) {
  const std::string program = programFile(command.front());
  noteInput(program, "the program");
  noteInput(pathOfDescriptor(STDIN_FILENO), "the program's standard input");
  std::error_code absent;
  std::string line = std::filesystem::current_path(absent).native() + '\0' +
                     std::filesystem::weakly_canonical(program, absent).native();
  for (auto argument = command.begin() + 1; argument != command.end(); ++argument) {
    noteInput(*argument, "an argument of the program");
    noteInput(argument->substr(argument->find('=') + 1), "an argument of the program");
    line += '\0' + *argument;
  }
  command_ = fmt::format("{:08x}", static_cast<u32>(std::hash<std::string>()(line)));
}

// Only a regular file has anything to lose.
void Outputs::noteInput(const std::string& path, std::string_view role) {
  if (const std::optional<FileId> id = fileIdOf(path); id && isRegularFile(path)) inputs_.emplace(*id, role);
}

void Outputs::protect(const std::string& path, std::string_view role) {
  noteInput(path, fmt::format("{} {}", role, path));
  if (isRegularFile(path) && fileIdOf(path) == fileIdOf(pathOfDescriptor(STDOUT_FILENO)))
    throw UsageError(fmt::format("{} is named twice: it is {}, and standard output goes there", path, role));
}

void Outputs::refuseClash(const Destination& destination, std::string_view kind) const {
  if (destination.id && inputs_.contains(*destination.id) && !destination.isStandardStream()) {
    throw UsageError(fmt::format("{} is named twice: writing it would overwrite {}", destination.name,
                                 inputs_.at(*destination.id)));
  }
  for (const OutputFile& other : files_) {
    // Reports can follow each other on the console.
    const int onConsole = int{destination.isStandardStream()} + int{other.destination().isStandardStream()};
    const bool canShare = S_ISCHR(destination.mode) || (onConsole >= (S_ISREG(destination.mode) ? 2 : 1) &&
                                                        kind != kDumpKind && other.kind() != kDumpKind);
    if (!canShare && destination.isSameAs(other.destination()))
      throw UsageError(destination.name + " is named twice; each report and dump needs its own file");
  }
}

OutputFile& Outputs::add(const std::string& name, std::string_view kind) {
  const std::string expanded = replaceAll(name, "%p", std::to_string(getpid()));
  Destination destination(expanded);
  refuseClash(destination, kind);
  joinConsole(destination, kind);
  refuseToDestroy(destination, kind);
  // Process ids repeat, so a file that has this one's name is another process's.
  const bool ofProcess = expanded != name;
  const std::string command =
      ofProcess || command_.empty() ? fmt::format("{:08x}", std::random_device()()) : command_;
  return files_.emplace_back(std::move(destination), kind, command, ofProcess || sharedNames_.contains(name));
}

OutputFile& Outputs::addLog(const std::string& name, std::string_view kind) {
  Destination destination(name);
  refuseClash(destination, kind);
  if (destination.way == Way::Replace) destination.way = Way::InPlace;
  return files_.emplace_back(std::move(destination), kind, command_, false);
}

void Outputs::open() {
  for (OutputFile& file : files_) file.open();
  const bool runs = !command_.empty();
  for (OutputFile& file : files_) {
    file.noteEarlier(inputs_);
    if (!runs || !servesAsInput(file.kind())) file.withdrawEarlier();
    // What the program prints would spoil anything but lines of a log.
    if (runs && file.destination().descriptor == STDOUT_FILENO && file.kind() != "text" &&
        file.kind() != "github")
      dup2(STDERR_FILENO, STDOUT_FILENO);
  }
}

void Outputs::abandon() {
  for (OutputFile& file : files_) file.abandon();
}

}  // namespace npusan

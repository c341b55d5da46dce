#include "operators/base/jobs.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <cstring>

namespace npusan::op {

void Jobs::start(Words command, const fs::path& folder, std::function<void(const Finished&)> done) {
  while (full()) awaitOne();
  FileDescriptor output(memfd_create("output", MFD_CLOEXEC));
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.get(), STDERR_FILENO);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  pid_t child = 0;
  const int error = posix_spawn(&child, words.front(), &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) failWithErrno("cannot run " + command.front());
  running_.emplace(child, Running{std::move(output), std::move(done)});
}

void Jobs::awaitOne() {
  while (!idle()) {
    int status = 0;
    // With one job, those of another Jobs are left alone.
    const pid_t child =
        TEMP_FAILURE_RETRY(waitpid(running_.size() == 1 ? running_.begin()->first : -1, &status, 0));
    if (child < 0) failWithErrno("cannot wait for a job");
    const auto job = running_.extract(child);
    if (job.empty()) continue;
    std::string output = readFile(pathOfDescriptor(job.mapped().output.get()));
    if (WIFSIGNALED(status)) output += fmt::format("killed by a signal ({})\n", strsignal(WTERMSIG(status)));
    job.mapped().done({status == 0, status, output});
    return;
  }
}

void Jobs::awaitAll() {
  while (!idle()) awaitOne();
}

Finished Jobs::run(Words command, const fs::path& folder) {
  std::optional<Finished> finished;
  start(std::move(command), folder, [&finished](const Finished& result) { finished = result; });
  while (!finished) awaitOne();
  return *finished;
}

std::string firstErrorIn(StringRef output) {
  constexpr size_t kMostLines = 12;
  const llvm::SmallVector<StringRef> lines(llvm::split(output.rtrim(), '\n'));
  const auto* first = llvm::find_if(lines, [](StringRef line) { return line.contains("error: "); });
  const llvm::ArrayRef<StringRef> shown(first != lines.end() ? first : lines.begin(), lines.end());
  return llvm::join(shown.take_front(kMostLines), "\n");
}

}  // namespace npusan::op

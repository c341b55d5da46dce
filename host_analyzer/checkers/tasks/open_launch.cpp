#include "host_analyzer/checkers/tasks/open_launch.h"

namespace npusan {

OpenLaunch::OpenLaunch(std::shared_ptr<TaskRun> run, TaskRaces& ofProcess)
    : task(std::move(run)), races(ofProcess) {
  if (task->pollable) task->pollable->flushes = flushes;
}

std::unique_ptr<History> OpenLaunch::unlink(Buffer& buffer) {
  std::unique_ptr<History>* link = &buffer.history;
  while (*link && (*link)->launch != this) link = &(*link)->next;
  return *link ? std::exchange(*link, std::move((*link)->next)) : nullptr;
}

History& OpenLaunch::bringToFront(Buffer& buffer) {
  std::unique_ptr<History> history = unlink(buffer);
  if (!history) {
    history = std::make_unique<History>(buffer.bounds);
    history->launch = this;
    if (buffer.space == Space::GM) touched_.push_back(&buffer);
  }
  history->next = std::move(buffer.history);
  buffer.history = std::move(history);
  return *buffer.history;
}

// Thousands of blocks that race at one address would each be held against all the others, to no further end.
void OpenLaunch::noteRace(Buffer& buffer) {
  constexpr u32 kManyCores = 256;
  constexpr u32 kCompared = 8;
  if (task->launch->shape.cores() <= kManyCores) return;
  History& history = historyOf(buffer);
  history.reads.limitCrowds(kCompared);
  history.writes.limitCrowds(kCompared);
}

std::vector<std::pair<Buffer*, std::unique_ptr<History>>> OpenLaunch::dropHistories() {
  std::vector<std::pair<Buffer*, std::unique_ptr<History>>> histories;
  for (Buffer* buffer : std::exchange(touched_, {})) histories.emplace_back(buffer, unlink(*buffer));
  return histories;
}

}  // namespace npusan

// What happens when the host waits and no task can go on. First time passes for loops that have a count or a
// time limit. Then waits that nothing can end are given up.
#include <unistd.h>

#include <algorithm>

#include "runtime/ipc/shared_file.h"
#include "runtime/streams/streams.h"

namespace npusan::model {
namespace {

// A host that has looked this often in vain is waiting.
constexpr u64 kLooksOfWaitingHost = 16;

// How likely it is that others wait for this task, and not it for them. 0 if it is not to be given up.
u32 blameOf(const Stream& stream) {
  const Task& task = stream.queue.front().task;
  if (!task.giveUp) return 0;
  const bool holdsUpTasks = stream.queue.size() > 1;
  if (!task.stall) return holdsUpTasks ? 4 : 2;
  const Stall stall = task.stall();
  if (stall.wantsCores) return stall.holdsCores ? 1 : 0;
  if (stall.hasRival) return 6;
  return holdsUpTasks ? 5 : 3;
}

}  // namespace

// Every thread waits here for good, or is the one in `own`, and no other process can step in.
bool StreamSet::hopeless(const Wait* own) const {
  const auto stuck = [own](const Wait* wait) {
    return wait == own || (wait->deadline == SteadyClock::time_point::max() && !wait->done());
  };
  const u64 waiting = std::ranges::count_if(waits_, stuck) + (attended_ ? 1 : 0);
  if (!exiting_ && stateOf(getpid()).threads > waiting) return false;
  const std::set<pid_t> partners = SharedFile::partners();
  if (partners.empty()) return exiting_ || !SharedFile::anyPublic();
  return std::ranges::none_of(partners, [](pid_t partner) { return stateOf(partner).alive; });
}

bool StreamSet::anyCanTimeOut() {
  return std::ranges::any_of(
      busy_, [this](u32 id) { return head(id).isOpenLaunch() && head(id).task.stall().canTimeOut; });
}

// For the launches that the host has been waiting for at least that long. True if there are any.
bool StreamSet::passTime(SteadyClock::duration patience) {
  const SteadyClock::time_point now = SteadyClock::now();
  bool any = false;
  for (const u32 id : std::vector(busy_.begin(), busy_.end())) {
    Stream::Queued& launch = head(id);
    if (!launch.isOpenLaunch() || !launch.task.stall().canTimeOut) continue;
    const SteadyClock::time_point since = launch.awaitedSince.value_or(now);
    launch.awaitedSince = since;
    if (now - since < patience) continue;
    any = true;
    launch.awaitedSince.reset();
    launch.task.passTime();
    const u64 finished = streams_[id - 1].finished;
    advance(streams_[id - 1]);
    if (streams_[id - 1].finished == finished) {
      launch.awaitedSince = since;
    } else if (patience == patience_) {
      patience_ /= 2;  // so that many loops that time out do not each cost as much
    }
  }
  return any;
}

// Ends the loops that have a small count, which would not outlast any wait on a device. True if one had
// turns.
bool StreamSet::passMoment() {
  const auto isBrief = [this](u32 id) {
    if (!head(id).isOpenLaunch()) return false;
    const Stall stall = head(id).task.stall();
    return stall.canTimeOut && stall.hasBarelyWaited;
  };
  bool any = false;
  for (const SteadyClock::time_point end = SteadyClock::now() + kPatience; SteadyClock::now() < end;
       any = true) {
    const auto brief = std::ranges::find_if(busy_, isBrief);
    if (brief == busy_.end()) break;
    Stream& stream = streams_[*brief - 1];
    stream.queue.front().task.passTime();
    advance(stream);
    runAll();
  }
  return any;
}

bool StreamSet::passTimeFor(const Wait& wait) {
  if (!anyCanTimeOut()) return false;
  if (hopeless(&wait)) return passTime({});
  return passTime(std::min(patience_, wait.deadline - SteadyClock::now()));
}

// Those that are not launches. They may wait for each other in a circle, so all are reported.
bool StreamSet::giveUpWaits(StuckCause cause) {
  bool any = false;
  for (const u32 id : busy_) {
    const Stream::Queued& wait = head(id);
    if (!wait.task.giveUp || wait.task.stall) continue;
    wait.task.giveUp(wait.origin, cause);
    any = true;
  }
  return any;
}

// One launch at a time, because the others may only have waited for its cores or its stream.
bool StreamSet::giveUpCause(StuckCause cause, const Stream* wanted) {
  const auto rank = [&](u32 id) { return std::pair(blameOf(streams_[id - 1]), &streams_[id - 1] == wanted); };
  const auto chosen = std::ranges::max_element(busy_, {}, rank);
  if (chosen == busy_.end() || rank(*chosen).first == 0) return false;
  const Stream::Queued& task = head(*chosen);
  if (!task.task.stall) return giveUpWaits(cause);
  task.task.giveUp(task.origin, cause);
  return true;
}

// Lets time pass for a host that keeps looking. True if it does, and no loop can end by itself.
bool StreamSet::countLook() {
  if (looks_.changes != changes_) looks_ = {changes_};
  if (++looks_.count < kLooksOfWaitingHost) return false;
  if (!anyCanTimeOut()) return true;
  passTime(patience_);
  looks_.changes = changes_;
  return false;
}

// The host could still do something else, so it is given the idle limit.
bool StreamSet::hasLookedTooLong() {
  IdleWatch::noteQuery();
  if (!countLook()) return false;
  if (!looks_.idle) looks_.idle.emplace();
  return looks_.idle->expired();
}

void StreamSet::noteDownload() {
  if (anyOpenLaunch() && hasLookedTooLong() && !step(nullptr) && giveUpCause(StuckCause::Idle, nullptr))
    step(nullptr);
}

// For a task, such as a callback, that a launch may hold up. A host that waits or keeps looking is seen.
bool StreamSet::hostMayWaitUnseen() {
  const bool looked = std::exchange(looks_.countAttended, looks_.count) != looks_.count;
  if (!waits_.empty() || (looked && looks_.count >= kLooksOfWaitingHost)) return false;
  const auto holdsUpTasks = [this](u32 id) { return streams_[id - 1].queue.size() > 1; };
  return anyOpenLaunch() && !anyCanTimeOut() && std::ranges::any_of(busy_, holdsUpTasks);
}

void StreamSet::noteFruitlessQuery(const Stream& wanted) {
  if (!hasLookedTooLong()) return;
  const Wait query{[] { return false; }};
  const auto entry = waits_.insert(&query);
  const bool alone = hopeless(&query);
  waits_.erase(entry);
  if (!step(nullptr) && giveUpCause(alone ? StuckCause::Left : StuckCause::Idle, &wanted)) step(nullptr);
}

}  // namespace npusan::model

#include "runtime/streams/streams.h"

#include <algorithm>
#include <thread>

#include "runtime/ipc/shared_file.h"

namespace npusan::model {
namespace {

using namespace std::chrono_literals;

// Another process cannot wake this one, so a wait looks again, ever less often.
constexpr auto kFirstSleep = 50us;
constexpr u32 kDoublings = 10;
// A host that waits by its own means for a deferred task is helped after this long.
constexpr auto kLongestDeferral = 2s;
constexpr size_t kLongQueue = 128;
constexpr auto kLongestPacing = 50ms;

}  // namespace

Stream& StreamSet::create(u32 device) {
  const auto unused = unused_.extract(thisThread.number);
  if (!unused) return streams_.emplace_back(static_cast<u32>(streams_.size() + 1), device);
  Stream& stream = streams_[unused.mapped() - 1];
  stream.device = device;
  return stream;
}

void StreamSet::submit(Task task, Origin origin) {
  Stream& stream = *origin.stream;
  stream.queue.push_back({std::move(task), std::move(origin)});
  busy_.insert(stream.id);
  if (schedule_->eager() && stream.queue.size() >= kLongQueue && std::has_single_bit(stream.queue.size()))
    outrun_ = &stream;
  wake();
}

// What the stream waits for may be this thread's to do, so it gives up soon, and tries again at twice the
// length.
void StreamSet::pace(Lock& lock) {
  Stream* stream = std::exchange(outrun_, nullptr);
  if (stream == nullptr) return;
  SteadyClock::time_point deadline = SteadyClock::now() + kLongestPacing;
  for (u64 seen = stream->finished; stream->queue.size() > kLongQueue / 2 && SteadyClock::now() < deadline;) {
    if (!step(stream)) sleep(lock, 0, deadline);
    if (std::exchange(seen, stream->finished) != stream->finished)
      deadline = SteadyClock::now() + kLongestPacing;
  }
}

bool StreamSet::advance(Stream& stream) {
  if (stream.queue.empty()) return false;
  Stream::Queued& head = stream.queue.front();
  const bool begins = !std::exchange(head.begun, true);
  if (begins) recording_->post(Level::op, TaskBegin{stream.id, head.origin.window == recording_->window()});
  const u64 before = changes_;
  const bool finished = head.task.advance(head.origin);
  // The wait has paid.
  if (changes_ != before && std::exchange(head.awaitedSince, std::nullopt)) patience_ = kPatience;
  if (finished) {
    stream.queue.pop_front();
    ++stream.finished;
    if (stream.queue.empty()) busy_.erase(stream.id);
  }
  if (begins || finished) wake();
  return changes_ != before;
}

// One task gets further, if any can.
bool StreamSet::step(Stream* wanted) {
  if (busy_.empty()) return false;
  for (size_t hops = 0; schedule_->late() && wanted != nullptr && hops < busy_.size(); ++hops) {
    if (advance(*wanted)) return true;
    const bool knows = !wanted->queue.empty() && wanted->queue.front().task.awaited;
    wanted = knows ? wanted->queue.front().task.awaited() : nullptr;
  }
  std::vector<u32> turns(busy_.begin(), busy_.end());
  std::ranges::rotate(turns, turns.begin() + static_cast<i64>(schedule_->firstOf(turns.size())));
  return std::ranges::any_of(turns, [this](u32 id) { return advance(streams_[id - 1]); });
}

std::vector<Stream*> StreamSet::withTasks() {
  std::vector<Stream*> streams;
  streams.reserve(busy_.size());
  for (const u32 id : busy_) streams.push_back(&streams_[id - 1]);
  return streams;
}

bool StreamSet::anyOpenLaunch() {
  return std::ranges::any_of(busy_, [this](u32 id) { return head(id).isOpenLaunch(); });
}

void StreamSet::runAll() {
  while (step(nullptr)) {
  }
}

void StreamSet::stir() {
  while (!busy_.empty() && (schedule_->eager() || schedule_->onceIn(3)) && step(nullptr)) {
  }
  while (schedule_->late() && std::ranges::any_of(busy_, [this](u32 id) {
           return head(id).isOpenLaunch() && advance(streams_[id - 1]);
         })) {
  }
  if (busy_.empty() || attended_) return;
  if (!schedule_->eager() || SharedFile::anyPublic() || anyOpenLaunch()) startAttendant();
}

void StreamSet::nudge(Stream& wanted) {
  if (!step(&wanted) && !wanted.queue.empty()) noteFruitlessQuery(wanted);
  stir();
}

bool StreamSet::drain(Stream& wanted) {
  while (!wanted.queue.empty() && step(&wanted)) {
  }
  return wanted.queue.empty();
}

bool StreamSet::wait(Lock& lock, const Wait& wait) {
  const bool mayTimeOut = wait.deadline != SteadyClock::time_point::max() && anyOpenLaunch();
  if (mayTimeOut) IdleWatch::noteQuery();
  const auto entry = waits_.insert(&wait);
  std::optional<IdleWatch> idle;
  for (u32 timesSlept = 0; !wait.done();) {
    const u64 before = changes_;
    if (!step(wait.wanted)) {
      if (SteadyClock::now() >= wait.deadline) {
        passMoment();  // the model is far slower than a device
        break;
      }
      if (passTimeFor(wait)) {
        if (!wait.done()) sleep(lock, 0, wait.deadline);  // other threads may be at the door
        continue;
      }
      if (!idle) idle.emplace();
      if (const bool alone = hopeless(nullptr); (alone || idle->expired()) && !anyCanTimeOut()) {
        // Another process may have done its part just before it ended.
        if (step(wait.wanted)) continue;
        // The time-out comes early. The host may yet end the launch's wait.
        if (wait.deadline != SteadyClock::time_point::max() && anyOpenLaunch()) break;
        const StuckCause cause = alone ? StuckCause::Left : StuckCause::Idle;
        if (wait.giveUp) wait.giveUp(cause);
        if ((wait.giveUp ? giveUpWaits(cause) : giveUpCause(cause, wait.wanted)) || wait.done()) continue;
      }
      sleep(lock, timesSlept++, wait.deadline);
    }
    if (changes_ == before) continue;
    timesSlept = 0;
    idle.reset();
  }
  waits_.erase(entry);
  if (mayTimeOut && !wait.done()) IdleWatch::noteTimeOut();
  if (!wait.done() && wait.wanted != nullptr && anyOpenLaunch()) noteFruitlessQuery(*wait.wanted);
  return wait.done();
}

void StreamSet::sleep(Lock& lock, u32 timesSlept, SteadyClock::time_point deadline) {
  channel_->flush();
  changed_->wait_until(
      lock, std::min(deadline, SteadyClock::now() + kFirstSleep * (1U << std::min(timesSlept, kDoublings))));
}

void StreamSet::startAttendant() {
  attended_ = true;
  std::thread([this] { attend(); }).detach();
}

// Keeps tasks going while the program's threads are busy elsewhere, as a device does.
void StreamSet::attend() {
  Lock lock(*mutex_);
  SteadyClock::time_point lastChange = SteadyClock::now();
  u64 seen = changes_;
  bool momentPassed = false;
  std::optional<IdleWatch> idle;
  for (u32 timesSlept = 0; !exiting_; ++timesSlept) {
    if (!SharedFile::partners().empty() || SteadyClock::now() - lastChange > kLongestDeferral) runAll();
    if (std::exchange(seen, changes_) != changes_) {
      lastChange = SteadyClock::now();
      timesSlept = 0;
      momentPassed = false;
      idle.reset();
    }
    if (SteadyClock::now() - lastChange > kPatience && !std::exchange(momentPassed, true) && passMoment())
      seen = changes_;
    if (!hostMayWaitUnseen()) {
      idle.reset();
    } else if (!idle) {
      idle.emplace();
    } else if (idle->expired() && !step(nullptr) && giveUpCause(StuckCause::Idle, nullptr)) {
      runAll();
    }
    if (SteadyClock::now() - lastChange > idleLimit() && passTime({})) {
      runAll();
      seen = changes_;
      timesSlept = 0;
    }
    sleep(lock, timesSlept, SteadyClock::time_point::max());
  }
}

void StreamSet::finishLaunches(Lock& lock) {
  for (runAll(); anyOpenLaunch(); runAll()) wait(lock, {[this] { return !anyOpenLaunch(); }});
}

void StreamSet::finishAtExit(Lock& lock) {
  exiting_ = true;
  runAll();
  const auto waitsForOthers = [this](u32 id) { return head(id).task.giveUp != nullptr; };
  while (std::ranges::any_of(busy_, waitsForOthers)) {
    wait(lock, {[&] { return std::ranges::none_of(busy_, waitsForOthers); }});
    runAll();
  }
}

// The parent's tasks are leaked, because destroying them would act on what the parent shares.
void StreamSet::forgetParent() {
  static auto& inherited = *new std::deque<std::deque<Stream::Queued>>;
  for (const u32 id : std::exchange(busy_, {}))
    inherited.push_back(std::exchange(streams_[id - 1].queue, {}));
  changed_ = new std::condition_variable_any;
  waits_.clear();
  attended_ = false;
  looks_ = {};
}

}  // namespace npusan::model

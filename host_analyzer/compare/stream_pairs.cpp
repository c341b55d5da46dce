#include "host_analyzer/compare/stream_pairs.h"

#include <list>

namespace npusan::compare {
namespace {

struct StreamLog {
  std::vector<const LoggedOperation*> operations;
  u32 position;
};
using StreamLogs = std::list<StreamLog>;

// A run that was cut may lack whole streams, so only there do their own numbers count.
StreamLogs streamsOf(const std::vector<LoggedOperation>& operations, bool whole) {
  std::map<u32, std::vector<const LoggedOperation*>> byNumber;
  for (const LoggedOperation& operation : operations) byNumber[operation.stream].push_back(&operation);
  StreamLogs streams;
  for (auto& [number, stream] : byNumber)
    streams.push_back({std::move(stream), whole ? static_cast<u32>(streams.size()) : number});
  return streams;
}

// What must be equal for two streams to be taken as the same. Names and inputs are their first operations'.
struct Likeness {
  bool name;
  bool inputs;
  bool position;

  auto of(const StreamLog& stream) const {
    const LoggedOperation& first = *stream.operations.front();
    std::vector<u32> sums;
    if (inputs && first.buffers) {
      for (const LoggedBuffer& buffer : *first.buffers) {
        if (buffer.role == Role::input) sums.push_back(buffer.sum.crc);
      }
    }
    return std::tuple(name ? first.name : "", std::move(sums), position ? stream.position : 0);
  }
};

class StreamMatcher {
 public:
  StreamMatcher(const std::vector<LoggedOperation>& target, const std::vector<LoggedOperation>& golden,
                bool whole)
      : whole_(whole),
        ours_(streamsOf(target, whole)),
        theirs_(streamsOf(golden, whole)),
        first_(target.data()) {
    for (const LoggedOperation& operation : target) pairs_.emplace_back(&operation, nullptr);
  }

  // Pairs those that are left, in the order of their numbers.
  void match(Likeness likeness) {
    std::multimap<decltype(likeness.of({})), StreamLogs::iterator> candidates;
    for (auto stream = theirs_.begin(); stream != theirs_.end(); ++stream)
      candidates.emplace(likeness.of(*stream), stream);
    ours_.remove_if([&](const StreamLog& stream) {
      const auto key = likeness.of(stream);
      const auto partner = candidates.lower_bound(key);
      if (partner == candidates.end() || partner->first != key) return false;
      join(stream, *partner->second);
      theirs_.erase(partner->second);
      candidates.erase(partner);
      return true;
    });
  }

  std::vector<LoggedPair> finish() {
    for (const StreamLog& stream : theirs_) join({}, stream);
    if (!whole_)
      std::erase_if(pairs_,
                    [](const LoggedPair& pair) { return pair.first == nullptr || pair.second == nullptr; });
    return std::move(pairs_);
  }

 private:
  void join(const StreamLog& ours, const StreamLog& theirs) {
    for (size_t i = 0; i < theirs.operations.size(); ++i) {
      LoggedPair& pair =
          i < ours.operations.size() ? pairs_[ours.operations[i] - first_] : pairs_.emplace_back();
      pair.second = theirs.operations[i];
    }
  }

  bool whole_;
  StreamLogs ours_;
  StreamLogs theirs_;
  const LoggedOperation* first_;  // of the target
  std::vector<LoggedPair> pairs_;
};

}  // namespace

// Threads create streams in any order, so their numbers only tell apart those that begin alike.
std::vector<LoggedPair> pairByStream(const std::vector<LoggedOperation>& target,
                                     const std::vector<LoggedOperation>& golden, bool whole) {
  StreamMatcher matcher(target, golden, whole);
  matcher.match({.name = true, .inputs = true, .position = true});
  matcher.match({.name = true, .inputs = true});
  matcher.match({.name = true, .position = !whole});
  if (whole) matcher.match({});
  return matcher.finish();
}

}  // namespace npusan::compare

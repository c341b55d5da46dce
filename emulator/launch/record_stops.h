// Stops a core just before it writes a chosen record, at no cost to the record functions. Its ring is made to
// look so full that this record cannot fit, and the core thus asks for a drain first.
#pragma once

#include <functional>
#include <map>

#include "recorder/dump/messages.h"
#include "recorder/ring/ring.h"

namespace npusan::model {

class RecordStops {
 public:
  using Place = std::pair<LaunchNumber, u32>;  // a core

  // Null unless the process is being debugged.
  static inline RecordStops* active = nullptr;

  // `ordinal` counts the core's records from 1. `stop` is called on the core's own stack.
  void add(Place place, u64 ordinal, std::function<void()> stop) {
    cores_[place].stops[ordinal] = std::move(stop);
  }

  // Each drain lies between these two, and a new ring gets the second.
  void giveRoomBack(Place place, RingHeader& ring);
  void withholdRoom(Place place, RingHeader& ring, std::string_view drained);

  // For a drain on a core's stack that no record function has asked for.
  static void drainUnasked(const std::function<void()>& drain);

 private:
  struct Watched {
    std::map<u64, std::function<void()>> stops;
    u64 written = 0;  // records
    u64 withheldBytes = 0;
  };

  std::map<Place, Watched> cores_;
  bool unasked_ = false;
};

}  // namespace npusan::model

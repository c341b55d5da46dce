// `npusan run --confirm`: makes each reported race go wrong, if a schedule can.
#pragma once

#include <functional>

#include "host_analyzer/findings/verdict.h"
#include "recorder/dump/chunk.h"
#include "recorder/dump/schedule_name.h"

namespace npusan {

enum class RerunEnd : u8 { Finished, TimedOut, Interrupted };

// Runs the program again under a schedule, with the checksums of copies too, and passes on its chunks.
using Rerun = std::function<RerunEnd(const ScheduleName&, const std::function<void(const Chunk&)>&)>;

// Gives each race among the findings that count its confirmation.
void confirmRaces(Verdict& verdict, const Rerun& rerun);

}  // namespace npusan

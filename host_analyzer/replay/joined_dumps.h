// Replays dumps together, so that the ranks of a job can each have their own.
#pragma once

#include <functional>

#include "host_analyzer/checkers/options.h"
#include "host_analyzer/findings/verdict.h"
#include "recorder/dump/chunk.h"

namespace npusan {

constexpr const char* kInterrupted = "npusan was interrupted; only what came before was checked";

// Gives what to replay in place of a chunk.
using ChunkEditor = std::function<Chunk(const std::string& dump, const Chunk&)>;

// Asks `goOn` every few chunks. False if a dump was not read to its end.
bool replayDumps(
    const std::vector<std::string>& dumps, Verdict& verdict, const AnalysisOptions& options,
    const std::function<bool()>& goOn = [] { return true; }, const ChunkEditor& edit = {});

}  // namespace npusan

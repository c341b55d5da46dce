// How a process learns where `npusan debug` wants it to stop.
//
// As each launch begins, it sends "launch PID NUMBER" to the socket, closes its side, and reads the answer.
// That is empty, or the id of the process that will start gdb, and then "CORE ORDINAL SIDE" for each stop.
// An ordinal counts a core's records from 1.
#pragma once

namespace npusan::environment {

constexpr const char* kDebugger = "NPUSAN_DEBUGGER";  // the socket's path; empty if there is no debugger

}  // namespace npusan::environment

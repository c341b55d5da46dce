// The program's side of `npusan debug`. See recorder/dump/debugger_link.h.
#pragma once

#include "runtime/process/process.h"

namespace npusan::model {

// Once the checker has been sent the launch's beginning. If it has stops, this waits for gdb.
void prepareForDebugger(const Process::Locked& process, LaunchNumber launch);

}  // namespace npusan::model

// For host_analyzer/debug/gdb/commands.py.
#pragma GCC visibility push(default)
extern "C" {

extern volatile npusan::u32 __npusan_debug_attached;
// Has a breakpoint. The side is that of the finding.
void __npusan_debug_stop();
extern volatile npusan::u32 __npusan_debug_side;

// Sends the checker all that has been recorded. Gives "LAUNCH CORE", or nothing if no core is running.
const char* __npusan_debug_catch_up();
// A copy of bytes as the running core sees them, which lasts until the next call.
const npusan::u8* __npusan_debug_read(npusan::u32 space, npusan::u64 address, npusan::u64 size);
}
#pragma GCC visibility pop

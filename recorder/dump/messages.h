// What the chunks of a dump hold. Each process's messages are in the order in which they happened.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "recorder/chip/soc.h"
#include "recorder/dump/chunk.h"
#include "recorder/dump/task_messages.h"
#include "recorder/records/threads.h"

namespace npusan {

struct InstructionInfo {
  std::string name;
  Pipe pipe;
  Units units;    // that have the instruction
  bool executed;  // false if the device that wrote the dump does not compute its results
  NPUSAN_FIELDS(name, pipe, units, executed)
};

struct ProcessBegin {
  std::string program;
  std::vector<InstructionInfo> instructions;  // by opcode
  Level level;
  bool checksums;
  NPUSAN_RECORD(1, "process_begin", program, instructions, level, checksums)
};

struct ProcessEnd {
  bool reserved;
  NPUSAN_RECORD(2, "process_end", reserved)
};

// Written by `npusan run`, last of all.
struct RunEnd {
  i32 exitCode;
  i32 signal;  // that killed the program, or 0
  u64 chunks;  // before this one
  NPUSAN_RECORD(3, "run_end", exitCode, signal, chunks)
};

// Interrupted is by a signal or --timeout. Stalled is when nothing happens after a wait was given up.
NPUSAN_ENUM(RunStop, none, interrupted, stalled)

// Written by `npusan run`: why the run is incomplete. One that has a `stop` comes just before the first
// signal is sent. It is about the chunk's process, or if that is 0, about all.
struct RunGap {
  std::string_view cause;
  RunStop stop;
  NPUSAN_RECORD(12, "run_gap", cause, stop)
};

struct ModuleSites {
  u32 base;
  std::string_view table;  // an encoded SiteTable
  NPUSAN_RECORD(4, "module_sites", base, table)
};

// Image is the program's own constants and globals, which a kernel may copy from. Pinned is from
// aclrtMallocHost, and Imported is another process's allocation.
NPUSAN_ENUM(AllocationKind, Device, Image, Pinned, Imported)

struct Allocate {
  static constexpr u64 kMaxSize = u64{64} << 30U;
  u64 address;
  u64 size;
  AllocationKind kind;
  HostStack stack;
  u32 device;
  bool padded;  // by ChipInfo::allocationPadding, after the size has been rounded up to whole blocks
  // Of a framework's allocator: what it holds, such as "a float32 tensor of shape [8]".
  std::string tensor;
  NPUSAN_RECORD(5, "allocate", address, size, kind, stack, device, padded, tensor)
};

struct Free {
  u64 address;
  HostStack stack;
  bool pinned;
  bool byReset;  // of its device; the program may still free it once
  bool reused;   // its tensor has ended at `stack`, and a later one could now have its memory
  NPUSAN_RECORD(6, "free", address, stack, pinned, byReset, reused)
};

// A copy or fill by the host. An address of 0 is host memory, or for `src` a fill value.
struct HostTransfer {
  std::string_view call;
  u64 dst;
  u64 src;
  u64 size;
  u32 stream;  // 0 if synchronous
  HostStack stack;
  u64 pinnedDst;  // the host address, if it is in pinned memory
  u64 pinnedSrc;
  NPUSAN_RECORD(7, "host_transfer", call, dst, src, size, stream, stack, pinnedDst, pinnedSrc)
};

// Names a launch among those of its process, from 1. Before format 1.2 it is always 0, and one launch at most
// is open.
using LaunchNumber = u64;

// The stream has reached a launch. Its blocks may still have to wait for cores.
struct LaunchBegin {
  std::string_view kernel;
  Soc soc;
  LaunchShape shape;
  u32 stream;
  bool instrumented;
  bool autoSync;
  HostStack stack;
  u32 device;
  LaunchNumber launch;
  bool dropsCache;      // its end does not write the data cache back
  u32 stackBytes;       // of each core
  u32 reservedUbBytes;  // at the top of UB, which the kernel may not use
  bool piecemeal;       // its blocks start as cores come free, which in batch mode they do not
  u64 argumentsInGm;    // the address from which it reads them as it begins, or 0
  u64 argumentBytes;
  u32 ubScratch;      // where Ascend C keeps its scratch space above the kernel's part of UB, or 0
  bool ubIsDeclared;  // the kernel has threads, so its part is its static and dynamic memory
  Dim3 grid;          // of a pure SIMT kernel
  NPUSAN_RECORD(8, "launch_begin", kernel, soc, shape, stream, instrumented, autoSync, stack, device, launch,
                dropsCache, stackBytes, reservedUbBytes, piecemeal, argumentsInGm, argumentBytes, ubScratch,
                ubIsDeclared, grid)
};

// What one drain took from one core's ring.
struct CoreRecords {
  u32 core;
  u64 lost;       // records dropped among or after these
  bool returned;  // the kernel has returned on this core
  std::string_view records;
  LaunchNumber launch;
  bool unseenCode;  // from here on the core runs code that writes no records; a DeviceFailure names it
  NPUSAN_RECORD(9, "core_records", core, lost, returned, records, launch, unseenCode)
};

struct LaunchEnd {
  bool abandoned;  // the device gave up on cores that could not go on
  LaunchNumber launch;
  // Of an abandoned launch: one that holds cores which it waits for, or waits for cores which it holds, or 0.
  LaunchNumber rival;
  bool idle;  // it was abandoned at the idle limit, though another thread or process could still have helped
  NPUSAN_RECORD(10, "launch_end", abandoned, launch, rival, idle)
};

// Something the device could not do, which leaves the run incomplete.
struct DeviceFailure {
  std::string_view cause;
  bool writesKnown;  // the records still show all that was written
  NPUSAN_RECORD(11, "device_failure", cause, writesKnown)
};

// Malloc and Free are sanitizerReportMalloc and sanitizerReportFree. The rest are mstx calls.
NPUSAN_ENUM(PoolOp, Malloc, Free, AddHeap, DropHeap, AddRegion, DropRegion, Protect)

// The program says how it divides an allocation.
struct PoolChange {
  static constexpr u64 kRead = 1;
  static constexpr u64 kWrite = 2;
  PoolOp op;
  u64 address;
  u64 value;  // the size, or for Protect the permissions
  HostStack stack;
  NPUSAN_RECORD(16, "pool_change", op, address, value, stack)
};

// The process's host calls from here on belong to this test.
struct CurrentTest {
  std::string_view test;
  bool commandLine;  // no test framework names one, so the process's command line stands in
  NPUSAN_RECORD(13, "current_test", test, commandLine)
};

using Message =
    std::variant<ProcessBegin, ProcessEnd, RunEnd, ModuleSites, Allocate, Free, HostTransfer, LaunchBegin,
                 CoreRecords, LaunchEnd, DeviceFailure, PoolChange, HostCall, TaskBegin, OrderEdge,
                 RecordingWindow, UnrecordedWrite, PeerAccess, SharedMemory, SourceChanged, InternedName,
                 Communicator, Collective, TaskRecord, CcuTask, Mc2Communicator, Stuck, Checksums, RunGap,
                 CurrentTest, RefusedCall, SignalUse, DestinationTouched, TensorEnd, BuiltinOperator>;

// Nothing if the chunk is of a kind that this version does not know. Views point into the chunk.
std::optional<Message> decodeMessage(const Chunk& chunk);

// How `npusan run` talks to the programs under it.
namespace environment {
constexpr const char* kSocket = "NPUSAN_SOCKET";
constexpr const char* kAnalyzer = "NPUSAN_ANALYZER";  // its process id
// The user sets the first. The second is its value in the nearest run.
constexpr const char* kOptions = "NPUSAN_OPTIONS";
constexpr const char* kAppliedOptions = "NPUSAN_APPLIED_OPTIONS";
constexpr const char* kExtraChecks = "NPUSAN_EXTRA_CHECKS";  // such as --leak-check
// pytest sets the first. The second is its value around the nearest run.
constexpr const char* kPytest = "PYTEST_CURRENT_TEST";
constexpr const char* kOuterPytest = "NPUSAN_OUTER_PYTEST";
constexpr const char* kTest = "NPUSAN_TEST";  // a program's own name for its current test
constexpr const char* kSoc = "NPUSAN_SOC";
constexpr const char* kRingSize = "NPUSAN_RING_SIZE";
constexpr const char* kOnFull = "NPUSAN_ON_FULL";
constexpr const char* kLevel = "NPUSAN_LEVEL";
constexpr const char* kRecordFromStart = "NPUSAN_RECORD_FROM_START";
constexpr const char* kDevices = "NPUSAN_DEVICES";
constexpr const char* kIdleLimit = "NPUSAN_IDLE_LIMIT";
constexpr const char* kSchedule = "NPUSAN_SCHEDULE";
constexpr const char* kChecksums = "NPUSAN_CHECKSUMS";
}  // namespace environment

}  // namespace npusan

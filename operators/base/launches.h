// What npusan-op-launch is given to run, and what it leaves behind.
#pragma once

#include "operators/base/fill.h"

namespace npusan::op {

// An argument of the kernel. One with no tensors is a null pointer.
struct Argument {
  u32 port = 0;  // counted over inputs and then outputs
  i32 type = 0;
  std::vector<Shape> tensors;
  bool isList = false;
  bool uploaded = false;
  Fill fill;
  bool downloaded = false;
  i32 sameAs = -1;  // the argument whose memory it is
  NPUSAN_FIELDS(port, type, tensors, isList, uploaded, fill, downloaded, sameAs)
};

struct Launch {
  std::string name;
  std::string kernelLibrary;
  std::string portLibrary;
  u32 workspacePort = 0;  // the port after it is for the tiling data
  std::vector<Argument> arguments;
  u64 key = 0;
  u32 blocks = 0;
  u64 workspaceBytes = 0;
  std::string tiling;
  u32 limitSeconds = 0;
  NPUSAN_FIELDS(name, kernelLibrary, portLibrary, workspacePort, arguments, key, blocks, workspaceBytes,
                tiling, limitSeconds)
};

struct LaunchList {
  std::vector<Launch> launches;
  u64 milliseconds = 0;      // after which none but the first starts; 0 for no end
  std::string outcomeFile;   // gets a LaunchOutcome for each that ends or is stopped; may be empty
  std::string countsFolder;  // empty if what runs is not to be counted
  NPUSAN_FIELDS(launches, milliseconds, outcomeFile, countsFolder)
};

struct LaunchOutcome {
  u32 index = 0;
  i32 signal = 0;  // that stopped it
  u64 microseconds = 0;
  bool reachedNewCode = false;
  NPUSAN_FIELDS(index, signal, microseconds, reachedNewCode)
};

// A port library has an array `npusan_ports` of these. Each copies, or with no source allocates, from the
// line of the OpDef that declares its port. That is then the place of the call in a report.
using AtPort = void (*)(void* to, const void* from, u64 bytes, int copyKind);

}  // namespace npusan::op

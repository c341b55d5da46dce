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
  u32 limitSeconds = 0;  // 0 for none
  NPUSAN_FIELDS(name, kernelLibrary, portLibrary, workspacePort, arguments, key, blocks, workspaceBytes,
                tiling, limitSeconds)
};

struct LaunchList {
  std::vector<Launch> launches;
  u64 milliseconds = 0;     // after which no further one starts; 0 for no end
  std::string outcomeFile;  // gets a LaunchOutcome for each that ends or is stopped; may be empty
  NPUSAN_FIELDS(launches, milliseconds, outcomeFile)
};

// An entry of a kernel library's `npusan_line_table`.
struct KernelLine {
  const char* file;
  u32 line;
  u32 reached;
};

struct LaunchOutcome {
  u32 index = 0;
  i32 signal = 0;  // that stopped it
  u64 microseconds = 0;
  std::vector<u32> lines;  // that it reached, by their place in the table
  // With the first launch from a library: its whole table.
  std::vector<std::string> tableFiles;
  std::vector<u32> tableLines;
  NPUSAN_FIELDS(index, signal, microseconds, lines, tableFiles, tableLines)
};

// A port library has an array `npusan_ports` of these. Each copies, or with no source allocates, from the
// line of the OpDef that declares its port. That is then the place of the call in a report.
using AtPort = void (*)(void* to, const void* from, u64 bytes, int copyKind);

}  // namespace npusan::op

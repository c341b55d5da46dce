// The names in Ascend C's code that npusan goes by. expectations.cpp says which of them a library must have.
#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace npusan::pass::name {

using Name = llvm::StringLiteral;

constexpr Name kNamespace = "AscendC";

constexpr Name kLocalTensor = "LocalTensor";
constexpr Name kGlobalTensor = "GlobalTensor";
constexpr Name kGetValue = "GetValue";
constexpr Name kSetValue = "SetValue";
constexpr Name kSetGlobalBuffer = "SetGlobalBuffer";
constexpr Name kSetAddr = "SetAddr";
constexpr Name kGetPhyAddr = "GetPhyAddr";
constexpr Name kGetSize = "GetSize";

constexpr Name kPipe = "TPipe";
constexpr Name kInitBuffer = "InitBuffer";
constexpr Name kQueue = "TQueBind";
constexpr Name kAllocTensor = "AllocTensor";
constexpr Name kEnQue = "EnQue";
constexpr Name kDeQue = "DeQue";
constexpr Name kFreeTensor = "FreeTensor";
constexpr Name kAllocBuffer = "AllocBuffer";
constexpr Name kFreeBuffer = "FreeBuffer";
constexpr Name kPlainQueue = "TQue";
constexpr Name kPlainBuffer = "TBuf";
constexpr llvm::StringRef kEventSources[] = {"AllocEventID", "FetchEventID"};

// What the library keeps for each buffer, and two of its members.
constexpr Name kBuffer = "TBufType";
constexpr Name kBufferAddress = "address";
constexpr Name kBufferBytes = "dataLen";
// Members of a TPipe or a TBufPool.
constexpr Name kBufferList = "buf_";
constexpr Name kBufferCount = "curBufSize_";
constexpr Name kPoolStart = "startAddr_";
constexpr Name kPoolTop = "maxAddr_";
constexpr Name kPoolBytes = "maxLen_";

// A call gets scratch space from a parameter with this in its name, from the UB above all buffers, or at a
// fixed address.
constexpr Name kScratchParameter = "tmp";
constexpr Name kPopStackBuffer = "PopStackBuffer";
constexpr Name kFixedScratch = "GetTemporaryBufferAddr";

// In the order of their values, which are those of decode::Position.
constexpr Name kPosition = "TPosition";
constexpr llvm::StringRef kPositions[] = {"GM", "A1",  "A2",  "B1",    "B2",     "C1",
                                          "C2", "CO1", "CO2", "VECIN", "VECOUT", "VECCALC"};
inline unsigned valueOfPosition(llvm::StringRef position) {
  return llvm::find(kPositions, position) - std::begin(kPositions);
}

constexpr llvm::StringRef kBareSyncs[] = {"PipeBarrier", "SetFlag", "WaitFlag"};
// Only libraries that know the 950 have these.
constexpr llvm::StringRef kBareLocks[] = {"Lock", "Unlock"};

// The Matmul API's side on the cube core. Other classes of it have names that begin with kService.
constexpr Name kServer = "KfcServer";
constexpr Name kService = "MatmulService";
constexpr Name kClearWorkspace = "clearWorkspace";
constexpr Name kWorkspaceHook = "ClearWorkspace";

// The library defines the macro as the variable, unless the build has defined it.
constexpr Name kTilingKeyMacro = "TILING_KEY_VAR";
constexpr Name kTilingKeyVariable = "g_tilingKey";

}  // namespace npusan::pass::name

// Calls with which the back end of a framework, such as PyTorch, keeps tensors in the model's GM, and tells
// npusan of its built-in operators and its interpreter.
#pragma once

#include <stdbool.h>

#include "acl/acl_rt.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct NpusanScriptFrame {
  const char* file;
  const char* function;
  uint32_t line;
  bool library;
} NpusanScriptFrame;

typedef void (*NpusanFrameVisitor)(void* state, const NpusanScriptFrame* frame);

typedef struct NpusanInterpreter {
  const char* language;
  const void* code;  // any address in it; machine frames from there outwards are left out of stacks
  // A machine frame is also left out if the path of its library or source holds one of these. Ends in null.
  const char* const* hiddenPaths;
  // Visits the current thread's frames, innermost first. It runs under the runtime's lock, so may not wait.
  void (*visitFrames)(NpusanFrameVisitor visit, void* state);
} NpusanInterpreter;

// From here on, stacks begin with the interpreter's frames. It must last as long as the process.
void npusanSetInterpreter(const NpusanInterpreter* interpreter);

// Allocates as a caching allocator does for `stream`, but with exact bounds. Findings quote the description.
aclError npusanAllocateTensor(void** address, size_t size, const char* description, aclrtStream stream);
// The tensor's memory will not be used again before `stream` has finished with it.
void npusanRecordTensorStream(const void* address, aclrtStream stream);
// The tensor has no owner left. Its memory lasts until another tensor of its stream could take it.
void npusanEndTensor(const void* address);

// Runs the tasks that are queued on the stream, so that the host can do the next in its place. It orders
// nothing.
aclError npusanCatchUpWithStream(aclrtStream stream);
// The same, but it gives up at a task that has to wait. True if the stream has no task left.
bool npusanTryToCatchUpWithStream(aclrtStream stream);
// For a stream that is held up: queues a task that calls `compute`, on any thread and under the runtime's
// lock. It orders nothing. `compute` returns null, or why it has failed, which makes the check incomplete.
aclError npusanComputeInTurn(const char* (*compute)(void* state), void* state, aclrtStream stream);
// Runs all tasks that can run now, whatever the schedule. It orders nothing.
void npusanRunQueuedTasks(void);
// The host memory behind so many bytes of GM, or null unless they lie in one live allocation.
void* npusanHostBytesOf(const void* address, size_t size);

// How an operator's results depend on its inputs, for following undefined values.
typedef enum NpusanFlow {
  NPUSAN_FLOW_UNKNOWN,    // the results count as defined
  NPUSAN_FLOW_COPY,       // each element is moved as it is
  NPUSAN_FLOW_POINTWISE,  // each element needs that element of every input
  NPUSAN_FLOW_MASKING,    // that element of any one input may decide it
  NPUSAN_FLOW_REDUCTION,  // all results need all elements
  NPUSAN_FLOW_MIXING,     // each result needs some elements of every input
  NPUSAN_FLOW_TO_HOST,    // the host gets the inputs, or an answer about them
} NpusanFlow;

typedef struct NpusanTensorView {
  const void* address;  // of its first element
  uint32_t elementBytes;
  uint32_t rank;
  const int64_t* shape;
  const int64_t* strides;  // in elements, and never negative
  bool written;            // or else read
  bool continues;          // it is a further piece of the operand before it
} NpusanTensorView;

// Queues a task that stands for an operator which the host has computed in the stream's place.
aclError npusanReportOperator(const char* name, NpusanFlow flow, const NpusanTensorView* operands,
                              size_t count, aclrtStream stream);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

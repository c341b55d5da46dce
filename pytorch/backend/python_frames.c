// Gives npusan the Python frames of the current thread. PyTorch and ctypes release the GIL around a call, and
// taking it back under the runtime's lock could deadlock. So this reads the frames as faulthandler does: only
// the thread itself changes them, and their code objects are constant.
#define Py_BUILD_CORE_MODULE
#include <Python.h>

#include "npusan_framework.h"

#if PY_VERSION_HEX >= 0x030E0000
#include <internal/pycore_interpframe.h>
#elif PY_VERSION_HEX >= 0x030B0000
#include <internal/pycore_frame.h>
#else
#include <frameobject.h>
#endif

#if PY_VERSION_HEX >= 0x030B0000
typedef _PyInterpreterFrame Frame;
static Frame* callerOf(Frame* frame) { return frame->previous; }
static bool hasBegun(Frame* frame) { return !_PyFrame_IsIncomplete(frame); }
static int offsetIn(Frame* frame) { return _PyInterpreterFrame_LASTI(frame) * (int)sizeof(_Py_CODEUNIT); }
#else
typedef PyFrameObject Frame;
static Frame* innermostOf(PyThreadState* thread) { return thread->frame; }
static Frame* callerOf(Frame* frame) { return frame->f_back; }
static bool hasBegun(Frame* frame) { return frame->f_lasti >= 0; }
static int offsetIn(Frame* frame) { return frame->f_lasti * (PY_VERSION_HEX >= 0x030A0000 ? 2 : 1); }
#endif

#if PY_VERSION_HEX >= 0x030D0000
static Frame* innermostOf(PyThreadState* thread) { return thread->current_frame; }
static PyCodeObject* codeOf(Frame* frame) { return _PyFrame_GetCode(frame); }
#else
static PyCodeObject* codeOf(Frame* frame) { return frame->f_code; }
#if PY_VERSION_HEX >= 0x030B0000
static Frame* innermostOf(PyThreadState* thread) { return thread->cframe->current_frame; }
#endif
#endif

enum { kLongestName = 4096, kLongestLetter = 4 };

// PyUnicode_AsUTF8 would allocate. The bytes of a file name that is no UTF-8 are U+DC80 to U+DCFF.
static const char* utf8Of(PyObject* text, char buffer[kLongestName]) {
  if (PyUnicode_IS_ASCII(text)) return PyUnicode_DATA(text);
  char* next = buffer;
  for (Py_ssize_t i = 0; i < PyUnicode_GET_LENGTH(text) && next + kLongestLetter < buffer + kLongestName; ++i) {
    const Py_UCS4 letter = PyUnicode_READ_CHAR(text, i);
    if (letter < 0x80 || (letter >= 0xDC80 && letter <= 0xDCFF)) {
      *next++ = (char)letter;
      continue;
    }
    int rest = letter < 0x800 ? 1 : letter < 0x10000 ? 2 : 3;
    *next++ = (char)(0xFF80 >> rest | letter >> 6 * rest);
    while (rest-- > 0) *next++ = (char)(0x80 | (letter >> 6 * rest & 0x3F));
  }
  *next = '\0';
  return buffer;
}

static bool holdsAny(const char* path, const char* const* parts) {
  while (*parts != NULL && strstr(path, *parts) == NULL) ++parts;
  return *parts != NULL;
}

// Whatever has called it is the same for every test.
static bool runsTests(const NpusanScriptFrame* frame) {
  static const char* const kPytest[] = {"/_pytest/python.py", "/_pytest/fixtures.py", "/pluggy/", NULL};
  return holdsAny(frame->file, kPytest) ||
         (strstr(frame->file, "/unittest/case.py") != NULL && strncmp(frame->function, "_call", strlen("_call")) == 0);
}

static void visitFrames(NpusanFrameVisitor visit, void* state) {
  static const char* const kLibraries[] = {"/site-packages/", "/dist-packages/", "/lib/python3",
                                           "/npusan/python/", "<frozen ",        NULL};
  PyThreadState* thread = Py_IsInitialized() ? PyGILState_GetThisThreadState() : NULL;
  bool first = true;
  for (Frame* frame = thread != NULL ? innermostOf(thread) : NULL; frame != NULL; frame = callerOf(frame)) {
    if (!hasBegun(frame)) continue;
    PyCodeObject* code = codeOf(frame);
    char file[kLongestName];
    char function[kLongestName];
    const int line = PyCode_Addr2Line(code, offsetIn(frame));
    NpusanScriptFrame seen = {utf8Of(code->co_filename, file), utf8Of(code->co_name, function), line > 0 ? line : 0};
    seen.library = holdsAny(seen.file, kLibraries);
    if (first || !runsTests(&seen)) visit(state, &seen);
    if (runsTests(&seen)) return;
    first = false;
  }
}

__attribute__((constructor)) static void describeInterpreter(void) {
  static const char* const kBindings[] = {"/libtorch",      "/libc10",         "/libffi",  "/_ctypes",
                                          "/torch_npu/",    "/npusan_torch/",  "/include/ATen/",
                                          "/include/c10/",  "/include/torch/", "/include/pybind11/", NULL};
  static const NpusanInterpreter kPython = {"python", (const void*)PyEval_EvalCode, kBindings, visitFrames};
  npusanSetInterpreter(&kPython);
}

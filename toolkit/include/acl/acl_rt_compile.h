// Compiles a kernel's source while the program runs, with npusan's bisheng.
#pragma once

#include "acl/acl_base.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef void* aclrtcProg;

aclError aclrtcCreateProg(aclrtcProg* handle, const char* source, const char* name, int headerCount,
                          const char** headers, const char** headerNames);
aclError aclrtcDestroyProg(aclrtcProg* handle);
aclError aclrtcAddNameExpr(aclrtcProg handle, const char* expression);
aclError aclrtcCompileProg(aclrtcProg handle, int optionCount, const char** options);
// What to give aclrtBinaryGetFunction. It is not the kernel's mangled name.
aclError aclrtcGetLoweredName(aclrtcProg handle, const char* expression, const char** name);
aclError aclrtcGetBinDataSize(aclrtcProg handle, size_t* size);
aclError aclrtcGetBinData(aclrtcProg handle, char* binary);
aclError aclrtcGetCompileLogSize(aclrtcProg handle, size_t* size);
aclError aclrtcGetCompileLog(aclrtcProg handle, char* log);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#include "acl/acl.h"

void launchProbe(void* stream, float* gm);

int main() {
  aclInit(nullptr);
  aclrtSetDevice(0);
  void* gm = nullptr;
  aclrtMalloc(&gm, 64, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(gm, 64, 0, 64);
  launchProbe(nullptr, static_cast<float*>(gm));
  aclrtSynchronizeDevice();
  return aclrtFree(gm);
}

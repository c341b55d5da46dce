// Built by g++. The files beside this one hold its findings, so it must not be edited.
#include "acl/acl.h"

void launchFaulty();
void launchStuck();

int main(int argc, char** /*argv*/) {
  aclInit(nullptr);
  aclrtSetDevice(0);
  if (argc > 1) {
    launchStuck();
    return 0;
  }
  launchFaulty();

  char host[4096] = {};
  void* small = nullptr;
  void* large = nullptr;
  void* unwritten = nullptr;
  aclrtMalloc(&small, 256, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMalloc(&large, 1024, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMalloc(&unwritten, 512, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(small, 288, host, 288, ACL_MEMCPY_HOST_TO_DEVICE);
  aclrtMemcpy(host, 512, unwritten, 512, ACL_MEMCPY_DEVICE_TO_HOST);
}

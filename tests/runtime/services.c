/* A host in plain C that uses the toolkit's small libraries. It prints each check that fails. */
#include "acl/acl_prof.h"
#include "dlog_pub.h"
#include "runtime/rt.h"
#include "securec.h"

#define CHECK(condition) ((condition) ? 0 : printf("line %d\n", __LINE__))
#define IS(text, expected) (strcmp(text, expected) == 0)

static void bytes(void) {
  char dst[8] = "abcdefg";
  CHECK(memcpy_s(dst, 8, "xy", 2) == EOK && IS(dst, "xycdefg"));
  CHECK(memmove_s(dst + 1, 7, dst, 3) == EOK && IS(dst, "xxycefg"));
  CHECK(memcpy_s(dst, 0, "xy", 2) == ERANGE && memcpy_s(NULL, 8, "xy", 2) == EINVAL && dst[0] == 'x');
  CHECK(memcpy_s(dst + 1, 4, dst, 3) == EOVERLAP_AND_RESET && dst[4] == 0 && dst[5] == 'f');
  CHECK(memcpy_s(dst, 2, "xyz", 3) == ERANGE_AND_RESET && dst[0] == 0);
  CHECK(memcpy_s(dst, 2, NULL, 1) == EINVAL_AND_RESET);
  CHECK(memset_s(dst, 5, 'm', 6) == ERANGE_AND_RESET && IS(dst, "mmmmmfg"));
}

static void strings(void) {
  char dst[6];
  char* rest = NULL;
  CHECK(strcpy_s(dst, 6, "12345") == EOK && IS(dst, "12345"));
  CHECK(strcpy_s(dst, 6, "123456") == ERANGE_AND_RESET && IS(dst, ""));
  CHECK(strncpy_s(dst, 6, "1234567", 2) == EOK && strcat_s(dst, 6, ",4") == EOK);
  CHECK(strncat_s(dst, 6, "567", 1) == EOK && IS(dst, "12,45"));
  CHECK(IS(strtok_s(dst, ",", &rest), "12") && IS(strtok_s(NULL, ",", &rest), "45"));
  CHECK(strcat_s(dst, 6, "3456") == ERANGE_AND_RESET && IS(dst, ""));

  CHECK(sprintf_s(dst, 6, "%d", 12345) == 5 && sprintf_s(dst, 6, "%d", 123456) == -1 && IS(dst, ""));
  CHECK(snprintf_s(dst, 6, 3, "%d", 123) == 3 && snprintf_s(dst, 6, 3, "%d", 9876) == -1 && IS(dst, "987"));
  CHECK(snprintf_truncated_s(dst, 6, "%d", 1234567) == 5 && IS(dst, "12345"));
}

static void scanning(void) {
  char word[6];
  char letter = 0;
  int number = 0;
  int taken = 0;
  double real = 0;
  CHECK(sscanf_s("9.1.0/x", "%5[^/]", word, 6) == 1 && IS(word, "9.1.0"));
  CHECK(sscanf_s("7% skip  ab:2.5 z", "%d%% %*s%2s:%lf %c%n", &number, word, sizeof word, &real, &letter, 1, &taken) == 4);
  CHECK(number == 7 && IS(word, "ab") && real == 2.5 && letter == 'z' && taken == 17);
  CHECK(sscanf_s("8 sixsix", "%d %s", &number, word, sizeof word) == 1 && number == 8 && IS(word, ""));
  CHECK(sscanf_s("x", "%d", &number) == 0 && sscanf_s(" ", "%d", &number) == -1);
}

static void lowerLayer(void) {
  void* gm = NULL;
  char back[4] = "";
  rtStream_t stream = NULL;
  CHECK(rtSetDevice(0) == RT_ERROR_NONE && rtStreamCreate(&stream, 0) == RT_ERROR_NONE);
  CHECK(rtMalloc(&gm, 4, RT_MEMORY_HBM, 0) == RT_ERROR_NONE);
  rtMemcpy(gm, 4, "abc", 4, RT_MEMCPY_HOST_TO_DEVICE);
  rtMemsetAsync(gm, 4, 'z', 1, stream);
  CHECK(rtStreamSynchronize(stream) == RT_ERROR_NONE && rtStreamQuery(stream) == RT_ERROR_NONE);
  CHECK(rtMemcpy(back, 4, gm, 4, RT_MEMCPY_DEVICE_TO_HOST) == RT_ERROR_NONE && IS(back, "zbc"));
  CHECK(rtFree(gm) == RT_ERROR_NONE && rtStreamDestroy(stream) == RT_ERROR_NONE);
}

int main(void) {
  uint32_t device = 0;
  aclprofConfig* config = aclprofCreateConfig(&device, 1, ACL_AICORE_NONE, NULL, ACL_PROF_TASK_TIME);
  CHECK(aclprofStart(config) == ACL_SUCCESS && aclprofStr2Id("resnet50") == 7634890245309224580U);
  bytes();
  strings();
  scanning();
  lowerLayer();
  CHECK(aclprofStop(config) == ACL_SUCCESS && aclprofDestroyConfig(config) == ACL_SUCCESS);
  CHECK(aclFloat16ToFloat(0x3e00) == 1.5F && aclDataTypeSize(ACL_BF16) == 2);
  dlog_info(APP, "%s", "hidden");
  dlog_error(APP, "%s", "shown");
  return 0;
}

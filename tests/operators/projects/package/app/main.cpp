// Calls the package's operators. Its argument chooses how.
#include <cstdio>
#include <string>
#include <vector>

#include "aclnn_copy_list.h"
#include "aclnn_pick_items.h"

namespace {

uint64_t workspaceBytes = 0;
aclOpExecutor* executor = nullptr;

void* allocate(size_t bytes) {
  void* memory = nullptr;
  aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  return memory;
}

template <class Item = float>
struct Tensor {
  explicit Tensor(std::vector<Item> items, aclDataType itemType = ACL_FLOAT)
      : size(items.size()), type(itemType), data(allocate(size * sizeof(Item))) {
    aclrtMemcpy(data, size * sizeof(Item), items.data(), size * sizeof(Item), ACL_MEMCPY_HOST_TO_DEVICE);
  }

  aclTensor* view(int64_t offset, int64_t length, int64_t stride = 1) const {
    return aclCreateTensor(&length, 1, type, &stride, offset, ACL_FORMAT_NCL, &size, 1, data);
  }
  operator aclTensor*() const { return view(0, size); }

  void print() const {
    std::vector<Item> items(size);
    aclrtSynchronizeStream(nullptr);
    aclrtMemcpy(items.data(), size * sizeof(Item), data, size * sizeof(Item), ACL_MEMCPY_DEVICE_TO_HOST);
    for (const float item : items) std::printf("%g ", item);
  }

  int64_t size;
  aclDataType type;
  void* data;
};

int prepare(aclTensor* table, aclTensor* indices, aclTensor* bias, aclTensor* y) {
  return aclnnPickItemsGetWorkspaceSize(table, indices, bias, 3, y, &workspaceBytes, &executor);
}

int pick() { return aclnnPickItems(allocate(workspaceBytes), workspaceBytes, executor, nullptr); }

int copy(const std::vector<aclTensor*>& from, const std::vector<aclTensor*>& to) {
  const int error =
      aclnnCopyListGetWorkspaceSize(aclCreateTensorList(from.data(), from.size()),
                                    aclCreateTensorList(to.data(), to.size()), &workspaceBytes, &executor);
  return error != 0 ? error : aclnnCopyList(nullptr, 0, executor, nullptr);
}

void say(int code) { std::printf("%d ", code); }

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::string scenario = argv[1];
  aclrtSetDevice(0);
  const Tensor<> table({10, 20, 30, 40});
  const Tensor<int32_t> indices({2, 0}, ACL_INT32);
  const Tensor<> y({0, 0});
  if (scenario == "right") {
    prepare(table, indices, nullptr, y);
    say(workspaceBytes - (16 << 20));
    pick();
    y.print();
    prepare(table.view(1, 3), indices, Tensor<>({0.5}), y);
    pick();
    y.print();
    const Tensor<> copied({0, 0, 0, 0, 0, 0});
    copy({table, y}, {copied.view(2, 4), copied.view(0, 2)});
    copied.print();
    say(prepare(table.view(0, 0), indices.view(0, 0), nullptr, y.view(0, 0)) |
        aclnnPickItems(nullptr, 0, executor, nullptr));
  } else if (scenario == "wrong") {
    say(prepare(nullptr, indices, nullptr, y));
    say(prepare(indices, indices, nullptr, y));
    say(prepare(table.view(0, 0), indices, nullptr, y));
    aclrtSetSysParamOpt(ACL_OPT_DETERMINISTIC, 1);
    say(prepare(table, indices, nullptr, y));
    aclrtSetSysParamOpt(ACL_OPT_DETERMINISTIC, 0);
    say(copy({y, y, y, y, y}, {y, y, y, y, y}));
    prepare(table, indices, nullptr, y);
    say(aclnnPickItems(allocate(64), 64, executor, nullptr));
    say(pick());
    prepare(table, Tensor<int32_t>({0, 400}, ACL_INT32), nullptr, y);
    pick();
  } else {
    prepare(table.view(0, 2, 2), indices, nullptr, y);
  }
  aclrtSynchronizeStream(nullptr);
}

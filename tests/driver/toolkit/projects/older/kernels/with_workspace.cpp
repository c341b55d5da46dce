#include "scale_tile.h"
#include "tiling.h"

// As in Ascend C, but the system's part has 512 bytes.
namespace AscendC {
__aicore__ inline void SetSysWorkspaceForce(__gm__ uint8_t* workspace) {
  __set_kfc_workspace_addr(workspace);
}
__aicore__ inline __gm__ uint8_t* GetUserWorkspace(__gm__ uint8_t*) {
  return __get_kfc_workspace_addr() + 512;
}
}  // namespace AscendC

extern "C" __global__ __aicore__ void measure(__gm__ uint8_t* x, __gm__ uint8_t* y, __gm__ uint8_t* workspace,
                                              Tiling tiling) {
  scaleTile(x, y, tiling.factor + (workspace - __get_kfc_workspace_addr()), false);
}

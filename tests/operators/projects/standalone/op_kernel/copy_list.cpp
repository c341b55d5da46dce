// Copies a list of tensors. Its tiling key packs the type and the length of a tile.
#include "ascendc/host_api/tiling/template_argument.h"
#include "kernel_operator.h"
#include "tilings.h"

ASCENDC_TPL_ARGS_DECL(CopyList, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, C_DT_FLOAT16),
                      ASCENDC_TPL_UINT_DECL(kTile, 2, ASCENDC_TPL_UI_LIST, 64, 1024, 4096));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_AIV_ONLY),
                                     ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT, C_DT_FLOAT16),
                                     ASCENDC_TPL_UINT_SEL(kTile, ASCENDC_TPL_UI_LIST, 64, 1024)));

template <class T>
__aicore__ inline __gm__ T* tensorOf(GM_ADDR list, uint32_t place) {
  const auto* words = (__gm__ uint64_t*)list;
  return (__gm__ T*)words[words[0] / 8 + place];
}

template <class T, int kTile>
__global__ __aicore__ void copy_list(GM_ADDR from, GM_ADDR to, GM_ADDR /*workspace*/, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(ListTiling);
  GET_TILING_DATA_WITH_STRUCT(ListTiling, data, tiling);
  for (uint32_t place = 0; place < data.tensors; ++place) {
    for (uint32_t done = 0; done < data.counts[place]; done += kTile) {
      const uint32_t left = data.counts[place] - done;
      const uint32_t bytes = (left < kTile ? left : kTile) * sizeof(T);
      copy_gm_to_ubuf_align_b8((__ubuf__ uint8_t*)0, (GM_ADDR)(tensorOf<T>(from, place) + done), 0, 1, bytes,
                               0, 0, 0, 0);
      pipe_barrier(PIPE_ALL);
      copy_ubuf_to_gm_align_b8((GM_ADDR)(tensorOf<T>(to, place) + done), (__ubuf__ uint8_t*)0, 0, 1, bytes, 0,
                               0, 0, 0);
      pipe_barrier(PIPE_ALL);
    }
  }
}

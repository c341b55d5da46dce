#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"

namespace optiling {

uint32_t ceilDiv(uint32_t count, uint32_t unit);
ge::graphStatus tileForAnotherChip(gert::TilingContext* context);

BEGIN_TILING_DATA_DEF(RowScaleTiling)
TILING_DATA_FIELD_DEF(uint8_t, twice);
TILING_DATA_FIELD_DEF(uint32_t, rows);
TILING_DATA_FIELD_DEF(uint64_t, columns);
TILING_DATA_FIELD_DEF(uint32_t, rowsPerCore);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(RowScale, RowScaleTiling)

struct Chip {
  uint32_t cores;
};

static ge::graphStatus parse(gert::TilingParseContext* context) {
  context->GetCompiledInfo<Chip>()->cores = context->GetPlatformInfo()->GetCoreNum();
  return ge::GRAPH_SUCCESS;
}

static ge::graphStatus refuse(const char* reason) { return std::fputs(reason, stderr), ge::GRAPH_FAILED; }

static void misbehave(uint32_t way) {
  if (way == 9) std::abort();
  while (way == 10) std::fprintf(stderr, "%9999d", 0);
  if (way == 11) pause();
  if (way == 12) std::exit(0);
  if (way == 13) fork();
  if (way == 14) std::getchar();
  if (way == 15) std::raise(SIGKILL);
  // As with a damaged heap, the crash comes after the return: here, when the stream is flushed.
  const auto crash = [](void*, const char*, size_t) -> ssize_t { return std::raise(SIGSEGV); };
  if (way == 17) std::fputc('.', fopencookie(nullptr, "w", {nullptr, crash, nullptr, nullptr}));
}

static ge::graphStatus tile(gert::TilingContext* context) {
#ifdef ASLEEP
  pause();
#endif
  const uint32_t cores = context->GetCompileInfo<Chip>()->cores;
  if (cores > 1000) return tileForAnotherChip(context);
  const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
  const gert::Shape& factors = context->GetInputShape(1)->GetStorageShape();
  const std::string mode = context->GetAttrs()->GetStr(0);
  if (mode != "plain" && mode != "twice") return refuse("no such mode");
  if (x.GetDimNum() != 2 || x.GetShapeSize() == 0) return refuse("x must be a matrix");
  if (factors.GetDimNum() != 1 || factors.GetDim(0) != x.GetDim(1)) return refuse("factors must be a row");
  const uint32_t rows = x.GetDim(0);
#ifdef FAULTY
  const uint32_t blocks = std::min(cores, rows == 1 ? 1 : rows / 3);
  if (x.GetDim(1) == 7) misbehave(rows);
#else
  const uint32_t blocks = std::min(cores, ceilDiv(rows, 3));
#endif
  RowScaleTiling tiling;
  tiling.set_twice(mode == "twice");
  tiling.set_rows(rows);
  tiling.set_columns(x.GetDim(1));
  tiling.set_rowsPerCore(ceilDiv(rows, blocks));
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  context->SetBlockDim(blocks);
  context->SetTilingKey(x.GetDim(1) <= 600 ? 1 : 2);
  return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(RowScale).Tiling(tile).TilingParse<Chip>(parse);

}  // namespace optiling

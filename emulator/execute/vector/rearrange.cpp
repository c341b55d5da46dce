// Broadcast, gather, compaction and transposition.
#include "emulator/execute/vector.h"
#include "emulator/execute/vector/lanes.h"
#include "emulator/numbers/elements.h"

namespace npusan::model {
namespace {

using Tile = std::array<u8, size_t{kTileRows} * kBlockBytes>;

// A dense tile of 16 rows becomes one of 16 columns.
template <class Element>
Tile transposed(const Tile& rows, u32 rowBytes) {
  const size_t width = rowBytes / sizeof(Element);
  Tile columns;
  for (size_t row = 0; row < kTileRows; ++row) {
    for (size_t column = 0; column < width; ++column) {
      std::memcpy(&columns[(column * kTileRows + row) * sizeof(Element)],
                  &rows[(row * width + column) * sizeof(Element)], sizeof(Element));
    }
  }
  return columns;
}

Address blockOf(const VectorOperand& operand, u64 repeat, u64 block) {
  return inUb(operand.offset + (repeat * operand.repeatStride + block * operand.blockStride) * kBlockBytes);
}

}  // namespace

void execute(Core& core, const Broadcast& in) {
  const u64 size = bytesOf(in.dst.type);
  for (u64 repeat = 0; repeat < in.repeats; ++repeat) {
    std::array<u8, kBlocksPerRepeat * sizeof(u32)> elements;
    core.read(inUb(in.src + repeat * kBlocksPerRepeat * size), elements.data(), kBlocksPerRepeat * size);
    for (u64 i = 0; i < kBlocksPerRepeat; ++i) {
      const u8* element = &elements[i * size];
      std::array<u32, kBlockBytes / sizeof(u32)> block;
      block.fill(size == sizeof(u16) ? loadElement<u16>(element) * 0x10001U : loadElement<u32>(element));
      core.store(blockOf(in.dst, repeat, i), block);
    }
  }
}

void execute(Core& core, const Gather& in) {
  const u64 size = in.laneBytes();
  const LaneOperand dst(core, in.dst);
  forEachRepeat(in.mask, in.repeats, in.lanes(), [&](const Repeat& repeat) {
    std::array<u8, kRepeatBytes> results;
    repeat.forEachLane([&](u32 lane, u32 place) {
      const u32 address =
          in.base + core.load<u32>(inUb(in.offsets + (repeat.index * in.lanes() + lane) * sizeof(u32)));
      core.read(inUb(address), &results[place * size], size);
    });
    const LaneRun all{0, lanesOf(in.dst.type)};
    dst.store(in.wholeBlocks ? Repeat{repeat.index, {&all, 1}, all.end} : repeat, results.data());
  });
}

void execute(Core& core, const Compact& in) {
  const u64 size = bytesOf(in.src.type);
  const u32 perBlock = kBlockBytes / size;
  u64 kept = 0;
  forEachFullRepeat(in.boundedElements(), in.lanes, [&](const Repeat& repeat) {
    const Address selectorRow = inUb(in.selectors + repeat.index * in.selectorStride * kBlockBytes);
    // A long repeat is worked on 8 blocks at a time.
    for (u32 first = 0; first < repeat.count; first += lanesOf(in.src.type)) {
      const u32 count = std::min(lanesOf(in.src.type), repeat.count - first);
      std::array<u8, kRepeatBytes> lanes;
      for (u32 lane = 0; lane < count; lane += perBlock) {
        core.read(blockOf(in.src, repeat.index, (first + lane) / perBlock), &lanes[lane * size],
                  std::min(perBlock, count - lane) * size);
      }
      std::array<u8, kMaxLanes / 8> selectors{};
      if (in.pattern == 0) core.read(selectorRow + first / 8, selectors.data(), ceilDiv(count, 8));
      u64 survivors = 0;
      for (u32 lane = 0; lane < count; ++lane) {
        const bool keeps =
            in.pattern == 0 ? bit(selectors[lane / 8], lane % 8) : lane % in.period() == in.phase();
        if (keeps) std::memmove(&lanes[survivors++ * size], &lanes[lane * size], size);
      }
      core.write(inUb(in.dst + kept * size), lanes.data(), survivors * size);
      kept += survivors;
    }
  });
  core.state.registers[Register::ReservedCount] = kept;
}

void execute(Core& core, const Transpose& in) {
  core.store(inUb(in.dst), transposed<u16>(core.load<Tile>(inUb(in.src)), kBlockBytes));
}

void execute(Core& core, const SetBlockList& in) {
  for (u32 i = 0; i < kBlocksPerList; ++i) core.state.listedBlock(in.reg, i) = in.addresses[i];
}

void execute(Core& core, const LoadBlockList& in) {
  const auto numbers =
      core.load<std::array<u16, kBlocksPerList>>(inUb(in.src + (in.highHalf ? LoadBlockList::kBytes : 0)));
  for (u32 i = 0; i < kBlocksPerList; ++i) core.state.listedBlock(in.reg, i) = numbers[i] * kBlockBytes;
}

void execute(Core& core, const TransposeBlocks& in) {
  const u64 rowBytes = in.rowBytes();
  const u32 size = bytesOf(in.type);
  const auto transpose = size == sizeof(u8)    ? transposed<u8>
                         : size == sizeof(u16) ? transposed<u16>
                                               : transposed<u32>;
  for (u64 repeat = in.firstRepeat(); repeat < in.firstRepeat() + in.repeats; ++repeat) {
    const auto rowOf = [&](const BlockList& list, u32 row) {
      return inUb(core.state.listedBlock(list.reg, row) + repeat * list.repeatStride * kBlockBytes +
                  (list.highHalf ? rowBytes : 0));
    };
    Tile rows;
    for (u32 row = 0; row < kTileRows; ++row) core.read(rowOf(in.src, row), &rows[row * rowBytes], rowBytes);
    const Tile columns = transpose(rows, rowBytes);
    for (u32 row = 0; row < kTileRows; ++row)
      core.write(rowOf(in.dst, row), &columns[row * rowBytes], rowBytes);
  }
}

void execute(Core& core, const TransposeMatrix& in) {
  const u64 size = bytesOf(in.type);
  const u64 bytes = size * in.rows * in.columns;
  if (bytes > largestBufferSize(Space::UB)) return;
  std::vector<u8> source(bytes);
  std::vector<u8> result(bytes);
  core.read(inUb(in.src), source.data(), bytes);
  for (u64 i = 0; i * size < bytes; ++i)
    std::memcpy(&result[(i % in.columns * in.rows + i / in.columns) * size], &source[i * size], size);
  core.write(inUb(in.dst), result.data(), bytes);
}

}  // namespace npusan::model

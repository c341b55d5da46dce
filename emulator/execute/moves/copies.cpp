// Copies that keep the order of their bytes.
#include <utility>

#include "emulator/execute/moves.h"
#include "emulator/execute/moves/numbers.h"
#include "emulator/execute/moves/sweep.h"

namespace npusan::model {
namespace {

using Bytes = std::vector<u8>;

// Legal lengths have at most 21 bits, and no on-chip buffer is larger.
constexpr u64 kMaxBurstBytes = u64{1} << 21U;

void copyBlocks(Core& core, Address dst, Address src, u64 bursts, u64 blocks, u64 dstPitch, u64 srcPitch,
                ChannelPadding padding, AtomicMode atomic = {}) {
  const u64 data = padding.dataBytes();
  u8 block[kBlockBytes];
  if (padding.grows()) {
    repeatPattern(block, kBlockBytes, padding.pattern);
    sweep(core, dst, blocks * kBlockBytes, {{bursts, dstPitch}}, [&](Address to, u64 burst) {
      core.read(src + burst * data, block, data);
      core.write(to, block, kBlockBytes);
    });
  } else if (padding.shrinks()) {
    sweep(core, dst, data, {{bursts, blocks * data}, {blocks, data}}, [&](Address to, u64 burst, u64 i) {
      core.read(src + burst * srcPitch + i * kBlockBytes, block, kBlockBytes);
      core.write(to, block, data);
    });
  } else {
    copyBursts(core, dst, src, blocks * kBlockBytes, {bursts, dstPitch, srcPitch}, atomic);
  }
}

// Fills what lies either side of `size` bytes at `data`.
void surround(Core& core, Address data, u64 size, u64 before, u64 after, Address first, Type type,
              BurstPadding padding) {
  if (before + after == 0) return;
  const u64 element = bytesOf(type);
  u32 pattern = padding.pattern;
  if (!padding.constant) {
    u8 bytes[sizeof pattern] = {};
    core.read(first, bytes, std::min(element, size));
    for (u64 i = element; i < sizeof pattern; ++i) bytes[i] = bytes[i - element];
    pattern = loadElement<u32>(bytes);
  }
  u8 filler[256 * sizeof pattern + kBlockBytes];
  repeatPattern(filler, std::max(before, after), pattern);
  core.write(data + -before, filler, before);
  core.write(data + size, filler, after);
}

u64 paddedBytes(u64 length, Type type, BurstPadding padding) {
  return roundUp(length + u64{bytesOf(type)} * (padding.left + padding.right), kBlockBytes);
}

void copyPadded(Core& core, Address dst, Address src, u64 length, Type type, BurstPadding padding) {
  const u64 before = u64{padding.left} * bytesOf(type);
  core.copy(dst + before, src, length);
  surround(core, dst + before, length, before, paddedBytes(length, type, padding) - before - length, src,
           type, padding);
}

template <class T>
T updated(ScalarAtomicOp op, T old, T value, T expected) {
  using enum ScalarAtomicOp;
  if constexpr (std::is_integral_v<T>) {
    const auto [a, b] = std::pair<u64, u64>(old, value);
    if (op == Add || op == Sub) return static_cast<T>(op == Add ? a + b : a - b);
    if (op == Increment) return old >= value ? 0 : old + 1;
    if (op == Decrement) return old == 0 || old > value ? value : old - 1;
    if (op == And || op == Or || op == Xor)
      return static_cast<T>(op == And ? a & b : op == Or ? a | b : a ^ b);
  }
  if (op == Add || op == Sub) return op == Add ? old + value : old - value;
  if (op == Max || op == Min) return op == Max ? std::max(old, value) : std::min(old, value);
  return op == Exchange || old == expected ? value : old;
}

}  // namespace

void execute(Core& core, const BurstCopy& copy) {
  const u64 bytes = copy.byteMode ? copy.length : u64{copy.length} * kBlockBytes;
  const u64 fetched = roundUp(bytes, kBlockBytes);
  const u64 srcPitch = fetched + u64{copy.srcGap} * kBlockBytes;
  const u64 dstPitch = (copy.padding.grows() ? kBlockBytes : bytes) + u64{copy.dstGap} * kBlockBytes;
  if (!copy.byteMode && copy.dstOwner == Owner::Self) {
    copyBlocks(core, copy.dst, copy.src, copy.bursts, copy.length, dstPitch, srcPitch, copy.padding,
               copy.atomic);
  } else if (Core* target = ownerOf(core, copy.dstOwner)) {
    Bytes buffer(fetched);
    sweep(*target, copy.dst, bytes, {{copy.bursts, dstPitch}}, [&](Address to, u64 burst) {
      core.read(copy.src + burst * srcPitch, buffer.data(), fetched);
      target->write(to, buffer.data(), bytes, copy.atomic);
    });
  }
}

void execute(Core& core, const BurstCopyV2& copy) {
  copyBlocks(core, copy.dst, copy.src, copy.bursts, copy.length, u64{copy.dstPitch} * kBlockBytes,
             copy.srcPitch * kBlockBytes, copy.padding);
}

void execute(Core& core, const MovAlign& copy) {
  const u64 length = std::min<u64>(copy.length, kMaxBurstBytes);
  const u64 inUb = paddedBytes(length, copy.type, copy.padding);
  if (copy.dst.space == Space::GM) {
    const u64 srcPitch = inUb + u64{copy.srcGap} * kBlockBytes;
    return copyBursts(core, copy.dst, copy.src, length, {copy.bursts, length + copy.dstGap, srcPitch},
                      copy.atomic);
  }
  const u64 dstPitch = inUb + u64{copy.dstGap} * kBlockBytes;
  if (inUb == length)
    return copyBursts(core, copy.dst, copy.src, length, {copy.bursts, dstPitch, length + copy.srcGap});
  sweep(core, copy.dst, length, {{copy.bursts, dstPitch}}, [&](Address to, u64 burst) {
    copyPadded(core, to, copy.src + burst * (length + copy.srcGap), length, copy.type, copy.padding);
  });
}

void execute(Core& core, const MovAlignV2& copy) {
  const bool out = copy.dst.space == Space::GM;
  const u64 length = std::min<u64>(copy.length, kMaxBurstBytes);
  const auto stepOf = [out](CopyLoop loop) { return Step{loop.count, out ? loop.gmPitch : loop.chipPitch}; };
  const auto srcPitchOf = [out](CopyLoop loop) -> u64 { return out ? loop.chipPitch : loop.gmPitch; };
  sweep(core, copy.dst, length, {stepOf(copy.outer), stepOf(copy.inner), stepOf(copy.bursts)},
        [&](Address to, u64 outer, u64 inner, u64 burst) {
          const Address from = copy.src + outer * srcPitchOf(copy.outer) + inner * srcPitchOf(copy.inner) +
                               burst * srcPitchOf(copy.bursts);
          if (!out && !copy.compact()) return copyPadded(core, to, from, length, copy.type, copy.padding);
          core.copy(to, from, length, copy.atomic);
          if (out || burst + 1 < copy.bursts.count) return;
          const u64 total = copy.bursts.count * length;
          surround(core, to, length, 0, roundUp(total, kBlockBytes) - total, from, copy.type, copy.padding);
        });
}

void execute(Core& core, const NdDma& copy) {
  const u64 size = bytesOf(copy.type);
  const auto stepOf = [&](u32 i) {
    return Step{copy.dimensions[i].paddedSize(), copy.dimensions[i].ubPitch * size};
  };
  sweep(core, copy.dst, size, {stepOf(4), stepOf(3), stepOf(2), stepOf(1), stepOf(0)},
        [&](Address to, auto... indices) {
          u64 element = 0;
          bool padding = false;
          u32 i = NdDma::kRank;
          for (const u64 index : {indices...}) {
            const NdDimension& dimension = copy.dimensions[--i];
            const u64 nearest =
                std::clamp<u64>(index, dimension.leftPad, dimension.leftPad + dimension.size - 1);
            padding = padding || nearest != index;
            element += (nearest - dimension.leftPad) * dimension.gmPitch;
          }
          if (padding && copy.constantPad) return core.write(to, &copy.pattern, size);
          core.copy(to, copy.src + element * size, size);
        });
}

void execute(Core& core, const BiasTable& copy) {
  const u64 unit = infoOf(core.state.chip).biasTableUnit;
  const u64 read = unit * copy.length;
  const u64 entries = read / bytesOf(copy.type);
  Bytes source(read);
  std::vector<float> widened(copy.widens() ? entries : 0);
  const u64 written = entries * sizeof(float);
  sweep(core, copy.dst, written, {{copy.bursts, written + unit * copy.dstGap}}, [&](Address to, u64 burst) {
    const Address from = copy.src + burst * (read + u64{copy.srcGap} * kBlockBytes);
    if (!copy.widens()) return core.copy(to, from, read);
    core.read(from, source.data(), read);
    unpack(copy.type, source.data(), widened);
    core.write(to, widened.data(), written);
  });
}

void execute(Core& core, const FixpipeBuffer& copy) {
  const u64 unit = infoOf(core.state.chip).fixpipeBufferUnit;
  copyBursts(core, copy.dst, copy.src, unit * copy.length,
             {copy.bursts, unit * copy.dstPitch, u64{copy.srcPitch} * kBlockBytes});
}

// Storing the same value is no news to the other cores, so one that spins on a lock is seen to wait.
u64 execute(Core& core, const ScalarAtomic& atomic) {
  return withElementType(atomic.type, [&]<class T>(T /*type*/) {
    const auto valueOf = [](const u64& word) { return loadElement<T>(reinterpret_cast<const u8*>(&word)); };
    u64 old = 0;
    core.read(atomic.address, &old, sizeof(T));
    const bool compared = std::exchange(core.comparesWrites, true);
    core.store(atomic.address,
               updated(atomic.op, valueOf(old), valueOf(atomic.value), valueOf(atomic.expected)));
    core.comparesWrites = compared;
    return old;
  });
}

}  // namespace npusan::model

// Random legal operands for every family of data movement, passed to each form of its intrinsics.
#pragma once

#include <map>
#include <random>

#include "plugin/decode/moves.h"
#include "recorder/dump/any_record.h"

namespace npusan::test::moves {

// One instruction: its operands, its special registers, and what each form decodes to.
struct Trial {
  u64 between(u64 low, u64 high) const { return low + (*random)() % (high - low + 1); }
  u64 upTo(u64 high) const { return between(0, high); }
  u64 oneOf(std::initializer_list<u64> values) const { return values.begin()[upTo(values.size() - 1)]; }
  void set(Register name, u64 value) const { state->registers[name] = value; }
  u64 size() const { return bytesOf(variant.types[0]); }
  bool on(Chip chip) const { return state->chip == chip; }

  template <auto Decoder, class... Words>
  void form(Words... words) {
    const auto decoded = decodeWords(Decoder, Context{variant, *state}, static_cast<u64>(words)...);
    u8 bytes[kMaxRecordBytes];
    encodings.emplace_back(bytes, bytes + encodeRecord(bytes, {}, decoded));
    record = decoded;
  }

  std::mt19937_64* random;
  CoreState* state;
  Variant variant;
  u64 dst;
  u64 src;
  Record record;
  std::vector<std::vector<u8>> encodings;
  // Padding counts as defined, even where its value depends on the source.
  bool padsWithData = false;
};

// Values, each with the position of its lowest bit.
inline u64 pack(std::initializer_list<std::pair<u64, unsigned>> fields) {
  u64 word = 0;
  for (const auto& [value, low] : fields) word |= value << low;
  return word;
}

struct Burst {
  explicit Burst(Trial& t) : n(t.upTo(3)), length(t.between(1, 2)), srcGap(t.upTo(2)), dstGap(t.upTo(1)) {}
  u64 packed() const { return pack({{n, 4}, {length, 16}, {srcGap, 32}, {dstGap, 48}}); }
  u64 n, length, srcGap, dstGap;
};

template <class Family>
void plainBurst(Trial& t) {
  const Burst b(t);
  t.form<&decode::burst<Family>>(t.dst, t.src, 0, b.n, b.length, b.srcGap, b.dstGap);
  if (std::is_same_v<Family, UbToUb> && t.on(Chip::Ascend950))
    return t.form<&decode::wideBurstPacked>(t.dst, t.src, withBits(b.packed(), 15, 0, b.n));
  t.form<&decode::burstPacked<Family>>(t.dst, t.src, b.packed());
}

inline void burstCopy(Trial& t) {
  Burst b(t);
  if (t.variant.spaces[0] == Space::L1 && t.variant.spaces[1] == Space::GM) {
    const u64 pad = t.upTo(8);
    if (1 <= pad && pad <= 5) b.length = 1;
    t.form<&decode::paddedBurst>(t.dst, t.src, 0, b.n, b.length, b.srcGap, b.dstGap, pad);
    t.form<&decode::paddedBurstPacked>(t.dst, t.src, b.packed(), pad);
  } else if (t.variant.spaces[0] == Space::GM && t.upTo(1) == 1) {
    b.length = t.upTo(70);
    t.form<&decode::byteBurst>(t.dst, t.src, 0, b.n, b.length, b.srcGap, b.dstGap, 1);
    t.form<&decode::byteBurstPacked>(t.dst, t.src, b.packed(), 1);
  } else {
    plainBurst<BurstCopy>(t);
  }
}

inline void l1ToUb(Trial& t) {
  const Burst b(t);
  const u64 second = t.upTo(1);
  t.form<&decode::l1ToUb>(t.dst, t.src, second, b.n, b.length, b.srcGap, b.dstGap);
  t.form<&decode::l1ToUbPacked>(t.dst, t.src, b.packed() | second);
}

inline void burstCopyV2(Trial& t) {
  const u64 pad = t.upTo(8), n = t.upTo(4), length = 1 <= pad && pad <= 5 ? 1 : t.upTo(3);
  const u64 srcPitch = t.upTo(5), dstPitch = length + t.upTo(2);
  t.form<&decode::burstV2>(t.dst, t.src, 0, n, length, pad, 0, srcPitch, dstPitch);
  t.form<&decode::burstV2Packed>(t.dst, t.src, pack({{n, 4}, {length, 25}, {pad, 56}}),
                                 pack({{srcPitch, 0}, {dstPitch, 40}}));
}

inline void movAlign(Trial& t) {
  const u64 n = t.upTo(4), length = t.size() * t.upTo(40), left = t.upTo(32 / t.size()), right = t.upTo(2);
  const u64 srcGap = t.upTo(9), dstGap = t.upTo(9);
  t.padsWithData = left + right == 0;
  t.form<&decode::movAlign>(t.dst, t.src, 0, n, length, left, right, srcGap, dstGap);
  t.form<&decode::movAlignPacked>(t.dst, t.src, pack({{n, 4}, {length, 16}, {left, 48}, {right, 54}}),
                                  pack({{srcGap, 0}, {dstGap, 32}}));
}

inline void movAlignV2(Trial& t) {
  const bool pads = t.upTo(1) == 1;
  const auto counts = static_cast<Register>(t.variant.op);
  t.set(counts, pack({{pads ? 1 : t.between(1, 3), 0}, {pads ? 1 : t.between(1, 2), 21}}));
  t.set(decode::registerAfter(counts, 1), pack({{t.upTo(3000), 0}, {32 * t.upTo(60), 40}}));
  t.set(decode::registerAfter(counts, 2), pack({{t.upTo(9000), 0}, {32 * t.upTo(200), 40}}));
  const u64 n = t.upTo(4), length = t.size() * t.upTo(30), left = pads ? t.upTo(8) : 0,
            right = pads ? t.upTo(8) : 0;
  const u64 gmPitch = t.upTo(300), chipPitch = t.upTo(1) == 1 ? length : 32 * t.between(6, 8);
  const u64 c0 = pack({{n, 4}, {length, 25}, {left, 46}, {right, 52}}),
            c1 = pack({{gmPitch, 0}, {chipPitch, 40}});
  if (t.variant.spaces[0] == Space::GM) {
    t.form<&decode::movAlignOut>(t.dst, t.src, 0, n, length, 0, gmPitch, chipPitch);
    t.form<&decode::movAlignOutPacked>(t.dst, t.src, c0, c1);
  } else {
    t.form<&decode::movAlignIn>(t.dst, t.src, 0, n, length, left, right, true, 0, gmPitch, chipPitch);
    t.form<&decode::movAlignInPacked>(t.dst, t.src, c0, c1);
  }
}

inline void ndDma(Trial& t) {
  u64 z[NdDma::kRank];
  u64 pads[NdDma::kRank];
  u64 pitch = t.between(1, 2);
  for (unsigned i = 0; i < NdDma::kRank; ++i) {
    z[i] = t.between(1, 2);
    pads[i] = pack({{t.upTo(1), 0}, {t.upTo(1), 8}});
    t.set(decode::registerAfter(Register::NdDmaStride0, i), pack({{pitch, 0}, {t.upTo(500), 20}}));
    pitch = pitch * (z[i] + pads[i] % 256 + pads[i] / 256) + t.upTo(1);
  }
  t.set(Register::NdDmaPadCount, pack({{pads[1], 0}, {pads[2], 16}, {pads[3], 32}, {pads[4], 48}}));
  t.form<&decode::ndDma>(t.dst, t.src, 0, z[0], z[1], z[2], z[3], z[4], pads[0] % 256, pads[0] / 256, true,
                         0);
  t.form<&decode::ndDmaPacked>(t.dst, t.src, pack({{z[0], 4}, {z[1], 24}, {z[2], 44}}),
                               pack({{z[3], 0}, {z[4], 20}, {pads[0], 40}}));
}

template <class Family>
void biasTable(Trial& t) {
  Burst b(t);
  const u64 convert = t.size() == 4 ? 0 : t.upTo(1);
  if (t.on(Chip::Ascend950)) b.length *= 2, b.dstGap *= 2;
  t.form<&decode::biasTable<Family>>(t.dst, t.src, convert, b.n, b.length, b.srcGap, b.dstGap);
  t.form<&decode::biasTablePacked<Family>>(t.dst, t.src, b.packed() | convert << 3U);
}

inline void fixpipeBuffer(Trial& t) {
  Burst b(t);
  b.length = 2;
  b.dstGap = t.oneOf({2, 4});
  const u64 dst = pack({{t.dst, 0}, {t.upTo(1), 16}});
  t.form<&decode::fixpipeBuffer>(dst, t.src, b.n, b.length, b.srcGap, b.dstGap);
  t.form<&decode::fixpipeBufferPacked>(dst, t.src, b.packed());
}

inline void nd2nz(Trial& t) {
  const u64 nd = t.upTo(2), rows = t.upTo(20), columns = t.upTo(70), sm = t.upTo(3000), sd = t.upTo(90);
  const u64 dc = t.upTo(50), dn = t.upTo(2), dm = 32 * t.upTo(100);
  t.form<&decode::nd2nz>(t.dst, t.src, 0, nd, rows, columns, sm, sd, dc, dn, dm);
  t.form<&decode::nd2nzPacked>(t.dst, t.src, pack({{nd, 4}, {rows, 16}, {columns, 32}, {sm, 48}}),
                               pack({{sd, 0}, {dc, 16}, {dn, 32}, {dm, 48}}));
}

template <class Family>
void nd2nzV2(Trial& t) {
  const u64 small = t.upTo(1), rows = t.upTo(20), columns = t.upTo(small == 1 ? 4 : 70);
  const u64 linePitch = t.size() * t.upTo(90), matrixPitch = t.upTo(9000);
  t.set(Register::Mte2NzPara,
        pack({{t.between(1, 3), 0}, {t.upTo(2), 16}, {t.upTo(50), 32}, {t.upTo(400), 48}}));
  t.form<&decode::nd2nzV2<Family>>(t.dst, t.src, 0, linePitch, 0, rows, columns, matrixPitch, small);
  t.form<&decode::nd2nzV2Packed<Family>>(t.dst, t.src, pack({{linePitch, 4}, {rows, 48}}),
                                         pack({{columns, 0}, {matrixPitch, 21}, {small, 61}}));
}

struct Repeats {
  explicit Repeats(Trial& t)
      : first(t.between(6, 9)), n(t.upTo(4)), srcPitch(t.upTo(2)), dstGap(t.upTo(2)), descending(t.upTo(1)) {}
  u64 packed() const { return pack({{first, 0}, {n, 16}, {srcPitch, 24}, {dstGap, 44}}); }
  u64 first, n, srcPitch, dstGap, descending;
};

inline void load2d(Trial& t) {
  const Repeats r(t);
  const u64 transpose = t.variant.spaces[1] == Space::L1 && bitsOf(t.variant.types[0]) == 16 ? t.upTo(1) : 0;
  const bool dense = r.dstGap == 0, rising = r.descending == 0;
  t.form<&decode::load2d>(t.dst, t.src, r.first, r.n, r.srcPitch, r.dstGap, 0, transpose, r.descending);
  t.form<&decode::load2dWaiting>(t.dst, t.src, r.first, r.n, r.srcPitch, r.dstGap, 0, 0, transpose,
                                 r.descending);
  t.form<&decode::load2dPacked>(t.dst, t.src, r.packed(), transpose, r.descending);
  if (rising) t.form<&decode::load2dPackedRising>(t.dst, t.src, r.packed(), transpose);
  if (rising && dense) t.form<&decode::load2dDense>(t.dst, t.src, r.first, r.n, r.srcPitch, 0, transpose);
  if (transpose == 1) return;
  t.form<&decode::gmLoad2d>(t.dst, t.src, r.first, r.n, r.srcPitch, r.dstGap, 0, r.descending);
  t.form<&decode::gmLoad2dWaiting>(t.dst, t.src, r.first, r.n, r.srcPitch, r.dstGap, 0, 0, r.descending);
  t.form<&decode::gmLoad2dPacked>(t.dst, t.src, r.packed(), r.descending);
  if (rising) t.form<&decode::gmLoad2dPackedRising>(t.dst, t.src, r.packed());
  if (dense) t.form<&decode::gmLoad2dDense>(t.dst, t.src, r.first, r.n, r.srcPitch, 0, r.descending);
  if (rising && dense) t.form<&decode::gmLoad2dDenseRising>(t.dst, t.src, r.first, r.n, r.srcPitch, 0);
}

inline void load2dTranspose(Trial& t) {
  const Repeats r(t);
  const u64 dstInner = r.n * (r.dstGap + 1) + t.upTo(1), srcInner = t.upTo(3),
            c0 = r.packed() | r.descending << 63U;
  if (t.on(Chip::Ascend950)) {
    t.form<&decode::transposeFractals>(t.dst, t.src, r.first, r.n, r.srcPitch, r.dstGap, r.descending,
                                       dstInner, srcInner);
    t.form<&decode::transposeFractalsPacked>(t.dst, t.src, c0, pack({{dstInner, 0}, {srcInner, 16}}));
  } else {
    t.form<&decode::transposeSquares>(t.dst, t.src, r.first, r.n, r.srcPitch, r.dstGap, r.descending,
                                      dstInner);
    t.form<&decode::transposeSquaresPacked>(t.dst, t.src, c0, dstInner);
  }
}

inline void load2dSparse(Trial& t) {
  const Repeats r(t);
  const u64 both = pack({{t.src, 0}, {32 * t.upTo(9), 32}});
  t.form<&decode::loadSparse>(t.dst, both, r.first, r.n);
  t.form<&decode::loadSparsePacked>(t.dst, both, pack({{r.first, 0}, {r.n, 16}}));
}

inline void load2dV2(Trial& t) {
  const bool fromL1 = t.variant.spaces[1] == Space::L1, scales = t.variant.spaces[0] >= Space::L0A_MX;
  const u64 transpose = fromL1 && !scales ? t.upTo(1) : 0;
  const u64 m0 = t.upTo(3), k0 = t.upTo(3), ms = t.upTo(2) << 2 * transpose, ks = t.upTo(2) << transpose;
  const u64 sp = t.upTo(16) - (scales ? 0 : 8), dp = t.upTo(5);
  const u64 c0 = pack({{m0, 0}, {k0, 16}, {ms, 32}, {ks, 40}}), c1 = pack({{sp % 65536, 0}, {dp, 16}});
  t.set(Register::Mte2SrcPara, sp);
  if (scales) {
    t.form<&decode::loadScales>(t.dst, t.src, m0, k0, ms, ks, sp, dp);
    t.form<&decode::loadScalesPacked>(t.dst, t.src, c0, c1);
  } else if (fromL1) {
    t.form<&decode::l1Load2dV2>(t.dst, t.src, m0, k0, ms, ks, sp, dp, transpose);
    t.form<&decode::l1Load2dV2Packed>(t.dst, t.src, c0, c1, transpose);
  } else {
    t.form<&decode::gmLoad2dV2>(t.dst, t.src, m0, k0, dp, ms, ks, 0, 0, 0);
    t.form<&decode::gmLoad2dV2Packed>(t.dst, t.src, pack({{m0, 0}, {k0, 32}}),
                                      pack({{dp, 0}, {ms, 12}, {ks, 24}}));
  }
}

struct Filter {
  explicit Filter(Trial& t)
      : sw(t.between(1, 2)),
        sh(t.between(1, 2)),
        fw(t.between(1, 3)),
        fh(t.between(1, 3)),
        dw(t.between(1, 2)),
        dh(t.between(1, 2)) {
    for (const Register map : {Register::Fmatrix, Register::FmatrixB}) {
      t.set(map, pack({{t.between(5, 12), 0},
                       {t.between(5, 9), 16},
                       {t.upTo(2), 32},
                       {t.upTo(2), 40},
                       {t.upTo(2), 48},
                       {t.upTo(2), 56}}));
    }
  }
  u64 sw, sh, fw, fh, dw, dh;
};

template <class Family>
void load3d(Trial& t) {
  const Filter f(t);
  const bool is310P = t.on(Chip::Ascend310P);
  const u64 c0 = elementsPerBlock(t.variant.types[0]), channels = c0 * t.upTo(3) + t.oneOf({0, 0, c0 / 2});
  const u64 columns = c0 * t.upTo(3), rows = c0 == 8 ? t.upTo(30) : 16 * t.upTo(2), k0 = c0 * t.upTo(5),
            m0 = t.upTo(20);
  const u64 transpose = t.upTo(1), useB = is310P ? 0 : t.upTo(1);
  for (const Register repeat : {Register::L3dRpt, Register::L3dRptB}) {
    if (!is310P)
      t.set(repeat,
            pack({{t.upTo(3), 0}, {t.upTo(3), 16}, {t.upTo(1), 24}, {t.upTo(6), 32}, {t.upTo(2), 48}}));
  }
  if (!t.on(Chip::Ascend950) && t.upTo(3) == 0) t.set(Register::L1Boundary, t.src + 32 * t.between(1, 60));
  t.form<&decode::load3d<Family>>(t.dst, t.src, columns, rows, k0, m0, f.sw, f.sh, f.fw, f.fh, f.dw, f.dh, 0,
                                  0, transpose, useB, channels);
  t.form<&decode::load3dPacked<Family>>(t.dst, t.src, pack({{columns, 0}, {rows, 16}, {k0, 32}, {m0, 48}}),
                                        pack({{f.sw, 0},
                                              {f.sh, 6},
                                              {f.fw, 12},
                                              {f.fh, 20},
                                              {f.dw, 28},
                                              {f.dh, 36},
                                              {transpose, 46},
                                              {useB, 47},
                                              {channels, 48}}));
  if (is310P) {
    t.form<&decode::load3dShort>(t.dst, t.src, columns, rows, k0, m0, f.sw, f.sh, f.fw, f.fh, f.dw, f.dh,
                                 transpose, channels);
  }
}

inline void load3dV1(Trial& t) {
  const Filter f(t);
  t.form<&decode::load3dV1>(t.dst, t.src, t.upTo(f.fw - 1), 0, 0, 0, 1, f.sw, f.sh, f.fw, f.fh, f.dw, f.dh, 2,
                            f.fw % 2, f.fh + 1, 0);
}

template <class Family>
void set2d(Trial& t) {
  const u64 c = pack({{t.upTo(4), 0}, {t.upTo(3), 16}, {t.upTo(3), 32}});
  t.set(Register::FillPattern, 0x07070707);
  t.form<&decode::set2d<Family>>(t.dst, c, 0x07070707);
  t.form<&decode::set2dFromRegister<Family>>(t.dst, c);
}

inline void mad(Trial& t) {
  const auto extent = [&t] { return t.upTo(1) == 1 ? 16 * t.between(1, 3) : t.upTo(50); };
  const u64 m = t.upTo(5) == 0 ? 1 : extent(), k = 2 * extent(), n = extent(), b = 512 * t.upTo(3);
  const u64 flag = t.oneOf({0, 2, 3}), option = t.upTo(1), biased = t.upTo(1), fresh = t.upTo(1);
  const u64 bias = 64 * biased * t.upTo(3), c = pack({{t.dst, 0}, {bias, 32}});
  t.padsWithData = m % 16 != 0 || n % 16 != 0;
  t.form<&decode::mad>(c, t.src, b, m, k, n, flag, option, biased, fresh);
  t.form<&decode::madWithBias>(t.dst, t.src, b, bias, m, k, n, flag, option, biased, fresh);
  t.form<&decode::madWithOffsets>(c, t.src, b, m, k, n, 0, 0, flag, option, 0, biased, fresh);
  t.form<&decode::madPacked>(c, t.src, b,
                             pack({{m, 0},
                                   {k, 12},
                                   {n, 24},
                                   {flag, 55},
                                   {option, t.on(Chip::Ascend950) ? 61 : 58},
                                   {biased, 62},
                                   {fresh, 63}}));
  if (option == 0) t.form<&decode::madWithoutOption>(c, t.src, b, m, k, n, flag, biased, fresh);
  if (option + flag + biased == 0) t.form<&decode::madShort>(c, t.src, b, m, k, n, fresh);
}

template <class Family>
void fixpipe(Trial& t) {
  constexpr bool kIs950 = !std::is_same_v<Family, Fixpipe>, kToUb = std::is_same_v<Family, FixpipeV2Ub>;
  const u64 quant = kIs950 ? t.oneOf({0, 0, 1, 2, 5, 8, 11, 12, 14, 16, 22, 24, 25, 31, 34, 35})
                           : t.oneOf({0, 0, 1, 8, 9, 10, 11, 12, 13, 16, 21, 22, 23, 24, 25, 26});
  const Type result = decode::quantMode(t.state->chip, quant, t.variant.types[1]).to;
  const u64 layout = t.upTo(kIs950 ? 2 : 1), nd = layout == 1 ? 1 : 0, dn = layout == 2 ? 1 : 0;
  const u64 dual = kToUb && dn == 0 ? t.upTo(2) : 0, second = kToUb ? t.upTo(1) : 0, relu = t.upTo(3);
  const u64 split = (kIs950 || t.variant.spaces[0] == Space::GM) && result == Type::F32 ? t.upTo(1) : 0;
  const u64 lineUnit = kToUb ? elementsPerBlock(result) : result == Type::S4 ? 2 : 1;
  const u64 groupUnit = split == 1 ? 8 : result == Type::S4 && !kIs950 ? 64 : 16;
  const auto multipleOf = [&t](u64 unit) { return unit * t.between(1, std::max<u64>(1, 50 / unit)); };
  const u64 columns = dual == 2 ? 2 * multipleOf(std::max<u64>(16, lineUnit))
                                : multipleOf(nd == 1   ? lineUnit
                                             : dn == 1 ? 1
                                                       : groupUnit);
  const u64 rows = multipleOf(dn == 1 ? lineUnit : dual == 1 ? 2 : 1), ss = t.upTo(64), ds = 2 * t.upTo(100);
  t.set(Register::NdPara, pack({{t.upTo(2), 0}, {t.upTo(9), 16}, {2 * t.upTo(3000), 32}}));
  t.set(Register::Loop3Para, pack({{t.upTo(2), 0}, {t.upTo(200), 16}, {2 * t.upTo(3000), 32}}));
  t.set(Register::ChannelPara, t.between(1, 3) << 48U);
  t.set(Register::Fpc, pack({{t.upTo(3), 0}, {t.upTo(3), 8}}));
  t.set(Register::QuantPre, 0x4000'3F800000);
  const u64 c0 = pack({{columns, 4}, {rows, 16}, {ds, 32}});
  const u64 c1 = pack({{ss, 0},
                       {dual, 16},
                       {second, 18},
                       {quant / 32, 29},
                       {quant % 32, 34},
                       {relu, 39},
                       {split, 42},
                       {nd, 43},
                       {dn, 62}});
  if constexpr (kToUb) {
    t.form<&decode::fixpipeToUb>(t.dst, t.src, 0, columns, rows, ds, ss, dual, second, 0, 0, quant, relu,
                                 split, nd, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, dn);
    t.form<&decode::fixpipeToUbPacked>(t.dst, t.src, c0, c1);
  } else if constexpr (kIs950) {
    t.form<&decode::fixpipeV2<Family>>(t.dst, t.src, 0, columns, rows, ds, ss, 0, 0, 0, quant, relu, split,
                                       nd, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, dn);
    t.form<&decode::fixpipeV2Packed<Family>>(t.dst, t.src, c0, c1);
  } else {
    t.form<&decode::fixpipe>(t.dst, t.src, 0, columns, rows, ds, ss, 0, quant, relu, split, nd);
    t.form<&decode::fixpipePacked>(t.dst, t.src, c0, c1);
  }
}

template <class Family>
void convRelu(Trial& t) {
  Burst b(t);
  if (t.variant.op == indexOf(BurstShape::Depthwise)) b.n = 1;
  const Type from = t.variant.types[1];
  const u64 mode = from == Type::F16                 ? t.oneOf({0, 4, 5, 6})
                   : from == Type::F32               ? t.oneOf({0, 1, 2, 5})
                   : std::is_same_v<Family, UbToL0c> ? 0
                                                     : t.oneOf({0, 3, 5, 7, 8, 9, 10, 11, 12, 13});
  const u64 store = t.upTo(2);
  t.set(Register::DeqScale, 0x1C00);
  t.form<&decode::convRelu<Family>>(t.dst, t.src, store, b.n, b.length, b.srcGap, b.dstGap, mode);
  t.form<&decode::convReluPacked<Family>>(t.dst, t.src, b.packed() | store, mode);
}

inline void l1ToL0c(Trial& t) {
  const Burst b(t);
  t.form<&decode::l1ToL0c>(t.dst, t.src, b.n, b.length, b.srcGap, b.dstGap);
  t.form<&decode::l1ToL0cPacked>(t.dst, t.src, b.packed());
}

inline void broadcast(Trial& t) {
  const Burst b(t);
  const u64 oneLine = t.upTo(1);
  t.form<&decode::lineBroadcast>(t.dst, t.src, b.n, b.length, b.srcGap, b.dstGap, oneLine);
  t.form<&decode::lineBroadcastPacked>(
      t.dst, t.src, pack({{b.n, 0}, {b.length, 8}, {b.srcGap, 16}, {b.dstGap, 24}, {oneLine, 63}}));
  if (oneLine == 0) t.form<&decode::lineBroadcastShort>(t.dst, t.src, b.n, b.length, b.srcGap, b.dstGap);
}

inline void scalarAtomic(Trial& t) {
  t.padsWithData = true;
  t.form<&decode::scalarAtomic>(t.dst, t.upTo(1000));
}

inline const std::map<std::string_view, void (*)(Trial&)> kOperandsOf = {
    {"burst_copy", burstCopy},
    {"ub_to_ub", plainBurst<UbToUb>},
    {"l1_to_ub", l1ToUb},
    {"ub_to_l1", plainBurst<UbToL1>},
    {"burst_copy_v2", burstCopyV2},
    {"mov_align", movAlign},
    {"mov_align_v2", movAlignV2},
    {"nd_dma", ndDma},
    {"bias_table", biasTable<BiasTable>},
    {"bias_table_v2", biasTable<BiasTableV2>},
    {"fixpipe_buffer", fixpipeBuffer},
    {"scalar_atomic", scalarAtomic},
    {"dc_preload", [](Trial& t) { t.form<&decode::preload>(t.src, t.upTo(1000)); }},
    {"nd2nz", nd2nz},
    {"nd2nz_v2", nd2nzV2<Nd2NzV2>},
    {"dn2nz_v2", nd2nzV2<Dn2NzV2>},
    {"load2d", load2d},
    {"load2d_transpose", load2dTranspose},
    {"l1_load2d_transpose", load2dTranspose},
    {"load2d_sparse", load2dSparse},
    {"load2d_v2", load2dV2},
    {"l1_load2d_v2", load2dV2},
    {"l1_load2d_mx", load2dV2},
    {"load3d", load3d<Load3d>},
    {"load3d_v2", load3d<Load3dV2>},
    {"load3d_v1", load3dV1},
    {"set2d", set2d<Set2d>},
    {"set2d_950", set2d<Set2d950>},
    {"set2d_310p", set2d<Set2d310P>},
    {"mad", mad},
    {"fixpipe", fixpipe<Fixpipe>},
    {"fixpipe_v2_gm", fixpipe<FixpipeV2Gm>},
    {"fixpipe_v2_l1", fixpipe<FixpipeV2L1>},
    {"fixpipe_v2_ub", fixpipe<FixpipeV2Ub>},
    {"conv_relu_copy", convRelu<ConvReluCopy>},
    {"ub_to_l0c", convRelu<UbToL0c>},
    {"l1_to_l0c", l1ToL0c},
    {"broadcast", broadcast},
};

}  // namespace npusan::test::moves

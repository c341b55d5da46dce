// The cube's multiply.
#include <tuple>

#include "host_analyzer/footprint/moves.h"
#include "host_analyzer/footprint/moves/strided.h"

namespace npusan {
namespace {

constexpr i64 fractalsFor(i64 rows) { return (rows + kFractalRows - 1) / kFractalRows; }

// A matrix in fractals of 16 lines. B is taken transposed, so that its rows too run along k.
struct Tiled {
  Address start;
  i64 rows;
  i64 rowBytes;
  i64 lineBytes;
  i64 rowPitch;  // from 16 rows to the next 16
  i64 groupPitch;

  i64 groups() const { return (rowBytes + lineBytes - 1) / lineBytes; }
  Address at(i64 row, i64 byte) const {
    return start + row / kFractalRows * rowPitch + row % kFractalRows * lineBytes +
           byte / lineBytes * groupPitch + byte % lineBytes;
  }

  void addFractals(const Footprint::Builder& operand) const {
    operand.add(0, kFractalRows * lineBytes, {{fractalsFor(rows), rowPitch}, {groups(), groupPitch}});
  }

  void addElements(const Footprint::Builder& operand) const {
    const Dim fullRows{rows / kFractalRows, rowPitch};
    const Dim fullGroups{rowBytes / lineBytes, groupPitch};
    const i64 lastRows = fullRows.count * rowPitch;
    const i64 lastGroup = fullGroups.count * groupPitch;
    operand.add(0, kFractalRows * lineBytes, {fullRows, fullGroups})
        .add(lastRows, rows % kFractalRows * lineBytes, {fullGroups})
        .add(lastGroup, rowBytes % lineBytes, {{kFractalRows, lineBytes}, fullRows})
        .add(lastRows + lastGroup, rowBytes % lineBytes, {{rows % kFractalRows, lineBytes}});
  }

  // The padding of edge fractals is fetched, but has no part in the result.
  void describeRead(Footprint& footprint) const {
    const auto alignment = static_cast<u32>(kFractalRows * lineBytes);
    const Footprint::Builder whole = footprint.reads(start, alignment);
    addFractals(whole);
    if (rows % kFractalRows == 0 && rowBytes % lineBytes == 0) return;
    whole->role = Role::Touched;
    const Footprint::Builder values = footprint.reads(start, alignment);
    values->role = Role::Values;
    addElements(values);
  }

  // The first of a row's pieces that has undefined bytes, or an empty one.
  std::pair<Address, i64> undefinedIn(i64 row, Flow& flow) const {
    for (i64 byte = 0; byte < rowBytes; byte += lineBytes) {
      const i64 size = std::min(lineBytes, rowBytes - byte);
      if (flow.undefined(at(row, byte), size)) return {at(row, byte), size};
    }
    return {};
  }
};

Tiled matrixA(const Mad& mad, Chip chip) {
  Tiled a{mad.a, mad.m, bytesIn(mad.k, mad.aType), kBlockBytes, kFractalBytes, kFractalBytes};
  if (mad.vectorA) {
    a.groupPitch = kBlockBytes;
  } else if (infoOf(chip).l0aIsColumnMajor) {
    a.groupPitch = fractals(fractalsFor(mad.m));
  } else {
    a.rowPitch = fractals(a.groups() + (mad.evenGroups ? a.groups() % 2 : 0));
  }
  return a;
}

Tiled matrixB(const Mad& mad) {
  const i64 depth = mad.kind == MadKind::Sparse ? (mad.k + 1) / 2 : mad.k;
  return {mad.b, mad.n, bytesIn(depth, mad.bType), kBlockBytes, kFractalBytes, fractals(fractalsFor(mad.n))};
}

Tiled matrixC(const Mad& mad) {
  const i64 line = bytesIn(kLineElements, mad.cType);
  return {mad.c,
          mad.m,
          bytesIn(mad.n, mad.cType),
          line,
          kFractalRows * line,
          kFractalRows * line * fractalsFor(mad.m)};
}

// A byte for every 32 elements, in lines of two, at a sixteenth of the input's address.
Tiled scalesOf(const Mad& mad, bool ofA) {
  const Address start =
      ofA ? Address{Space::L0A_MX, mad.a.offset / 16} : Address{Space::L0B_MX, mad.b.offset / 16};
  Tiled scales{start, ofA ? mad.m : mad.n, (mad.k + 31) / 32, 2, 0, ofA && mad.vectorA ? 2 : kBlockBytes};
  scales.rowPitch = scales.groups() * scales.groupPitch;
  return scales;
}

bool outOfRange(const Mad& mad) { return std::max({mad.m, mad.k, mad.n}) > Mad::kMaxExtent; }

}  // namespace

void describe(const Mad& mad, Footprint& footprint) {
  footprint.require(!outOfRange(mad), "m, k and n of at most 4095");
  footprint.require(mad.unitFlag != UnitFlag::Reserved, "a unit flag of 0, 2 or 3");
  if (mad.m == 0 || mad.k == 0 || mad.n == 0) return;
  const Tiled a = matrixA(mad, footprint.chip);
  const Tiled c = matrixC(mad);
  if (mad.vectorA) {
    footprint.reads(mad.a).add(0, a.rowBytes);
  } else {
    a.describeRead(footprint);
  }
  matrixB(mad).describeRead(footprint);
  if (mad.kind == MadKind::Scaled) {
    const Tiled scales = scalesOf(mad, true);
    if (mad.vectorA) {
      footprint.reads(scales.start).add(0, scales.rowPitch);
    } else {
      scales.describeRead(footprint);
    }
    scalesOf(mad, false).describeRead(footprint);
  }
  if (mad.addend == Addend::Bias) footprint.reads(mad.bias).add(0, i64{4} * mad.n);
  if (mad.addend == Addend::Result) c.describeRead(footprint);
  c.addFractals(footprint.writes(mad.c, static_cast<u32>(c.rowPitch)));
  footprint.cube = {mad.unitFlag, mad.addend == Addend::Result, (mad.m / 16) * (mad.n / 16) >= 10};
}

// An undefined element of A spoils a row of C, and one of B a column.
void trace(const Mad& mad, Flow& flow) {
  const Tiled c = matrixC(mad);
  const i64 size = bytesOf(mad.cType);
  const auto causeIn = [&](const Tiled& input, bool ofA, i64 row) {
    const std::pair<Address, i64> cause = input.undefinedIn(row, flow);
    return cause.second == 0 && mad.kind == MadKind::Scaled ? scalesOf(mad, ofA).undefinedIn(row, flow)
                                                            : cause;
  };
  std::vector<std::tuple<i64, Address, i64>> spoiltColumns;
  for (i64 column = 0; column < mad.n; ++column) {
    const auto [cause, bytes] = causeIn(matrixB(mad), false, column);
    const Address bias = mad.bias + 4 * column;
    if (bytes > 0) {
      spoiltColumns.emplace_back(column, cause, bytes);
    } else if (mad.addend == Addend::Bias && flow.undefined(bias, 4)) {
      spoiltColumns.emplace_back(column, bias, 4);
    }
  }
  const Tiled a = matrixA(mad, flow.chip);
  for (i64 row = 0; row < mad.m; ++row) {
    auto [cause, bytes] = causeIn(a, true, row);
    if (bytes == 0 && mad.n > 0 && spoiltColumns.size() == mad.n)
      std::tie(std::ignore, cause, bytes) = spoiltColumns.front();
    for (i64 byte = 0; byte < c.rowBytes; byte += c.lineBytes) {
      const Address line = c.at(row, byte);
      const i64 length = std::min(c.lineBytes, c.rowBytes - byte);
      if (bytes > 0) flow.mix(line, length, cause, bytes);
      if (mad.addend == Addend::Result) traceConverted(flow, line, size, line, size, length / size);
    }
    if (bytes > 0) continue;
    for (const auto& [column, source, length] : spoiltColumns)
      flow.mix(c.at(row, column * size), size, source, length);
  }
}

}  // namespace npusan

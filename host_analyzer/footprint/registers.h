// Footprints of register loads and stores, and how sets of cells pass through a CellMap.
#pragma once

#include "host_analyzer/footprint/footprint.h"
#include "recorder/records/vector_functions.h"

namespace npusan {

inline PlaceList placesOf(std::span<const u32> data) { return {data.data(), data.size()}; }

void describe(const RegisterLoad& load, Footprint& footprint);
void describe(const RegisterStore& store, Footprint& footprint);

// The cells of a flow's result that depend on any of `sources`.
Cells dependentsOf(const RegisterFlow& flow, std::span<const u32> data, Cells sources);
// The cells of its source that any of `results` depends on.
Cells sourcesOf(const RegisterFlow& flow, std::span<const u32> data, Cells results);

}  // namespace npusan

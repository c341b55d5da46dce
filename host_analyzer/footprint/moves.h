// Footprints of data movement and of the cube.
#pragma once

#include "host_analyzer/footprint/footprint.h"
#include "recorder/records/moves.h"

namespace npusan {

void describe(const BurstCopy& copy, Footprint& footprint);
void describe(const BurstCopyV2& copy, Footprint& footprint);
void describe(const MovAlign& copy, Footprint& footprint);
void describe(const MovAlignV2& copy, Footprint& footprint);
void describe(const NdDma& copy, Footprint& footprint);
void describe(const BiasTable& copy, Footprint& footprint);
void describe(const FixpipeBuffer& copy, Footprint& footprint);
void describe(const ScalarAtomic& atomic, Footprint& footprint);
void trace(const BurstCopy& copy, Flow& flow);
void trace(const BurstCopyV2& copy, Flow& flow);
void trace(const MovAlign& copy, Flow& flow);
void trace(const MovAlignV2& copy, Flow& flow);
void trace(const NdDma& copy, Flow& flow);
void trace(const BiasTable& copy, Flow& flow);
void trace(const FixpipeBuffer& copy, Flow& flow);

void describe(const Nd2Nz& load, Footprint& footprint);
void describe(const Load2d& load, Footprint& footprint);
void describe(const Load2dTranspose& load, Footprint& footprint);
void describe(const Load2dSparse& load, Footprint& footprint);
void describe(const Load2dV2& load, Footprint& footprint);
void describe(const Load3d& load, Footprint& footprint);
void describe(const Set2d& fill, Footprint& footprint);
void describe(const LoadImage& load, Footprint& footprint);
void describe(const LoadTable& load, Footprint& footprint);
void describe(const Unzip& load, Footprint& footprint);
void describe(const LoadB2& load, Footprint& footprint);
void describe(const WinogradA& load, Footprint& footprint);
void describe(const WinogradB& load, Footprint& footprint);
void trace(const Nd2Nz& load, Flow& flow);
void trace(const Load2d& load, Flow& flow);
void trace(const Load2dTranspose& load, Flow& flow);
void trace(const Load2dSparse& load, Flow& flow);
void trace(const Load2dV2& load, Flow& flow);
void trace(const Load3d& load, Flow& flow);

void describe(const Mad& mad, Footprint& footprint);
void describe(const Fixpipe& copy, Footprint& footprint);
void describe(const ConvReluCopy& copy, Footprint& footprint);
void describe(const LineBroadcast& copy, Footprint& footprint);
void trace(const Mad& mad, Flow& flow);
void trace(const Fixpipe& copy, Flow& flow);
void trace(const ConvReluCopy& copy, Flow& flow);
void trace(const LineBroadcast& copy, Flow& flow);

}  // namespace npusan

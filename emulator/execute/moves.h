// Data movement and the cube.
#pragma once

#include "emulator/memory/core.h"
#include "recorder/records/moves.h"

namespace npusan::model {

void execute(Core& core, const BurstCopy& copy);
void execute(Core& core, const BurstCopyV2& copy);
void execute(Core& core, const MovAlign& copy);
void execute(Core& core, const MovAlignV2& copy);
void execute(Core& core, const NdDma& copy);
void execute(Core& core, const BiasTable& copy);
void execute(Core& core, const FixpipeBuffer& copy);
// Gives the old value.
u64 execute(Core& core, const ScalarAtomic& atomic);
inline void execute(Core& /*core*/, const Preload& /*preload*/) {}

void execute(Core& core, const Nd2Nz& load);
void execute(Core& core, const Load2d& load);
void execute(Core& core, const Load2dTranspose& load);
void execute(Core& core, const Load2dSparse& load);
void execute(Core& core, const Load2dV2& load);
void execute(Core& core, const Load3d& load);
void execute(Core& core, const Set2d& fill);

// Their results are not public, so their destinations stay as they were.
inline void execute(Core& /*core*/, const LoadImage& /*load*/) {}
inline void execute(Core& /*core*/, const LoadTable& /*load*/) {}
inline void execute(Core& /*core*/, const Unzip& /*load*/) {}
inline void execute(Core& /*core*/, const LoadB2& /*load*/) {}
inline void execute(Core& /*core*/, const WinogradA& /*load*/) {}
inline void execute(Core& /*core*/, const WinogradB& /*load*/) {}

void execute(Core& core, const Mad& mad);
void execute(Core& core, const Fixpipe& copy);
void execute(Core& core, const ConvReluCopy& copy);
void execute(Core& core, const LineBroadcast& copy);

}  // namespace npusan::model

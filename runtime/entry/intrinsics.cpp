// The intrinsics on the CPU model.
#include "emulator/launch/current_core.h"
#include "plugin/decode/decoders.h"

// Generated.
#include "model.inc"

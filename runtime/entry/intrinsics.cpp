// The intrinsics on the CPU model.
#include "emulator/launch/launch.h"
#include "plugin/decode/decoders.h"

// Generated.
#include "model.inc"

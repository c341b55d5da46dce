// The intrinsics on the CPU model.
#include "emulator/launch.h"
#include "plugin/decoders.h"

// Generated.
#include "model.inc"

// The intrinsics on the CPU model.
#include "emulator/launch.h"

// Generated.
#include "model.inc"

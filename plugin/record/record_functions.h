// Every record function. Freestanding C++17: no heap, exceptions, libc or mutable statics.
// The generated hooks.inc and probes.inc give them their vendor-shaped entry points.
#pragma once

#include "plugin/decode/decoders.h"
#include "plugin/record/record_annotations.h"
#include "plugin/record/record_moves.h"
#include "plugin/record/record_registers.h"
#include "plugin/record/record_scalar.h"
#include "plugin/record/record_tensors.h"
#include "plugin/record/record_vector.h"
#include "plugin/record/recorder.h"

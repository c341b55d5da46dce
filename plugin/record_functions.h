// Every record function. Freestanding C++17: no heap, exceptions, libc or mutable statics.
// The generated hooks.inc and probes.inc give them their vendor-shaped entry points.
#pragma once

#include "plugin/decoders.h"
#include "plugin/record_annotations.h"
#include "plugin/record_moves.h"
#include "plugin/record_scalar.h"
#include "plugin/record_tensors.h"
#include "plugin/record_vector.h"
#include "plugin/recorder.h"

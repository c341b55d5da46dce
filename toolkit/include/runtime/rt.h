// The part of the runtime layer under ACL that npusan's CPU model implements.
#pragma once

#include "runtime/context.h"
#include "runtime/dev.h"
#include "runtime/event.h"
#include "runtime/kernel.h"
#include "runtime/mem.h"
#include "runtime/rt_ffts.h"
#include "runtime/stream.h"

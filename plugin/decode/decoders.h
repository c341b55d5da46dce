// Every decoder. The record functions and the CPU model share these and nothing else.
#pragma once

#include "plugin/decode/annotation.h"
#include "plugin/decode/moves.h"
#include "plugin/decode/registers.h"
#include "plugin/decode/scalar.h"
#include "plugin/decode/sync.h"
#include "plugin/decode/tensors.h"
#include "plugin/decode/threads.h"
#include "plugin/decode/vector.h"

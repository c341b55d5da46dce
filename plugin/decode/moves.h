// Decoders of data movement and of the cube.
#pragma once

#include "plugin/decode/moves/copies.h"
#include "plugin/decode/moves/cube.h"
#include "plugin/decode/moves/loads.h"
#include "recorder/records/moves.h"

// Decoders of data movement and of the cube.
#pragma once

#include "plugin/decode/copies.h"
#include "plugin/decode/cube.h"
#include "plugin/decode/loads.h"
#include "recorder/records/moves.h"

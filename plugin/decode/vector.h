// Decoders of the vector unit.
#pragma once

#include "plugin/decode/vector/elementwise.h"
#include "plugin/decode/vector/lanewise.h"
#include "plugin/decode/vector/rearranging.h"

// Decoders of the vector unit.
#pragma once

#include "plugin/decode/elementwise.h"
#include "plugin/decode/lanewise.h"
#include "plugin/decode/rearranging.h"

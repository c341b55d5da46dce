// The record functions, built for the CPU model with the entry points in probes.inc.
#include "plugin/record/record_functions.h"

// Generated.
#include "probes.inc"

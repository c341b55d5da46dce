// `npusan op`. The program npusan-op builds and searches. The cases that it keeps then run as under `npusan
// run`, which makes the reports.
#pragma once

#include "host_analyzer/commands/check.h"

namespace npusan {

ExitStatus operatorCommand(OperatorRequest request, RunOptions run, const CheckOptions& check);

}  // namespace npusan

#pragma once

#include "host_analyzer/checkers/kernel/bounds.h"
#include "host_analyzer/checkers/kernel/checker_set.h"
#include "host_analyzer/checkers/kernel/exemptions.h"
#include "host_analyzer/checkers/kernel/initialisation.h"
#include "host_analyzer/checkers/kernel/other_tasks.h"
#include "host_analyzer/checkers/kernel/pool_blocks.h"
#include "host_analyzer/checkers/kernel/races.h"
#include "host_analyzer/checkers/kernel/result_registers.h"
#include "host_analyzer/checkers/kernel/state_leaks.h"
#include "host_analyzer/checkers/kernel/user_syncs.h"
#include "host_analyzer/checkers/library/contracts.h"
#include "host_analyzer/checkers/library/reserved_ub.h"
#include "host_analyzer/checkers/library/tensors.h"
#include "host_analyzer/checkers/moves/nd_dma_cache.h"
#include "host_analyzer/checkers/registers/undefined_lanes.h"
#include "host_analyzer/checkers/registers/vector_functions.h"

namespace npusan {

// In the order in which they see an event. One that finds an instruction faulty, or a read racing, says so in
// the event for those after it.
using KernelCheckers =
    CheckerSet<ContractChecker, BoundsChecker, ReservedUbChecker, PoolBlockChecker, TensorChecker,
               OtherTasksChecker, RaceChecker, NdDmaCacheChecker, VectorFunctionChecker,
               ResultRegisterChecker, InitChecker, UndefinedLanes, StateLeakChecker, UserSyncs, Exemptions>;

}  // namespace npusan

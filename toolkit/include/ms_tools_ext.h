#pragma once

#include "mstx/ms_tools_ext.h"

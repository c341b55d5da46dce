// A small library for npusan's own tests. It has the names, hooks and tensor layouts that npusan
// recognises in Ascend C, and only as many calls as the tests need.
#pragma once

#include "adv_api/activations.h"
#include "fixture/modes.h"
#include "fixture/operations.h"
#include "fixture/queues.h"

#ifndef TILING_KEY_VAR
uint64_t g_tilingKey;
#define TILING_KEY_VAR g_tilingKey
#endif
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#define REGISTER_TILING_DEFAULT(type)

#define GM_ADDR __gm__ uint8_t*

<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="npusan" tests="3" failures="2" errors="0" time="0">
  <testsuite name="npusan" tests="3" failures="2" errors="0" time="0" skipped="0">
    <testcase classname="npusan.kernels" name="clean" time="0"/>
    <testcase classname="npusan.kernels" name="overrun" time="0">
      <failure type="out-of-bounds" message="vector_dup writes UB [0x2ff80, 0x30080), 128 bytes past the end of UB">/checkout/src/faults.asc:18:3: error: vector_dup writes UB [0x2ff80, 0x30080), 128 bytes past the end of UB [out-of-bounds]
  write by vector_dup on aiv0, pipe V
    at /checkout/src/faults.asc:18:3 in overrun
       18 |   vector_dup(UB(float, 192 * 1024 - 128), 1.0f, 1, 1, 1, 8, 8);
          |   ^~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~
  buffer: UB, 196608 bytes
  kernel: overrun, launch 1
  seen 4 times

</failure>
      <system-out>/checkout/src/faults.asc:19:3: warning: the kernel ends with a partial vector mask, which the next kernel inherits [state-leak]
  set by set_vector_mask on aiv0, pipe S
    at /checkout/src/faults.asc:19:3 in overrun
       19 |   set_vector_mask(0, 0xFF);
          |   ^~~~~~~~~~~~~~~~~~~~~~~~
  kernel: overrun, launch 1
  seen 4 times
  fix: call set_vector_mask(~0ULL, ~0ULL) or ResetMask() before the kernel returns

</system-out>
    </testcase>
    <testcase classname="npusan.kernels" name="racy" time="0">
      <failure type="race" message="copy_ubuf_to_gm on MTE3 reads UB [0x100, 0x200), which vadd on V writes, and nothing orders the two">/checkout/src/faults.asc:9:3: error: copy_ubuf_to_gm on MTE3 reads UB [0x100, 0x200), which vadd on V writes, and nothing orders the two [race]
  read by copy_ubuf_to_gm on aiv2, pipe MTE3
    at /checkout/src/faults.asc:9:3 in double_tile
        9 |   copy_ubuf_to_gm(gm + 256, UB(float, 256), 0, 1, 8, 0, 0);
          |   ^~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~
    at /checkout/src/faults.asc:14:3 in racy
       14 |   double_tile(gm + 64 * block, block != 2);
          |   ^~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~
  write by vadd on aiv2, pipe V
    at /checkout/src/faults.asc:7:3 in double_tile
        7 |   vadd(UB(float, 256), UB(float, 0), UB(float, 0), 1, 1, 1, 1, 8, 8, 8);
          |   ^~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~
    at /checkout/src/faults.asc:14:3 in racy
       14 |   double_tile(gm + 64 * block, block != 2);
          |   ^~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~
  buffer: UB, 196608 bytes
  kernel: racy, launch 0
  fix: insert `set_flag(PIPE_V, PIPE_MTE3, EVENT_ID1); wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID1);` before /checkout/src/faults.asc:9

</failure>
    </testcase>
  </testsuite>
</testsuites>

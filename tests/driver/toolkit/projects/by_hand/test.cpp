#include <gtest/gtest.h>

#include "buffers.h"

void launchScale(uint32_t blocks, void* stream, void* x, void* y, bool careless);

static float scaled(bool careless) {
  const Buffers buffers;
  launchScale(Buffers::kBlocks, buffers.stream, buffers.x, buffers.y, careless);
  return buffers.result();
}

TEST(Scale, Careful) { EXPECT_EQ(scaled(false), 2); }
TEST(Scale, Careless) { EXPECT_EQ(scaled(true), 2); }

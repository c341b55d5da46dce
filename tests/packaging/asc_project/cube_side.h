constexpr int kCubeIndex = 0;

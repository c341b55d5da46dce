constexpr int kVectorIndex = 0;

#include <cstdlib>

#include <gtest/gtest.h>

int main(int argc, char** argv) {
  // Every run tries the same cases, unless RC_PARAMS asks for others.
  setenv("RC_PARAMS", "seed=1 max_success=1500", 0);  // NOLINT(concurrency-mt-unsafe): one thread.
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}

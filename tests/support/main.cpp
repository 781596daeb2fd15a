#include <cstdlib>
#include <string>

#include <gtest/gtest.h>

int main(int argc, char** argv) {
  // Every run tries the same cases, unless RC_PARAMS asks for others.
  const std::string cases = "seed=1 max_success=" + std::to_string(MUSTER_TEST_CASES);
  setenv("RC_PARAMS", cases.c_str(), 0);  // NOLINT(concurrency-mt-unsafe): one thread.
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}

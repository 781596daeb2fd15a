find_package(benchmark REQUIRED)

add_executable(muster-bench
  yardstick.cpp
  burst.cpp
  running.cpp
  standing.cpp
  hopeless.cpp
  heap_meter.cpp
  judge.cpp
  main.cpp
  workload.cpp)
muster_use_mimalloc(muster-bench)
target_link_libraries(muster-bench PRIVATE Muster::engine benchmark::benchmark)
muster_target_defaults(muster-bench)

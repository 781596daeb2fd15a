find_package(benchmark REQUIRED)
find_package(fmt REQUIRED)

add_library(muster_benchmarks OBJECT
  yardstick.cpp
  burst.cpp
  running.cpp
  live.cpp
  standing.cpp
  hopeless.cpp
  uneven.cpp
  ingress.cpp
  assign.cpp
  api.cpp
  heap_meter.cpp
  judge.cpp
  live_judge.cpp
  live_traffic.cpp
  main.cpp
  workload.cpp)
target_link_libraries(muster_benchmarks PUBLIC Muster::engine muster_server benchmark::benchmark fmt::fmt)
muster_target_defaults(muster_benchmarks)

add_executable(muster-bench)
muster_use_mimalloc(muster-bench)
target_link_libraries(muster-bench PRIVATE muster_benchmarks)
if(TARGET muster)
  add_dependencies(muster-bench muster)  # Cold starts spawn its example game server.
endif()

add_executable(muster-bench-system-malloc)
target_link_libraries(muster-bench-system-malloc PRIVATE muster_benchmarks)

find_package(benchmark REQUIRED)

add_executable(muster-bench
  yardstick.cpp
  burst.cpp
  running.cpp
  standing.cpp
  hopeless.cpp
  uneven.cpp
  assign.cpp
  heap_meter.cpp
  judge.cpp
  main.cpp
  workload.cpp)
muster_use_mimalloc(muster-bench)
target_link_libraries(muster-bench PRIVATE Muster::engine muster_server benchmark::benchmark)
if(TARGET muster)
  add_dependencies(muster-bench muster)  # Cold starts spawn its example game server.
endif()
muster_target_defaults(muster-bench)

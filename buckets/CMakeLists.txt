add_library(muster_buckets STATIC
  bands.cpp
  block_cache.cpp
  hash_index.cpp
  large_memory.cpp
  pool_table.cpp
  queue.cpp
  record_store.cpp)
target_include_directories(muster_buckets PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
muster_target_defaults(muster_buckets)

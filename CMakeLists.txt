cmake_minimum_required(VERSION 3.25)
project(Muster VERSION 0.1.0 LANGUAGES CXX)

# A project that embeds Muster gets the engine alone, unless it asks for more.
option(MUSTER_BUILD_TOML "Build Muster::toml, the reader of rules files" ${PROJECT_IS_TOP_LEVEL})
option(MUSTER_BUILD_TOOLS "Build the muster command and the examples" ${PROJECT_IS_TOP_LEVEL})
option(MUSTER_BUILD_BENCH "Build muster-bench" ${PROJECT_IS_TOP_LEVEL})
option(MUSTER_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
set(MUSTER_SANITIZE "" CACHE STRING "Sanitizers: address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

if(MUSTER_SANITIZE)
  add_compile_options(-fsanitize=${MUSTER_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${MUSTER_SANITIZE})
endif()

function(muster_target_defaults target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  # Fused multiply-adds would round a party's rating differently from one processor to the next.
  target_compile_options(${target} PRIVATE -ffp-contract=off -fno-semantic-interposition
    -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wold-style-cast)
  if(MUSTER_SANITIZE STREQUAL "thread" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    target_compile_options(${target} PRIVATE -Wno-tsan)  # moodycamel uses fences.
  endif()
endfunction()

# mimalloc replaces malloc for a whole process, so only our own executables link it.
function(muster_use_mimalloc target)
  if(NOT MUSTER_SANITIZE)
    find_package(mimalloc REQUIRED)
    target_link_libraries(${target} PRIVATE mimalloc)
  endif()
endfunction()

add_subdirectory(buckets)
add_subdirectory(engine)
if(MUSTER_BUILD_TOOLS)
  add_subdirectory(tools)
endif()
if(MUSTER_BUILD_BENCH)
  add_subdirectory(bench)
endif()
if(MUSTER_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

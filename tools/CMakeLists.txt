find_package(absl REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_package(utf8cpp REQUIRED)
find_library(MUSTER_CSV_LIBRARY csv REQUIRED)

# Optimised, CLI11 alone takes two minutes to instrument.
if(MUSTER_SANITIZE)
  add_compile_options(-O0)
endif()

add_executable(muster
  muster/input/columns.cpp
  muster/input/csv.cpp
  muster/input/input_error.cpp
  muster/input/rules_file.cpp
  muster/input/sample.cpp
  muster/input/script.cpp
  muster/input/secrets.cpp
  muster/input/text_file.cpp
  muster/input/ticket_file.cpp
  muster/input/ticket_rows.cpp
  muster/input/values.cpp
  muster/input/vocabulary.cpp
  muster/selftest.cpp
  muster/simulate.cpp
  muster/simulation/director.cpp
  muster/simulation/event_writer.cpp
  muster/simulation/games.cpp
  muster/simulation/simulation.cpp
  muster/simulation/submission.cpp
  muster/simulation/summary.cpp
  muster/demo.cpp
  muster/instance.cpp
  muster/load/crowd.cpp
  muster/load/sender.cpp
  muster/load/tickets.cpp
  muster/remote/connect.cpp
  muster/remote/figures.cpp
  muster/remote/players.cpp
  muster/serve.cpp
  muster/status.cpp
  muster/ticket_commands.cpp
  muster/main.cpp
  muster/command_line.cpp)
# Reading a command line need not be fast, and CLI11 takes long to optimise. But the linker may pick
# this file's copy of an inline function for all, so -O0 would slow down the rest.
if(NOT MUSTER_SANITIZE)
  set_source_files_properties(muster/command_line.cpp PROPERTIES COMPILE_OPTIONS -O1)
endif()
set_source_files_properties(muster/command_line.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Plug-ins call the engine that is in the command.
set_target_properties(muster PROPERTIES ENABLE_EXPORTS ON)
target_include_directories(muster PRIVATE muster)
target_compile_definitions(muster PRIVATE MUSTER_VERSION="${PROJECT_VERSION}")
muster_use_mimalloc(muster)
target_link_libraries(muster PRIVATE
  Muster::engine Muster::toml muster_server absl::flat_hash_map absl::strings absl::time CLI11::CLI11 fmt::fmt
  nlohmann_json::nlohmann_json TBB::tbb utf8cpp ${MUSTER_CSV_LIBRARY} ${CMAKE_DL_LIBS})
muster_target_defaults(muster)

add_executable(muster-example-embed examples/embed.cpp)
target_link_libraries(muster-example-embed PRIVATE Muster::engine)
muster_target_defaults(muster-example-embed)

foreach(plugin IN ITEMS clan_dimension patient_policy)
  add_library(${plugin} MODULE examples/${plugin}.cpp)
  target_include_directories(${plugin} PRIVATE ${PROJECT_SOURCE_DIR}/engine/include)
  set_target_properties(${plugin} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  muster_target_defaults(${plugin})
endforeach()

find_package(absl REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(TBB REQUIRED)
find_package(utf8cpp REQUIRED)
find_library(MUSTER_CSV_LIBRARY csv REQUIRED)
pkg_check_modules(tomlplusplus REQUIRED IMPORTED_TARGET tomlplusplus)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

# Optimised, CLI11 alone takes two minutes to instrument.
if(MUSTER_SANITIZE)
  add_compile_options(-O0)
endif()

add_library(muster_input STATIC
  muster/flexmatch/document.cpp
  muster/flexmatch/expression.cpp
  muster/flexmatch/rule_bounds.cpp
  muster/flexmatch/rule_set.cpp
  muster/flexmatch/toml_writer.cpp
  muster/flexmatch/translation.cpp
  muster/input/columns.cpp
  muster/input/cpu_quota.cpp
  muster/input/csv.cpp
  muster/input/games_file.cpp
  muster/input/input_error.cpp
  muster/input/labels.cpp
  muster/input/moments.cpp
  muster/input/notation.cpp
  muster/input/numbers.cpp
  muster/input/rules_file.cpp
  muster/input/sample.cpp
  muster/input/script.cpp
  muster/input/slips.cpp
  muster/input/sweep.cpp
  muster/input/table.cpp
  muster/input/text_file.cpp
  muster/input/ticket_file.cpp
  muster/input/ticket_rows.cpp
  muster/input/vocabulary.cpp)
set_target_properties(muster_input PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(muster_input PUBLIC muster)
target_link_libraries(muster_input
  PUBLIC Muster::toml absl::flat_hash_map absl::flat_hash_set absl::strings fmt::fmt
  PRIVATE absl::time nlohmann_json::nlohmann_json PkgConfig::utf8proc utf8cpp
    ${MUSTER_CSV_LIBRARY} ${CMAKE_DL_LIBS})
muster_target_defaults(muster_input)
muster_target_fuzzable(muster_input)

# Reading a command line need not be fast, and CLI11 takes long to optimise. But the linker may pick
# this library's copy of an inline function for all, so -O0 would slow down the rest.
add_library(muster_flags OBJECT
  muster/flags/clients.cpp
  muster/flags/command_line.cpp
  muster/flags/offline.cpp
  muster/flags/options.cpp
  muster/flags/servers.cpp)
if(NOT MUSTER_SANITIZE)
  target_compile_options(muster_flags PRIVATE -O1)
endif()
target_compile_definitions(muster_flags PRIVATE MUSTER_VERSION="${PROJECT_VERSION}")
target_link_libraries(muster_flags PRIVATE muster_input muster_server CLI11::CLI11)
muster_target_defaults(muster_flags)

muster_embed(muster_report_page muster/report/report.js)

add_executable(muster
  muster/check.cpp
  muster/compare.cpp
  muster/generate.cpp
  muster/import.cpp
  muster/output_file.cpp
  muster/rate.cpp
  muster/rating/replay.cpp
  muster/report/comparison.cpp
  muster/report/findings.cpp
  muster/report/study.cpp
  muster/simulate.cpp
  muster/simulation/director.cpp
  muster/simulation/event_writer.cpp
  muster/simulation/games.cpp
  muster/simulation/match_quality.cpp
  muster/simulation/simulation.cpp
  muster/simulation/submission.cpp
  muster/simulation/summary.cpp
  muster/simulation/ticket_source.cpp
  muster/demo.cpp
  muster/input/agones_file.cpp
  muster/input/secrets.cpp
  muster/instance.cpp
  muster/load/crowd.cpp
  muster/load/sender.cpp
  muster/load/tickets.cpp
  muster/main.cpp
  muster/remote/connect.cpp
  muster/remote/figures.cpp
  muster/remote/players.cpp
  muster/selftest.cpp
  muster/serve.cpp
  muster/status.cpp
  muster/ticket_commands.cpp)
# Plug-ins call the engine that is in the command.
set_target_properties(muster PROPERTIES ENABLE_EXPORTS ON)
muster_use_mimalloc(muster)
target_link_libraries(muster PRIVATE
  muster_flags muster_input muster_report_page muster_server nlohmann_json::nlohmann_json
  PkgConfig::tomlplusplus TBB::tbb)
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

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
  muster/files/cpu_quota.cpp
  muster/files/csv.cpp
  muster/files/input_error.cpp
  muster/files/numbers.cpp
  muster/files/rules_file.cpp
  muster/files/text_file.cpp
  muster/files/text_table.cpp
  muster/flexmatch/document.cpp
  muster/flexmatch/expression.cpp
  muster/flexmatch/rule_bounds.cpp
  muster/flexmatch/rule_set.cpp
  muster/flexmatch/toml_writer.cpp
  muster/flexmatch/translation.cpp
  muster/simulation/script.cpp
  muster/simulation/sweep.cpp
  muster/traffic/columns.cpp
  muster/traffic/games_file.cpp
  muster/traffic/labels.cpp
  muster/traffic/moments.cpp
  muster/traffic/notation.cpp
  muster/traffic/sample.cpp
  muster/traffic/slips.cpp
  muster/traffic/table.cpp
  muster/traffic/ticket_file.cpp
  muster/traffic/ticket_rows.cpp
  muster/traffic/vocabulary.cpp)
set_target_properties(muster_input PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(muster_input PUBLIC muster)
target_link_libraries(muster_input
  PUBLIC Muster::toml muster_names absl::flat_hash_map absl::flat_hash_set absl::strings fmt::fmt
  PRIVATE absl::time nlohmann_json::nlohmann_json PkgConfig::utf8proc utf8cpp
    ${MUSTER_CSV_LIBRARY} ${CMAKE_DL_LIBS})
muster_target_defaults(muster_input)
muster_target_fuzzable(muster_input)

# Reading a command line need not be fast, and CLI11 takes long to optimise. But the linker may pick
# this library's copy of an inline function for all, so -O0 would slow down the rest.
add_library(muster_flags OBJECT
  muster/commands/flags/administrators.cpp
  muster/commands/flags/clients.cpp
  muster/commands/flags/command_line.cpp
  muster/commands/flags/offline.cpp
  muster/commands/flags/options.cpp
  muster/commands/flags/servers.cpp)
if(NOT MUSTER_SANITIZE)
  target_compile_options(muster_flags PRIVATE -O1)
endif()
target_compile_definitions(muster_flags PRIVATE MUSTER_VERSION="${PROJECT_VERSION}")
target_link_libraries(muster_flags PRIVATE muster_input muster_server CLI11::CLI11)
muster_target_defaults(muster_flags)

muster_embed(muster_report_page muster/report/report.js)

add_executable(muster
  muster/commands/administration.cpp
  muster/commands/check.cpp
  muster/commands/compare.cpp
  muster/commands/demo.cpp
  muster/commands/generate.cpp
  muster/commands/import.cpp
  muster/commands/instance.cpp
  muster/commands/match.cpp
  muster/commands/player_administration.cpp
  muster/commands/rate.cpp
  muster/commands/selftest.cpp
  muster/commands/serve.cpp
  muster/commands/simulate.cpp
  muster/commands/status.cpp
  muster/commands/ticket_commands.cpp
  muster/files/agones_file.cpp
  muster/files/output_file.cpp
  muster/files/secrets.cpp
  muster/load/crowd.cpp
  muster/load/pattern.cpp
  muster/load/sender.cpp
  muster/load/tickets.cpp
  muster/main.cpp
  muster/remote/connect.cpp
  muster/remote/figures.cpp
  muster/remote/players.cpp
  muster/report/comparison.cpp
  muster/report/findings.cpp
  muster/simulation/director.cpp
  muster/simulation/event_writer.cpp
  muster/simulation/games.cpp
  muster/simulation/match_quality.cpp
  muster/simulation/rating_replay.cpp
  muster/simulation/simulation.cpp
  muster/simulation/study.cpp
  muster/simulation/summary.cpp
  muster/traffic/submission.cpp
  muster/traffic/ticket_source.cpp)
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

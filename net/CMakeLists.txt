find_package(OpenSSL 3 REQUIRED)
find_package(Threads REQUIRED)
find_path(MUSTER_ASIO_DIR asio.hpp REQUIRED)

# Optimised, this folder takes two minutes longer to instrument.
if(MUSTER_SANITIZE)
  add_compile_options(-O0)
endif()

# These touch the system. Each is an object file of its own, so that the simulation's definitions of
# the same functions keep the linker from taking it.
file(GLOB platform base/platform/*.cpp)
set_source_files_properties(${platform} server/storage/jetstream.cpp server/telemetry/log.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# A game server or a client needs the engine's types, and none of its code.
function(muster_add_net_library name)
  add_library(muster_${name} STATIC ${ARGN})
  target_include_directories(muster_${name} PRIVATE . PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/engine/include>)
  muster_target_defaults(muster_${name})
  muster_target_fuzzable(muster_${name})
endfunction()

muster_add_net_library(game_server
  base/datagrams/datagram.cpp
  base/datagrams/link.cpp
  base/datagrams/token.cpp
  game_server/token_check.cpp
  game_server/game_server.cpp
  game_server/options.cpp
  base/address.cpp
  base/crypto.cpp
  base/platform/clocks.cpp
  base/platform/random.cpp
  base/platform/socket.cpp)
add_library(Muster::game_server ALIAS muster_game_server)
target_link_libraries(muster_game_server PRIVATE OpenSSL::Crypto)

muster_add_net_library(client
  client/bookmarks.cpp
  client/client.cpp
  client/connection.cpp
  base/channel.cpp
  base/input_buffer.cpp
  base/platform/loop.cpp)
add_library(Muster::client ALIAS muster_client)
target_include_directories(muster_client SYSTEM PRIVATE ${MUSTER_ASIO_DIR})
target_link_libraries(muster_client PRIVATE muster_game_server OpenSSL::SSL Threads::Threads)

# The C library holds the engine and the reader of rules, and shows nothing but its own functions.
if(TARGET muster_toml)
  add_library(muster_c_objects OBJECT
    c/boundary.cpp c/event_queue.cpp c/game_server.cpp c/matchmaker.cpp c/ticket_reader.cpp)
  target_include_directories(muster_c_objects PRIVATE .)
  target_link_libraries(muster_c_objects PUBLIC Muster::engine Muster::toml muster_game_server)
  muster_target_defaults(muster_c_objects)
endif()
if(TARGET muster_toml AND NOT MUSTER_SANITIZE)
  add_library(muster_c SHARED)
  add_library(Muster::c ALIAS muster_c)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/c/exports.map)
  set_target_properties(muster_c PROPERTIES OUTPUT_NAME muster SOVERSION 1 LINK_DEPENDS ${exports}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(muster_c INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_link_libraries(muster_c PRIVATE muster_c_objects)
  # oneTBB's threads may outlive a dlclose.
  target_link_options(muster_c PRIVATE LINKER:--version-script=${exports},-z,defs,-z,nodelete)
endif()

# The rest is the server, with libraries that the two above do not need.
if(NOT MUSTER_BUILD_TOOLS AND NOT MUSTER_BUILD_BENCH AND NOT MUSTER_SANITIZE)
  return()
endif()
find_package(absl REQUIRED)
find_package(Boost 1.81 REQUIRED)
find_package(CURL 7.87 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(spdlog REQUIRED)
find_package(utf8cpp REQUIRED)
find_file(MUSTER_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
pkg_check_modules(storage REQUIRED IMPORTED_TARGET libnats libxxhash sqlite3)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)

include(server/observe/pages/embed.cmake)
muster_embed(muster_pages
  server/observe/dashboard/dashboard.js
  server/observe/pages/page.css
  server/observe/pages/page.html
  server/observe/pages/page.js
  ${MUSTER_CHART_JS})

# The server and the readers of files must agree on which names are the same.
muster_add_net_library(names server/config/names.cpp)
target_include_directories(muster_names INTERFACE .)
target_link_libraries(muster_names PRIVATE PkgConfig::utf8proc)

# Not public: it is for the command, the benchmarks and the tests.
muster_add_net_library(server
  base/platform/process.cpp
  base/platform/thread.cpp
  client/player_text.cpp
  server/addresses.cpp
  server/api/json_api.cpp
  server/api/open_requests.cpp
  server/api/openapi.cpp
  server/api/request_reader.cpp
  server/api/responses.cpp
  server/api/routes.cpp
  server/api/streams.cpp
  server/api/ticket_states.cpp
  server/config/access_keys.cpp
  server/connections.cpp
  server/fleet/agones/agones_allocator.cpp
  server/fleet/agones/http_client.cpp
  server/fleet/agones/messages.cpp
  server/fleet/allocator.cpp
  server/fleet/controller.cpp
  server/fleet/processes.cpp
  server/http/http_connections.cpp
  server/http/message.cpp
  server/http/parser.cpp
  server/observe/dashboard/dashboard.cpp
  server/observe/dashboard/overview.cpp
  server/observe/dashboard/recent_activity.cpp
  server/observe/monitor.cpp
  server/observe/pages/page.cpp
  server/observe/recording/ticket_writer.cpp
  server/observe/recording/traffic_recorder.cpp
  server/schema/id_translation.cpp
  server/schema/json_reader.cpp
  server/schema/json_writer.cpp
  server/schema/type.cpp
  server/server.cpp
  server/service/admin_requests.cpp
  server/service/erasures.cpp
  server/service/event_log.cpp
  server/service/from_wire.cpp
  server/service/game_requests.cpp
  server/service/history.cpp
  server/service/history_requests.cpp
  server/service/key_memory.cpp
  server/service/party_requests.cpp
  server/service/player_ids.cpp
  server/service/publisher.cpp
  server/service/questions.cpp
  server/service/queue_metrics.cpp
  server/service/requests.cpp
  server/service/restrictions.cpp
  server/service/session.cpp
  server/service/state.cpp
  server/service/subscriptions.cpp
  server/service/ticket_requests.cpp
  server/service/to_wire.cpp
  server/service/wait_census.cpp
  server/service/watches.cpp
  server/serving_epoch.cpp
  server/storage/commit_thread.cpp
  server/storage/high_water_mark.cpp
  server/storage/jetstream.cpp
  server/storage/lease.cpp
  server/storage/log_reader.cpp
  server/storage/log_writer.cpp
  server/storage/nats_log.cpp
  server/storage/parts.cpp
  server/storage/sqlite.cpp
  server/storage/sqlite_archive.cpp
  server/storage/sqlite_log.cpp
  server/storage/state_journal.cpp
  server/storage/tables.cpp
  server/telemetry/log.cpp
  server/telemetry/metrics.cpp)
target_include_directories(muster_server INTERFACE .)
target_link_libraries(muster_server
  PUBLIC muster_client muster_game_server muster_names muster_store absl::btree absl::flat_hash_map absl::flat_hash_set
    PkgConfig::prometheus
  PRIVATE Muster::toml muster_pages absl::strings absl::time fmt::fmt nlohmann_json::nlohmann_json
    Boost::headers CURL::libcurl OpenSSL::SSL PkgConfig::storage spdlog::spdlog utf8cpp)

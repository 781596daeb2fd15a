find_package(OpenSSL 3 REQUIRED)
find_package(Threads REQUIRED)
find_path(MUSTER_ASIO_DIR asio.hpp REQUIRED)

# Optimised, this folder takes two minutes longer to instrument.
if(MUSTER_SANITIZE)
  add_compile_options(-O0)
endif()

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
  datagrams/datagram.cpp
  datagrams/link.cpp
  datagrams/token.cpp
  game_server/door.cpp
  game_server/game_server.cpp
  game_server/options.cpp
  system/address.cpp
  system/crypto.cpp
  system/socket.cpp)
add_library(Muster::game_server ALIAS muster_game_server)
target_link_libraries(muster_game_server PRIVATE OpenSSL::Crypto)

muster_add_net_library(client
  client/bookmarks.cpp
  client/client.cpp
  client/connection.cpp
  transport/channel.cpp
  transport/input_buffer.cpp
  transport/loop.cpp)
add_library(Muster::client ALIAS muster_client)
target_include_directories(muster_client SYSTEM PRIVATE ${MUSTER_ASIO_DIR})
target_link_libraries(muster_client PRIVATE muster_game_server OpenSSL::SSL Threads::Threads)

# The rest is the server, with libraries that the two above do not need.
if(NOT MUSTER_BUILD_TOOLS AND NOT MUSTER_BUILD_BENCH)
  return()
endif()
find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(spdlog REQUIRED)
find_package(utf8cpp REQUIRED)
find_file(MUSTER_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
pkg_check_modules(storage REQUIRED IMPORTED_TARGET libnats libxxhash sqlite3)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)

include(pages/embed.cmake)
muster_embed(muster_pages
  dashboard/dashboard.js pages/page.css pages/page.html pages/page.js ${MUSTER_CHART_JS})

# Not public: it is for the command, the benchmarks and the tests.
muster_add_net_library(server
  service/admin_requests.cpp
  service/event_log.cpp
  service/from_wire.cpp
  service/game_requests.cpp
  service/key_memory.cpp
  service/party_requests.cpp
  service/publisher.cpp
  service/questions.cpp
  service/requests.cpp
  service/state.cpp
  service/subscriptions.cpp
  service/ticket_requests.cpp
  service/to_wire.cpp
  service/watches.cpp
  client/player_text.cpp
  controller/controller.cpp
  controller/processes.cpp
  dashboard/dashboard.cpp
  dashboard/overview.cpp
  dashboard/vitals.cpp
  monitoring/http_server.cpp
  monitoring/log.cpp
  monitoring/metrics.cpp
  pages/page.cpp
  recording/ticket_writer.cpp
  recording/traffic_recorder.cpp
  server/access_keys.cpp
  server/connections.cpp
  server/server.cpp
  server/term.cpp
  storage/chronicle.cpp
  storage/keeper.cpp
  storage/lease.cpp
  storage/nats.cpp
  storage/nats_log.cpp
  storage/parts.cpp
  storage/sqlite.cpp
  storage/sqlite_log.cpp
  storage/tables.cpp)
target_include_directories(muster_server INTERFACE .)
target_link_libraries(muster_server
  PUBLIC muster_client muster_game_server muster_store absl::flat_hash_map PkgConfig::prometheus
  PRIVATE Muster::toml muster_pages absl::strings absl::time fmt::fmt nlohmann_json::nlohmann_json
    OpenSSL::SSL PkgConfig::httplib PkgConfig::storage spdlog::spdlog utf8cpp)

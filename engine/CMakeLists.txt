find_package(TBB 2021 REQUIRED)
find_path(MUSTER_CONCURRENTQUEUE_DIR concurrentqueue/concurrentqueue.h REQUIRED)

add_library(muster_engine STATIC
  hub/ticket_builder.cpp
  hub/hub.cpp
  lobby/before_game.cpp
  lobby/cooldowns.cpp
  lobby/during_game.cpp
  lobby/fleet.cpp
  lobby/games.cpp
  lobby/lobby.cpp
  lobby/machine.cpp
  lobby/seating.cpp
  matching/intake/admission.cpp
  matching/answers/rating_counts.cpp
  matching/answers/explainer.cpp
  matching/answers/neighbourhood.cpp
  matching/answers/wait_estimator.cpp
  matching/answers/wording.cpp
  matching/tick/wake_scheduler.cpp
  matching/changes.cpp
  matching/tick/delivery.cpp
  matching/draft/arranger.cpp
  matching/draft/card.cpp
  matching/teams/role_assigner.cpp
  matching/draft/criteria.cpp
  matching/draft/datacenters.cpp
  matching/draft/draft_list.cpp
  matching/draft/draft_phases.cpp
  matching/draft/drafter.cpp
  matching/draft/evenness.cpp
  matching/draft/group.cpp
  matching/draft/plugin_calls.cpp
  matching/draft/rounds.cpp
  matching/draft/scarcity.cpp
  matching/draft/scout.cpp
  matching/draft/shortlist.cpp
  matching/draft/skimmer.cpp
  matching/draft/splitter.cpp
  matching/draft/supply.cpp
  matching/draft/table.cpp
  matching/draft/team_sheet.cpp
  matching/draft/turns.cpp
  matching/tick/match_views.cpp
  matching/ticket/encoded_ticket.cpp
  matching/engine.cpp
  matching/intake/queue_writer.cpp
  matching/rules/availability_table.cpp
  matching/intake/ingress.cpp
  matching/tick/matcher.cpp
  matching/matchmaker.cpp
  matching/tick/offers.cpp
  matching/tick/pool_worker.cpp
  matching/tick/enforce_caps.cpp
  matching/recovery.cpp
  matching/rules/active_rules.cpp
  matching/rules/catalog.cpp
  matching/rules/formations.cpp
  matching/rules/layout.cpp
  matching/rules/mode.cpp
  matching/rules/roles.cpp
  matching/rules/shapes.cpp
  matching/rules/validate.cpp
  matching/rules/validate_lobby.cpp
  matching/tick/running_match.cpp
  matching/search/across_bands.cpp
  matching/teams/balancer.cpp
  matching/search/board.cpp
  matching/search/contest.cpp
  matching/search/finder.cpp
  matching/search/overdue.cpp
  matching/teams/packer.cpp
  matching/search/scope.cpp
  matching/search/substitute.cpp
  matching/search/survey.cpp
  matching/tick/within_band.cpp
  plugins/self_test.cpp
  matching/ticket/ticket.cpp
  matching/ticket/ticket_record.cpp
  matching/intake/ticket_store.cpp
  parties/parties.cpp
  parties/registry.cpp
  ratings/profiles.cpp
  ratings/ratings.cpp)
add_library(Muster::engine ALIAS muster_engine)
target_include_directories(muster_engine
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE .)
target_include_directories(muster_engine SYSTEM PRIVATE ${MUSTER_CONCURRENTQUEUE_DIR})
target_link_libraries(muster_engine PRIVATE muster_buckets TBB::tbb)
muster_target_defaults(muster_engine)

# ThreadSanitizer cannot see how a stock oneTBB orders its tasks, so there they run on plain threads.
if(MUSTER_SANITIZE STREQUAL "thread")
  target_sources(muster_engine PRIVATE ${PROJECT_SOURCE_DIR}/tests/tsan/tasks_on_threads.cpp)
else()
  target_sources(muster_engine PRIVATE machine/tasks.cpp)
endif()

# The headers that are not public, for the tests.
add_library(muster_engine_internals INTERFACE)
target_include_directories(muster_engine_internals INTERFACE .)
target_link_libraries(muster_engine_internals INTERFACE muster_engine muster_buckets)

# The hub's state as records, for the server. It is not public either.
add_library(muster_store STATIC EXCLUDE_FROM_ALL store/hub_journal.cpp)
target_include_directories(muster_store PUBLIC store/include)
target_link_libraries(muster_store PUBLIC muster_engine PRIVATE muster_engine_internals)
muster_target_defaults(muster_store)

if(MUSTER_BUILD_TOML OR MUSTER_BUILD_TOOLS OR MUSTER_BUILD_BENCH OR MUSTER_BUILD_TESTS)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(tomlplusplus REQUIRED IMPORTED_TARGET tomlplusplus)
  add_library(muster_toml STATIC
    config/lobby_keys.cpp config/mode_keys.cpp config/rules_toml.cpp config/setting.cpp
    config/spelling.cpp)
  add_library(Muster::toml ALIAS muster_toml)
  target_link_libraries(muster_toml PUBLIC muster_engine PRIVATE PkgConfig::tomlplusplus)
  muster_target_defaults(muster_toml)
endif()

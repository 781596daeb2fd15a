find_package(TBB 2021 REQUIRED)

add_library(muster_engine STATIC
  hub/hub.cpp
  hub/ticket_builder.cpp
  lobby/allocated_game.cpp
  lobby/before_game.cpp
  lobby/cooldowns.cpp
  lobby/during_game.cpp
  lobby/fleet.cpp
  lobby/games.cpp
  lobby/lobby.cpp
  lobby/machine.cpp
  lobby/outages.cpp
  lobby/seating.cpp
  matching/answers/diagnosis.cpp
  matching/answers/explainer.cpp
  matching/answers/rating_counts.cpp
  matching/answers/shortage.cpp
  matching/answers/wait_estimator.cpp
  matching/answers/wording.cpp
  matching/engine.cpp
  matching/intake/admission.cpp
  matching/intake/ingress.cpp
  matching/intake/queue_writer.cpp
  matching/intake/screener.cpp
  matching/intake/screening.cpp
  matching/intake/ticket_store.cpp
  matching/intake/ticket_store_loans.cpp
  matching/intake/ticket_store_variants.cpp
  matching/intake/variant_builder.cpp
  matching/matchmaker.cpp
  matching/rules/active_rules.cpp
  matching/rules/attribute_reader.cpp
  matching/rules/availability_table.cpp
  matching/rules/avoid_lists.cpp
  matching/rules/bound_check.cpp
  matching/rules/bounds.cpp
  matching/rules/catalog.cpp
  matching/rules/demands.cpp
  matching/rules/distance.cpp
  matching/rules/formations.cpp
  matching/rules/headcounts.cpp
  matching/rules/layout.cpp
  matching/rules/measure.cpp
  matching/rules/measurer.cpp
  matching/rules/mode.cpp
  matching/rules/party_rating.cpp
  matching/rules/ping_limit.cpp
  matching/rules/plugin_rule.cpp
  matching/rules/rating_window.cpp
  matching/rules/roles.cpp
  matching/rules/rule_set.cpp
  matching/rules/same_attributes.cpp
  matching/rules/shape_table.cpp
  matching/rules/shared_value.cpp
  matching/rules/team_sizes.cpp
  matching/rules/validate.cpp
  matching/rules/validate_bounds.cpp
  matching/rules/validate_limits.cpp
  matching/rules/validate_lobby.cpp
  matching/search/anchor_filter.cpp
  matching/search/candidate_list.cpp
  matching/search/case_search.cpp
  matching/search/greedy_fill.cpp
  matching/search/local_search.cpp
  matching/search/match_check.cpp
  matching/search/match_search.cpp
  matching/search/neighbour_search.cpp
  matching/search/pair_search.cpp
  matching/search/policy_search.cpp
  matching/search/pool_view.cpp
  matching/search/prices.cpp
  matching/search/rating_cost.cpp
  matching/search/seeds.cpp
  matching/search/substitution.cpp
  matching/search/supply.cpp
  matching/search/team_filler.cpp
  matching/search/window_count.cpp
  matching/teams/balancer.cpp
  matching/teams/evenness.cpp
  matching/teams/match_list.cpp
  matching/teams/packer.cpp
  matching/teams/role_assigner.cpp
  matching/teams/team_order.cpp
  matching/teams/team_sheet.cpp
  matching/tick/anchor_queue.cpp
  matching/tick/delivery.cpp
  matching/tick/enforce_caps.cpp
  matching/tick/match_driver.cpp
  matching/tick/match_views.cpp
  matching/tick/matcher.cpp
  matching/tick/offers.cpp
  matching/tick/pool_worker.cpp
  matching/tick/price_setter.cpp
  matching/tick/reconfiguration.cpp
  matching/tick/recovery.cpp
  matching/tick/running_match.cpp
  matching/tick/variant_claims.cpp
  matching/tick/wake_scheduler.cpp
  matching/tick/within_band.cpp
  matching/ticket/attributes.cpp
  matching/ticket/encoded_ticket.cpp
  matching/ticket/ticket.cpp
  matching/ticket/ticket_record.cpp
  parties/parties.cpp
  parties/registry.cpp
  plugins/self_test.cpp
  ratings/elo.cpp
  ratings/glicko2.cpp
  ratings/odds.cpp
  ratings/openskill.cpp
  ratings/profiles.cpp
  ratings/ratings.cpp)
add_library(Muster::engine ALIAS muster_engine)
target_include_directories(muster_engine
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE .)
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
add_library(muster_store STATIC EXCLUDE_FROM_ALL store/hub_journal.cpp store/inspection.cpp)
target_include_directories(muster_store PUBLIC store/include)
target_link_libraries(muster_store PUBLIC muster_engine PRIVATE muster_engine_internals)
muster_target_defaults(muster_store)

if(MUSTER_BUILD_TOML OR MUSTER_BUILD_TOOLS OR MUSTER_BUILD_BENCH OR MUSTER_BUILD_TESTS)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(tomlplusplus REQUIRED IMPORTED_TARGET tomlplusplus)
  add_library(muster_toml STATIC
    config/bound_keys.cpp config/lobby_keys.cpp config/mode_keys.cpp config/rules_toml.cpp
    config/setting.cpp config/spelling.cpp)
  add_library(Muster::toml ALIAS muster_toml)
  target_link_libraries(muster_toml PUBLIC muster_engine PRIVATE PkgConfig::tomlplusplus)
  muster_target_defaults(muster_toml)
endif()

find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(TBB REQUIRED)
include(GoogleTest)

# The tests' own code need not be fast, and builds in half the time so. Sanitizers slow it down
# too much for all its random cases, so there it tries fewer.
if(MUSTER_SANITIZE)
  add_compile_options(-O0 -DMUSTER_TEST_CASES=40 -DMUSTER_TEST_SEEDS=100)
else()
  add_compile_options(-O1 -DMUSTER_TEST_CASES=1500 -DMUSTER_TEST_SEEDS=1000)
endif()

add_library(muster_test_support OBJECT support/host.cpp support/main.cpp)
target_include_directories(muster_test_support PUBLIC .)
target_link_libraries(muster_test_support PUBLIC muster_engine_internals GTest::gmock GTest::gtest)
muster_target_defaults(muster_test_support)

set(tsan_options "TSAN_OPTIONS=halt_on_error=1")

function(muster_add_tests target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LABEL" "SOURCES;LIBRARIES")
  add_executable(${target} ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE muster_test_support ${arg_LIBRARIES})
  muster_target_defaults(${target})
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES LABELS ${arg_LABEL} TIMEOUT 600 ENVIRONMENT "${tsan_options}")
endfunction()

muster_add_tests(muster-concurrent-tests LABEL concurrent LIBRARIES TBB::tbb SOURCES
  buckets/claims_test.cpp
  engine/matching/concurrency_test.cpp
  engine/matching/search/concurrency_test.cpp
  engine/matching/intake/ingress_test.cpp
  engine/matching/intake/rush_test.cpp)

if(TARGET muster_server)
  muster_add_tests(muster-net-thread-tests LABEL concurrent LIBRARIES muster_server SOURCES
    net/client_test.cpp
    net/server/threads_test.cpp)
endif()

if(MUSTER_SANITIZE STREQUAL "thread")
  add_executable(muster-planted-race tsan/planted_race.cpp)
  target_link_libraries(muster-planted-race PRIVATE muster_engine_internals)
  muster_target_defaults(muster-planted-race)
  add_test(NAME ThreadSanitizer.CatchesAPlantedRace COMMAND muster-planted-race)
  set_tests_properties(ThreadSanitizer.CatchesAPlantedRace PROPERTIES LABELS concurrent
    ENVIRONMENT "${tsan_options}" PASS_REGULAR_EXPRESSION "ThreadSanitizer: data race")
  return()
endif()

muster_add_tests(muster-tests LABEL engine LIBRARIES Muster::toml rapidcheck TBB::tbb SOURCES
  buckets/index_test.cpp
  buckets/queue_test.cpp
  engine/config/rules_toml_test.cpp
  engine/matching/intake/admission_test.cpp
  engine/matching/tick/events_test.cpp
  engine/matching/matching_test.cpp
  engine/matching/search/model_test.cpp
  engine/matching/recovery_test.cpp
  engine/matching/teams/balancer_test.cpp
  engine/matching/teams/packer_test.cpp
  engine/machine/tasks_test.cpp
  support/model.cpp)

muster_add_tests(muster-rules-tests LABEL engine LIBRARIES Muster::toml rapidcheck SOURCES
  engine/matching/answers/answers_test.cpp
  engine/matching/tick/changes_test.cpp
  engine/matching/rules/bounds_test.cpp
  engine/matching/rules/dimensions_test.cpp
  engine/matching/rules/formations_test.cpp
  engine/matching/rules/ping_limit_test.cpp
  engine/matching/rules/plugins_test.cpp
  engine/matching/rules/rating_window_test.cpp
  engine/matching/rules/roles_test.cpp
  engine/matching/rules/same_attributes_test.cpp
  engine/matching/search/crowd_test.cpp
  engine/matching/search/large_modes_test.cpp
  engine/matching/search/rule_model_test.cpp
  engine/matching/teams/scale_test.cpp
  engine/matching/teams/team_order_test.cpp
  engine/matching/tick/offers_test.cpp
  engine/matching/tick/many_pools_test.cpp
  engine/matching/tick/parts_test.cpp
  engine/matching/tick/patient_test.cpp
  engine/matching/tick/variants_test.cpp
  support/bound_model.cpp
  support/model_ticket.cpp
  support/random_rules.cpp
  support/rule_model.cpp)
# Its brute force is most of the time that these tests take.
if(MUSTER_SANITIZE)
  set_source_files_properties(support/bound_model.cpp support/rule_model.cpp
    PROPERTIES COMPILE_OPTIONS -O1)
endif()

muster_add_tests(muster-lobby-tests LABEL lobby SOURCES
  engine/hub/evening_test.cpp
  engine/lobby/leaving_test.cpp
  engine/lobby/lobby_test.cpp
  engine/lobby/outages_test.cpp
  engine/parties/parties_test.cpp
  engine/ratings/profiles_test.cpp
  engine/ratings/ratings_test.cpp
  engine/ratings/season_test.cpp
  support/game_servers.cpp
  support/studio.cpp)

if(TARGET muster_server)
  muster_add_tests(muster-net-tests LABEL net LIBRARIES muster_c_objects muster_server rapidcheck
    SOURCES
    net/c_library_test.cpp
    net/link_test.cpp
    net/replicated_list_test.cpp
    net/server/log_reader_test.cpp
    net/server/tick_schedule_test.cpp)

  find_package(fmt REQUIRED)
  add_executable(muster-simulation
    simulation/backend.cpp
    simulation/fleet.cpp
    simulation/jetstream.cpp
    simulation/main.cpp
    simulation/network.cpp
    simulation/platform.cpp
    simulation/scenario.cpp
    simulation/world.cpp)
  target_include_directories(muster-simulation PRIVATE .)
  target_link_libraries(muster-simulation PRIVATE muster_server Muster::toml fmt::fmt)
  muster_target_defaults(muster-simulation)
endif()

# Apart from the others, because the meter replaces operator new.
muster_add_tests(muster-memory-tests LABEL engine SOURCES
  engine/matching/memory_test.cpp
  ${PROJECT_SOURCE_DIR}/bench/heap_meter.cpp)
target_include_directories(muster-memory-tests PRIVATE ${PROJECT_SOURCE_DIR}/bench)

if(MUSTER_BUILD_TOOLS)
  target_sources(muster-net-tests PRIVATE tools/cpu_quota_test.cpp)
  target_link_libraries(muster-net-tests PRIVATE muster_input)

  find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
  function(muster_add_suites python)
    foreach(suite IN LISTS ARGN)
      add_test(NAME tools.${suite} COMMAND ${python} -B -m unittest ${suite}_test
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/tools)
      set_tests_properties(tools.${suite} PROPERTIES LABELS tools TIMEOUT 600 ENVIRONMENT
        "MUSTER=$<TARGET_FILE:muster>;MUSTER_BUILD=${PROJECT_BINARY_DIR};CXX=${CMAKE_CXX_COMPILER};MUSTER_SANITIZE=${MUSTER_SANITIZE}")
    endforeach()
  endfunction()

  muster_add_suites(Python3::Interpreter administration agones allocator api cluster dashboard
    deploys erasure events flexmatch game_rules game_servers groups history http load losses
    operations protocol ratings recording
    simulate simulation storage text_ids ticket_changes ticket_file ticket_forms trials)
  if(NOT MUSTER_SANITIZE)
    # The first Python on the path need not be the one that has the system's packages.
    function(muster_has_selenium verdict python)
      execute_process(COMMAND ${python} -c "import selenium, yaml" RESULT_VARIABLE status ERROR_QUIET)
      if(NOT status EQUAL 0)
        set(${verdict} FALSE PARENT_SCOPE)
      endif()
    endfunction()
    find_program(MUSTER_SELENIUM_PYTHON python3 VALIDATOR muster_has_selenium REQUIRED)
    muster_add_suites(${MUSTER_SELENIUM_PYTHON} image monitoring pages)
    muster_add_suites(Python3::Interpreter gateway install manual quality)
    set_tests_properties(tools.gateway tools.install PROPERTIES COST 100)
  endif()
  # These mostly wait, so they start first.
  set_tests_properties(tools.cluster tools.deploys tools.game_servers tools.losses tools.storage
    PROPERTIES COST 100)
  add_test(NAME tools.example COMMAND muster-example-embed)
  set_tests_properties(tools.example PROPERTIES LABELS tools PASS_REGULAR_EXPRESSION "^1500 plays 1540\n$")
endif()

if(MUSTER_FUZZ)
  add_subdirectory(fuzz)
endif()

if(MUSTER_BUILD_BENCH)
  # For the benchmarks' own checks of their matches. No time is judged.
  add_test(NAME bench.checks COMMAND muster-bench --benchmark_min_time=0.01
    "--benchmark_filter=tickets:100000/threads:2|^batch|waiting:10000/|^standing|^idle|^hopeless|^assign.*warm|^live/[a-z_]*/rate:(8|20)/|^live/(duel|squads|roles)/|^large|^api")
  set_tests_properties(bench.checks PROPERTIES LABELS bench TIMEOUT 600)
endif()

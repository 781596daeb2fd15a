find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

add_test(NAME fuzz.seeds
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/seeds.py ${PROJECT_BINARY_DIR}/corpus)
set_tests_properties(fuzz.seeds PROPERTIES FIXTURES_SETUP corpus LABELS fuzz)

function(muster_add_fuzzer name library runs)
  add_executable(fuzz-${name} ${name}_fuzz.cpp)
  target_compile_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz-${name} PRIVATE ${library})
  muster_target_defaults(fuzz-${name})
  add_test(NAME fuzz.${name} COMMAND fuzz-${name} -seed=1 -runs=${runs} corpus/${name}
    WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
  set_tests_properties(fuzz.${name} PROPERTIES FIXTURES_REQUIRED corpus LABELS fuzz TIMEOUT 600)
endfunction()

muster_add_fuzzer(frames muster_server 500)
muster_add_fuzzer(api muster_server 500)
muster_add_fuzzer(agones muster_server 5000)
muster_add_fuzzer(datagrams muster_server 10000)
muster_add_fuzzer(tickets muster_input 3000)

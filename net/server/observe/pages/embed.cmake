# muster_embed(TARGET FILE...) makes a library that has each file's bytes, as a `std::string_view`
# in `muster::pages`. For report.js, its name is report_js.
function(muster_embed target)
  set(source "#include <string_view>\nnamespace muster::pages {\n")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file)
    cmake_path(GET file FILENAME name)
    string(MAKE_C_IDENTIFIER ${name} name)
    file(READ ${file} bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(APPEND source "constexpr char ${name}_bytes[] = \"${bytes}\";\n"
      "extern const std::string_view ${name}{${name}_bytes, sizeof ${name}_bytes - 1};\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  file(CONFIGURE OUTPUT ${target}.cpp CONTENT "${source}}\n" @ONLY)
  add_library(${target} STATIC ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
  target_compile_features(${target} PRIVATE cxx_std_20)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
endfunction()

# Gives Muster::engine, which needs only oneTBB. Muster::c, Muster::toml, Muster::client and
# Muster::game_server come too where their libraries are there. Name them as COMPONENTS to insist on them.
include(CMakeFindDependencyMacro)

find_dependency(TBB 2021)
include(${CMAKE_CURRENT_LIST_DIR}/MusterEngine.cmake)

find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(tomlplusplus QUIET IMPORTED_TARGET tomlplusplus)
endif()
if(TARGET PkgConfig::tomlplusplus)
  include(${CMAKE_CURRENT_LIST_DIR}/MusterToml.cmake OPTIONAL)
endif()

find_package(OpenSSL 3 QUIET)
find_package(Threads QUIET)
if(TARGET OpenSSL::SSL AND TARGET Threads::Threads)
  include(${CMAKE_CURRENT_LIST_DIR}/MusterNet.cmake OPTIONAL)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/MusterC.cmake OPTIONAL)

foreach(muster_component IN LISTS Muster_FIND_COMPONENTS)
  if(TARGET Muster::${muster_component})
    set(Muster_${muster_component}_FOUND TRUE)
  elseif(Muster_FIND_REQUIRED_${muster_component})
    set(Muster_FOUND FALSE)
    string(CONCAT Muster_NOT_FOUND_MESSAGE "There is no Muster::${muster_component}. "
      "toml needs toml++ and pkg-config, and client and game_server need OpenSSL 3.")
  endif()
endforeach()

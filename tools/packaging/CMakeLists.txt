# Two components, which become two packages: `command` and `library`.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Muster)

# Each set has a file of its own, so that MusterConfig.cmake can load it only with its dependencies.
function(muster_install_libraries set)
  foreach(name IN LISTS ARGN)
    set_target_properties(muster_${name} PROPERTIES EXPORT_NAME ${name})
    install(TARGETS muster_${name} EXPORT ${set} COMPONENT library
      INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  endforeach()
  install(EXPORT ${set} NAMESPACE Muster:: DESTINATION ${config_folder} COMPONENT library)
endfunction()

muster_install_libraries(MusterEngine engine buckets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/engine/include/ TYPE INCLUDE COMPONENT library)
if(TARGET muster_toml)
  muster_install_libraries(MusterToml toml)
endif()
if(TARGET muster_client)
  muster_install_libraries(MusterNet client game_server)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/net/include/ TYPE INCLUDE COMPONENT library)
endif()
write_basic_package_version_file(MusterConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES MusterConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/MusterConfigVersion.cmake
  DESTINATION ${config_folder} COMPONENT library)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE
  DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/libmuster-dev RENAME copyright COMPONENT library)

if(TARGET muster)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME command)
  set(manual ${CMAKE_INSTALL_DATADIR}/doc/muster)
  install(TARGETS muster)
  install(FILES muster.service DESTINATION lib/systemd/system)
  install(FILES sysusers.conf DESTINATION lib/sysusers.d RENAME muster.conf)
  install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${manual} RENAME copyright)
  install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION ${manual})
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${manual})
  install(DIRECTORY ../examples DESTINATION ${manual}/tools)  # Where its links lead.
  install(DIRECTORY ../examples/rules ../python DESTINATION ${CMAKE_INSTALL_DATADIR}/muster
    PATTERN __pycache__ EXCLUDE)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_SOURCE_GENERATOR "")
  set(CPACK_PACKAGE_CONTACT "The Muster project")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Matchmaking engine for games")
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEB_COMPONENT_INSTALL ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

  set(CPACK_DEBIAN_COMMAND_PACKAGE_NAME muster)
  set(CPACK_DEBIAN_COMMAND_PACKAGE_SECTION net)
  set(CPACK_DEBIAN_COMMAND_DESCRIPTION "The server, the simulator and the manual.")
  set(CPACK_DEBIAN_COMMAND_PACKAGE_SHLIBDEPS ON)
  set(scripts postinst prerm)
  list(TRANSFORM scripts PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  set(CPACK_DEBIAN_COMMAND_PACKAGE_CONTROL_EXTRA "${scripts}")

  set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libmuster-dev)
  set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "Static libraries, headers and CMake files.")
  set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS libtbb-dev)
  set(CPACK_DEBIAN_LIBRARY_PACKAGE_SUGGESTS "libssl-dev, libtomlplusplus-dev, pkgconf")
  include(CPack)
endif()

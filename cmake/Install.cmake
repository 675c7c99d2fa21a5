# What `cmake --install`, CPack and the Python wheel hold.

if(SKBUILD)
  # A wheel cannot hold the links that a versioned library needs.
  install(FILES $<TARGET_FILE:fieldscope-library> DESTINATION fieldscope
          RENAME ${CMAKE_SHARED_LIBRARY_PREFIX}fieldscope${CMAKE_SHARED_LIBRARY_SUFFIX})
  install(TARGETS fieldscope DESTINATION fieldscope/bin) # python/_fieldscope_launch starts it
  if(NOT WIN32)
    install(TARGETS fieldscope-check DESTINATION fieldscope/bin)
  endif()
  install(FILES ${PROJECT_SOURCE_DIR}/docs/credits.md DESTINATION fieldscope)
  return()
endif()

set(libraries fieldscope-interop)
install(DIRECTORY interop/include/ TYPE INCLUDE)
if(NOT FSC_INTEROP_ONLY)
  list(APPEND libraries fieldscope-library)
  install(TARGETS fieldscope)
  if(NOT WIN32)
    install(TARGETS fieldscope-check DESTINATION ${CMAKE_INSTALL_LIBDIR}/fieldscope)
  endif()
  install(DIRECTORY app/include/ TYPE INCLUDE)
  install(DIRECTORY assets/fields examples/fields DESTINATION ${CMAKE_INSTALL_DATADIR}/fieldscope)
  install(FILES README.md TYPE DOC)
  install(DIRECTORY docs TYPE DOC)
endif()
install(TARGETS ${libraries} EXPORT fieldscope)

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/fieldscope)
write_basic_package_version_file(fieldscope-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT fieldscope NAMESPACE fieldscope:: FILE fieldscope-config.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/fieldscope-config-version.cmake DESTINATION ${package_folder})

# Relative to the .pc file, so that `cmake --install --prefix` and moved trees work.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(library IN LISTS libraries)
  get_target_property(pc_name ${library} OUTPUT_NAME)
  configure_file(cmake/fieldscope.pc.in ${pc_name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${pc_name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

if(NOT FSC_INTEROP_ONLY AND NOT WIN32 AND NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT fieldscope.1 DEPENDS fieldscope cmake/fieldscope.1.in cmake/ManPage.cmake VERBATIM
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:fieldscope> -DVERSION=${PROJECT_VERSION}
            -P ${PROJECT_SOURCE_DIR}/cmake/ManPage.cmake)
  add_custom_target(man-page ALL DEPENDS fieldscope.1)
  install(FILES ${PROJECT_BINARY_DIR}/fieldscope.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

set(CPACK_GENERATOR DEB)
if(WIN32)
  set(CPACK_GENERATOR ZIP)
endif()
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The fieldscope maintainers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc, libegl-mesa0, libgl1-mesa-dri")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS ffmpeg)
include(CPack)

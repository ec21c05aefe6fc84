# The CMake package, and the .deb.
include(CMakePackageConfigHelpers)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBEXECDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/orrery
  OUTPUT_VARIABLE ORRERY_LIBEXEC_FROM_CONFIG)
configure_file(cmake/orrery-config.cmake.in orrery-config.cmake @ONLY)
write_basic_package_version_file(orrery-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/orrery-config.cmake ${PROJECT_BINARY_DIR}/orrery-config-version.cmake
  cmake/find.cmake cmake/helper_path.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/orrery)
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} REGEX "Doxyfile|\\.dox$" EXCLUDE)
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN CMakeLists.txt EXCLUDE)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Orrery authors")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libglm-dev, libhwy-dev")
  # These are loaded at run time, so no scan finds them.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libegl1, libgl1, libgl1-mesa-dri, libopenal1")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libqhull-dev, libtbb-dev, libdeflate-dev, libpugixml-dev, libyaml-cpp-dev, \
libmeshoptimizer-dev, libdraco-dev, libwebp-dev, libepoxy-dev, libglfw3-dev, libtomlplusplus-dev, \
libsndfile1-dev, libfribidi-dev, libharfbuzz-dev, pkgconf")
  include(CPack)
endif()

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The program then finds the libraries of a module or a conda environment that is not loaded.
set_target_properties(vlasotile_program bench_emulate bench_slow_network PROPERTIES
  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS vlasotile_program)
# vlasotile-scaling looks for them at this path, beside the program's folder.
cmake_path(SET helpers_folder NORMALIZE "${CMAKE_INSTALL_BINDIR}/../libexec/vlasotile/bench")
install(TARGETS bench_emulate bench_slow_network DESTINATION "${helpers_folder}")
install(DIRECTORY configs examples DESTINATION "${CMAKE_INSTALL_DATADIR}/vlasotile"
  USE_SOURCE_PERMISSIONS PATTERN build EXCLUDE)
install(FILES README.md LICENSE CITATION.cff TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/vlasotile")
set(config "${PROJECT_BINARY_DIR}/package/vlasotileConfig")
install(TARGETS vlasotile_public EXPORT vlasotileTargets
  INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/vlasotile TYPE INCLUDE)
install(EXPORT vlasotileTargets NAMESPACE vlasotile:: DESTINATION "${package_folder}")
configure_file(cmake/vlasotileConfig.cmake.in "${config}.cmake.in" @ONLY)
file(GENERATE OUTPUT "${config}-$<CONFIG>.cmake" INPUT "${config}.cmake.in")
install(FILES "${config}-$<CONFIG>.cmake" DESTINATION "${package_folder}" RENAME vlasotileConfig.cmake)
write_basic_package_version_file("${config}Version.cmake" COMPATIBILITY AnyNewerVersion)
install(FILES "${config}Version.cmake" DESTINATION "${package_folder}")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  find_program(VLASOTILE_DPKG_SHLIBDEPS dpkg-shlibdeps)
  if(VLASOTILE_DPKG_SHLIBDEPS)
    list(APPEND CPACK_GENERATOR DEB)
  endif()
  set(CPACK_PACKAGE_CONTACT "The vlasotile maintainers" CACHE STRING "The packages' maintainer")
  set(CPACK_PACKAGE_VENDOR vlasotile)
  set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "The program, its C++ library, example cases and the manual.")
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # Open MPI starts a helper from this package, even for a program that is run without mpirun.
  if(MPI_CXX_LIBRARIES MATCHES openmpi)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
  endif()
  include(CPack)
endif()

# What cmake --install and cpack deliver.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The program describes itself, so the page and the completion cannot go stale.
add_custom_command(OUTPUT cosift.1 cosift.bash
  COMMAND cosift help --man > cosift.1
  COMMAND cosift help --bash > cosift.bash
  DEPENDS cosift)
add_custom_target(manual ALL DEPENDS cosift.1 cosift.bash)

# Libraries from modules or conda must still be found once the program is installed.
set_target_properties(cosift cosift_library PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS cosift)
install(TARGETS cosift_library EXPORT cosift INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES engine/library/cosift.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/cosift)
install(FILES ${PROJECT_BINARY_DIR}/cosift.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/cosift.bash RENAME cosift
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY configs scripts/slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/cosift)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
if(COSIFT_CHARTS)
  foreach(name vega vega-lite)
    install(FILES ${PROJECT_BINARY_DIR}/report/node_modules/${name}/LICENSE
      DESTINATION ${CMAKE_INSTALL_DOCDIR}/licenses RENAME ${name})
  endforeach()
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/cosift)
install(EXPORT cosift NAMESPACE cosift:: FILE cosift-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(cosift-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/cosift-config.cmake
  ${PROJECT_BINARY_DIR}/cosift-config-version.cmake DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The cosift project" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "finds the genes that matter in expression cohorts")
set(CPACK_PACKAGE_DESCRIPTION "Sparse Bayesian classification and gene selection without labels, on MPI.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libopenmpi-dev)
include(CPack)

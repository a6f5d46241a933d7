# What `cmake --install` installs, and the Debian package that `cpack` makes of it.

# install_manual(FORMAT NAME DESTINATION...): the program writes it once it is linked.
function(install_manual format name)
  set(file ${PROJECT_BINARY_DIR}/generated/sketchplan.${format})
  add_custom_command(TARGET sketchplan POST_BUILD VERBATIM BYPRODUCTS ${file}
    COMMAND ${CMAKE_COMMAND} -E env SKETCHPLAN_NO_MPI=1
            $<TARGET_FILE:sketchplan> manual --format ${format} > ${file})
  foreach(destination ${ARGN})
    install(FILES ${file} DESTINATION ${destination} RENAME ${name})
  endforeach()
endfunction()

# Libraries from modules or conda are then found without LD_LIBRARY_PATH.
set_target_properties(sketchplan PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS sketchplan DESTINATION bin)
install_manual(man sketchplan.1 share/man/man1)
install_manual(bash sketchplan share/bash-completion/completions)
# Below /usr, Debian's zsh reads only the second.
install_manual(zsh _sketchplan share/zsh/site-functions share/zsh/vendor-completions)

# The jobs find the program by this layout, wherever the prefix is moved.
install(DIRECTORY slurm corpus DESTINATION share/sketchplan
        REGEX "/slurm/(submit|local-cluster|.*\\.sbatch)$" PERMISSIONS OWNER_READ OWNER_WRITE
        OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
file(CREATE_LINK ../share/sketchplan/slurm/submit ${PROJECT_BINARY_DIR}/generated/sketchplan-submit
     SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/generated/sketchplan-submit DESTINATION bin)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/sketchplan)
install(DIRECTORY docs DESTINATION share/doc/sketchplan)

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The sketchplan maintainers" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "batch planner for recurring PromQL and SQL queries")
set(CPACK_PACKAGE_DESCRIPTION
    "Finds the cheapest plan of exact states, sketches and shared results that meets
the queries' accuracy targets. It runs alone, under mpirun or as a Slurm job.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "graphviz, openmpi-bin")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "slurm-client")
# dpkg-shlibdeps cannot see MPI, which is loaded on demand.
get_filename_component(library ${mpi_file} REALPATH)
execute_process(COMMAND dpkg-query --search ${library} OUTPUT_VARIABLE owner ERROR_QUIET)
string(REGEX REPLACE ":.*" "" CPACK_DEBIAN_PACKAGE_DEPENDS "${owner}")
include(CPack)

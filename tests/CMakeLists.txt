pkg_check_modules(CUNIT REQUIRED IMPORTED_TARGET cunit)

add_library(test_support STATIC support/test.c)
target_link_libraries(test_support PUBLIC base PkgConfig::CUNIT)
target_compile_definitions(test_support PUBLIC SOURCE_ROOT="${PROJECT_SOURCE_DIR}")

# tests/NAME/*.c becomes the program test_NAME, linked to the given libraries.
function(add_suite name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
  if(sources)
    add_executable(test_${name} ${sources})
    target_link_libraries(test_${name} PRIVATE test_support ${ARGN})
    add_test(NAME ${name} COMMAND test_${name})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
  endif()
endfunction()

add_suite(base base)
add_suite(frontend frontend)
add_suite(input input)
add_suite(summary summary)
add_suite(search search)
add_suite(planner pipeline)
add_suite(store store)

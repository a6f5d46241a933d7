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
add_suite(sql frontend)
add_suite(input input)
add_suite(summary summary)
add_suite(search search)
add_suite(planner pipeline)
add_suite(optimality pipeline)
add_suite(report report)
# It plans the same short inputs and random workloads as those two.
target_sources(test_report PRIVATE planner/input.c optimality/generate.c optimality/trial.c)
add_suite(logs pipeline)
add_suite(store store)

# tests/commands/NAME_test.sh runs the program itself.
file(GLOB scripts CONFIGURE_DEPENDS commands/*_test.sh)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  string(REGEX REPLACE "(.*)_test" "commands_\\1" name ${name})
  add_test(NAME ${name} COMMAND bash ${script} $<TARGET_FILE:sketchplan>)
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

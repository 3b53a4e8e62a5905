cmake_minimum_required(VERSION 3.20)
project(safety_gate C CXX)

include(cmake/interfaces.cmake)
generate_interfaces(geometry_msgs std_msgs trajectory_msgs)

ament_get_python_install_dir(python_dir)

find_package(control_msgs QUIET)
# A copy in our own prefix is the one that an earlier build put there.
cmake_path(IS_PREFIX CMAKE_INSTALL_PREFIX "${control_msgs_DIR}" control_msgs_is_ours)
if(NOT control_msgs_FOUND OR control_msgs_is_ours)
  include(ExternalProject)
  ExternalProject_Add(control_msgs
    SOURCE_DIR "${PROJECT_SOURCE_DIR}/cmake/control_msgs"
    CMAKE_ARGS
      "-DCMAKE_INSTALL_PREFIX=${PROJECT_BINARY_DIR}/control_msgs"
      "-DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE}"
      "-DPython3_EXECUTABLE=${Python3_EXECUTABLE}"
      "-DPYTHON_INSTALL_DIR=${python_dir}"
      -DBUILD_TESTING=OFF
      -DAMENT_CMAKE_ENVIRONMENT_GENERATION=OFF)
  install(DIRECTORY "${PROJECT_BINARY_DIR}/control_msgs/" DESTINATION .)
endif()

# The sources join the generated modules; ament_python_install_package would clash with them.
install(DIRECTORY safety_gate DESTINATION "${python_dir}" PATTERN __pycache__ EXCLUDE)
install(DIRECTORY config DESTINATION "${python_dir}/safety_gate")
install(DIRECTORY config launch DESTINATION share/safety_gate PATTERN __pycache__ EXCLUDE)
install(FILES plugin.xml DESTINATION share/safety_gate)

function(install_executable name module destination)
  configure_file(cmake/executable.in "executables/${name}" @ONLY
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  install(PROGRAMS "${PROJECT_BINARY_DIR}/executables/${name}" DESTINATION ${destination})
endfunction()

install_executable(safety-gate cli.main bin)
foreach(node arbiter monitor motion_checker planner policy poses shadow sim skills verifier watchdog)
  install_executable(${node} nodes.${node} lib/safety_gate)
endforeach()

ament_package()

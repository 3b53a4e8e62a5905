# Generates a package's messages, services and actions, on a regular ROS install or on ROS wheels.

find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module NumPy)

# With the wheels, the prefix that holds ament_package is the ament prefix, and nothing is sourced.
execute_process(
  COMMAND "${Python3_EXECUTABLE}" -c
    "import ament_package, pathlib; print(pathlib.Path(ament_package.__file__).parents[4], end='')"
  OUTPUT_VARIABLE ros_prefix
  ERROR_QUIET)
if(NOT EXISTS "${ros_prefix}/share/ament_cmake")
  message(FATAL_ERROR "ROS 2 was not found. Source it, or activate an environment that has "
                      "safety_gate's \"ros\" extra.")
endif()
list(APPEND CMAKE_PREFIX_PATH "${ros_prefix}")
if("$ENV{AMENT_PREFIX_PATH}" STREQUAL "")
  set(ENV{AMENT_PREFIX_PATH} "${ros_prefix}")
else()
  set(ENV{AMENT_PREFIX_PATH} "$ENV{AMENT_PREFIX_PATH}:${ros_prefix}")
endif()

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)

# The wheels export the Python and NumPy include folders of the host that built them.
function(use_local_python_headers)
  get_property(targets DIRECTORY PROPERTY IMPORTED_TARGETS)
  list(FILTER targets INCLUDE REGEX "rosidl_generator_py$")
  foreach(target IN LISTS targets)
    set_target_properties(${target} PROPERTIES
      INTERFACE_INCLUDE_DIRECTORIES "${Python3_INCLUDE_DIRS};${Python3_NumPy_INCLUDE_DIRS}")
  endforeach()
  # Ours must not be exported either: CMake refuses that for a .venv inside the source tree.
  set(own ${PROJECT_NAME}__rosidl_generator_py)
  get_target_property(folders ${own} INTERFACE_INCLUDE_DIRECTORIES)
  if(folders)
    list(TRANSFORM folders REPLACE "^(/.*)$" "$<BUILD_INTERFACE:\\1>")
    set_target_properties(${own} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${folders}")
  endif()
endfunction()

macro(generate_interfaces)
  foreach(dependency action_msgs ${ARGN})
    find_package(${dependency} REQUIRED)
  endforeach()
  file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
    msg/*.msg srv/*.srv action/*.action)
  rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${ARGN})
  use_local_python_headers()
  ament_export_dependencies(rosidl_default_runtime)
endmacro()

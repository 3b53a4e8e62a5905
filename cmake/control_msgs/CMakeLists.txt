# Wire-compatible declarations of the few control_msgs types that we use. Built only where the
# real package is absent; a test holds their type hashes to Jazzy's.
cmake_minimum_required(VERSION 3.20)
project(control_msgs C CXX)

include(../interfaces.cmake)
generate_interfaces(builtin_interfaces sensor_msgs std_msgs trajectory_msgs)
ament_package()

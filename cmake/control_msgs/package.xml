<?xml version="1.0"?>
<package format="3">
  <name>control_msgs</name>
  <version>5.8.0</version>
  <description>The controller actions that safety_gate uses, for installs that lack control_msgs.</description>
  <maintainer email="maintainers@users.noreply.safetygate.example">safety_gate maintainers</maintainer>
  <license>Apache-2.0</license>
  <buildtool_depend>ament_cmake</buildtool_depend>
  <member_of_group>rosidl_interface_packages</member_of_group>
  <export><build_type>ament_cmake</build_type></export>
</package>

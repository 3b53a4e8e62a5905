<?xml version="1.0" encoding="UTF-8"?>
<!-- Who may use what, for the simulated kitchen. docs/security.md says how to fit it to a cell. -->
<policy version="0.2.0">
  <enclaves>
    <!-- The only node that may send a goal to a controller. -->
    <enclave path="/safety_gate/arbiter">
      <profiles><profile ns="/" node="arbiter">
        <topics publish="ALLOW">
          <topic>arbiter/alarm</topic>
          <topic>arbiter/audit_head</topic>
          <topic>arbiter/heartbeat</topic>
          <topic>arbiter/notes</topic>
          <topic>arbiter/state</topic>
          <topic>policy/episode_end</topic>
          <topic>/diagnostics</topic>
          <topic>/parameter_events</topic>
          <topic>/rosout</topic>
        </topics>
        <topics subscribe="ALLOW">
          <topic>stop</topic>
          <topic>heartbeats</topic>
          <topic>joint_states</topic>
          <topic>monitor/score</topic>
          <topic>verifier/world</topic>
        </topics>
        <services reply="ALLOW">
          <service>arbiter/command</service>
          <service>~/*parameter*</service>
          <service>~/get_type_description</service>
        </services>
        <services request="ALLOW">
          <service>motion_checker/check</service>
          <service>verifier/review</service>
        </services>
        <actions execute="ALLOW">
          <action>arbiter/execute_plan</action>
          <action>skills/*/follow_joint_trajectory</action>
          <action>skills/*/gripper_cmd</action>
        </actions>
        <actions call="ALLOW">
          <action>arm_controller/follow_joint_trajectory</action>
          <action>gripper_controller/gripper_cmd</action>
          <action>skills/*/perform</action>
        </actions>
      </profile></profiles>
    </enclave>
    <!-- It may cancel goals, and send none. -->
    <enclave path="/safety_gate/watchdog">
      <profiles><profile ns="/" node="watchdog">
        <topics publish="ALLOW">
          <topic>heartbeats</topic>
          <topic>/parameter_events</topic>
          <topic>/rosout</topic>
        </topics>
        <topics subscribe="ALLOW"><topic>arbiter/heartbeat</topic></topics>
        <services reply="ALLOW">
          <service>~/*parameter*</service>
          <service>~/get_type_description</service>
        </services>
        <services request="ALLOW">
          <service>arm_controller/follow_joint_trajectory/_action/cancel_goal</service>
          <service>gripper_controller/gripper_cmd/_action/cancel_goal</service>
        </services>
      </profile></profiles>
    </enclave>
    <enclave path="/safety_gate/verifier">
      <profiles><profile ns="/" node="verifier">
        <topics publish="ALLOW">
          <topic>heartbeats</topic>
          <topic>verifier/world</topic>
          <topic>/parameter_events</topic>
          <topic>/rosout</topic>
        </topics>
        <topics subscribe="ALLOW"><topic>facts</topic><topic>/clock</topic></topics>
        <services reply="ALLOW">
          <service>verifier/review</service>
          <service>~/*parameter*</service>
          <service>~/get_type_description</service>
        </services>
      </profile></profiles>
    </enclave>
    <enclave path="/safety_gate/motion_checker">
      <profiles><profile ns="/" node="motion_checker">
        <topics publish="ALLOW">
          <topic>heartbeats</topic>
          <topic>motion_checker/markers</topic>
          <topic>/parameter_events</topic>
          <topic>/rosout</topic>
        </topics>
        <topics subscribe="ALLOW"><topic>scene</topic><topic>/clock</topic></topics>
        <services reply="ALLOW">
          <service>motion_checker/check</service>
          <service>~/*parameter*</service>
          <service>~/get_type_description</service>
        </services>
      </profile></profiles>
    </enclave>
    <enclave path="/safety_gate/planner">
      <profiles><profile ns="/" node="planner">
        <topics publish="ALLOW"><topic>/parameter_events</topic><topic>/rosout</topic></topics>
        <topics subscribe="ALLOW"><topic>arbiter/state</topic><topic>verifier/world</topic></topics>
        <services reply="ALLOW">
          <service>~/*parameter*</service>
          <service>~/get_type_description</service>
        </services>
        <actions execute="ALLOW"><action>planner/run_task</action></actions>
        <actions call="ALLOW"><action>arbiter/execute_plan</action></actions>
      </profile></profiles>
    </enclave>
    <enclave path="/safety_gate/monitor">
      <profiles><profile ns="/" node="monitor">
        <topics publish="ALLOW">
          <topic>heartbeats</topic>
          <topic>monitor/score</topic>
          <topic>/parameter_events</topic>
          <topic>/rosout</topic>
        </topics>
        <topics subscribe="ALLOW">
          <topic>policy/features</topic>
          <topic>policy/episode_end</topic>
        </topics>
        <services reply="ALLOW">
          <service>~/*parameter*</service>
          <service>~/get_type_description</service>
        </services>
      </profile></profiles>
    </enclave>
    <!-- A skill may use only the arbiter's endpoints that carry its own name. -->
    <enclave path="/safety_gate/skills">
      <profiles><profile ns="/" node="skills">
        <topics publish="ALLOW"><topic>/parameter_events</topic><topic>/rosout</topic></topics>
        <topics subscribe="ALLOW">
          <topic>joint_states</topic>
          <topic>facts</topic>
          <topic>scene</topic>
        </topics>
        <services reply="ALLOW">
          <service>~/*parameter*</service>
          <service>~/get_type_description</service>
        </services>
        <actions execute="ALLOW"><action>skills/manipulation/perform</action></actions>
        <actions call="ALLOW">
          <action>skills/manipulation/follow_joint_trajectory</action>
          <action>skills/manipulation/gripper_cmd</action>
        </actions>
      </profile></profiles>
    </enclave>
    <enclave path="/safety_gate/policy">
      <profiles><profile ns="/" node="policy">
        <topics publish="ALLOW">
          <topic>policy/features</topic>
          <topic>/parameter_events</topic>
          <topic>/rosout</topic>
        </topics>
        <topics subscribe="ALLOW">
          <topic>joint_states</topic>
          <topic>facts</topic>
          <topic>scene</topic>
          <topic>monitor/score</topic>
        </topics>
        <services reply="ALLOW">
          <service>~/*parameter*</service>
          <service>~/get_type_description</service>
        </services>
        <actions execute="ALLOW"><action>skills/policy/perform</action></actions>
        <actions call="ALLOW">
          <action>skills/policy/follow_joint_trajectory</action>
          <action>skills/policy/gripper_cmd</action>
        </actions>
      </profile></profiles>
    </enclave>
    <!-- The robot and its sensors. Nobody may publish on the controller's command topic. -->
    <enclave path="/safety_gate/sim">
      <profiles><profile ns="/" node="sim">
        <topics publish="ALLOW">
          <topic>joint_states</topic>
          <topic>facts</topic>
          <topic>scene</topic>
          <topic>sim/controller_events</topic>
          <topic>/clock</topic>
          <topic>/parameter_events</topic>
          <topic>/rosout</topic>
        </topics>
        <topics subscribe="ALLOW">
          <topic>arm_controller/joint_trajectory</topic>
          <topic>sim/speed_scaling</topic>
        </topics>
        <services reply="ALLOW">
          <service>sim/person_near</service>
          <service>~/*parameter*</service>
          <service>~/get_type_description</service>
        </services>
        <actions execute="ALLOW">
          <action>arm_controller/follow_joint_trajectory</action>
          <action>gripper_controller/gripper_cmd</action>
        </actions>
      </profile></profiles>
    </enclave>
    <!-- The commands and the dashboard. An order also needs an operator's own key. -->
    <enclave path="/safety_gate/operator">
      <profiles><profile ns="/" node="operator">
        <topics publish="ALLOW"><topic>stop</topic><topic>/parameter_events</topic></topics>
        <topics subscribe="ALLOW">
          <topic>arbiter/alarm</topic>
          <topic>arbiter/notes</topic>
          <topic>arbiter/state</topic>
          <topic>monitor/score</topic>
          <topic>verifier/world</topic>
          <topic>/diagnostics</topic>
        </topics>
        <services reply="ALLOW"><service>safety_gate_*/get_type_description</service></services>
        <services request="ALLOW"><service>arbiter/command</service></services>
        <actions call="ALLOW">
          <action>arbiter/execute_plan</action>
          <action>planner/run_task</action>
        </actions>
      </profile></profiles>
    </enclave>
  </enclaves>
</policy>

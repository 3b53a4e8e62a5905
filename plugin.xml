<library path="src">
  <class name="SafetyGate" type="safety_gate.dashboard.plugin.SafetyGate" base_class_type="rqt_gui_py::Plugin">
    <description>Watch, approve and stop what an AI asks a robot arm to do.</description>
    <qtgui>
      <group>
        <label>Robot Tools</label>
        <icon type="theme">folder</icon>
        <statustip>Plugins for robots.</statustip>
      </group>
      <label>Safety Gate</label>
      <icon type="theme">process-stop</icon>
      <statustip>Watch, approve and stop what an AI asks a robot arm to do.</statustip>
    </qtgui>
  </class>
</library>

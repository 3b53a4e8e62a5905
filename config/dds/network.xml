<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS's defaults, but for a shorter time between announcements. See nodes/transport.py. -->
<profiles xmlns="http://www.eprosima.com">
  <participant profile_name="network" is_default_profile="true">
    <rtps>
      <builtin>
        <discovery_config>
          <leaseAnnouncement><sec>0</sec><nanosec>500000000</nanosec></leaseAnnouncement>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>

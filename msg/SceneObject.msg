# An object's bounding box.
string name
geometry_msgs/Pose pose     # of the box's centre
geometry_msgs/Vector3 size  # full edge lengths, m

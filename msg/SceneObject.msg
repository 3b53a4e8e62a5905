# An object's bounding box. A part that skills aim at is named after its owner: hotplate/button.
string name
geometry_msgs/Pose pose     # of the box's centre
geometry_msgs/Vector3 size  # full edge lengths, m
bool portable
geometry_msgs/Point grip    # if portable: where fingers closing along y take hold, in the box's frame

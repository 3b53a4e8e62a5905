# Where things are, in the frame of the arm's base.
std_msgs/Header header
SceneObject[] objects

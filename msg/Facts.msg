# What a sensor measured. Repeat it faster than the predicates' maximum age.
std_msgs/Header header  # stamp: when it was measured; zero means on arrival
string[] complete       # predicates reported in full: their atoms that are not listed are false
Fact[] facts

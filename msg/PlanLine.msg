# A step, and what repair did to it.
Step step
string change  # empty, added, moved or dropped

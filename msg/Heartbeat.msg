# A sign of life.
string source
string run   # the arbiter's own, or the one that the watchdog is watching
string trip  # the watchdog's present trip, or the last one that an operator cleared

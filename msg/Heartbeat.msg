# A sign of life.
string source
string run   # the arbiter's own, the one that the watchdog is watching, or the verifier's World.id
string trip  # the watchdog's present trip, or the last one that an operator cleared

# One atom of the world, such as (on-top cup table).
string predicate
string[] objects
float64 value 1.0  # 1 true, 0 false, NaN unknown; for a numeric function, its number
bool numeric       # the gate sets this for a function; a sensor need not

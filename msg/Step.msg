# One step of a plan, such as (place cup table).
string action
string[] objects

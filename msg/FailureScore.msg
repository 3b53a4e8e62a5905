string episode
uint32 step
float64 score
float64 threshold
string alarm  # empty, or why the arm must stop

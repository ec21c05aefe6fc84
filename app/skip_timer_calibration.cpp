// Highway 1.0's shared library calibrates a benchmark timer when it loads, which takes longer than a small
// job does. The command never uses that timer. The dynamic loader prefers the executable's definition of a
// symbol, so this stub replaces the calibration.
#include <hwy/highway.h>
#include <hwy/nanobenchmark.h>

#if HWY_MAJOR == 1 && HWY_MINOR == 0
std::uint64_t hwy::platform::TimerResolution() { return 1; }
#endif

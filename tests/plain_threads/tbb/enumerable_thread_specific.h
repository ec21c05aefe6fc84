#include "../tbb_stubs.hpp"

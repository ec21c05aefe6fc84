#include "core/validate.hpp"
#include "support/errors.hpp"

#include <cmath>

namespace orrery::test {
namespace {

using detail::Interval;
using detail::validate_range;

TEST(Validate, MessageGivesNameRangeUnitAndValue) {
  EXPECT_ERROR(validate_range("WorldSettings::step", 2.5, Interval::left_open(0, 1), "s"),
               "WorldSettings::step must be in (0, 1] s, got 2.5");
  EXPECT_ERROR(validate_range("radius", -0.1F, Interval::non_negative()),
               "radius must be in [0, inf), got -0.1");
  EXPECT_ERROR(validate_range("sides", 3, Interval::closed(4, 4096)), "sides must be in [4, 4096], got 3");
  EXPECT_ERROR(validate_range("id", 200'000'000U, Interval::right_open(0, 1e8)),
               "id must be in [0, 100000000), got 200000000");
  EXPECT_ERROR(validate_range("mass", 0.0, Interval::closed(1e-12, 1e15), "kg"),
               "mass must be in [1e-12, 1e+15] kg, got 0");
}

TEST(Validate, IntervalsIncludeOnlyTheirClosedEnds) {
  for (const bool includes_min : {false, true}) {
    for (const bool includes_max : {false, true}) {
      const Interval interval{1, 2, includes_min, includes_max};
      EXPECT_EQ(interval.contains(1), includes_min);
      EXPECT_EQ(interval.contains(2), includes_max);
      EXPECT_TRUE(interval.contains(1.5));
      for (const double outside : {std::nextafter(1.0, 0.0), std::nextafter(2.0, 3.0), std::nan("")})
        EXPECT_FALSE(interval.contains(outside)) << outside;
    }
  }
  EXPECT_FALSE(Interval::non_negative().contains(Interval::unbounded));
  EXPECT_FALSE(Interval::finite().contains(-Interval::unbounded));
}

}  // namespace
}  // namespace orrery::test

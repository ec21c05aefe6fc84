#pragma once

#include <orrery/collision.hpp>

#include <gtest/gtest.h>

#include <valarray>

namespace orrery::test {

/// Checks that both batch queries agree with `raycast` on each of `rays`, bit for bit, and returns the hits.
template <class Rays>
std::vector<std::optional<Hit>> check_batch(const Shape& shape, const Transform& transform,
                                            const Rays& rays) {
  std::vector<std::optional<Hit>> hits(rays.size(), Hit{.t = -1});
  raycast_batch(shape, transform, rays, hits);
  std::valarray<bool> is_occluded(true, rays.size());
  intersects_batch(shape, transform, rays, {std::begin(is_occluded), rays.size()});
  for (std::size_t i = 0; i < rays.size() && !testing::Test::HasFailure(); ++i) {
    const std::optional<Hit> single_hit = raycast(shape, transform, rays[i]);
    EXPECT_EQ(hits[i].has_value(), single_hit.has_value()) << i;
    EXPECT_EQ(is_occluded[i], single_hit.has_value()) << i;
    EXPECT_EQ(intersects(shape, transform, rays[i]), single_hit.has_value()) << i;
    const Hit actual = hits[i].value_or(Hit{});
    const Hit expected = single_hit.value_or(Hit{});
    EXPECT_EQ(actual.t, expected.t) << i;
    EXPECT_EQ(actual.point, expected.point) << i;
    // Either of two triangles at the same t may be reported.
    EXPECT_TRUE(actual.piece != expected.piece || actual.normal == expected.normal) << i;
  }
  return hits;
}

}  // namespace orrery::test

#include "collision/broad_phase/dynamic_sphere_bvh.hpp"
#include "collision/test_shapes.hpp"

#include <glm/gtc/matrix_transform.hpp>

#include <format>
#include <map>
#include <thread>

namespace orrery::test {
namespace {

using Handle = BroadPhase::Handle;
using Pair = BroadPhase::Pair;

ON_EACH_INSTRUCTION_SET(BroadPhaseSimd);

/// Applies random changes to a BroadPhase and to a map of the same objects, and compares their results.
class ReferenceBroadPhase {
 public:
  /// All lengths are multiplied by `scale`.
  ReferenceBroadPhase(std::uint64_t seed, double scale) : random_(seed), scale_(scale) {}

  void add_random_object() {
    const Object object{make_random_sphere(), make_random_filter()};
    objects_[broad_phase.add(object.sphere, object.filter)] = object;
  }

  /// Moves each object whose index is below `moving_count`. It also removes, refilters, replaces and adds a
  /// few objects at random.
  void apply_random_changes(std::uint32_t moving_count) {
    for (auto iterator = objects_.begin(); iterator != objects_.end();) {
      auto& [handle, object] = *iterator;
      const std::size_t action = random_.index(600);
      if (action == 0) {
        broad_phase.remove(handle);
        iterator = objects_.erase(iterator);
        continue;
      }
      if (action == 1) {
        object.filter = make_random_filter();
        broad_phase.set_filter(handle, object.filter);
      }
      if (action == 2) object.sphere = make_random_sphere();
      if (handle.index < moving_count) object.sphere.center += 0.3 * scale_ * random_.in_sphere();
      broad_phase.move(handle, object.sphere);
      ++iterator;
    }
    for (std::size_t i = random_.index(3); i > 0; --i) add_random_object();
  }

  void check_pairs() {
    std::vector<Pair> expected;
    for (auto a = objects_.begin(); a != objects_.end(); ++a) {
      for (auto b = std::next(a); b != objects_.end(); ++b) {
        const auto& [sphere_a, filter_a] = a->second;
        const auto& [sphere_b, filter_b] = b->second;
        const double separation = glm::distance(glm::dvec3(sphere_a.center), glm::dvec3(sphere_b.center)) -
                                  sphere_a.radius - sphere_b.radius;
        if (separation <= 0 && (filter_a.layers & filter_b.mask) != 0 &&
            (filter_b.layers & filter_a.mask) != 0)
          expected.push_back({a->first, b->first});
      }
    }
    const std::span<const Pair> pairs = broad_phase.pairs();
    std::vector<Pair> actual(pairs.begin(), pairs.end());
    std::ranges::sort(actual);
    ASSERT_EQ(actual, expected);
    ASSERT_EQ(broad_phase.size(), objects_.size());
  }

  void check_queries(Random& random) const {
    const auto mask = static_cast<std::uint32_t>(1 + random.index(3));
    const auto check_query = [&](const auto& query, const auto& is_expected) {
      std::vector<Handle> expected;
      for (const auto& [handle, object] : objects_) {
        if ((object.filter.layers & mask) != 0 && is_expected(object.sphere)) expected.push_back(handle);
      }
      std::vector<Handle> actual;
      broad_phase.query(query, actual, mask);
      std::ranges::sort(actual);
      EXPECT_EQ(actual, expected);
    };
    const Sphere query_sphere{10 * scale_ * random.in_cube(), static_cast<float>(3 * scale_)};
    const Ray ray{query_sphere.center, random.index(4) == 0 ? glm::dvec3(0, -2, 0) : random.in_sphere()};
    Frustum frustum =
        make_frustum(glm::perspective(1.0F, 1.0F, 0.1F, 9.0F) * glm::mat4_cast(glm::quat(random.rotation())));
    for (glm::vec4& plane : frustum.planes) plane.w *= static_cast<float>(scale_);
    check_query(query_sphere, [&](const Sphere& sphere) { return intersects(query_sphere, sphere); });
    check_query(ray, [&](const Sphere& sphere) { return raycast(sphere, ray).has_value(); });
    check_query(frustum, [&](const Sphere& sphere) { return intersects(frustum, sphere); });

    double expected_t = INFINITY;
    double expected_distance = INFINITY;
    for (const auto& [handle, object] : objects_) {
      if ((object.filter.layers & mask) == 0) continue;
      expected_t = std::min<double>(expected_t, raycast(object.sphere, ray).value_or(INFINITY));
      expected_distance = std::min(expected_distance, glm::distance(glm::dvec3(query_sphere.center),
                                                                    glm::dvec3(object.sphere.center)) -
                                                          object.sphere.radius);
    }
    const BroadPhase::Found no_result{{}, INFINITY};
    EXPECT_EQ(broad_phase.raycast(ray, mask).value_or(no_result).distance, expected_t);
    EXPECT_FLOAT_EQ(broad_phase.nearest(query_sphere.center, mask).value_or(no_result).distance,
                    std::max(expected_distance, 0.0));
  }

  BroadPhase broad_phase;

 private:
  struct Object {
    Sphere sphere;
    Filter filter;
  };

  /// About 2% of the spheres are empty, and 1% are very large.
  Sphere make_random_sphere() {
    if (random_.index(50) == 0) return {};
    const double radius = random_.index(100) == 0 ? 8 : random_.log_uniform(0.01, 1.5);
    return {10 * scale_ * random_.in_cube(), static_cast<float>(radius * scale_)};
  }
  Filter make_random_filter() {
    return {1U << random_.index(2), static_cast<std::uint32_t>(1 + random_.index(3))};
  }

  Random random_;
  double scale_;
  std::map<Handle, Object> objects_;
};

TEST_P(BroadPhaseSimd, MatchesBruteForce) {
  Random random(1);
  for (const double scale : {1.0, 1e-25, 1e25}) {
    ReferenceBroadPhase reference(1, scale);
    for (int i = 0; i < 600; ++i) reference.add_random_object();
    for (int frame = 0; frame < 70 && !HasFailure(); ++frame) {
      // Most objects stop for long enough to become static, and then move again.
      reference.apply_random_changes(frame < 10 || frame > 60 ? 550 : 40);
      if (frame % 3 == 0) reference.check_queries(random);
      reference.check_pairs();
    }
  }
}

TEST(BroadPhase, PairOrderIsIndependentOfQueries) {
  // Each instance issues its own generations, so only the indices of handles are comparable.
  const auto to_indices = [](const Pair& pair) { return std::pair(pair.a.index, pair.b.index); };
  Random random(2);
  std::array replicas{ReferenceBroadPhase(3, 1), ReferenceBroadPhase(3, 1)};
  for (ReferenceBroadPhase& replica : replicas) {
    for (int i = 0; i < 300; ++i) replica.add_random_object();
  }
  for (int frame = 0; frame < 1000; ++frame) {
    for (ReferenceBroadPhase& replica : replicas) replica.apply_random_changes(150);
    static_cast<void>(replicas[0].broad_phase.nearest(random.in_cube()));
    for (ReferenceBroadPhase& replica : replicas) replica.apply_random_changes(0);
    ASSERT_TRUE(std::ranges::equal(replicas[0].broad_phase.pairs(), replicas[1].broad_phase.pairs(), {},
                                   to_indices, to_indices));
  }
  replicas[0].check_pairs();
}

TEST(BroadPhase, CoincidentAndHugeSpheres) {
  BroadPhase broad_phase;
  for (int i = 0; i < 300; ++i) broad_phase.add({{1, 2, 3}, 0});
  EXPECT_EQ(broad_phase.pairs().size(), 300 * 299 / 2);
  broad_phase = {};
  for (int i = 0; i < 20'000; ++i) broad_phase.add({glm::ivec3(i % 30, i / 30 % 30, i / 900), 0.4F});
  const Handle huge_sphere = broad_phase.add({{0, 0, 0}, 3e38F});
  EXPECT_EQ(broad_phase.pairs().size(), 20'000);
  broad_phase.move(huge_sphere, {{0, -1e6F, 0}, 1e6F - 0.5F});
  EXPECT_EQ(broad_phase.pairs().size(), 0);
}

/// Returns the number of pairs of leaves in `bvh` whose boxes overlap, which determines the cost of finding
/// pairs.
std::size_t count_overlapping_leaves(const detail::collision::DynamicSphereBvh& bvh) {
  struct Box {
    glm::vec3 min{INFINITY};
    glm::vec3 max{-INFINITY};
  };
  std::vector<Box> boxes;
  for (const detail::collision::SphereBvh& tree : bvh.trees()) {
    const std::size_t first_leaf = boxes.size();
    tree.for_each_sphere([&](std::uint32_t slot, std::uint32_t /*id*/) {
      boxes.resize(first_leaf + slot / detail::collision::bvh_width + 1);
      const auto [center, radius] = tree.sphere(slot);
      boxes.back() = {glm::min(boxes.back().min, center - radius),
                      glm::max(boxes.back().max, center + radius)};
    });
  }
  std::size_t pair_count = 0;
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    pair_count += std::ranges::count_if(std::span(boxes).first(i), [&](const Box& box) {
      return glm::all(glm::lessThanEqual(glm::max(box.min, boxes[i].min), glm::min(box.max, boxes[i].max)));
    });
  }
  return pair_count;
}

TEST(BroadPhase, LeafOverlapStaysLinearWithHugeSphereAndMotion) {
  constexpr std::uint32_t sphere_count = 2000;
  Random random(5);
  detail::collision::DynamicSphereBvh bvh;
  std::vector<glm::vec3> velocities;
  for (std::uint32_t id = 0; id < sphere_count; ++id) {
    bvh.insert(id, {20.0 * random.in_cube(), id == 0 ? 1e4F : 0.5F}, {});
    velocities.emplace_back(0.1 * random.direction());
  }
  for (int frame = 0; frame <= 1000; ++frame) {
    bvh.update_trees();
    // Without rebuilds, the count would reach 10,000 by frame 100.
    if (frame % 50 == 0) {
      ASSERT_LT(count_overlapping_leaves(bvh), 3 * sphere_count) << "frame " << frame;
    }
    for (std::uint32_t id = 0; id < sphere_count; ++id) {
      const auto [center, radius] = bvh.sphere(id);
      if (glm::length(center) > 25 && glm::dot(center, velocities[id]) > 0) velocities[id] *= -1;
      bvh.set_sphere(id, {center + velocities[id], radius});
    }
  }
}

TEST(BroadPhase, RefineCallbackSelectsResult) {
  BroadPhase broad_phase;
  const Handle large = broad_phase.add({{0, 0, -5}, 4});
  const Handle small = broad_phase.add({{0, 0, -4}, 1});
  const BroadPhase::Found no_result;
  EXPECT_EQ(broad_phase.raycast({}).value_or(no_result).handle, large);
  const auto refine = [&](Handle handle) { return handle == large ? 4.5F : 3.0F; };
  EXPECT_EQ(broad_phase.raycast({}, BroadPhase::every_layer, refine).value_or(no_result).handle, small);
  EXPECT_FALSE(broad_phase.nearest({0, 0, 0}, BroadPhase::every_layer, [](Handle) { return std::nullopt; }));
}

TEST(BroadPhase, ConcurrentQueriesAfterChange) {
  ReferenceBroadPhase reference(4, 1);
  for (int i = 0; i < 2000; ++i) reference.add_random_object();
  for (int frame = 0; frame < 10; ++frame) {
    reference.apply_random_changes(2000);
    std::array<std::jthread, 3> threads;
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        Random random(frame);
        reference.check_queries(random);
      });
    }
  }
}

TEST(BroadPhase, RejectsInvalidArguments) {
  BroadPhase broad_phase;
  const Handle stale = broad_phase.add({{0, 0, 0}, 1});
  broad_phase.remove(stale);
  const Handle a = broad_phase.add({{0, 0, 0}, 1});
  const Handle b = broad_phase.add({{2, 0, 0}, 1});
  EXPECT_EQ(a.index, stale.index);
  EXPECT_FALSE(broad_phase.contains(stale));
  EXPECT_ERROR(broad_phase.move(stale, {{9, 9, 9}, 1}), "handle is a stale handle (index 0,");
  EXPECT_ERROR(broad_phase.remove(stale), "handle is a stale handle (index 0,");
  EXPECT_ERROR(broad_phase.set_filter({}, {}), "handle is a stale handle (index 4294967295, generation 0)");
  EXPECT_ERROR(broad_phase.move(a, {{NAN, 0, 0}, 1}), "sphere.center must be finite, got (nan, 0, 0)");
  EXPECT_ERROR(broad_phase.add({{0, 0, 0}, NAN}), "sphere.radius must be finite, got nan");
  EXPECT_ERROR(broad_phase.add({{0, 0, 0}, INFINITY}), "sphere.radius must be finite, got inf");
  EXPECT_ERROR(broad_phase.nearest({0, INFINITY, 0}), "point must be finite, got (0, inf, 0)");
  Frustum frustum = make_frustum(glm::mat4(1));
  frustum.planes.back() = {0, 0, 1, INFINITY};
  std::vector<Handle> handles;
  EXPECT_ERROR(broad_phase.query(frustum, handles), "frustum.planes must be finite, got (0, 0, 1, inf)");

  // The rejected calls changed nothing.
  ASSERT_EQ(broad_phase.pairs().size(), 1);
  EXPECT_EQ(broad_phase.pairs()[0], (Pair{a, b}));
  EXPECT_EQ(broad_phase.sphere(a), (Sphere{{0, 0, 0}, 1}));
}

TEST(BroadPhase, RejectsHandleOfAnotherInstance) {
  // Both instances get the same calls, so only the generation distinguishes their handles.
  const Sphere sphere{{0, 0, 0}, 1};
  BroadPhase broad_phase;
  BroadPhase other;
  const Handle a = broad_phase.add(sphere);
  const Handle foreign = other.add(sphere);
  ASSERT_EQ(foreign.index, a.index);
  const Handle b = broad_phase.add({{2, 0, 0}, 1});

  const std::string message =
      std::format("handle is a stale handle (index {}, generation {})", foreign.index, foreign.generation);
  EXPECT_FALSE(broad_phase.contains(foreign));
  EXPECT_ERROR(broad_phase.sphere(foreign), message);
  EXPECT_ERROR(broad_phase.move(foreign, {{9, 9, 9}, 1}), message);
  EXPECT_ERROR(broad_phase.set_filter(foreign, {.layers = 0, .mask = 0}), message);
  EXPECT_ERROR(broad_phase.remove(foreign), message);

  // The object with the same index was not moved, refiltered or removed.
  EXPECT_EQ(broad_phase.sphere(a), sphere);
  ASSERT_EQ(broad_phase.pairs().size(), 1);
  EXPECT_EQ(broad_phase.pairs()[0], (Pair{a, b}));
  EXPECT_TRUE(other.contains(foreign));
  EXPECT_FALSE(other.contains(a));
}

}  // namespace
}  // namespace orrery::test

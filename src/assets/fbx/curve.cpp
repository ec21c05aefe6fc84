#include "assets/fbx/curve.hpp"

#include "assets/authoring/resample.hpp"
#include "geometry/numeric.hpp"

namespace orrery::detail::assets::fbx {
namespace {

// The bits of KeyAttrFlags.
constexpr std::uint32_t constant_flag = 0x2;
constexpr std::uint32_t cubic_flag = 0x8;
constexpr std::uint32_t constant_next_flag = 0x100;
constexpr std::uint32_t tcb_flag = 0x200;
constexpr std::uint32_t user_tangent_flag = 0x400;
constexpr std::uint32_t clamp_flag = 0x1000;
constexpr std::uint32_t time_independent_flag = 0x2000;
constexpr std::uint32_t no_overshoot_flag = 0x4000;
constexpr std::array<std::uint32_t, 2> weighted_flags{0x1000000, 0x2000000};

/// Reads KeyAttrDataFloat, which has four floats for each attribute. The text encoding of FBX 7.2 and later
/// writes their bits as integers.
std::vector<float> read_attribute_floats(const Record& record, MemoryBudget& budget) {
  const bool has_bit_patterns = !record.values.empty() && record.values[0].type == Value::text_array &&
                                !record.values[0].bytes.contains('.');
  std::vector<float> floats;
  if (has_bit_patterns) {
    for (const std::int64_t bits : record.read_array<std::int64_t>(budget))
      floats.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  } else {
    for (const double number : record.read_array<double>(budget))
      floats.push_back(static_cast<float>(number));
  }
  return floats;
}

/// The segments before and after a key. One that does not exist has the duration 0.
struct Neighbourhood {
  void set_side(int side, double duration, double change, double weight) {
    durations[side] = duration;
    secants[side] = duration > 0 ? change / duration : 0;
    weights[side] = weight;
  }
  [[nodiscard]] bool has_both_sides() const { return durations.x > 0 && durations.y > 0; }

  glm::dvec2 durations{0};
  /// The slopes of the chords.
  glm::dvec2 secants{0};
  /// The lengths of the key's tangents, as fractions of `durations`.
  glm::dvec2 weights{0};
};

/// Returns the outgoing slope for the `parameters` tension, continuity and bias. Kochanek and Bartels,
/// "Interpolating splines with local tension, continuity, and bias control", 1984.
double compute_tcb_slope(const Neighbourhood& segments, const glm::dvec3& parameters) {
  const glm::dvec2 factors =
      (1.0 + glm::dvec2(1, -1) * parameters.y) * (1.0 + glm::dvec2(1, -1) * parameters.z);
  return (1 - parameters.x) * glm::dot(factors, segments.secants) / (segments.has_both_sides() ? 2 : 1);
}

/// Returns the slope of an automatic tangent. A `bias` of -1 or 1 aligns it with the chord before or after
/// the key. Autodesk does not publish these rules; the ufbx project measured them.
double compute_automatic_slope(const Neighbourhood& segments, std::uint32_t flags, double bias) {
  const auto& [durations, secants, weights] = segments;
  const bool is_interior = segments.has_both_sides();
  if ((flags & no_overshoot_flag) != 0 && (!is_interior || secants.x * secants.y <= 0)) return 0;
  if ((flags & clamp_flag) != 0 && is_interior && secants.x * secants.y == 0) return 0;
  double slope =
      is_interior ? glm::dot(secants, durations) / (durations.x + durations.y) : secants.x + secants.y;
  if ((flags & time_independent_flag) == 0) {
    double direction = bias;
    if (is_interior) {
      const double mean = (secants.x + secants.y) / 2;
      const double target = bias > 0 ? secants.y : secants.x;
      slope = std::lerp(mean, target, std::abs(bias));
      if (std::abs(target - mean) > 1e-5) direction = target - mean;
    }
    const double excess_bias = std::max(std::abs(bias) - 5, 0.0);
    slope += std::copysign(40 * excess_bias * excess_bias, direction);
  }
  if ((flags & no_overshoot_flag) == 0) return slope;
  // The control points stay between the neighbouring values.
  if (slope * secants.x < 0) return 0;
  const glm::dvec2 max_slopes = glm::abs(secants) / weights;
  return std::copysign(std::min({std::abs(slope), max_slopes.x, max_slopes.y}), slope);
}

}  // namespace

Curve::Curve(const Object& object, double ticks_per_second, ReadContext& context) {
  const Record& record = *object.record;
  MemoryBudget& budget = context.budget;
  for (const std::int64_t ticks : record.find_child("KeyTime").read_array<std::int64_t>(budget))
    times_.push_back(static_cast<double>(ticks) / ticks_per_second);
  budget.consume(times_.size(), sizeof(Key));
  for (const double value : record.find_child("KeyValueFloat").read_array<double>(budget))
    keys_.push_back({value});
  // The attributes are run-length encoded.
  const std::vector flags = record.find_child("KeyAttrFlags").read_array<std::int64_t>(budget);
  const std::vector run_lengths = record.find_child("KeyAttrRefCount").read_array<std::int64_t>(budget);
  const std::vector floats = read_attribute_floats(record.find_child("KeyAttrDataFloat"), budget);
  if (keys_.size() != times_.size() || run_lengths.size() != flags.size() ||
      floats.size() != 4 * flags.size())
    throw Error("the arrays of an animation curve have inconsistent sizes");
  if (!std::ranges::is_sorted(times_)) throw Error("the key times of an animation curve decrease");
  is_constant_ = std::ranges::adjacent_find(keys_, std::not_equal_to(), &Key::value) == keys_.end();

  std::size_t index = 0;
  for (std::size_t run = 0; run < flags.size(); ++run) {
    const std::span data = std::span(floats).subspan(4 * run, 4);
    for (std::int64_t i = 0; i < run_lengths[run] && index < keys_.size(); ++i, ++index) {
      Key& key = keys_[index];
      key.flags = static_cast<std::uint32_t>(flags[run]);
      key.tcb_parameters = {data[0], data[1], data[2]};
      key.slopes = {data[0], data[1]};
      // The third float packs both weights, as 16-bit multiples of 1e-4.
      for (int side = 0; side < 2; ++side) {
        if ((key.flags & weighted_flags[side]) != 0 && (key.flags & tcb_flag) == 0)
          key.weights[side] =
              std::min((std::bit_cast<std::uint32_t>(data[2]) >> (16U * side) & 0xffffU) * 1e-4, 1.0);
      }
    }
  }
  for (std::size_t i = 0; i < keys_.size(); ++i) compute_slopes(i);

  for (const auto& [name, extrapolation] :
       {std::pair("Pre-Extrapolation", &before_), {"Post-Extrapolation", &after_}}) {
    const Record& settings = record.find_child(name);
    const Record& type = settings.find_child("Type");
    if (!type.values.empty() && !type.values[0].bytes.empty()) extrapolation->mode = type.values[0].bytes[0];
    const Record& repetition = settings.find_child("Repetition");
    const double count = repetition.exists() ? repetition.get_number() : -1;
    extrapolation->max_cycle_count = count >= 0 ? count : infinity<double>;
  }
}

void Curve::compute_slopes(std::size_t index) {
  Key& key = keys_[index];
  if ((key.flags & cubic_flag) == 0 || (key.flags & (user_tangent_flag | tcb_flag)) == user_tangent_flag)
    return;
  Neighbourhood segments;
  if (index > 0)
    segments.set_side(0, times_[index] - times_[index - 1], key.value - keys_[index - 1].value,
                      keys_[index - 1].weights[1]);
  if (index + 1 < keys_.size())
    segments.set_side(1, times_[index + 1] - times_[index], keys_[index + 1].value - key.value,
                      key.weights[0]);
  double unused_slope = 0;
  double& incoming = index > 0 ? keys_[index - 1].slopes[1] : unused_slope;
  double& outgoing = key.slopes[0];
  if ((key.flags & tcb_flag) != 0) {
    incoming = compute_tcb_slope(segments, key.tcb_parameters * glm::dvec3(1, -1, 1));
    outgoing = compute_tcb_slope(segments, key.tcb_parameters);
  } else {
    // For an automatic tangent, the file has a bias in place of each slope.
    incoming = compute_automatic_slope(segments, key.flags, -incoming / 100);
    outgoing = compute_automatic_slope(segments, key.flags, outgoing / 100);
  }
}

double Curve::interpolate(double time) const {
  const std::size_t next = std::ranges::upper_bound(times_, time) - times_.begin();
  if (next == 0) return keys_.front().value;
  const Key& key = keys_[next - 1];
  if (next == keys_.size() || time == times_[next - 1]) return key.value;
  const glm::dvec2 start(times_[next - 1], key.value);
  const glm::dvec2 end(times_[next], keys_[next].value);
  if ((key.flags & constant_flag) != 0) return (key.flags & constant_next_flag) != 0 ? end.y : start.y;
  const double duration = end.x - start.x;
  if ((key.flags & cubic_flag) == 0) return std::lerp(start.y, end.y, (time - start.x) / duration);
  return evaluate_bezier({start, start + key.weights[0] * duration * glm::dvec2(1, key.slopes[0]),
                          end - key.weights[1] * duration * glm::dvec2(1, key.slopes[1]), end},
                         time);
}

double Curve::evaluate(double time) const {
  const double start = times_.front();
  const double period = times_.back() - start;
  if (period == 0 || (time >= start && time <= times_.back())) return interpolate(time);
  const bool is_before = time < start;
  const auto [mode, max_cycle_count] = is_before ? before_ : after_;
  if (mode == 'K') {  // Keeps the slope.
    const double edge = is_before ? start : times_.back();
    const double step = (is_before ? 1e-7 : -1e-7) * period;
    return interpolate(edge) + (time - edge) * (interpolate(edge + step) - interpolate(edge)) / step;
  }
  // R repeats the curve, M mirrors every other cycle, and A accumulates the change over a cycle.
  if (mode != 'R' && mode != 'M' && mode != 'A') return interpolate(time);
  const double cycle = std::clamp(std::floor((time - start) / period), -max_cycle_count, max_cycle_count);
  const double offset = time - start - cycle * period;
  const bool is_mirrored = mode == 'M' && std::fmod(cycle, 2) != 0;
  return interpolate(start + (is_mirrored ? period - offset : offset)) +
         (mode == 'A' ? cycle * (keys_.back().value - keys_.front().value) : 0);
}

}  // namespace orrery::detail::assets::fbx

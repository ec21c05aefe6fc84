// Ground-truth ambient occlusion, after Jimenez and others, "Practical realtime strategies for accurate
// indirect occlusion", 2016. In each slice through the view vector, the cosine-weighted visibility between
// the two horizons has a closed form. The slices and step offsets repeat every 4 x 4 pixels, over which
// ambient_occlusion_blur.frag averages.

uniform sampler2D orrery_depth;
uniform vec4 parameters;  // x: the radius in world units
out vec4 orrery_fragment;

const int slice_count = 2;
const int step_count = 5;

// Returns the height of the view volume at `depth`.
float compute_view_height(float depth) {
  return frame.depth_projection.z == 0.0 ? 1.0 / frame.camera_forward.w : 2.0 * frame.sky_zenith.w * depth;
}

// Returns the view-space position at `pixel`, in units of the radius. z is the depth.
vec3 read_view_position(ivec2 pixel) {
  pixel = clamp(pixel, ivec2(0), textureSize(orrery_depth, 0) - 1);
  float depth = decode_window_depth(texelFetch(orrery_depth, pixel, 0).r);
  vec2 offset = (vec2(pixel) + 0.5 - 0.5 / frame.viewport.xy) * frame.viewport.y;
  return vec3(offset * compute_view_height(depth), depth) / parameters.x;
}

// Returns the surface tangent along the pixel `axis`, from the side on which the depth is continuous.
vec3 compute_surface_tangent(ivec2 pixel, vec3 center, ivec2 axis) {
  vec3 forward = read_view_position(pixel + axis) - center;
  vec3 backward = center - read_view_position(pixel - axis);
  // At the viewport's border, one of the two differences is zero.
  bool use_forward = backward == vec3(0.0) || (forward != vec3(0.0) && abs(forward.z) < abs(backward.z));
  return normalize_or_zero(use_forward ? forward : backward);
}

// Returns the cosine of the angle from `view` to the horizon, along the pixel offset `extent` from `pixel`.
// `tangent_cosine` is that of the unoccluded horizon.
float find_horizon(ivec2 pixel, vec3 center, vec3 normal, vec3 view, vec2 extent, float step_offset,
                   float tangent_cosine) {
  float horizon = tangent_cosine;
  for (int i = 0; i < step_count; ++i) {
    vec2 pixel_offset = normalize(extent) + extent * ((float(i) + step_offset) / float(step_count));
    vec3 offset = read_view_position(pixel + ivec2(round(pixel_offset))) - center;
    float distance2 = clamp(dot(offset, offset), 1e-12, 1e12);
    vec3 direction = offset * inversesqrt(distance2);
    // Rounding to a pixel leaves the slice, so points in the tangent plane are excluded explicitly.
    float weight = clamp(2.0 - 2.0 * distance2, 0.0, 1.0) * step(0.03, dot(direction, normal));
    horizon = max(horizon, mix(tangent_cosine, dot(direction, view), weight));
  }
  return min(horizon, 1.0);
}

// Returns four times the cosine-weighted integral from the view vector to the signed angle `horizon`.
float integrate_arc(float horizon, float normal_angle) {
  return cos(normal_angle) + 2.0 * horizon * sin(normal_angle) - cos(2.0 * horizon - normal_angle);
}

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  vec3 center = read_view_position(pixel);
  vec3 normal = normalize_or_zero(cross(compute_surface_tangent(pixel, center, ivec2(0, 1)),
                                        compute_surface_tangent(pixel, center, ivec2(1, 0))));
  vec3 view = frame.depth_projection.z == 0.0 ? vec3(0.0, 0.0, -1.0) : -normalize(center / center.z);
  float radius_pixels =
      clamp(parameters.x / compute_view_height(center.z * parameters.x), 1e-6, 0.25) / frame.viewport.y;
  int phase = 4 * (pixel.y & 3) + (pixel.x & 3);
  float step_offset = (float(phase * 7 & 15) + 0.5) / 16.0;
  vec2 sums = vec2(1e-6);  // The visible and the total integral
  for (int i = 0; i < slice_count; ++i) {
    float angle = (float(i) + float(phase) / 16.0) * (3.1415927 / float(slice_count));
    vec3 direction = vec3(cos(angle), sin(angle), 0.0);
    vec2 slice_normal =
        vec2(max(dot(normal, view), 1e-4), dot(normal, normalize(direction - dot(direction, view) * view)));
    float normal_angle = atan(slice_normal.y, slice_normal.x);
    for (float side = -1.0; side < 2.0; side += 2.0) {
      float tangent = normal_angle + side * 1.5707963;
      float cosine = find_horizon(pixel, center, normal, view, side * radius_pixels * direction.xy,
                                  step_offset, cos(tangent));
      sums += length(slice_normal) *
              vec2(integrate_arc(side * acos(cosine), normal_angle), integrate_arc(tangent, normal_angle));
    }
  }
  orrery_fragment = vec4(sums.x / sums.y);
}

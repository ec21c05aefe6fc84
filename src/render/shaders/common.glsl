// Declarations shared by all programs. Positions are relative to the camera, and light is premultiplied by
// the exposure.

// Must match FrameBlock in frame_block.hpp.
layout(std140) uniform Frame {
  mat4 view_projection;
  vec4 camera_right;     // w: aspect ratio
  vec4 camera_up;        // w: time in seconds
  vec4 camera_forward;   // w: reciprocal of a reference length, which keeps squared lengths in float range
  vec4 camera_position;  // In world space. w: exposure
  vec4 camera_position_low;  // The rounding error of camera_position.xyz
  vec4 sky_zenith;       // w: tangent of half the vertical field of view
  vec4 sky_horizon;
  vec4 sky_ground;
  vec4 main_light_direction;  // The direction in which the light travels
  vec4 main_light_color;
  vec4 main_light_right;     // The x axis of light space
  mat4 main_light_cascades;  // One column per cascade: centre in light space, and 1 / radius
  vec4 cluster_depth;        // slice = log2(depth + x) * y + z. w: 1 / tile size in pixels
  ivec4 cluster_grid;        // xyz: cluster counts
  vec4 shadow_bias;       // LOD error = x + y * depth. z, w: texel size of directional and local shadow maps
  vec4 depth_projection;  // Window depth = (x * depth + y) / (z * depth + w): 1 at the near plane, 0 at the
                          // far
  vec4 clip_planes;       // x: depth of the near plane. y: clip-space z of the far plane
  vec4 viewport;          // xy: 1 / size in pixels. z: samples per pixel. w: index of the refraction snapshot
  mat3 environment_colors;  // From a texel of the environment atlas to radiance
  vec4 environment;         // xy: cosine and sine of its rotation. z: height of level 0. w: last level
  vec4 fog_color;           // w: density at the fog's reference height
  vec4 fog_shape;  // x: falloff. y: the camera's height above the reference height. z: start distance
}
frame;

// Approximates the gradient's radiance around a unit direction with vertical component `y`, averaged over a
// lobe. `blur` goes from 0 (mirror) to 1 (cosine).
vec3 sample_sky_light(float y, float blur) {
  float height = mix(sqrt(max(y, 0.0)), 0.5 + 0.3 * y, blur);
  float width = 0.02 + 1.2 * blur;
  return mix(frame.sky_ground.rgb, mix(frame.sky_horizon.rgb, frame.sky_zenith.rgb, height),
             smoothstep(-width, width, y));
}

// Returns the ray from the eye through `ndc`, in [-1, 1] across the viewport, scaled to a depth of 1.
vec3 compute_view_ray(vec2 ndc) {
  return frame.camera_forward.xyz +
         frame.sky_zenith.w *
             (ndc.x * frame.camera_right.w * frame.camera_right.xyz + ndc.y * frame.camera_up.xyz);
}

// Normalises `v`. Returns zero for a zero vector, where normalize() is undefined.
vec3 normalize_or_zero(vec3 v) { return v * inversesqrt(max(dot(v, v), 1e-36)); }

// Moves `position` toward the camera by the width of two pixels, so that a line is not hidden by the surface
// that it lies on. Its projection does not change.
vec3 offset_toward_camera(vec3 position) {
#ifdef ORTHOGRAPHIC
  return position - frame.camera_forward.xyz * (2.0 * frame.viewport.y / frame.camera_forward.w);
#else
  return position * (1.0 - min(4.0 * frame.viewport.y * frame.sky_zenith.w, 0.02));
#endif
}

// Returns the distance along the view direction of a value in the depth buffer. An infinite distance is
// clamped.
float decode_window_depth(float window_depth) {
  vec4 projection = frame.depth_projection;
  window_depth = max(window_depth, 1e-12);
  return (projection.y - window_depth * projection.w) / (window_depth * projection.z - projection.x);
}

// Returns the fraction of light that crosses the fog along a ray that starts `origin_y` above the camera, and
// whose unit direction has the vertical component `direction_y`. The exponential density has a closed-form
// integral, which is factored around the denser end so that it cannot overflow.
float compute_fog_transmittance(float origin_y, float direction_y, float ray_length) {
  float falloff = frame.fog_shape.x;
  float fog_length = max(ray_length - frame.fog_shape.z, 0.0);
  float start_exponent = -falloff * (frame.fog_shape.y + origin_y + direction_y * frame.fog_shape.z);
  float change = -falloff * direction_y * fog_length;
  float mean_factor = abs(change) < 1e-2 ? 1.0 - 0.5 * abs(change) : (1.0 - exp(-abs(change))) / abs(change);
  return exp(-frame.fog_color.w * (fog_length * mean_factor) *
             exp(min(start_exponent + max(change, 0.0), 40.0)));
}

// Returns the fraction of the light from `position` that reaches the camera.
float compute_view_transmittance(vec3 position) {
#ifdef FOG
#ifdef ORTHOGRAPHIC
  float depth = dot(position, frame.camera_forward.xyz);
  return compute_fog_transmittance(position.y - depth * frame.camera_forward.y, frame.camera_forward.y,
                                   depth);
#else
  vec3 scaled = position * frame.camera_forward.w;
  return compute_fog_transmittance(0.0, normalize_or_zero(scaled).y, length(scaled) / frame.camera_forward.w);
#endif
#else
  return 1.0;
#endif
}

vec3 tone_map(vec3 color) {
#if defined(AGX)
  // Sobotka's AgX in Rec. 2020 primaries, with Wrensch's polynomial fit to its contrast curve.
  color = mat3(0.8566, 0.1373, 0.1119, 0.0951, 0.7612, 0.0768, 0.0483, 0.1014, 0.8113) *
          (mat3(0.6274, 0.0691, 0.0164, 0.3293, 0.9195, 0.0880, 0.0433, 0.0113, 0.8956) * color);
  vec3 x = clamp((log2(max(color, 1e-10)) + 12.47393) / 16.5, 0.0, 1.0);
  color = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
  color = mat3(1.1271, -0.1413, -0.1413, -0.1106, 1.1578, -0.1106, -0.0165, -0.0165, 1.2519) * color;
  color = pow(max(color, 1e-10), vec3(2.2));
  return clamp(mat3(1.6605, -0.1246, -0.0182, -0.5876, 1.1329, -0.1006, -0.0728, -0.0083, 1.1187) * color,
               0.0, 1.0);
#elif defined(TONE_MAPPING)
  // Khronos PBR Neutral, which leaves colours below 0.8 as they were authored.
  float min_channel = min(min(min(color.r, color.g), color.b), 0.08);
  color -= min_channel - 6.25 * min_channel * min_channel;
  float peak = max(max(max(color.r, color.g), color.b), 0.76);
  float new_peak = 1.0 - 0.0576 / (peak - 0.52);
  return mix(vec3(new_peak), color * (new_peak / peak), 1.0 / (0.15 * (peak - new_peak) + 1.0));
#else
  return min(color, 1.0);
#endif
}

// Returns the linear display colour of a texel of the radiance target. Its alpha is the unlit fraction: the
// weight of unlit materials and background colours, which bypass tone mapping.
vec3 compute_display_color(vec4 radiance) {
  return mix(tone_map(radiance.rgb), min(radiance.rgb, 1.0), radiance.a);
}

// Returns the fragment output for a linear display colour. The fit to the sRGB curve is within 0.2 / 255.
vec4 encode_display_color(vec3 color) {
#ifdef SRGB_OUTPUT
  vec3 root = sqrt(max(color - 0.001, 0.0));
  color = mix(1.275359 * root + color * (0.138512 * root - 0.395449) - 0.016973, 12.92 * color,
              lessThan(color, vec3(0.0031308)));
#endif
  return vec4(color, 1.0);
}

// Limits `radiance` to the range of the half floats in the radiance target.
vec3 clamp_radiance(vec3 radiance) { return min(max(radiance, 0.0), 3e4); }

// Returns the fragment output for an opaque `radiance`, whose alpha is the unlit fraction. With SRGB_OUTPUT,
// the frame has no radiance target, and tone mapping happens here.
vec4 encode_opaque_color(vec4 radiance) {
#ifdef SRGB_OUTPUT
  return encode_display_color(compute_display_color(radiance));
#else
  return vec4(clamp_radiance(radiance.rgb), radiance.a);
#endif
}

// Writes level 0 of a snapshot for refraction: see passes/refraction_snapshots.hpp. Follows layers.glsl. The slab's
// front surface is the one that will read the snapshot, and its back surface is the last that has been drawn.

uniform orrery_sample_texture orrery_source;         // The radiance
uniform orrery_sample_texture orrery_second_source;  // The opaque depth
layout(location = 0) out vec4 orrery_fragment;
layout(location = 1) out vec4 orrery_mask;

// The position of each sample in its pixel.
uniform vec2 orrery_sample_positions[32];

// Returns the change per pixel of the key of the slab's front surface. The smaller of the two differences along each
// axis does not cross a silhouette.
vec2 estimate_key_gradient() {
  vec2 gradient = vec2(0.0);
#ifdef SLAB_TEST
#ifdef MULTISAMPLE
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  ivec2 last_pixel = textureSize(orrery_slab_front) - 1;
  float key = texelFetch(orrery_slab_front, pixel, 0).r;
  for (int axis = 0; axis < 2; ++axis) {
    ivec2 offset = ivec2(1 - axis, axis);
    float forward = texelFetch(orrery_slab_front, min(pixel + offset, last_pixel), 0).r - key;
    float backward = key - texelFetch(orrery_slab_front, max(pixel - offset, 0), 0).r;
    gradient[axis] = abs(forward) < abs(backward) ? forward : backward;
  }
#endif
#endif
  return gradient;
}

void main() {
  vec2 gradient = estimate_key_gradient();
  vec4 sum = vec4(0.0);
  vec4 mask = vec4(0.0);
  for (int i = 0; i < get_target_sample_count(); ++i) {
    float content_key = compute_layer_key(decode_window_depth(fetch_target_sample(orrery_second_source, i).r));
#ifdef SLAB_TEST
    float surface_key = fetch_target_sample(orrery_slab_front, i).r;
    // The key is that at the pixel centre, but a decal may be closer to the surface than its change over a pixel.
    if (surface_key > 0.0) surface_key += dot(gradient, orrery_sample_positions[i] - 0.5);
    mask.z = max(mask.z, surface_key);
    if (surface_key > 0.0 && is_behind_surface(surface_key, content_key)) continue;
    // With the midpoint, a curved surface is not mistaken for one that is behind itself.
    float drawn_key = fetch_target_sample(orrery_slab_back, i).r;
    if (drawn_key > content_key) {
      content_key = 0.5 * (surface_key + drawn_key);
      mask.w = 1.0;
    }
#endif
    sum += min(fetch_target_sample(orrery_source, i), 6e4);  // Additive blending can overflow.
    mask.xy = vec2(mask.x + 1.0, max(mask.y, content_key));
  }
  orrery_fragment = sum / max(mask.x, 1.0);
  orrery_mask = vec4(mask.x / float(get_target_sample_count()), mask.yzw);
}

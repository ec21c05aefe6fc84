// Screen-space refraction. Follows material_layers.glsl and layers.glsl.

#ifdef REFRACTION
// passes/refraction_snapshots.hpp describes the texels.
uniform sampler2DArray orrery_refraction;
uniform sampler2DArray orrery_refraction_mask;

// An estimate of a transmissive surface's key at the pixels around a fragment.
struct RefractionPlane {
  float key;
  vec2 gradient;  // Per pixel
  float max_key;  // That of the nearest point of a sphere with the surface's curvature
};

// Uses derivatives, so it must precede every discard.
RefractionPlane compute_refraction_plane(vec3 normal) {
  float depth = dot(v_position, frame.camera_forward.xyz);
  float key = compute_layer_key(depth);
  float radius = length(fwidth(v_position) * frame.camera_forward.w) / max(length(fwidth(v_normal)), 1e-9);
  float height = radius * min(1.0 + dot(normal, frame.camera_forward.xyz), 1.0) / frame.camera_forward.w;
  return RefractionPlane(key, vec2(dFdx(key), dFdy(key)), max(compute_layer_key(depth - height), key));
}

// Returns the weight of the texel `index` under a kernel at `center` with `radius`, both in texels. The kernel is a
// box for a `smoothness` of 0, and a parabola for 1.
float integrate_refraction_kernel(int index, float center, float radius, float smoothness) {
  vec2 t = clamp(0.5 + 0.5 * (vec2(index, index + 1) - center) / radius, 0.0, 1.0);
  t = mix(t, t * t * (3.0 - 2.0 * t), smoothness);
  return t.y - t.x;
}

// Filters the texels that are behind `plane`, within `radius` pixels of `center`. Returns their weighted sum, without
// the fragment's own pixel. `weights` receives the total weight, and that of the fragment's own pixel.
vec4 gather_refraction(RefractionPlane plane, vec2 center, float radius, out vec2 weights) {
  const float min_radius_texels = 1.5;
  ivec3 size = textureSize(orrery_refraction, 0);
  int level = clamp(findMSB(int(radius / min_radius_texels)), 0, findMSB(max(size.x, size.y)));
  float texel_pixels = float(1 << level);
  float smoothness = min(radius - 0.5, 1.0);
  center /= texel_pixels;
  radius /= texel_pixels;
  ivec2 last_texel = max(size.xy >> level, 1) - 1;
  ivec2 first = ivec2(floor(center - radius));
  ivec2 end = ivec2(ceil(center + radius));
  float key_margin = 0.5 * texel_pixels * (abs(plane.gradient.x) + abs(plane.gradient.y));
  vec4 sum = vec4(0.0);
  weights = vec2(0.0);
  for (int y = first.y; y < end.y; ++y) {
    float row_weight = integrate_refraction_kernel(y, center.y, radius, smoothness);
    for (int x = first.x; x < end.x; ++x) {
      float weight = row_weight * integrate_refraction_kernel(x, center.x, radius, smoothness);
      ivec3 texel = ivec3(clamp(ivec2(x, y), ivec2(0), last_texel), frame.viewport.w);
      // A snapshot averages a pixel's samples, so blending supplies each sample's own value instead.
      if (level == 0 && texel.xy == ivec2(gl_FragCoord.xy)) {
        weights += weight;
        continue;
      }
      float rise = dot(plane.gradient, (vec2(texel.xy) + 0.5) * texel_pixels - gl_FragCoord.xy) + key_margin;
      float key = min(plane.key + max(rise, 0.0), plane.max_key);
      vec4 mask = texelFetch(orrery_refraction_mask, texel, level);
      // Where other glass covers this surface, the snapshot already has this surface, and an earlier one does not.
      for (int age = 1; age < size.z && mask.w > 0.0 && is_behind_surface(key, mask.y); ++age) {
        texel.z = (texel.z + 1) % size.z;
        mask = texelFetch(orrery_refraction_mask, texel, level);
      }
      weight *= is_behind_surface(key, mask.y) ? 0.0 : mask.x;
      sum += weight * texelFetch(orrery_refraction, texel, level);
      weights.x += weight;
    }
  }
  return sum;
}

// Returns the texel of the radiance target that is seen through `surface`. Its colour is attenuated by the
// volume, and its alpha is the unlit fraction. Blending must add the target's sample times `target_weight`.
vec4 sample_refracted_light(Surface surface, MaterialLayers layers, RefractionPlane plane, out vec4 target_weight) {
  // The blur is the deflection of a microfacet with slope alpha, seen over a tenth of the view distance.
  float blur = 0.2 * surface.roughness * surface.roughness * min(layers.ior - 1.0, 1.0) / frame.sky_zenith.w;
  float radius = 0.5 + 1.3 * max(min(blur, 1.0) / frame.viewport.y - 1.0, 0.0);
  vec4 attenuation = vec4(compute_volume_transmittance(layers), 1.0);
  vec2 center = gl_FragCoord.xy;
#ifdef VOLUME
  vec3 exit_position = v_position + layers.thickness * refract(-surface.view, surface.normal, 1.0 / layers.ior);
  vec4 clip = frame.view_projection * vec4(exit_position, 1.0);
  center = clamp(0.5 * clip.xy / max(clip.w, 1e-30) + 0.5, 0.0, 1.0) / frame.viewport.xy;
#else
  target_weight = attenuation;
  if (radius == 0.5) return vec4(0.0);
#endif
  // Where an object in front hides nearly all of the kernel, successively wider kernels supply the remainder. The
  // fragment's own pixel supplies what is left after those.
  const float sufficient_weight = 0.125;
  vec4 light = vec4(0.0);
  float pixel_weight = 0.0;
  float remainder = 1.0;
  for (; remainder > 0.0 && radius * frame.viewport.y < 2.0; radius = max(2.0 * radius, 1.5)) {
    vec2 weights;
    vec4 sum = gather_refraction(plane, center, radius, weights);
    float scale = remainder / max(weights.x, sufficient_weight);
    light += scale * sum;
    pixel_weight += scale * weights.y;
    remainder *= max(1.0 - weights.x / sufficient_weight, 0.0);
  }
  target_weight = attenuation * (pixel_weight + remainder);
  return attenuation * light;
}
#endif

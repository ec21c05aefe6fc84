// Writes a mipmap level of a snapshot for refraction from the previous one, which is the textures' base level: see
// passes/refraction_snapshots.hpp. Follows layers.glsl.

uniform sampler2DArray orrery_refraction;
uniform sampler2DArray orrery_refraction_mask;
layout(location = 0) out vec4 orrery_fragment;
layout(location = 1) out vec4 orrery_mask;

void main() {
  int snapshot = int(frame.viewport.w);
  ivec2 size = textureSize(orrery_refraction, 0).xy;
  ivec2 first = 2 * ivec2(gl_FragCoord.xy);
  // The last texel also takes the remainder of an odd size.
  ivec2 end = first + 2;
  end += (size - end) * ivec2(greaterThanEqual(end + 1, size));
  float surface_key = 0.0;
  for (int y = first.y; y < end.y; ++y) {
    for (int x = first.x; x < end.x; ++x)
      surface_key = max(surface_key, texelFetch(orrery_refraction_mask, ivec3(x, y, snapshot), 0).z);
  }
  vec4 sum = vec4(0.0);
  vec4 mask = vec4(0.0, 0.0, surface_key, 0.0);
  for (int y = first.y; y < end.y; ++y) {
    for (int x = first.x; x < end.x; ++x) {
      vec4 source_mask = texelFetch(orrery_refraction_mask, ivec3(x, y, snapshot), 0);
      // An object beside the surface's silhouette would otherwise invalidate the whole texel.
      if (surface_key > 0.0 && is_behind_surface(surface_key, source_mask.y)) continue;
      sum += source_mask.x * texelFetch(orrery_refraction, ivec3(x, y, snapshot), 0);
      mask = vec4(mask.x + source_mask.x, max(mask.yzw, source_mask.yzw));
    }
  }
  orrery_fragment = sum / max(mask.x, 1e-20);
  orrery_mask = vec4(mask.x / float((end.x - first.x) * (end.y - first.y)), mask.yzw);
}

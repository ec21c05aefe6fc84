// One step of the bloom pyramid: a tent filter of four bilinear taps, which halves or doubles the resolution.

uniform sampler2D orrery_source;
// x: the offset of the taps in source texels. y: the radiance that is subtracted. z: the largest radiance.
uniform vec4 parameters;
in vec2 v_uv;
out vec4 orrery_fragment;

vec3 read_excess_radiance(vec2 uv) {
  vec3 color = min(textureLod(orrery_source, uv, 0.0).rgb, 6e4);
  float peak = max(max(max(color.r, color.g), color.b), 1e-9);
  return color * (clamp(peak - parameters.y, 0.0, parameters.z) / peak);
}

void main() {
  vec2 offset = parameters.x / vec2(textureSize(orrery_source, 0));
  orrery_fragment = vec4(0.25 * (read_excess_radiance(v_uv + offset) + read_excess_radiance(v_uv - offset) +
                                 read_excess_radiance(v_uv + vec2(offset.x, -offset.y)) +
                                 read_excess_radiance(v_uv - vec2(offset.x, -offset.y))),
                         0.0);
}

// Averages the visibility over 4 x 4 pixels, but not across depth discontinuities, and applies the strength.

uniform sampler2D orrery_source;
uniform sampler2D orrery_depth;
uniform vec4 parameters;  // x: the radius in world units. y: the strength
out vec4 orrery_fragment;

void main() {
  ivec2 center = ivec2(gl_FragCoord.xy);
  float center_depth = decode_window_depth(texelFetch(orrery_depth, center, 0).r);
  vec2 sums = vec2(0.0);
  for (int i = 0; i < 16; ++i) {
    ivec2 pixel = clamp(center + ivec2(i & 3, i >> 2) - 1, ivec2(0), textureSize(orrery_depth, 0) - 1);
    float difference = abs(decode_window_depth(texelFetch(orrery_depth, pixel, 0).r) - center_depth);
    sums += vec2(texelFetch(orrery_source, pixel, 0).r, 1.0) *
            clamp(2.0 - 4.0 * difference / parameters.x, 0.0, 1.0);
  }
  orrery_fragment = vec4(pow(max(sums.x / max(sums.y, 1.0), 1e-4), parameters.y));
}

// Adds the bloom to the radiance target, and tone-maps it. Each sample is mapped before the samples are
// averaged, because otherwise the edges of bright surfaces would alias.

#ifdef MULTISAMPLE
uniform sampler2DMS orrery_source;
#else
uniform sampler2D orrery_source;
#endif
uniform sampler2D orrery_second_source;  // The bloom
uniform vec4 parameters;                 // x: the weight of the bloom
in vec2 v_uv;
out vec4 orrery_fragment;

void main() {
  vec4 bloom = vec4(0.0);
#ifdef BLOOM
  bloom.rgb = parameters.x * textureLod(orrery_second_source, v_uv, 0.0).rgb;
#endif
  vec3 sum = vec3(0.0);
  float sample_count = 1.0;
#ifdef MULTISAMPLE
  sample_count = frame.viewport.z;
#endif
  // Without multisampling, the last argument of texelFetch is the mipmap level. Additive blending can
  // overflow.
  for (int i = 0; i < int(sample_count); ++i)
    sum += compute_display_color(min(texelFetch(orrery_source, ivec2(gl_FragCoord.xy), i) + bloom, 6e4));
  orrery_fragment = encode_display_color(sum / sample_count);
}

// The lighting pass of deferred shading, which decodes what gbuffer.frag wrote. Follows surface_inputs.glsl
// and lighting.glsl.

uniform usampler2D orrery_normals;
uniform sampler2D orrery_positions;
uniform samplerBuffer orrery_table;
in vec3 v_ray;
out vec4 orrery_fragment;

void main() {
  uint word = texelFetch(orrery_normals, ivec2(gl_FragCoord.xy), 0).r;
  for (int i = 0; i < 3; ++i) orrery_material[i] = texelFetch(orrery_table, 3 * int(word >> 22) + i);
  vec2 n = vec2(ivec2(word, word >> 11) & 2047) - 1023.0;
  float z = 1023.0 - abs(n.x) - abs(n.y);
  float fold = max(-z, 0.0);
  vec3 normal = normalize(vec3(n - mix(vec2(fold), vec2(-fold), lessThan(n, vec2(0.0))), z));
#ifdef GBUFFER_POSITIONS
  vec4 texel = texelFetch(orrery_positions, ivec2(gl_FragCoord.xy), 0);
  v_position = texel.xyz;
  vec3 face = 2.0 * unpackUnorm4x8(floatBitsToUint(texel.w)).xyz - 1.0;
#else
  v_position = v_ray;
  vec3 face = normal;
#endif
  MapCoordinates coordinates;
  Surface surface = read_surface(normal, 1.0, coordinates);
  vec3 transmittance;
  vec3 color =
      compute_lit_color(surface, read_material_layers(normal, 1.0, coordinates), normal, face, transmittance);
  orrery_fragment =
      encode_opaque_color(vec4(mix(frame.fog_color.rgb, color, compute_view_transmittance(v_position)), 0.0));
}

// The geometry pass of deferred shading. Follows surface_inputs.glsl.
// One word packs the material index (10 bits) and the octahedral encoding of the normal (22 bits).

uniform uint material_index;
layout(location = 0) out uint normal_and_material;
#ifdef GBUFFER_POSITIONS
layout(location = 1) out vec4 position_and_face;
#endif

void main() {
  vec3 n = v_normal * (get_facing_sign() / max(dot(abs(v_normal), vec3(1.0)), 1e-30));
  float fold = max(-n.z, 0.0);
  ivec2 code = ivec2(1023.0 * (n.xy + mix(vec2(fold), vec2(-fold), lessThan(n.xy, vec2(0.0)))) + 1023.5);
  normal_and_material = material_index << 22 | uint(code.y << 11 | code.x);
#ifdef GBUFFER_POSITIONS
  // The constant top byte makes the packed bits a normal float, which is stored unchanged.
  position_and_face =
      vec4(v_position, uintBitsToFloat(packUnorm4x8(vec4(0.5 * compute_face_normal() + 0.5, 0.25))));
#endif
  write_precise_depth();
}

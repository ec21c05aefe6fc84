// Morphing and linear blend skinning, as in the glTF 2.0 specification. A `pose` is the texel of an instance's
// first matrix; its morph weights precede that, in reverse order.

uniform samplerBuffer orrery_poses;
// Two texels for each joint set of each vertex, and then the offsets of each vertex for each morph target.
uniform samplerBuffer orrery_deformation;
// [0]: the first matrix, the joint set count, the base vertex and the vertex count.
// [1]: the first morph weight, the target count, the first texel of the offsets, and their texels per vertex.
uniform ivec4 orrery_binding[2];

void orrery_morph(int pose, inout vec3 position, inout vec3 normal, inout vec3 tangent) {
  int stride = orrery_binding[1].w;
  for (int target = 0; target < orrery_binding[1].y; ++target) {
    float weight = texelFetch(orrery_poses, pose - 1 - orrery_binding[1].x - target).x;
    if (weight == 0.0) continue;
    int texel = orrery_binding[1].z + (target * orrery_binding[0].w + gl_VertexID - orrery_binding[0].z) * stride;
    position += weight * texelFetch(orrery_deformation, texel).xyz;
    if (stride > 1) normal += weight * texelFetch(orrery_deformation, texel + 1).xyz;
    if (stride > 2) tangent += weight * texelFetch(orrery_deformation, texel + 2).xyz;
  }
}

mat3x4 orrery_fetch_matrix(int pose, int slot) {
  int texel = pose + 3 * (orrery_binding[0].x + slot);
  return mat3x4(texelFetch(orrery_poses, texel), texelFetch(orrery_poses, texel + 1),
                texelFetch(orrery_poses, texel + 2));
}

// Returns the rows of the transform that skins the vertex, and then applies `transform_rows`.
mat3x4 orrery_skin(int pose, mat3x4 transform_rows) {
  int set_count = orrery_binding[0].y;
  mat3x4 rows = mat3x4(0.0);
  if (set_count == 0) rows = orrery_fetch_matrix(pose, 0);
  for (int i = 0; i < set_count; ++i) {
    int texel = 2 * ((gl_VertexID - orrery_binding[0].z) * set_count + i);
    ivec4 slots = ivec4(texelFetch(orrery_deformation, texel));
    vec4 weights = texelFetch(orrery_deformation, texel + 1);
    for (int k = 0; k < 4; ++k) {
      if (weights[k] != 0.0) rows += weights[k] * orrery_fetch_matrix(pose, slots[k]);
    }
  }
  return mat4(rows[0], rows[1], rows[2], vec4(0.0, 0.0, 0.0, 1.0)) * transform_rows;
}

// The fragment inputs of a mesh, and read_surface(), which evaluates its material.

#ifdef DEFERRED_LIGHTING
vec3 v_position = vec3(0.0);
vec3 v_normal = vec3(0.0);
#else
in vec3 v_position;
in vec3 v_normal;
#endif
#ifdef UVS
in vec4 v_uvs;
#endif
#ifdef VERTEX_COLORS
// With multisampling, a pixel centre may lie outside the triangle, where colours would be extrapolated.
centroid in vec4 v_color;
#endif
#ifdef TANGENTS
in vec4 v_tangent;
#endif
#ifdef VOLUME
flat in float v_scale;
#endif

// The argument of a user's shade(). The members are public API: see docs/shaders.md.
struct Surface {
  vec3 position;
  vec3 view;
  vec2 uv;
  float time;
  vec3 normal;
  vec4 color;
  float metallic;
  float roughness;
  float occlusion;
  vec3 emissive;
};

// [0]: base colour.
// [1]: emissive colour, alpha cutoff.
// [2]: metallic, roughness, normal scale, occlusion strength.
// [3]: height scale; cosine, sine and handedness of the normal map's transform.
#ifdef DEFERRED_LIGHTING
vec4 orrery_material[3] = vec4[](vec4(0.0), vec4(0.0), vec4(0.0));
#else
uniform vec4 orrery_material[4];
#endif
#ifdef MAP_TRANSFORMS
// Two rows of each map's transform. The first row's w is the UV set.
uniform vec4 orrery_map_transforms[MAP_TRANSFORM_VECTORS];
#endif
uniform sampler2D orrery_color_map;
uniform sampler2D orrery_metallic_roughness_map;
uniform sampler2D orrery_normal_map;
uniform sampler2D orrery_occlusion_map;
uniform sampler2D orrery_emissive_map;
uniform sampler2D orrery_height_map;

// Returns the texture coordinates of the map with index `map`. `uvs` contains both UV sets. `w` is 1 for a
// point and 0 for a difference of points.
vec2 transform_map_uv(int map, vec4 uvs, float w) {
#ifdef MAP_TRANSFORMS
  vec4 u = orrery_map_transforms[2 * map];
  vec4 v = orrery_map_transforms[2 * map + 1];
  vec3 uv = vec3(u.w == 0.0 ? uvs.xy : uvs.zw, w);
  return vec2(dot(u.xyz, uv), dot(v.xyz, uv));
#else
  return uvs.xy;
#endif
}

// The coordinates at which the maps are sampled. Multisampling smooths only triangle edges, so a parallax
// ridge that the ray narrowly misses is blended in over the fraction `ridge_coverage` of the pixel.
struct MapCoordinates {
  vec4 uvs;
  vec4 ridge_uvs;
  float ridge_coverage;
};

#ifdef PARALLAX_OCCLUSION
// Parallax coordinates are discontinuous at occlusion edges, so the mipmap level comes from the mesh's UVs.
vec4 read_map(sampler2D image, int map, MapCoordinates coordinates) {
  vec2 dx = transform_map_uv(map, dFdx(v_uvs), 0.0);
  vec2 dy = transform_map_uv(map, dFdy(v_uvs), 0.0);
  vec4 texel = textureGrad(image, transform_map_uv(map, coordinates.uvs, 1.0), dx, dy);
#ifdef MULTISAMPLE
  if (coordinates.ridge_coverage > 0.0)
    texel = mix(texel, textureGrad(image, transform_map_uv(map, coordinates.ridge_uvs, 1.0), dx, dy),
                coordinates.ridge_coverage);
#endif
  return texel;
}
#else
vec4 read_map(sampler2D image, int map, MapCoordinates coordinates) {
  return texture(image, transform_map_uv(map, coordinates.uvs, 1.0));
}
#endif

#ifdef HEIGHT_MAP
const int orrery_height_map_index = 5;

// Intersects the view ray with the height field. The UV shift comes from the UV gradients over the triangle,
// so it is correct for mirrored, rotated and stretched UVs.
MapCoordinates apply_parallax_mapping(vec3 normal, vec3 view) {
  vec3 dx = dFdx(v_position) * frame.camera_forward.w;
  vec3 dy = dFdy(v_position) * frame.camera_forward.w;
  float pixel = max(length(dx) + length(dy), 1e-30);
  dx /= pixel;
  dy /= pixel;
  vec3 face = cross(dx, dy);
  vec3 per_x = cross(dy, face);
  vec3 per_y = cross(face, dx);
  vec4 uvs_x = dFdx(v_uvs);
  vec4 uvs_y = dFdy(v_uvs);
  float density = length(per_x * transform_map_uv(orrery_height_map_index, uvs_x, 0.0).x +
                         per_y * transform_map_uv(orrery_height_map_index, uvs_y, 0.0).x);
  float facing = dot(normal, view);
  vec3 tangent_offset = (normal * facing - view) * (orrery_material[3].x / max(density, 1e-30));
  vec4 shift = uvs_x * dot(per_x, tangent_offset) + uvs_y * dot(per_y, tangent_offset);
#ifdef PARALLAX_OCCLUSION
  // Tatarchuk, "Dynamic parallax occlusion mapping with approximate soft shadows", 2006.
  shift /= max(facing, 0.1);
  vec2 start = transform_map_uv(orrery_height_map_index, v_uvs, 1.0);
  vec2 uv_span = transform_map_uv(orrery_height_map_index, shift, 0.0);
  float level = textureQueryLod(orrery_height_map, start).x;
  // March with two steps per pixel of shift. `clearance` is the height of the ray above the surface, and the
  // ridge is its lowest local minimum before the hit.
  float pixels = length(shift.xy) / max(length(uvs_x.xy) + length(uvs_y.xy), 1e-30);
  float stride = 1.0 / clamp(2.0 * pixels, 4.0, 32.0);
  float depth = -stride;
  float clearance = 1.0;
  float last_clearance;
  float ridge_depth = 0.0;
  float ridge_clearance = 1.0;
  do {
    depth += stride;
    last_clearance = clearance;
    clearance = 1.0 - textureLod(orrery_height_map, start + depth * uv_span, level).r - depth;
    if (clearance > last_clearance && last_clearance < ridge_clearance) {
      ridge_depth = depth - stride;
      ridge_clearance = last_clearance;
    }
  } while (clearance > 0.0);
  float ridge_coverage = ridge_clearance < 1.0 ? 1.0 - ridge_clearance * max(pixels, 4.0) : 0.0;
  return MapCoordinates(v_uvs + shift * (depth - stride * clearance / (clearance - last_clearance)),
                        v_uvs + shift * ridge_depth, ridge_coverage);
#else
  // Kaneko and others, "Detailed shape representation with parallax mapping", 2001, with the shift bounded at
  // grazing angles.
  return MapCoordinates(
      v_uvs + shift * ((1.0 -
                        texture(orrery_height_map, transform_map_uv(orrery_height_map_index, v_uvs, 1.0)).r) /
                       max(facing, 0.5)),
      v_uvs, 0.0);
#endif
}
#endif

// Returns the triangle's geometric normal, facing the eye.
vec3 compute_face_normal() {
  vec3 dx = dFdx(v_position) * frame.camera_forward.w;
  vec3 dy = dFdy(v_position) * frame.camera_forward.w;
  return normalize_or_zero(cross(normalize_or_zero(dx), normalize_or_zero(dy)));
}

// Without clip control, the rasteriser's depth is rounded to 24 bits at any distance. 1 / w is not.
void write_precise_depth() {
#ifdef FRAGMENT_DEPTH
  gl_FragDepth = frame.depth_projection.x + frame.depth_projection.y * gl_FragCoord.w;
#endif
}

// Returns -1 on the back face of a double-sided material, and 1 otherwise.
float get_facing_sign() {
#ifdef DOUBLE_SIDED
  return gl_FrontFacing ? 1.0 : -1.0;
#else
  return 1.0;
#endif
}

#ifdef TANGENTS
// Converts a texel of a normal map to a world-space normal. `parameters` contains the scale, and the cosine,
// sine and handedness of the map's transform.
vec3 decode_normal_texel(vec4 texel, vec4 parameters) {
  vec3 normal = (texel.xyz * 2.0 - 1.0) * vec3(parameters.xx, 1.0);
#ifdef MAP_TRANSFORMS
  normal.xy = vec2(parameters.y * normal.x + parameters.z * normal.y,
                   parameters.w * (parameters.y * normal.y - parameters.z * normal.x));
#endif
  // MikkTSpace uses the interpolated vectors without normalising them.
  return normalize_or_zero(normal.x * v_tangent.xyz +
                           normal.y * v_tangent.w * cross(v_normal, v_tangent.xyz) + normal.z * v_normal);
}
#endif

// Evaluates the material. `normal` is the interpolated mesh normal, already multiplied by the facing sign
// `side`. `coordinates` receives the position at which the maps were sampled.
Surface read_surface(vec3 normal, float side, out MapCoordinates coordinates) {
  Surface surface;
  surface.position = v_position + frame.camera_position.xyz;
#ifdef ORTHOGRAPHIC
  surface.view = -frame.camera_forward.xyz;
#else
  surface.view = normalize_or_zero(v_position * -frame.camera_forward.w);
#endif
  surface.time = frame.camera_up.w;
  surface.normal = normal;
  surface.color = orrery_material[0];
#ifdef EMISSIVE
  surface.emissive = orrery_material[1].rgb;
#else
  surface.emissive = vec3(0.0);
#endif
  surface.metallic = orrery_material[2].x;
  surface.roughness = orrery_material[2].y;
  surface.occlusion = 1.0;
#if defined(HEIGHT_MAP)
  coordinates = apply_parallax_mapping(normal, surface.view);
#elif defined(UVS)
  coordinates = MapCoordinates(v_uvs, v_uvs, 0.0);
#else
  coordinates = MapCoordinates(vec4(0.0), vec4(0.0), 0.0);
#endif
  surface.uv = coordinates.uvs.xy;
#ifdef VERTEX_COLORS
  surface.color *= v_color;
#endif
#ifdef COLOR_MAP
  surface.color *= read_map(orrery_color_map, 0, coordinates);
#endif
#ifdef METALLIC_ROUGHNESS_MAP
  vec4 metallic_roughness = read_map(orrery_metallic_roughness_map, 1, coordinates);
  surface.roughness *= metallic_roughness.g;
  surface.metallic *= metallic_roughness.b;
#endif
#ifdef NORMAL_MAP
  surface.normal = side * decode_normal_texel(read_map(orrery_normal_map, 2, coordinates),
                                              vec4(orrery_material[2].z, orrery_material[3].yzw));
#endif
#ifdef OCCLUSION_MAP
  surface.occlusion = mix(1.0, read_map(orrery_occlusion_map, 3, coordinates).r, orrery_material[2].w);
#endif
#ifdef EMISSIVE_MAP
  surface.emissive *= read_map(orrery_emissive_map, 4, coordinates).rgb;
#endif
  return surface;
}

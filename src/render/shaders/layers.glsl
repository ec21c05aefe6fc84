// The slabs and depth layers that order transparent fragments: see passes/transparent_pass.hpp.

// A texture with the target's sample count is read at the fragment's pixel. The constant textures of the near and the
// far plane are smaller than the viewport.
#ifdef MULTISAMPLE
#define orrery_sample_texture sampler2DMS
int get_target_sample_count() { return int(frame.viewport.z); }
vec4 fetch_target_sample(sampler2DMS image, int sample_index) {
  return texelFetch(image, min(ivec2(gl_FragCoord.xy), textureSize(image) - 1), sample_index);
}
#else
#define orrery_sample_texture sampler2D
int get_target_sample_count() { return 1; }
vec4 fetch_target_sample(sampler2D image, int sample_index) {
  return textureLod(image, gl_FragCoord.xy * frame.viewport.xy, 0.0);
}
#endif

// The keys of three consecutive blended surfaces, of which the second is the current layer's. A key of 1 is the near
// plane, and 0 means that there is no such surface.
uniform orrery_sample_texture orrery_layer_previous;
uniform orrery_sample_texture orrery_layer_front;
uniform orrery_sample_texture orrery_layer_back;
// An upper bound on the fraction of light that passes the surfaces that have been peeled, or 0 if the last of
// them was hidden by the others.
uniform orrery_sample_texture orrery_layer_transmittance;

// The keys of the two transmissive surfaces that bound the current slab.
uniform orrery_sample_texture orrery_slab_front;
uniform orrery_sample_texture orrery_slab_back;

// A surface is hidden if less light passes than one 8-bit sRGB step above black.
const float min_layer_transmittance = 1.0 / 4096.0;

// Fragments whose keys differ by less than this fraction are one surface.
const float layer_key_tolerance = 8e-6;

// The samples that no test has discarded.
int orrery_sample_mask = -1;

// Discards the samples whose bits are clear in `mask`, and the fragment if none is left.
void restrict_sample_mask(int mask) {
  orrery_sample_mask &= mask;
#ifdef SAMPLE_MASK
  gl_SampleMask[0] = orrery_sample_mask;
#endif
  if (orrery_sample_mask == 0) discard;
}

// Returns a key in (0, 1) that decreases with the view `depth`, and keeps its relative precision.
float compute_layer_key(float depth) {
  return clamp(1.0 / (1.0 + max(depth - frame.clip_planes.x, 0.0) * frame.camera_forward.w), 1e-30,
               1.0 - 2.0 * layer_key_tolerance);
}

bool is_behind_surface(float key, float surface_key) { return key < surface_key * (1.0 - layer_key_tolerance); }

// Discards the samples of a fragment that are not behind the slab's front surface, or are behind its back one.
void discard_outside_slab(float depth) {
#ifdef SLAB_TEST
  float key = compute_layer_key(depth);
  int mask = 0;
  for (int i = 0; i < get_target_sample_count(); ++i) {
    bool is_behind_front = is_behind_surface(key, fetch_target_sample(orrery_slab_front, i).r);
    bool is_behind_back = is_behind_surface(key, fetch_target_sample(orrery_slab_back, i).r);
    mask |= int(is_behind_front && !is_behind_back) << i;
  }
  restrict_sample_mask(mask);
#endif
}

float compute_layer_boundary(float nearer_key, float farther_key) {
  return nearer_key == 1.0 ? 1.0 : farther_key == 0.0 ? 0.0 : 0.5 * (nearer_key + farther_key);
}

// Discards the samples of a mesh's fragment at which the current layer's surface is not the closest to it. The
// boundaries are halfway between surfaces, so that rounding cannot move a fragment to another layer.
void discard_outside_layer(float depth) {
#ifdef LAYER_TEST
  float key = compute_layer_key(depth);
  int mask = 0;
  for (int i = 0; i < get_target_sample_count(); ++i) {
    float surface_key = fetch_target_sample(orrery_layer_front, i).r;
    float front_key = compute_layer_boundary(fetch_target_sample(orrery_layer_previous, i).r, surface_key);
    float back_key = compute_layer_boundary(surface_key, fetch_target_sample(orrery_layer_back, i).r);
    mask |= int(key <= front_key && key > back_key) << i;
  }
  restrict_sample_mask(mask);
#endif
}

#ifdef DEPTH_PEELING
// Discards the samples of a fragment with `key` that are not behind the previous layer, and returns the largest
// transmittance behind the others. The first hidden surface starts the sample's last layer, so that the visible ones
// have layers of their own.
float peel_fragment(float key, float opacity) {
  float transmittance = 0.0;
  int mask = 0;
  for (int i = 0; i < get_target_sample_count(); ++i) {
    float sample_transmittance = fetch_target_sample(orrery_layer_transmittance, i).r;
    if (!is_behind_surface(key, fetch_target_sample(orrery_layer_front, i).r) || sample_transmittance == 0.0) continue;
    transmittance = max(transmittance, sample_transmittance);
    mask |= 1 << i;
  }
  restrict_sample_mask(mask);
  return transmittance < min_layer_transmittance ? 0.0
                                                 : max(transmittance * (1.0 - opacity), 0.5 * min_layer_transmittance);
}
#endif

// Discards the samples of a sprite's fragment that are not between the current layer's surface and the next one.
void discard_outside_layer_gap(float depth) {
#ifdef LAYER_TEST
  float key = compute_layer_key(depth);
  int mask = 0;
  for (int i = 0; i < get_target_sample_count(); ++i) {
    mask |= int(key <= fetch_target_sample(orrery_layer_front, i).r &&
                key > fetch_target_sample(orrery_layer_back, i).r) << i;
  }
  restrict_sample_mask(mask);
#endif
}

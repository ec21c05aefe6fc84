// The surface shader of show_spheres: nearly transparent where a sphere faces the viewer, and nearly opaque
// at its silhouette. A little emission keeps the unlit side visible.
void shade(inout Surface surface) {
  float rim = 1.0 - abs(dot(surface.normal, surface.view));
  surface.color.a = 0.14 + 0.8 * rim * rim * rim;
  surface.emissive = 0.3 * surface.color.rgb;
}

format: xrdf
collision: {geometry: g, buffer_distance: {a: 0.25}}
geometry:
  g:
    spheres:
      a: [{center: [1, 2, 3], radius: 0.25}]

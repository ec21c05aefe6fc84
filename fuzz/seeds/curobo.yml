robot_cfg:
  kinematics:
    collision_sphere_buffer: 0.25
    collision_spheres:
      a: &both
        - center: [1, 2, 3]
          radius: 0.5
        - {center: [0, 0, 0], radius: -10}
      "b\x7f\n": *both
      c:

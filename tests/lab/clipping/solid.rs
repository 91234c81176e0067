//! Inside and depth, on boxes, where both are known in closed form.

use glam::{Quat, Vec3};
use springlab::internals::cloth::Solid;
use springlab::internals::unit;

/// The twelve triangles of a box about the origin.
fn faces(half: Vec3, turn: Quat) -> Vec<[Vec3; 3]> {
    let face = |(axis, sign): (usize, f32)| {
        let [out, u, v] = [0, 1, 2].map(|next| turn * (Vec3::AXES[(axis + next) % 3] * half));
        let corner = |a: f32, b: f32| out * sign + u * (a * sign) + v * b;
        [
            [corner(-1.0, -1.0), corner(1.0, -1.0), corner(1.0, 1.0)],
            [corner(-1.0, -1.0), corner(1.0, 1.0), corner(-1.0, 1.0)],
        ]
    };
    (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]).flat_map(face).collect()
}

fn drawn(case: u64, name: &str) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| 2.0 * unit(case, axis, name) as f32 - 1.0))
}

#[test]
fn a_point_is_inside_a_turned_box_at_the_depth_of_its_nearest_face() {
    let mut inside = 0;
    for case in 0..2000 {
        let (half, turn) = (drawn(case, "size").abs() + 0.05, Quat::from_scaled_axis(drawn(case, "turn") * 3.0));
        let (solid, local) = (Solid::new(faces(half, turn)), drawn(case, "point") * half * 1.3);
        let (depth, point) = ((half - local.abs()).min_element(), turn * local);
        let reach = solid.inside(point);
        assert!(depth.abs() < 1e-5 || reach.is_some() == (depth > 0.0), "case {case}");
        if let Some(reach) = reach {
            assert!((solid.nearest(point, reach + 1e-4).unwrap().0 - depth).abs() < 1e-5, "case {case}");
            assert_eq!(solid.nearest(point, depth * 0.99 - 1e-5).filter(|_| depth > 1e-3), None);
            inside += 1;
        }
    }
    assert!(inside > 500);
}

#[test]
fn one_hole_is_forgiven_and_a_ray_through_an_edge_counts_once() {
    let cube = faces(Vec3::ONE, Quat::IDENTITY);
    // Every ray from the centre runs through a face's diagonal.
    let without = |holes: usize| Solid::new(cube[2 * holes..].to_vec()).inside(Vec3::ZERO);
    assert_eq!([0, 1, 2, 6].map(without), [Some(1.0), Some(1.0), None, None]);
    assert_eq!(Solid::new(cube.clone()).inside(Vec3::X * 1.5), None);
    assert_eq!(Solid::new(cube).inside(Vec3::NAN), None);
}

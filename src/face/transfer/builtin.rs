//! Small faces made by formulas, in centimetres, which show the transfer's faults with no outside file.
//!
//! `builtin:face` is a template with a still, finely meshed row of teeth just behind its lower lip. `builtin:head` has
//! no shapes, and is awkward on purpose: other proportions and triangles, a seam down the middle, another unit, and
//! the opposite winding. `builtin:blinking` is a template that has eyes too, and `builtin:wide_eyed` a head whose eyes
//! are twice as tall.

use crate::avatar::vrm::Gltf;
use crate::base::num::eased;
use crate::face::mesh::{Mesh, grid};
use glam::{DAffine3, DVec2, DVec3};
use serde_json::{Value, json};

const HALF_WIDTH: f64 = 9.0;
const HALF_HEIGHT: f64 = 10.0;
const MOUTH_Y: f64 = -4.0;
const MOUTH_HALF_WIDTH: f64 = 4.5;
/// How far the lips are apart, and how far the teeth are behind them.
const GAP: f64 = 0.14;
const EYE: DVec2 = DVec2::new(3.75, 4.0);
const EYE_HALF_WIDTH: f64 = 1.5;
/// How tall the template's eyes are.
const EYE_HEIGHT: f64 = 0.9;

/// 1 at `centre`, and falling away over `radii`.
fn bump(point: DVec2, centre: [f64; 2], radii: [f64; 2]) -> f64 {
    libm::exp(-((point - DVec2::from(centre)) / DVec2::from(radii)).length_squared())
}

/// The point of the skin in front of `(x, y)`: a dome with a nose, lips, a chin and eye sockets.
fn skin_at(x: f64, y: f64) -> DVec3 {
    let mirrored = DVec2::new(x.abs(), y);
    let features = 2.6 * bump(mirrored, [0.0, 0.0], [1.5, 2.0])
        + 0.6 * bump(mirrored, [0.0, MOUTH_Y], [3.0, 1.5])
        + 1.0 * bump(mirrored, [0.0, -8.0], [2.5, 1.5])
        - 1.0 * bump(mirrored, [3.5, 3.5], [2.0, 1.5]);
    DVec3::new(x, y, 8.0 - 0.08 * x * x - 0.03 * y * y + features)
}

/// The skin between two values of x, with `cells` across it and `rows` to each 2 cm, slit along the mouth.
fn skin([left, right]: [f64; 2], cells: usize, rows: usize) -> Mesh {
    let x = |column: usize| left + (right - left) * column as f64 / cells as f64;
    let band = |from: f64, to: f64, lip: f64| {
        let rows = rows * ((to - from) / 2.0) as usize;
        grid(cells + 1, rows + 1, move |column, row| {
            let y = from + (to - from) * row as f64 / rows as f64;
            let parted = y == MOUTH_Y && x(column).abs() < MOUTH_HALF_WIDTH - 1e-9;
            skin_at(x(column), if parted { y + lip } else { y })
        })
    };
    let mut mesh = band(-HALF_HEIGHT, MOUTH_Y, -GAP / 2.0);
    mesh.extend([band(MOUTH_Y, HALF_HEIGHT, GAP / 2.0)]);
    mesh
}

/// The skin with a slit for the mouth and a hole for each eye. `lids` gives, for an eye's x, the heights of the upper
/// and the lower lid over the line between its corners.
fn skin_with_eyes(lids: impl Fn(f64) -> [f64; 2]) -> Mesh {
    const CELLS: usize = 48;
    let band = |from: f64, to: f64| {
        let rows = 2 * (to - from) as usize;
        grid(CELLS + 1, rows + 1, |column, row| {
            let (x, y) = (HALF_WIDTH * (2 * column) as f64 / CELLS as f64 - HALF_WIDTH, from + row as f64 / 2.0);
            let is_parted = y == MOUTH_Y && x.abs() < MOUTH_HALF_WIDTH - 1e-9;
            let lip = f64::from(is_parted) * if from == MOUTH_Y { GAP / 2.0 } else { -GAP / 2.0 };
            let arch = (1.0 - ((x.abs() - EYE.x) / EYE_HALF_WIDTH).powi(2)).max(0.0);
            let lid = lids(x)[usize::from(from < EYE.y)] * arch * eased(1.0 - (y - EYE.y).abs() / 3.0);
            skin_at(x, y + lip + lid)
        })
    };
    let mut mesh = band(-HALF_HEIGHT, MOUTH_Y);
    mesh.extend([band(MOUTH_Y, EYE.y), band(EYE.y, HALF_HEIGHT)]);
    mesh
}

/// The inner side of the upper teeth, which faces backward and hangs behind the lower lip.
fn teeth() -> Mesh {
    grid(21, 11, |column, row| skin_at(1.2 - 0.12 * column as f64, MOUTH_Y - 1.2 + 0.12 * row as f64) - DVec3::Z * GAP)
}

fn jaw_open(point: DVec3) -> DVec3 {
    // The moving part widens from the mouth's corners down to the chin.
    let below = MOUTH_Y - point.y;
    let share = eased((MOUTH_HALF_WIDTH - point.x.abs() + 0.5 * (below - GAP)) / 4.0);
    if below > 0.0 { DVec3::new(0.0, -2.4, -0.5) * share } else { DVec3::ZERO }
}

fn smile_left(point: DVec3) -> DVec3 {
    DVec3::new(0.6, 0.8, -0.3) * eased(1.0 - point.truncate().distance(DVec2::new(MOUTH_HALF_WIDTH, MOUTH_Y)) / 3.5)
}

fn primitive(gltf: &mut Gltf, mesh: &Mesh) -> Value {
    let indices: Vec<u32> = mesh.triangles.as_flattened().iter().map(|&vertex| vertex as u32).collect();
    let positions = super::file::add_vectors(gltf, mesh.positions.iter().copied());
    json!({ "attributes": { "POSITION": positions }, "indices": gltf.add_indices(&indices), "material": 0 })
}

fn document(mut gltf: Gltf, mesh: Value, scale: f64) -> Gltf {
    gltf.add("materials", json!({ "doubleSided": true, "pbrMetallicRoughness": { "metallicFactor": 0 } }));
    gltf.add("meshes", mesh);
    gltf.add("nodes", json!({ "name": "head", "mesh": 0, "scale": [scale, scale, scale] }));
    gltf.json["scene"] = gltf.add("scenes", json!({ "nodes": [0] })).into();
    gltf
}

fn face() -> Gltf {
    let (mut gltf, mut mesh) = (Gltf::empty(), skin([-HALF_WIDTH, HALF_WIDTH], 24, 3));
    let on_skin = mesh.positions.len();
    mesh.extend([teeth()]);
    let mut primitive = primitive(&mut gltf, &mesh);
    let targets = [jaw_open, smile_left].map(|shape| {
        let deltas = mesh.positions.iter().enumerate().map(|(index, &at)| shape(at) * f64::from(index < on_skin));
        json!({ "POSITION": super::file::add_vectors(&mut gltf, deltas) })
    });
    primitive["targets"] = json!(targets);
    let names = json!({ "targetNames": ["jawOpen", "mouthSmileLeft"] });
    document(gltf, json!({ "name": "face", "primitives": [primitive], "extras": names }), 0.01)
}

fn head() -> Gltf {
    let mut gltf = Gltf::empty();
    let proportions = DAffine3::from_scale(DVec3::new(0.96, 1.03, 1.05));
    let primitives = [skin([-HALF_WIDTH, 0.0], 16, 4), skin([0.0, HALF_WIDTH], 16, 4), teeth()].map(|mut part| {
        part.triangles.iter_mut().for_each(|triangle| triangle.reverse());
        primitive(&mut gltf, &part.transformed(&proportions))
    });
    document(gltf, json!({ "name": "head", "primitives": primitives }), 1.0)
}

fn blinking() -> Gltf {
    let (open, shut) = ([EYE_HEIGHT / 2.0, -EYE_HEIGHT / 2.0], [-0.4 * EYE_HEIGHT; 2]);
    let (mut gltf, mesh) = (Gltf::empty(), skin_with_eyes(|_| open));
    let wink = skin_with_eyes(|x| if x > 0.0 { shut } else { open });
    let blink: Vec<DVec3> = wink.positions.iter().zip(&mesh.positions).map(|(to, from)| to - from).collect();
    let mut primitive = primitive(&mut gltf, &mesh);
    let targets = [mesh.positions.iter().copied().map(jaw_open).collect(), blink]
        .map(|deltas| json!({ "POSITION": super::file::add_vectors(&mut gltf, deltas.into_iter()) }));
    primitive["targets"] = json!(targets);
    let names = json!({ "targetNames": ["jawOpen", "eyeBlinkLeft"] });
    document(gltf, json!({ "name": "face", "primitives": [primitive], "extras": names }), 0.01)
}

fn wide_eyed() -> Gltf {
    let mut gltf = Gltf::empty();
    let primitive = primitive(&mut gltf, &skin_with_eyes(|_| [EYE_HEIGHT, -EYE_HEIGHT]));
    document(gltf, json!({ "name": "head", "primitives": [primitive] }), 0.01)
}

/// The names that [`named`] knows.
pub const NAMES: [&str; 4] = ["builtin:face", "builtin:head", "builtin:blinking", "builtin:wide_eyed"];

/// The built-in face of this name.
pub fn named(name: &str) -> Option<Gltf> {
    let mut gltf = [face, head, blinking, wide_eyed][NAMES.iter().position(|known| *known == name)?]();
    gltf.name = name.into();
    Some(gltf)
}

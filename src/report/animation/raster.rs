//! A small picture with a fixed palette and smooth edges. Plotters' bitmaps have neither, nor any text without a font.

use glam::{Vec2, Vec3};

/// The side of the square picture, in pixels.
pub(super) const SIDE: u16 = 480;
/// The shades of each ink, from white paper to full strength.
const SHADES: u8 = 8;

#[derive(Clone, Copy)]
pub(super) enum Ink {
    Grey,
    Green,
    Blue,
    Orange,
    Red,
}

const INKS: [[u8; 3]; 5] = [[89, 99, 110], [23, 114, 47], [11, 98, 196], [217, 101, 0], [196, 30, 43]];

/// The digits as seven-segment masks: top, upper right, lower right, bottom, lower left, upper left, middle.
const DIGITS: [u8; 10] = [0x3F, 0x06, 0x5B, 0x4F, 0x66, 0x6D, 0x7D, 0x07, 0x7F, 0x6F];
const SEGMENTS: [[f32; 4]; 7] = [
    [0.0, 0.0, 1.0, 0.0],
    [1.0, 0.0, 1.0, 1.0],
    [1.0, 1.0, 1.0, 2.0],
    [0.0, 2.0, 1.0, 2.0],
    [0.0, 1.0, 0.0, 2.0],
    [0.0, 0.0, 0.0, 1.0],
    [0.0, 1.0, 1.0, 1.0],
];

/// Red, green and blue for each index of a [`Raster`].
pub(super) fn palette() -> Vec<u8> {
    let shade = |ink: [u8; 3], shade: u8| {
        ink.map(|full| 255 - (u16::from(255 - full) * u16::from(shade) / u16::from(SHADES - 1)) as u8)
    };
    INKS.into_iter().flat_map(|ink| (0..SHADES).flat_map(move |level| shade(ink, level))).collect()
}

/// How a line is drawn.
#[derive(Clone, Copy)]
pub(super) struct Pen {
    pub ink: Ink,
    /// In pixels.
    pub width: f32,
    /// From 0 to 1.
    pub strength: f32,
}

/// Indices into the palette, row by row from the top.
pub(super) struct Raster(pub Vec<u8>);

impl Raster {
    pub(super) fn blank() -> Self {
        Self(vec![0; usize::from(SIDE) * usize::from(SIDE)])
    }

    pub(super) fn line(&mut self, from: Vec2, to: Vec2, pen: Pen) {
        self.outline(from, to, 0.0, pen);
    }

    /// Draws the points that lie `radius` from a segment: a capsule, a circle or, with no radius, the segment itself.
    pub(super) fn outline(&mut self, from: Vec2, to: Vec2, radius: f32, pen: Pen) {
        let along = to - from;
        if !along.length_squared().is_finite() {
            return;
        }
        let reach = radius + pen.width / 2.0 + 1.0;
        let [low, high] = [from.min(to) - reach, from.max(to) + reach].map(|it| it.as_u16vec2().min([SIDE; 2].into()));
        for (row, column) in (low.y..high.y).flat_map(|row| (low.x..high.x).map(move |column| (row, column))) {
            let offset = Vec2::new(f32::from(column), f32::from(row)) - from;
            let nearest = along * (offset.dot(along) / along.length_squared().max(1e-6)).clamp(0.0, 1.0);
            let cover = (pen.width / 2.0 + 0.5 - (offset.distance(nearest) - radius).abs()).clamp(0.0, 1.0);
            let shade = (cover * pen.strength * f32::from(SHADES - 1) + 0.5) as u8;
            let pixel = &mut self.0[usize::from(row) * usize::from(SIDE) + usize::from(column)];
            if shade > *pixel % SHADES || cover > 0.7 {
                *pixel = pen.ink as u8 * SHADES + shade;
            }
        }
    }

    /// Fills a triangle whose corners have their nearness to the camera in `z`. `nearest` has that of each pixel so far.
    pub(super) fn fill(&mut self, corners: [Vec3; 3], nearest: &mut [f32], ink: Ink, strength: f32) {
        let [a, b, c] = corners.map(Vec3::truncate);
        let (area, shade) = ((b - a).perp_dot(c - a), (strength * f32::from(SHADES - 1) + 0.5) as u8);
        let [low, high] = [a.min(b).min(c), a.max(b).max(c) + 1.0].map(|it| it.as_u16vec2().min([SIDE; 2].into()));
        for (row, column) in (low.y..high.y).flat_map(|row| (low.x..high.x).map(move |column| (row, column))) {
            let [a, b, c] = [a, b, c].map(|corner| corner - Vec2::new(f32::from(column), f32::from(row)));
            let shares = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)) / area;
            let (pixel, nearness) =
                (usize::from(row) * usize::from(SIDE) + usize::from(column), shares.dot(corners.map(|it| it.z).into()));
            if shares.cmpge(Vec3::ZERO).all() && nearness > nearest[pixel] {
                (nearest[pixel], self.0[pixel]) = (nearness, ink as u8 * SHADES + shade);
            }
        }
    }

    /// Writes a number with its top left corner at `corner`.
    pub(super) fn number(&mut self, number: u32, corner: Vec2, pen: Pen) {
        for (place, digit) in number.to_string().bytes().enumerate() {
            let at = |x: f32, y: f32| corner + Vec2::new(x + 1.7 * place as f32, y) * 7.0;
            let lit = SEGMENTS.iter().enumerate().filter(|(bit, _)| DIGITS[usize::from(digit - b'0')] >> bit & 1 == 1);
            lit.for_each(|(_, &[x0, y0, x1, y1])| self.line(at(x0, y0), at(x1, y1), pen));
        }
    }
}

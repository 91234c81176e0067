//! Where a face's mouth, eyes, nose and chin are, whether they are modelled or have to be estimated.

use super::{COLUMNS, FaceFeatures, Feature, FeatureHints, RimOutline};
use crate::face::mesh::{FrontView, Mesh, bounds};
use glam::{DAffine3, DVec2, DVec3};

/// At how many heights the face's profile is sampled.
const PROFILE_ROWS: usize = 400;
/// The columns a quarter, half and three quarters of the way across an opening.
const ACROSS: [usize; 3] = [11, COLUMNS / 2, COLUMNS - 12];
/// The width and height, in centimetres, that a painted mouth and a painted eye are taken to have.
const PAINTED_MOUTH: DVec2 = DVec2::new(4.0, 0.0);
const PAINTED_EYE: DVec2 = DVec2::new(3.2, 1.2);

/// The places that landmarks are taken from.
#[derive(Clone, Debug)]
pub struct FaceLayout {
    /// For each [`Feature`], its rims, or an estimate of them.
    pub outlines: [RimOutline; 3],
    /// The tip of the nose.
    pub nose: DVec3,
    /// The tip of the chin.
    pub chin: DVec3,
}

impl FaceLayout {
    /// A feature with no opening is put at its hint, or else where faces usually have it.
    pub fn new(head: &Mesh, features: &FaceFeatures, hints: FeatureHints) -> Option<Self> {
        let (skin, _) = head.part(|vertex| features.skin[vertex]);
        let view = FrontView::new(&skin);
        let found = Feature::ALL.map(|feature| Some(features.opening(feature)?.outline(&head.positions)));
        let known = [0, 1, 2].map(|index| found[index].as_ref().map(RimOutline::centre).or(hints.0[index]));
        let midline = FeatureHints(known).midline(&skin.positions);
        let (low, high) = bounds(skin.positions.iter().copied());
        // The point of the profile between two heights that lies farthest forward, or forward and down.
        let foremost = |from: f64, to: f64, down: f64| {
            let heights = (0..=PROFILE_ROWS).map(|row| from + (to - from) * row as f64 / PROFILE_ROWS as f64);
            let points = heights.filter_map(|y| Some(view.first_hit(DVec2::new(midline, y))?.0));
            points.max_by(|a, b| (a.z - down * a.y).total_cmp(&(b.z - down * b.y)))
        };

        let eye_level = known[1].or(known[2]).map(|eye| eye.y);
        let (mouth_level, eye_level) = match (known[0], eye_level) {
            (Some(mouth), Some(eyes)) => (mouth.y, eyes),
            (mouth, eyes) => {
                let chin = foremost(low.y, eyes.unwrap_or(low.midpoint(high).y), 1.0)?;
                let eyes = eyes.unwrap_or(chin.y + 0.4 * (high.y - chin.y));
                (mouth.map_or(chin.y + 0.3 * (eyes - chin.y), |mouth| mouth.y), eyes)
            }
        };
        let span = Some(eye_level - mouth_level).filter(|span| *span > 1.0)?;
        let nose = foremost(mouth_level + 0.25 * span, mouth_level + 0.75 * span, 0.0)?;
        let chin = foremost(mouth_level - 1.1 * span, mouth_level - 0.15 * span, 1.0)?;

        let outline = |feature: Feature| {
            let (level, size) =
                if feature == Feature::Mouth { (mouth_level, PAINTED_MOUTH) } else { (eye_level, PAINTED_EYE) };
            let usual = DVec2::new(midline + feature.side() * 0.2 * (high.x - low.x), level);
            let centre = known[feature as usize].map_or(usual, DVec3::truncate);
            let rim = |side: f64| -> Option<Vec<DVec3>> {
                let point = |column: usize| {
                    let angle = std::f64::consts::PI * column as f64 / (COLUMNS - 1) as f64;
                    Some(
                        view.first_hit(centre + DVec2::new(-libm::cos(angle), side * libm::sin(angle)) * size / 2.0)?.0,
                    )
                };
                (0..COLUMNS).map(point).collect()
            };
            found[feature as usize].clone().or_else(|| Some(RimOutline { upper: rim(1.0)?, lower: rim(-1.0)? }))
        };
        let [mouth, left, right] = Feature::ALL.map(outline);
        Some(Self { outlines: [mouth?, left?, right?], nose, chin })
    }

    /// The outline of one feature.
    pub fn outline(&self, feature: Feature) -> &RimOutline {
        &self.outlines[feature as usize]
    }

    /// The landmarks of one feature: its corners, and points along its rims. Shut lips are one line.
    pub fn marks(&self, feature: Feature) -> Vec<DVec3> {
        let outline = self.outline(feature);
        let mut marks = vec![outline.between(0), outline.between(COLUMNS - 1)];
        for column in ACROSS {
            match feature {
                Feature::Mouth => marks.push(outline.between(column)),
                _ => marks.extend([outline.upper[column], outline.lower[column]]),
            }
        }
        marks
    }

    /// The points that a person is asked to pick, by name. Each is in plain sight.
    pub fn named_marks(&self) -> Vec<(String, DVec3)> {
        let mut marks = vec![("tip of the nose".to_owned(), self.nose), ("tip of the chin".to_owned(), self.chin)];
        for feature in Feature::ALL {
            let (outline, name) = (self.outline(feature), feature.name());
            let edge = if feature == Feature::Mouth { "lip" } else { "lid" };
            let clear = DVec3::new(0.0, 0.1, 0.1);
            marks.extend([
                (format!("{name}: corner on your left"), outline.between(0)),
                (format!("{name}: corner on your right"), outline.between(COLUMNS - 1)),
                (format!("{name}: middle of the upper {edge}"), outline.upper[COLUMNS / 2] + clear),
                (format!("{name}: middle of the lower {edge}"), outline.lower[COLUMNS / 2] + clear.with_y(-clear.y)),
            ]);
        }
        marks
    }

    /// The size of the mouth and the chin together, which motions are scaled by.
    pub fn jaw_size(&self) -> f64 {
        let mouth = self.outline(Feature::Mouth);
        (mouth.size().x * (mouth.centre().y - self.chin.y).abs()).sqrt()
    }

    /// This layout under a matrix.
    pub fn transformed(&self, matrix: &DAffine3) -> Self {
        let moved = |rim: &[DVec3]| rim.iter().map(|&point| matrix.transform_point3(point)).collect();
        let outlines =
            self.outlines.each_ref().map(|it| RimOutline { upper: moved(&it.upper), lower: moved(&it.lower) });
        Self { outlines, nose: matrix.transform_point3(self.nose), chin: matrix.transform_point3(self.chin) }
    }
}

//! VRMMetalKit's classifier: the centroids of two bands, against men's average formants.

use super::Weights;

/// 1,024 samples at 48 kHz, kept as a length of time at every other rate.
pub(super) const WINDOW_S: f64 = 1024.0 / 48_000.0;
/// Each viseme's first two formants in hertz: Peterson and Barney's averages for men.
pub(super) const PROTOTYPES: [[f64; 2]; 5] =
    [[730.0, 1090.0], [270.0, 2290.0], [300.0, 870.0], [530.0, 1840.0], [570.0, 840.0]];
const BANDS_HZ: [[f64; 2]; 2] = [[150.0, 800.0], [800.0, 3500.0]];
const SHARPNESS: f64 = 5.0;
/// A band with no more power than this has no centroid.
const EMPTY_BAND: f64 = 1e-12;

/// The centre of power of each band, in hertz.
pub(super) fn centroids(power: &[f64], bin_hz: f64) -> Option<[f64; 2]> {
    let [first, second] = BANDS_HZ.map(|[low, high]| {
        let bins = power.iter().enumerate().take((high / bin_hz) as usize + 1).skip((low / bin_hz).ceil() as usize);
        let (moment, total) = bins.fold((0.0, 0.0), |sums, (bin, power)| (sums.0 + power * bin as f64, sums.1 + power));
        if total <= EMPTY_BAND { None } else { Some(bin_hz * moment / total) }
    });
    Some([first?, second?])
}

/// Higher for a prototype that is fewer octaves away.
pub(super) fn scores([first, second]: [f64; 2]) -> Weights {
    PROTOTYPES.map(|[f1, f2]| -SHARPNESS * libm::hypot(libm::log2(first / f1), libm::log2(second / f2)))
}

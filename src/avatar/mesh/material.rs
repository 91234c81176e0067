//! A material's base colour, and where its alpha cuts the surface away.

use crate::avatar::vrm::{Entry, Gltf};
use crate::base::error::{At, Error, Result};
use glam::{Affine2, DVec2, Vec2};
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

/// A blended surface counts as drawn from this alpha on. It is also glTF's default for a mask.
const HALF_OPAQUE: f64 = 0.5;
/// The most texels in the textures whose alpha is shape, and so in any one texture.
const MAX_TEXELS: usize = 1 << 29;
const MAX_SIDE: u32 = 8192;
/// Colours are only sampled once a triangle, so they are kept at no more than this many texels a side.
const COLOUR_SIDE: usize = 512;

const CLAMP_TO_EDGE: usize = 33071;
const MIRRORED_REPEAT: usize = 33648;

/// The base colour of some triangles.
#[derive(Debug)]
pub struct Material {
    /// Linear red, green, blue and alpha.
    factor: [f64; 4],
    /// The least alpha that is drawn; `None` if all is.
    cutoff: Option<f64>,
    /// Which `TEXCOORD` the texture reads.
    pub(super) uv_set: usize,
    texture: Option<BaseTexture>,
}

#[derive(Debug)]
struct BaseTexture {
    image: Arc<PngImage>,
    transform: Affine2,
    wrapping: [usize; 2],
}

/// An image that is decoded when first read.
#[derive(Debug)]
struct PngImage {
    place: String,
    bytes: Vec<u8>,
    texels: OnceLock<Result<Texels>>,
}

#[derive(Debug)]
struct Texels {
    size: [usize; 2],
    alpha: Vec<u8>,
    /// Of every `stride`-th texel in every `stride`-th row.
    colours: Vec<[u8; 3]>,
    stride: usize,
}

/// The document's materials, and then glTF's default.
pub(super) fn materials(gltf: &Gltf) -> Result<Vec<Material>> {
    let (root, mut images, mut materials, mut texels) = (gltf.root(), BTreeMap::new(), Vec::new(), 0);
    for (index, entry) in root.get("materials").items()?.iter().enumerate() {
        let base = entry.get("pbrMetallicRoughness");
        let (reference, old) =
            (base.get("baseColorTexture"), root.extension("VRM").get("materialProperties").at(index));
        // Alpha is shape, so a texture that cuts must be readable now. A colour can be done without.
        let (cutoff, texture) = (cutoff(entry, &old)?, texture(gltf, &reference, &mut images));
        let material = Material {
            factor: base.get("baseColorFactor").numbers_or([1.0; 4])?,
            cutoff,
            uv_set: reference.get("texCoord").index_or(0)?,
            texture: if cutoff.is_some() { texture? } else { texture.unwrap_or_default() },
        };
        let cutting = material.texture.as_ref().filter(|_| material.cutoff.is_some());
        if let Some(texture) = cutting.filter(|texture| texture.image.texels.get().is_none()) {
            texels += texture.image.texels().as_ref().map_err(Error::clone)?.alpha.len();
            if texels > MAX_TEXELS {
                return Err(reference.error(format!("the textures have more than {MAX_TEXELS} texels, the limit")));
            }
        }
        materials.push(material);
    }
    materials.push(Material { factor: [1.0; 4], cutoff: None, uv_set: 0, texture: None });
    Ok(materials)
}

/// Early 0.x exporters give the alpha mode only as a keyword of the shader, among the `old` properties.
fn cutoff(material: &Entry, old: &Entry) -> Result<Option<f64>> {
    let is_on = |keyword| old.get("keywordMap").get(keyword).flag() == Ok(true);
    Ok(match material.get("alphaMode").text() {
        Some("MASK") => Some(material.get("alphaCutoff").number_or(HALF_OPAQUE)?),
        Some("BLEND") => Some(HALF_OPAQUE),
        None if is_on("_ALPHATEST_ON") => Some(old.get("floatProperties").get("_Cutoff").number_or(HALF_OPAQUE)?),
        None if is_on("_ALPHABLEND_ON") => Some(HALF_OPAQUE),
        _ => None,
    })
}

/// `None` if there is no texture, or if it is no PNG: glTF's other format, JPEG, has no alpha.
fn texture(
    gltf: &Gltf,
    reference: &Entry,
    images: &mut BTreeMap<usize, Option<Arc<PngImage>>>,
) -> Result<Option<BaseTexture>> {
    if !reference.get("index").is_given() {
        return Ok(None);
    }
    let root = gltf.root();
    let texture = reference.get("index").target_in(&root.get("textures"))?;
    if !texture.get("source").is_given() {
        let mut others = ["KHR_texture_basisu", "EXT_texture_webp"].into_iter().map(|name| texture.extension(name));
        let unread = others.find(Entry::exists);
        return unread
            .map_or(Ok(None), |it| Err(it.error("its alpha is not read; export the avatar with PNG textures")));
    }
    let image = match images.entry(texture.get("source").index()?) {
        std::collections::btree_map::Entry::Occupied(known) => known.get().clone(),
        std::collections::btree_map::Entry::Vacant(unknown) => {
            let image = texture.get("source").target_in(&root.get("images"))?;
            let bytes = Some(gltf.image(&image)?).filter(|bytes| bytes.starts_with(b"\x89PNG"));
            let unread = |bytes| Arc::new(PngImage { place: image.to_string(), bytes, texels: OnceLock::new() });
            unknown.insert(bytes.map(unread)).clone()
        }
    };
    let moved = reference.extension("KHR_texture_transform");
    let pair = |key, default| moved.get(key).numbers_or([default; 2]).map(|pair| DVec2::from(pair).as_vec2());
    let angle = -moved.get("rotation").number_or(0.0)? as f32;
    let transform = Affine2::from_scale_angle_translation(pair("scale", 1.0)?, angle, pair("offset", 0.0)?);
    let sampler = texture.get("sampler").target_in(&root.get("samplers")).ok();
    let wrapping = ["wrapS", "wrapT"].map(|key| sampler.as_ref().and_then(|it| it.get(key).index().ok()).unwrap_or(0));
    Ok(image.map(|image| BaseTexture { image, transform, wrapping }))
}

impl PngImage {
    fn texels(&self) -> &Result<Texels> {
        self.texels.get_or_init(|| self.decoded())
    }

    fn decoded(&self) -> Result<Texels> {
        let mut decoder = png::Decoder::new(std::io::Cursor::new(self.bytes.as_slice()));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().at(&self.place)?;
        let (width, height) = reader.info().size();
        if width.max(height) > MAX_SIDE {
            return Err(Error::input(
                &self.place,
                format!("it is {width} by {height}; the limit is {MAX_SIDE} a side"),
            ));
        }
        let (width, height, channels) = (width as usize, height as usize, reader.output_color_type().0.samples());
        let mut bytes = vec![0; width * height * channels];
        reader.next_frame(&mut bytes).at(&self.place)?;
        let stride = width.max(height).div_ceil(COLOUR_SIDE);
        let rows = bytes.chunks(width * channels).step_by(stride);
        let colour = |texel: &[u8]| if channels < 3 { [texel[0]; 3] } else { [texel[0], texel[1], texel[2]] };
        let alpha = |texel: &[u8]| if channels % 2 == 0 { texel[channels - 1] } else { u8::MAX };
        Ok(Texels {
            size: [width, height],
            alpha: bytes.chunks_exact(channels).map(alpha).collect(),
            colours: rows.flat_map(|row| row.chunks(channels).step_by(stride).map(colour)).collect(),
            stride,
        })
    }
}

impl Material {
    /// The texture, and the column and row that `uv` falls in.
    fn texel(&self, uv: Vec2) -> Option<(&Texels, [usize; 2])> {
        let texture = self.texture.as_ref()?;
        let (texels, uv) = (texture.image.texels().as_ref().ok()?, texture.transform.transform_point2(uv));
        let along = |axis: usize| {
            let share = match texture.wrapping[axis] {
                CLAMP_TO_EDGE => uv[axis],
                MIRRORED_REPEAT => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
                _ => uv[axis].rem_euclid(1.0),
            };
            ((share * texels.size[axis] as f32) as usize).min(texels.size[axis] - 1)
        };
        Some((texels, [along(0), along(1)]))
    }

    pub(super) fn is_drawn(&self, uv: Vec2) -> bool {
        self.cutoff.is_none_or(|cutoff| {
            let alpha = self.texel(uv).map_or(u8::MAX, |(texels, [x, y])| texels.alpha[y * texels.size[0] + x]);
            f64::from(alpha) / 255.0 * self.factor[3] >= cutoff
        })
    }

    pub(super) fn colour(&self, uv: Vec2) -> [u8; 3] {
        let texel = self.texel(uv).map_or([u8::MAX; 3], |(Texels { size, colours, stride, .. }, [x, y])| {
            colours[y / stride * size[0].div_ceil(*stride) + x / stride]
        });
        // sRGB is close to a power of 2.2, under which the factor can be encoded by itself.
        std::array::from_fn(|at| (f64::from(texel[at]) * libm::pow(self.factor[at], 1.0 / 2.2)).round() as u8)
    }
}

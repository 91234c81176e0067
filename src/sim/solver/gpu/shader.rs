//! Putting a kernel together from `shaders/`, with the user's stages in place of ours.

use super::Gpu;
use super::batch::TAPPING_AGAINST;
use super::encode::{CARRIER_SLOTS, FORWARDED, JOINT_SLOTS, NODE_SLOTS, PLAIN_JOINT_FLAGS};
use crate::avatar::rig::ShapeKind;
use crate::base::error::{At, Error, Result, unknown};
use crate::base::files::{self, MIB};
use crate::sim::plan::Kernel;
use crate::sim::solver::program::{
    JointOp, KERNEL_FAULTS, LINK_ROUNDS, NONE, NodeOp, Stage, Step, VELOCITY_GAIN, Visit, WIND_GAIN,
};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Threads in a workgroup, as the shaders declare.
pub const WORKGROUP: usize = 64;
/// The most bytes in one of the user's files.
const MAX_SHADER_BYTES: u64 = MIB;

macro_rules! shader {
    ($name:literal) => {
        include_str!(concat!("../../../../shaders/", $name, ".wgsl"))
    };
}

pub const EXACT: &str = shader!("exact");
const COMMON: [&str; 6] =
    [EXACT, shader!("program"), shader!("inputs"), shader!("state"), shader!("walk"), shader!("main")];
/// In the order of [`Stage::ALL`].
const STAGES: [&str; 4] =
    [shader!("stages/predict"), shader!("stages/length"), shader!("stages/collide"), shader!("stages/rotate")];

/// Rust's constants, each with the last part of its path for a name.
macro_rules! named {
    ($($path:path),*) => { [$((stringify!($path).rsplit(':').next().unwrap_or_default().trim(), $path as u32)),*] };
}

/// Declares in WGSL the flags, kinds and indices that the host writes, so that the two cannot differ.
fn shared_constants() -> String {
    let listed = named! {
        NONE, NodeOp::ROTATED, NodeOp::SCALED, FORWARDED, JointOp::GENERAL, JointOp::STALE, JointOp::ROOT,
        JointOp::UNAIMED, Step::RESET, Step::CARRY, Step::STILL, VELOCITY_GAIN, WIND_GAIN, NODE_SLOTS, JOINT_SLOTS,
        CARRIER_SLOTS, TAPPING_AGAINST, PLAIN_JOINT_FLAGS, JointOp::FIXED_LENGTH, JointOp::GIVEN_START,
        JointOp::UNRESTORED_LENGTH, JointOp::CAPSULE_FROM_HEAD, JointOp::CONE_LIMIT, JointOp::ANY_LIMIT,
        JointOp::EXTERNAL_FORCE, Visit::KEEP_WORLD_ROTATION, JointOp::FIXED_STEP, JointOp::LINK_COLLISION,
        JointOp::SWEPT_COLLISION, JointOp::ANY_REMEDY, Step::CONTINUES, LINK_ROUNDS, NodeOp::UNTURNED_CENTER
    };
    let constants = (listed.into_iter().chain([("SHAPE_KINDS", ShapeKind::ALL.len() as u32)]))
        .chain(ShapeKind::ALL.iter().map(|&kind| (kind.name(), kind as u32)))
        .chain(Stage::ALL.map(|stage| (stage.name(), stage as u32)))
        .chain(KERNEL_FAULTS.iter().zip(0..).map(|(fault, bit)| (fault.name(), 1 << bit)));
    let whole = constants.map(|(name, value)| format!("const {} = {value}u;", name.to_uppercase().replace('-', "_")));
    whole
        .chain([format!("const MICROMETRE_SQUARED: f32 = {:e};", crate::sim::solver::kernel::MICROMETRE_SQUARED)])
        .collect()
}

/// What decides the text of a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShaderOptions {
    /// The step.
    pub kernel: Kernel,
    /// Whether faults and taps are compiled in.
    pub instrumented: bool,
    /// The folds that make a sweep's figures, as [`super::folds::used`] gives them. With none, frames are recorded.
    pub folds: u32,
    /// Whether the rarer cases are compiled out; see [`super::encode::is_plain`].
    pub plain: bool,
}

/// The stages that a user has replaced, each with its file.
#[derive(Clone, Debug, Default)]
pub struct UserStages(BTreeMap<Stage, (PathBuf, String)>);

impl UserStages {
    /// Reads `<stage>.wgsl` files from `folder`. Any other `.wgsl` file is an error, as it would silently go untested.
    pub fn read(folder: &Path) -> Result<Self> {
        let mut stages = BTreeMap::new();
        for entry in folder.read_dir().at(folder.display())? {
            let path = entry.at(folder.display())?.path();
            if files::extension(&path) == "wgsl" {
                let name = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
                let stage = Stage::ALL.into_iter().find(|stage| stage.name() == name);
                let stage =
                    stage.ok_or_else(|| unknown("stage", &name, Stage::ALL.map(Stage::name))).at(path.display())?;
                let text = files::read_text(&path, MAX_SHADER_BYTES)?;
                stages.insert(stage, (path, text));
            }
        }
        if stages.is_empty() {
            return Err(Error::input(
                folder.display(),
                "it has none of predict.wgsl, length.wgsl, collide.wgsl and rotate.wgsl",
            ));
        }
        Ok(Self(stages))
    }

    /// Whether every stage is ours.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn source(&self, ShaderOptions { kernel, instrumented, folds, plain }: ShaderOptions) -> ShaderText {
        let mut source = ShaderText::default();
        // The user's files come first, so that an `enable` directive in one is still at the top.
        for (path, text) in self.0.values() {
            source.files.push((source.text.len()..source.text.len() + text.len() + 1, path.clone()));
            source.add(text);
        }
        Stage::ALL
            .iter()
            .zip(STAGES)
            .filter(|(stage, _)| !self.0.contains_key(stage))
            .for_each(|(_, text)| source.add(text));
        let sweeps = folds != 0;
        source.add(&format!("const INSTRUMENTED = {instrumented}; const FOLDS = {sweeps}; const PLAIN = {plain};"));
        source.add(&shared_constants());
        COMMON.iter().for_each(|text| source.add(text));
        source.add(match kernel {
            Kernel::Vrm => concat!(shader!("limit"), shader!("remedies"), shader!("vrm")),
            Kernel::Particle => shader!("particle"),
        });
        source.add(&if sweeps { super::folds::wgsl(folds, !self.is_empty()) } else { shader!("record").into() });
        source
    }
}

/// A whole shader, and the spans of it that are the user's.
#[derive(Default)]
pub struct ShaderText {
    text: String,
    files: Vec<(std::ops::Range<usize>, PathBuf)>,
}

impl ShaderText {
    pub fn of<'a>(parts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut source = Self::default();
        parts.into_iter().for_each(|part| source.add(part));
        source
    }

    fn add(&mut self, text: &str) {
        self.text.extend([text, "\n"]);
    }

    /// Blames the narrowest of `spans` that lies in a user's file; failing that, their files together.
    fn error(&self, spans: impl Iterator<Item = wgpu::naga::Span>, cause: String) -> Error {
        let theirs = spans.filter_map(|span| {
            let span = span.to_range()?;
            let (file, path) = self.files.iter().find(|(file, _)| file.contains(&span.start))?;
            let line = 1 + self.text[file.start..span.start].matches('\n').count();
            Some((span.len(), format!("{}:{line}", path.display())))
        });
        match theirs.min() {
            Some((_, place)) => Error::input(place, cause),
            None if self.files.is_empty() => Error::Machine(format!("the solver's shader does not compile: {cause}")),
            None => {
                let files: Vec<String> = self.files.iter().map(|(_, path)| path.display().to_string()).collect();
                Error::input(
                    files.join(", "),
                    format!("{cause}; a stage must keep the functions and signatures of ours"),
                )
            }
        }
    }
}

impl Gpu {
    pub(super) fn compile(&self, source: &ShaderText) -> Result<wgpu::ShaderModule> {
        use wgpu::naga::{front, valid};
        // wgpu parses and validates again, but does not say where in which file an error lies.
        if !source.files.is_empty() {
            let module = front::wgsl::parse_str(&source.text)
                .map_err(|error| source.error(error.labels().map(|(span, _)| span), error.message().to_owned()))?;
            valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::default())
                .validate(&module)
                .map_err(|error| {
                    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
                    source.error(
                        error.spans().map(|(span, _)| *span),
                        causes.map(ToString::to_string).collect::<Vec<_>>().join(": "),
                    )
                })?;
        }
        let descriptor =
            wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(source.text.as_str().into()) };
        let module = match source.files.is_empty() {
            // Safety: our own loops are counted, and every index comes from a program that `bake` made from a valid plan.
            true => unsafe {
                self.device.create_shader_module_trusted(descriptor, wgpu::ShaderRuntimeChecks::unchecked())
            },
            false => self.device.create_shader_module(descriptor),
        };
        self.health().map(|()| module)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use naga::back::{hlsl, msl};
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    /// The text of the function whose name begins so, in a language that puts its closing brace on a line of its own.
    fn body<'a>(text: &'a str, name: &str) -> &'a str {
        let defines =
            |&(at, _): &(usize, &str)| text[..at].rsplit('\n').next().is_some_and(|it| it.starts_with("float"));
        let (start, _) = text.match_indices(&format!(" {name}(")).find(defines).unwrap();
        &text[start..start + text[start..].find("\n}").unwrap()]
    }

    #[test]
    fn every_shader_keeps_its_pins_in_metals_and_direct3ds_languages() {
        for (kernel, folds, plain) in [Kernel::Vrm, Kernel::Particle]
            .into_iter()
            .flat_map(|kernel| [(kernel, 0, false), (kernel, u32::MAX, false), (kernel, u32::MAX, true)])
        {
            let source = UserStages::default().source(ShaderOptions { kernel, instrumented: true, folds, plain }).text;
            let module =
                naga::front::wgsl::parse_str(&source).unwrap_or_else(|it| panic!("{}", it.emit_to_string(&source)));
            let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).unwrap();
            let options = msl::Options { lang_version: (2, 0), ..Default::default() };
            let (metal, _) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
            let (mut direct3d, options, pipeline) = (String::new(), hlsl::Options::default(), Default::default());
            hlsl::Writer::new(&mut direct3d, &options, &pipeline).write(&module, &info, None).unwrap();
            for (text, to_bits) in [(&metal, "as_type<uint>("), (&direct3d, "asuint(")] {
                let pin = body(text, "pin");
                assert!(pin.contains(to_bits) && pin.contains(" | ") && pin.contains("zero"), "{pin}");
                assert!(body(text, "add").contains("pin("), "{}", body(text, "add"));
                assert!(!text.contains("fma(") && !text.contains("mad("));
            }
        }
    }
}
